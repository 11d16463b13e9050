import fc from "fast-check";
import { range, sum, tally } from "../../src/collections.js";
import { Checkpoint } from "../../src/models/checkpoint.js";
import { Completion } from "../../src/models/completion.js";
import { resolveGeneration, surprisesIn } from "../../src/models/generation-settings.js";
import { Guesser } from "../../src/models/guesser.js";
import { chooseToken } from "../../src/models/sampler.js";
import { Tokenizer } from "../../src/models/tokenizer.js";
import { Windows } from "../../src/models/windows.js";
import { Random } from "../../src/python/random.js";
import { sources } from "../support/models.js";

const checkpoint = await Checkpoint.open("HuggingFaceTB/SmolLM2-135M-Instruct", "main", await sources());
const tokenizer = await Tokenizer.load(await checkpoint.fetch("tokenizer.json"));
const PREFIX = { text: "<|im_start|>", id: 1 };
const settings = (kwargs, generationConfig = {}) =>
  resolveGeneration(kwargs, { generationConfig, maxLength: 1000 }, "test");

test("the tokenizer splits digits and whitespace as the Rust one does", () => {
  expect(tokenizer.encode("5 m\u00b2 or \u00bd 12", true)).toEqual([37, 283, 19133, 355, 216, 16738, 216, 33, 34]);
  expect(tokenizer.encode("a  \u0085b  \ufeffc", true)).toEqual([81, 256, 141, 223, 82, 216, 216, 186, 136, 140, 83]);
});

test.each(["HuggingFaceTB/SmolLM2-135M-Instruct", "EleutherAI/pythia-70m", "openai-community/gpt2"])(
  "for %s, a text that starts like the one before has the tokens that it has as a whole",
  async (name) => {
    const path = await (await Checkpoint.open(name, "main", await sources())).fetch("tokenizer.json");
    const [pieces, whole] = [await Tokenizer.load(path), await Tokenizer.load(path)];
    expect(pieces.inPieces).toBeDefined();
    whole.inPieces = undefined;
    const bits = ["the", " the", " s", "e", " ", "   ", "\n", "'s", "'", "12", "\u0301", "😀", "<|endoftext|>", "."];
    const text = fc.array(fc.constantFrom(...bits), { maxLength: 150, size: "max" }).map((all) => all.join(""));
    const property = fc.property(fc.array(fc.tuple(fc.nat(600), text), { minLength: 3 }), (edits) => {
      let current = "";
      for (const [kept, added] of edits) {
        current = current.slice(0, kept) + added;
        expect(pieces.encode(current, true)).toEqual(whole.encode(current, true));
      }
    });
    fc.assert(property, { seed: 8 });
  },
);

describe("windows", () => {
  const windows = new Windows(tokenizer, PREFIX, 50);
  const parts = (context, continuation) => {
    const { ids, scored } = windows.pair({ context, continuation });
    return [ids.slice(0, -scored), ids.slice(-scored)].map((part) => tokenizer.decode(part, true));
  };

  test("move the context's last whitespace to the continuation", () => {
    expect(parts("Answer: \n", "yes")).toEqual(["Answer:", " \nyes"]);
  });

  test("put the prefix token before an empty context", () => {
    expect([parts("", "yes"), parts("", "<|im_start|>yes")]).toEqual(Array(2).fill(["<|im_start|>", "yes"]));
  });

  test("score a token that spans the seam", () => {
    expect(parts("I saw th", "e")).toEqual(["I saw", " the"]);
  });

  test("roll over every token once, with all the context that fits", () => {
    const property = fc.property(fc.nat(40), fc.integer({ min: 1, max: 12 }), (length, most) => {
      const ids = range(length, 10);
      const blocks = new Windows({ encode: () => ids }, PREFIX, most).rolling("");
      expect(blocks.flatMap((block) => block.ids.slice(-block.scored))).toEqual(ids);
      for (const block of blocks) expect(block.ids).toHaveLength(Math.min(most, length) + 1);
    });
    fc.assert(property, { seed: 6 });
  });
});

test.each([
  ["across tokens", "one two three four", ["o thr"], "one tw", 3],
  ["inside a token", "one something else", ["eth"], "one som", 2],
  ["that is a special token", "one<|im_end|> two", ["<|im_end|>"], "one", 2],
])("a stop %s ends the text", (_, script, until, text, tokens) => {
  const completion = new Completion([5], settings({ until }), tokenizer);
  for (const id of tokenizer.encode(script, false)) if (!completion.ending) completion.advance(id);
  expect([completion.text(), completion.ids.length - 1, completion.ending]).toEqual([text, tokens, "stop"]);
});

