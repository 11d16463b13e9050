import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Hub } from "../../src/hub/hub.js";
import { AGGREGATIONS } from "../../src/metrics/aggregations.js";
import { DEFINITIONS, isScorable, SENTENCE_BLEU } from "../../src/metrics/definitions.js";
import { contains } from "../../src/metrics/matching.js";
import { loadBertScore } from "../../src/metrics/neural/bert-score.js";
import { loadBleurt } from "../../src/metrics/neural/bleurt.js";
import { fetchMetricModel } from "../../src/metrics/neural/metric-model.js";
import { scorePairs } from "../../src/metrics/neural/pair-scorer.js";
import { rougeL, rougeN } from "../../src/metrics/rouge.js";
import { terCounts } from "../../src/metrics/ter.js";
import { Checkpoint } from "../../src/models/checkpoint.js";
import { describeShared, folderWith, readJsonl, SHARED } from "../support/files.js";
import { serveHub } from "../support/hub-server.js";
import { sources } from "../support/models.js";

const score = (definition, type, outcome, options = {}) => definition.scorers[type](options, "test")(outcome);

describeShared("the metric goldens", () => {
  const rows = () => readJsonl(join(SHARED, "golden/metrics.jsonl"));

  /** The lines whose value is off, or NaN on one side only. */
  const misses = (values, wanted, tolerance) =>
    rows().flatMap((row, at) => {
      const isClose = wanted(row) === null ? Number.isNaN(values[at]) : Math.abs(values[at] - wanted(row)) <= tolerance;
      return isClose ? [] : `line ${at + 1}: ${values[at]}, not ${wanted(row)}`;
    });

  test.each(["bleu", "rouge1", "rouge2", "rougeL"])("%s", (name) => {
    const definition = name === "bleu" ? SENTENCE_BLEU : DEFINITIONS[name];
    const values = rows().map((row) =>
      score(definition, "generate_until", { results: [row.prediction], references: [row.reference] }),
    );
    expect(misses(values, (row) => row[name], 1e-9)).toEqual([]);
  });

  test.each(["bleu", "chrf", "chrf++", "ter"])("corpus %s", async (name) => {
    const golden = JSON.parse(readFileSync(join(SHARED, "golden/corpus-metrics.json"), "utf8"));
    const pairs = rows()
      .filter((_, at) => golden.lines.includes(at + 1))
      .map((row) => [row.reference, row.prediction]);
    expect((await AGGREGATIONS[name](pairs, 0)).value).toBeCloseTo(golden[name], 9);
  });

  test.each([
    ["bert_score", "FacebookAI/roberta-large", loadBertScore, (row) => row.bertscore_f1["roberta-large"], 1e-4],
    [
      "bert_score",
      "distilbert/distilbert-base-uncased",
      loadBertScore,
      (row) => row.bertscore_f1["distilbert-base-uncased"],
      1e-4,
    ],
    ["bleurt", "cross-encoder/ms-marco-MiniLM-L6-v2", loadBleurt, (row) => row.pair_logit, 1e-3],
  ])("%s on %s", async (metric, model, load, wanted, tolerance) => {
    const scorer = await load(await fetchMetricModel(metric, { model }, await sources()));
    const values = [];
    for await (const [at, value] of scorePairs(scorer, rows())) values[at] = value;
    expect(
      misses(
        rows().map((row, at) => (isScorable(row) ? values[at] : Number.NaN)),
        wanted,
        tolerance,
      ),
    ).toEqual([]);
  });
});

test("BLEURT's default is fetched from its safetensors branch, needs only a vocabulary, and uses the tanh GELU", async () => {
  const standIn = "cross-encoder/ms-marco-MiniLM-L6-v2";
  const real = await sources();
  const checkpoint = await Checkpoint.open(standIn, "main", real);
  const files = {};
  for (const name of ["config.json", "vocab.txt", "model.safetensors"])
    files[`Elron/bleurt-base-512/${name}`] = readFileSync(await checkpoint.fetch(name));
  const server = await serveHub({ main: folderWith(files) });
  const hub = new Hub({ endpoint: server.url, cache: folderWith(), offline: false });
  const models = [
    await fetchMetricModel("bleurt", {}, { ...real, hub }).finally(server.close),
    await fetchMetricModel("bleurt", { model: standIn }, real),
  ];

  const scores = [];
  const pair = { prediction: "Drink water and rest.", reference: "Rest and fluids help with a cold." };
  for (const model of models)
    for await (const [, value] of scorePairs(await loadBleurt(model), [pair])) scores.push(value);
  expect(Math.abs(scores[0] - scores[1])).toBeGreaterThan(1e-5);
  expect(Math.abs(scores[0] - scores[1])).toBeLessThan(0.02);
});

