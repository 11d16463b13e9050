import { loadOnnxModel } from "../../src/models/onnx/onnx-model.js";
import { ON_CPU } from "../../src/models/onnx/placement.js";
import { sizeFor, staysNarrow } from "../../src/models/onnx/sizing.js";
import { checkpoint, fetchTiny } from "../support/checkpoints.js";

const SEVEN = { parameters: 7.6e9, bytesPerWeight: 2, free: 64e9, shortages: 0 };

test("weights stay narrow where they would not fit, or memory has run out twice", () => {
  const cases = [{}, { free: 24e9 }, { shortages: 1 }, { shortages: 2 }, { free: 24e9, bytesPerWeight: 4 }];
  expect(cases.map((own) => staysNarrow({ ...SEVEN, ...own }))).toEqual([false, true, false, true, false]);
});

test("less memory, and each shortage, give smaller steps and a smaller cache", () => {
  const sizes = (own) => sizeFor({ heads: 28 }, 152_064, { ...ON_CPU, isNarrow: true }, { ...SEVEN, ...own });
  for (const own of [{ free: 16e9 }, { shortages: 1 }])
    for (const key of ["stepTokens", "stepPairs", "laneBytes"]) expect(sizes(own)[key]).toBeLessThan(sizes({})[key]);
});

test("--max_batch_size caps the texts in a step", async () => {
  const steps = [];
  const model = await loadOnnxModel(await fetchTiny(checkpoint("llama"), { maxBatchSize: 2 }), {
    onStep: (tokens) => steps.push(tokens),
  });
  await Promise.all(
    [..."abcde"].map((letter) => model.loglikelihood({ context: letter.repeat(3), continuation: "k" })),
  );
  expect(steps).toEqual([6, 6, 3]);
});