describe("generation settings", () => {
  test("take the model's end tokens and penalties, but not its sampling or budget", () => {
    const own = {
      eos_token_id: [2, 7],
      repetition_penalty: 1.1,
      do_sample: true,
      temperature: 0.7,
      top_k: 20,
      max_new_tokens: 5,
    };
    expect(settings({}, own)).toMatchObject({
      eos_token_id: [2, 7],
      repetition_penalty: 1.1,
      sampling: null,
      max_gen_toks: 256,
    });
    expect(settings({ temperature: 1, repetition_penalty: 1 }, own)).toMatchObject({
      repetition_penalty: 1,
      sampling: { top_k: 20 },
    });
  });

  test("tell of a penalty that the model brings, and of a temperature that is not used", () => {
    const surprises = (kwargs) => surprisesIn(settings(kwargs, { repetition_penalty: 1.1 }), kwargs);
    expect(surprises({})).toEqual([expect.stringContaining("sets repetition_penalty=1.1")]);
    expect(surprises({ repetition_penalty: 2, do_sample: false, temperature: 1 })).toEqual([
      expect.stringContaining("not used"),
    ]);
  });

  test.each([
    [{}, { num_beams: 4 }, "beam search"],
    [{}, { bad_words_ids: [[1]] }, "generation_config.json sets bad_words_ids"],
    [{ do_sample: true }, {}, "temperature above 0"],
    [{ max_gen_toks: 1000 }, {}, "no room for a prompt"],
    [{ temprature: 1 }, {}, 'did you mean "temperature"?'],
  ])("refuse %j over %j", (kwargs, own, message) => {
    expect(() => settings(kwargs, own)).toThrow(message);
  });
});

test.each([
  [{ temperature: 1 }, [0.5, 0.3, 0.15, 0.05]],
  [{ temperature: 0.5 }, [0.685, 0.247, 0.062, 0.007]],
  [{ temperature: 1, top_k: 2 }, [0.625, 0.375, 0, 0]],
  [{ temperature: 1, top_k: 0, top_p: 0.9 }, [0.526, 0.316, 0.158, 0]],
  [{ temperature: 1, min_p: 0.5 }, [0.625, 0.375, 0, 0]],
  [{ repetition_penalty: 2 }, [0, 1, 0, 0]],
  [{ no_repeat_ngram_size: 2, suppress_tokens: [1] }, [0, 0, 1, 0]],
])("under %j the tokens come with shares %j", (kwargs, shares) => {
  const [random, own] = [new Random(1), settings(kwargs)];
  const counts = tally(
    range(5000).map(() => chooseToken(Float32Array.from([0.5, 0.3, 0.15, 0.05], Math.log), [0, 0], 1, own, random)),
  );
  for (const [id, share] of shares.entries())
    expect(Math.abs((counts.get(id) ?? 0) / 5000 - share)).toBeLessThanOrEqual(share && 0.02);
});

test("sampling draws from just the tokens that sorting the whole vocabulary would leave", () => {
  const values = fc.uniqueArray(fc.integer({ min: -400, max: 400 }), { minLength: 1, maxLength: 200, size: "max" });
  const kwargs = fc.record({
    top_k: fc.nat(60),
    top_p: fc.constantFrom(0, 0.5, 0.93, 1),
    min_p: fc.constantFrom(0, 0.1),
  });
  const property = fc.property(values, kwargs, fc.nat(), (whole, { top_k, top_p, min_p }, seed) => {
    const logits = whole.map((value) => value / 64);
    const ranked = logits.toSorted((a, b) => b - a).slice(0, top_k || undefined);
    const shares = ranked.map((logit) => Math.exp(logit - ranked[0]));
    const kept = ranked.filter(
      (_, at) => at === 0 || (sum(shares.slice(0, at)) < top_p * sum(shares) && shares[at] >= min_p),
    );
    const weights = logits.map((logit) => (kept.includes(logit) ? Math.exp(logit - ranked[0]) : 0));
    const point = new Random(seed).random() * sum(weights);
    const own = settings({ temperature: 1, top_k, top_p, min_p });
    expect(chooseToken(Float32Array.from(logits), [], 1, own, new Random(seed))).toBe(
      weights.findIndex((_, id) => sum(weights.slice(0, id + 1)) > point),
    );
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test("guesses follow the longest match, and stop once such matches have proved wrong", () => {
  const guesser = new Guesser();
  const guess = () => guesser.guess([1, 2, 3, 4, 5, 9, 3, 8, 1, 2, 3], 2, 0.2);
  expect(guess().ids).toEqual([4, 5]);
  for (const _ of range(20)) guess().learn([7]);
  expect(guess().ids).toEqual([]);
});

test("a sampled text that is taken up from any draft of it ends the same", () => {
  const own = settings({ do_sample: true, temperature: 1, until: [], max_gen_toks: 12 });
  function finish(seed, draft) {
    const completion = new Completion([5, 6], own, tokenizer, seed);
    completion.takeUp(draft);
    const drafts = [];
    while (!completion.ending) {
      drafts.push(completion.draft);
      completion.advance(0, new Float32Array(40));
    }
    return { drafts, ids: completion.ids, last: completion.draft };
  }
  const property = fc.property(fc.nat(), (seed) => {
    const { drafts, ids } = finish(seed, []);
    for (const draft of drafts) expect(finish(seed, draft)).toMatchObject({ ids, last: [] });
  });
  fc.assert(property, { seed: 3, numRuns: 20 });
});