test("overlap scores keep their bounds and symmetries", () => {
  const text = fc
    .array(fc.constantFrom("a", "b", "c", "d"), { minLength: 1, maxLength: 30 })
    .map((words) => words.join(" "));
  const property = fc.property(text, text, (a, b) => {
    expect(rougeL(a, b)).toBeCloseTo(rougeL(b, a), 12);
    expect(rougeL(a, b)).toBeLessThanOrEqual(rougeN(a, b, 1) + 1e-12);
    expect([rougeL(a, a), terCounts(a, a).edits]).toEqual([1, 0]);
    expect(terCounts(a, b).edits).toBeGreaterThanOrEqual(Math.abs(a.length - b.length) / 2);
  });
  fc.assert(property, { seed: 4 });
});

test("contains ignores case and takes the value as text", () => {
  expect([
    contains("is CLASS ii.", " Class II "),
    contains("1x5", "1.5"),
    contains("(a+)", "(A+)"),
    contains("İ", "i"),
  ]).toEqual([true, false, true, true]);
});

test("exact_match ignores what it is told to, and trims nothing", () => {
  const match = (text, references, options) =>
    score(DEFINITIONS.exact_match, "generate_until", { results: [text], references }, options);
  expect(match(" a", ["a"])).toBe(0);
  expect(match("b", ["a", "b"])).toBe(1);
  expect(
    match("The A-1!", ["a"], {
      regexes_to_ignore: ["^The "],
      ignore_case: true,
      ignore_punctuation: true,
      ignore_numbers: true,
    }),
  ).toBe(1);
});

test("the accuracies normalise by code points, bytes and the unconditional score", () => {
  const outcome = {
    choices: ["ab", "😀", "abcd"],
    results: [-2, -3, -3.5, -1, -9, -1].map((logprob) => [logprob, false]),
  };
  const pick = (name) =>
    [0, 1, 2].find((gold) => score(DEFINITIONS[name], "multiple_choice", { ...outcome, gold: [gold] }) === 1);
  expect(["acc", "acc_norm", "acc_bytes", "acc_mutual_info"].map(pick)).toEqual([0, 2, 1, 1]);
});

test.each([
  ["mean", [1, 0, true, 0], 0.5, Math.sqrt(1 / 12)],
  ["mean", [1], 1, "N/A"],
  [
    "weighted_perplexity",
    [
      [-2, 1],
      [-4, 2],
    ],
    Math.exp(2),
    "N/A",
  ],
  ["brier_score", [[0, [0.75, 0.25]]], 0.125, "N/A"],
  // lm-eval's values for 2,000 replicates.
  ["nanmean", [0.1, 0.5, Number.NaN, 0.9, 0.3, 0.2, 0.8, 0.4], 0.4571428571428572, 0.10570952409387861],
  ["nanmean", [0.1, Number.NaN], 0.1, Number.NaN],
  ["median", [4, 1, 10, 2], 4.0, 3.2054617830542393],
  ["perplexity", [-1, -2, -0.5], 3.211270543153561, 1.350087288308308],
  [
    "f1",
    [
      [1, 1],
      [0, 1],
      [1, 0],
      [1, 1],
      [0, 0],
    ],
    0.6666666666666666,
    0.26747506562717543,
  ],
  [
    "matthews_corrcoef",
    [
      [0, 0],
      [1, 2],
      [2, 2],
      [1, 1],
      [0, 1],
    ],
    0.4375,
    0.3431447073666642,
  ],
])("%s of %j", async (name, scores, value, stderr) => {
  const near = (wanted) => (typeof wanted === "number" && !Number.isNaN(wanted) ? expect.closeTo(wanted, 10) : wanted);
  expect(await AGGREGATIONS[name](scores, 2000)).toEqual({ value: near(value), stderr: near(stderr) });
});

test("an aggregation refuses scores of the wrong form", async () => {
  await expect(AGGREGATIONS.mean([1, "1"], 0)).rejects.toThrow("needs a number");
  await expect(AGGREGATIONS.mean([1, null], 0)).rejects.toThrow("needs a number");
});
