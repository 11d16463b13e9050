import fc from "fast-check";
import { repr } from "../../src/python/values.js";
import { parseKeyValues } from "../../src/run/key-values.js";
import { parseSpec } from "../../src/run/spec.js";

test.each([
  ["a=1,b=TRUE,c=None,d=0.5,e=text,", { a: 1, b: true, c: null, d: 0.5, e: "text" }],
  ["until=['a,b', 'c'] top_k=3", { until: ["a,b", "c"], top_k: 3 }],
  ["pretrained=/my models/it's,revision=1234e56", { pretrained: "/my models/it's", revision: "1234e56" }],
  ['{"a": [1], "b": "x"}', { a: [1], b: "x" }],
  [["a=1", "a=2,b=x=y"], { a: 2, b: "x=y" }],
])("%j is read as %j", (text, values) => {
  expect(parseKeyValues(text, "--args")).toEqual(values);
});

test("any quoted values come through whole", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab ,=[]{}()'\"\\") });
  const values = fc.dictionary(fc.constantFrom("a", "b", "c"), fc.oneof(text, fc.integer(), fc.array(text)), {
    noNullPrototype: true,
  });
  const written = (each) =>
    Object.entries(each)
      .map(([key, value]) => `${key}=${repr(value)}`)
      .join(",");
  fc.assert(
    fc.property(values, (each) => void expect(parseKeyValues(written(each), "--args")).toEqual(each)),
    { seed: 2, numRuns: 500 },
  );
});

const spec = (options) => parseSpec({ model_args: "pretrained=m", tasks: "a", ...options }, "/");

test("tasks and seeds take each of lm-eval's forms", () => {
  expect(spec({ tasks: ["a,b", "c d", "my tasks/e.yaml"] }).tasks).toEqual(["a", "b", "c", "d", "my tasks/e.yaml"]);
  expect(spec({ seed: "7" }).seeds).toEqual({ random: 7, numpy: 7, torch: 7, fewshot: 7 });
  expect(spec({ seed: "0,None,8,52" }).seeds).toEqual({ random: 0, numpy: null, torch: 8, fewshot: 52 });
});

test.each([
  [{ model_args: "pretrained=m,revison=x" }, '"revison" is not a supported setting; did you mean "revision"?'],
  [{ model_args: "dtype=float32" }, "pretrained is missing"],
  [{ model_args: "pretrained=m,dtype=int8" }, "dtype is not valid"],
  [{ metric_args: "bertscore.model=x" }, 'did you mean "bert_score.model"?'],
  [{ model: "vllm" }, 'back end "vllm"'],
  [{ device: "mps" }, 'device "mps"'],
  [{ limit: 0 }, "limit is not valid"],
  [{ limit: 1, samples: { a: [0] } }, "exclude each other"],
  [{ samples: '{"a": [-1]}' }, "--samples"],
  [{ seed: "1,2" }, "--seed"],
  [{ batch_size: "lots" }, "--batch_size"],
  [{ fewshot_as_multiturn: true }, "needs a chat template"],
  [{ output_path: "gs://bucket" }, "unsupported URL"],
  [{ tasks: [] }, "No task is named"],
  [{ numFewshot: 1 }, 'did you mean "num_fewshot"?'],
])("%j is refused", (options, message) => {
  expect(() => spec(options)).toThrow(message);
});

test.each(["pretrained=m,token=hf_secret", "pretrained=m,hf_secret", '{"token": hf_secret}'])(
  "the error for %j keeps the secret",
  (model_args) => {
    expect(() => spec({ model_args })).toThrow(/^--model_args(?!.*secret)/);
  },
);
