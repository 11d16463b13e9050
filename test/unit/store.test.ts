import fc from "fast-check";
import { range } from "../../src/collections.js";
import { Chunker, cutChunks } from "../../src/run/chunks.js";
import { Objects } from "../../src/store/objects.js";
import { openStore } from "../../src/store/open.js";
import { readSegments, writeSegments } from "../../src/store/segments.js";
import { folderWith } from "../support/files.js";
import { startS3 } from "../support/s3-server.js";

let s3;
beforeAll(async () => {
  s3 = await startS3();
});
afterAll(() => s3?.stop());

let prefixes = 0;

describe.each([
  ["a folder", () => openStore(folderWith())],
  ["S3", () => openStore(`s3://evals/a b/${prefixes++}/`)],
])("a store in %s", (_, open) => {
  test("gives back what was put, and lists it in order", async () => {
    const store = await open();
    await store.checkWritable();
    for (const key of ["x/b", "x/a/é", "xy/c"]) await store.put(key, `${key} 😀`);
    expect([await store.get("x/a/é"), await store.get("x/none")]).toEqual(["x/a/é 😀", undefined]);
    expect([await store.list("x"), await store.list("none")]).toEqual([["x/a/é", "x/b"], []]);
  });

  test("takes a long stream whole or not at all", async () => {
    const store = await open();
    async function* stream(fails) {
      for (const digit of range(7)) yield String(digit).repeat(1e6);
      if (fails) throw new Error("cut off");
    }
    await store.put("x/whole", stream(false));
    await expect(store.put("x/half", stream(true))).rejects.toThrow("cut off");
    expect([await store.list("x"), (await store.get("x/whole")).length]).toEqual([["x/whole"], 7e6]);
  });

  test("keeps the answers of work that fails, and passes over a damaged segment", async () => {
    const objects = new Objects(await open());
    const failing = writeSegments(objects, "answers/1", async (save) => {
      save("a", 1);
      throw new Error("crash");
    });
    await expect(failing).rejects.toThrow("crash");
    await writeSegments(objects, "answers/2", async (save) => save("b", 2));
    expect([...(await readSegments(objects, "answers"))]).toEqual([
      ["a", 1],
      ["b", 2],
    ]);
    await objects.store.put((await objects.store.list("answers/2"))[0], '{"b":3}');
    expect([...(await readSegments(objects, "answers"))]).toEqual([["a", 1]]);
  });
});

test("objects keep numbers that JSON cannot, and rows span pages", async () => {
  const objects = new Objects(await openStore(folderWith()));
  const rows = [{ a: [Number.NaN, -Infinity, 2n ** 60n, null] }, "x".repeat(5e6), '{"\\u0000number":"NaN"}'];
  const key = await objects.putRows(rows);
  expect(await objects.get(key)).toHaveLength(2);
  expect(await objects.allRows(key)).toEqual(rows);
  await expect(objects.get(`../${key}`)).rejects.toThrow("missing or damaged");
});

test("chunks hold every request once, with like texts together", () => {
  const text = fc
    .tuple(fc.constantFrom("a", "b", "c"), fc.nat(90_000), fc.nat(9))
    .map(([letter, length, end]) => letter.repeat(length) + end);
  const property = fc.property(fc.array(text, { maxLength: 20 }), (all) => {
    const chunks = cutChunks(all.map((each) => ({ request: { type: "rolling", text: each } })));
    expect(
      chunks
        .flat()
        .map(({ request }) => request.text)
        .join() === all.toSorted().join(),
    ).toBe(true);
    expect(chunks.every((chunk) => chunk.length > 0)).toBe(true);
  });
  fc.assert(property, { seed: 7, numRuns: 30 });
});

test("requests are stored before they are all known, each once and with its folder", async () => {
  const objects = new Objects(await openStore(folderWith()));
  const chunker = new Chunker(objects);
  const ids = Array.from({ length: 30_000 }, (_, id) => id);
  for (const id of ids) await chunker.add(`f${id % 2}`, [{ id, request: { type: "rolling", text: `${id}` } }]);
  expect(await objects.store.list("objects")).not.toEqual([]);
  const stored = [];
  for (const { requests, responses, size } of await chunker.flush()) {
    const own = (await objects.get(requests)).map(({ id }) => id);
    expect([own.length, own.every((id) => responses === `f${id % 2}`)]).toEqual([size, true]);
    stored.push(...own);
  }
  expect(stored.sort((a, b) => a - b)).toEqual(ids);
});
