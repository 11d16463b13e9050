import fc from "fast-check";
import { range } from "../../src/collections.js";
import { Crash } from "../../src/errors.js";
import { isolate } from "../../src/run/isolate.js";

/** A model that answers in order and dies at a poisoned item, or at the calls whose numbers are `mishaps`. */
async function search(count, poisoned, mishaps = []) {
  const [answered, blamed] = [new Set(), []];
  let calls = 0;
  await isolate(range(count), {
    async ask(items) {
      if (mishaps.includes(calls++)) throw new Crash("unlucky", false);
      for (const item of items) {
        if (poisoned.includes(item)) throw new Crash("poisoned", false);
        answered.add(item);
      }
    },
    isSettled: (item) => answered.has(item) || blamed.includes(item),
    blame: (item) => blamed.push(item),
  });
  return { answered: answered.size, blamed };
}

test("poisoned items are blamed, all others answered, and one chance crash blames nothing", async () => {
  const poisons = fc.uniqueArray(fc.nat(199), { maxLength: 2 });
  const property = fc.asyncProperty(poisons, fc.nat(12), async (poisoned, mishap) => {
    expect(await search(200, poisoned, [mishap])).toEqual({
      answered: 200 - poisoned.length,
      blamed: poisoned.toSorted((a, b) => a - b),
    });
  });
  await fc.assert(property, { seed: 5 });
});

test("a model that dies of everything is given up", () => expect(search(200, range(200))).rejects.toThrow("poisoned"));
