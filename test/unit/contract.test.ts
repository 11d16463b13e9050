// What every back end has to do.
import { join } from "node:path";
import { loadModel } from "../../src/models/load-model.js";
import { fetchLocalModel } from "../../src/models/local-model.js";
import { fetchModelOf } from "../../src/run/fetch-model.js";
import { generationFor } from "../../src/run/model-fit.js";
import { parseSpec } from "../../src/run/spec.js";
import { serveApi } from "../support/api-server.js";
import { checkpoint, fetchTiny, tokenizer } from "../support/checkpoints.js";
import { folderWith } from "../support/files.js";
import { startLlamaServer } from "../support/llama-server.js";
import { sources } from "../support/models.js";
import { describeVulkan } from "../support/vulkan.js";

const SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct";
const tiny = await fetchTiny(checkpoint("qwen2"), { max_length: 40 });
const api = await serveApi(tiny);
const smol = await fetchLocalModel({ pretrained: SMOLLM2, chatTemplate: "default" }, await sources());
process.env.OPENAI_API_KEY = "key-for-the-contract";
const llama = await startLlamaServer(smol, process.env.OPENAI_API_KEY);
afterAll(() => Promise.all([api.close(), llama.close()]));

// A module that hands over the model which it is given.
const own = join(folderWith({ "own.mjs": "export default ({ inner }) => inner();" }), "own.mjs");

const local = (name, options) => ({
  model_args: { pretrained: checkpoint(name), tokenizer, max_length: 40 },
  device: "cpu",
  ...options,
});
const served = (model, { url }, args) => ({
  model,
  apply_chat_template: model.includes("chat"),
  model_args: {
    model: "m",
    base_url: `${url}/v1/${model.includes("chat") ? "chat/" : ""}completions`,
    num_concurrent: 2,
    ...args,
  },
});
/** The tiny models would else end some texts at once. */
const LETTERS = { prompts: ["abcdefgh", "abcdefkk", "kjih"], kwargs: { suppress_tokens: [0] } };
const WORDS = {
  prompts: [
    "Count on: 1, 2, 3, 4, 5, 6,",
    "List all the months: January, February, March,",
    "Say the alphabet: A B C D E F",
  ],
};

async function open(options) {
  const description = await fetchModelOf(parseSpec({ tasks: "t", ...options }, "/"), await sources());
  const model = await loadModel(description);
  const generate = (text, kwargs, seed) => {
    const settings = generationFor(
      { config: { output_type: "generate_until", generation_kwargs: kwargs } },
      description,
    );
    const prompt = description.takesMessages ? JSON.stringify([{ role: "user", content: text }]) : text;
    return model.generate({ type: "generate", prompt, settings, seed });
  };
  return { ...model, generate };
}

function scores(options) {
  const pair = (context, continuation) => ({ type: "loglikelihood", context, continuation });

  test("scores texts together as it does alone, and a longer one lower", async () => {
    const model = await open(options);
    const requests = [pair("abcdef", "gh"), pair("abcdef", "ghk"), pair("", "kj"), pair("kk", "a")];
    const together = await Promise.all(requests.map(model.loglikelihood));
    for (const [at, request] of requests.entries())
      expect(await model.loglikelihood(request)).toEqual({
        ...together[at],
        logprob: expect.closeTo(together[at].logprob, 4),
      });
    expect(together.map(({ tokens, truncated }) => [tokens, truncated])).toEqual(
      [2, 3, 2, 1].map((tokens) => [tokens, false]),
    );
    expect(together[1].logprob).toBeLessThan(together[0].logprob);
    expect((await model.rolling({ type: "rolling", text: "kj" })).logprob).toBeCloseTo(together[2].logprob, 4);
  });

  test("rolls over a long text, flags a cut context, and refuses only what cannot fit", async () => {
    const model = await open(options);
    const long = "abcdefghijk".repeat(9);
    const [refused, cut] = await Promise.allSettled([pair("a", long), pair(long, "a")].map(model.loglikelihood));
    expect([refused.reason.message, cut.value.truncated]).toEqual([expect.stringContaining("raise max_length"), true]);
    expect(await model.rolling({ type: "rolling", text: long })).toMatchObject({ tokens: 99, truncated: false });
  });
}

function generates(options, { prompts, kwargs } = LETTERS) {
  test("generates together as alone, up to its budget or a stop", async () => {
    const { generate } = await open(options);
    const greedy = (prompt, more) => generate(prompt, { ...kwargs, max_gen_toks: 8, ...more });
    const together = await Promise.all(prompts.map((prompt) => greedy(prompt)));
    const [{ text }] = together;
    expect([await greedy(prompts[0]), await greedy(prompts[2])]).toEqual([
      { text, truncated: false, limited: true },
      together[2],
    ]);
    const shorter = await greedy(prompts[0], { max_gen_toks: 3 });
    expect([text.startsWith(shorter.text), shorter.text.length < text.length]).toEqual([true, true]);
    const stop = text.slice(-4, -2);
    expect(await greedy(prompts[0], { until: [stop] })).toMatchObject({ text: text.split(stop)[0], limited: false });
  });

  test("samples by its seed", async () => {
    const { generate } = await open(options);
    const texts = [];
    for (const seed of [1, 1, 2, 3])
      texts.push((await generate(prompts[1].slice(0, 8), { ...kwargs, max_gen_toks: 8, temperature: 3 }, seed)).text);
    expect([texts[0] === texts[1], new Set(texts).size > 1]).toEqual([true, true]);
  });
}

describe.each([
  ["a decoder", local("qwen2")],
  ["a decoder, one text at a time", local("qwen2", { max_batch_size: 1 })],
  ["a T5", local("t5")],
  ["an export", local("exported")],
  ["a module", { model: own, model_args: { inner: () => loadModel(tiny) } }],
  ["local-completions", served("local-completions", api, { tokenizer, max_length: 40 })],
  [
    "openai-completions, with text for tokens",
    served("openai-completions", api, { tokenizer, tokenized_requests: false, max_length: 40 }),
  ],
])("%s", (_, options) => {
  scores(options);
  generates(options);
});

describeVulkan("a decoder on WebGPU", () => {
  scores(local("qwen2", { device: "webgpu" }));
  generates(local("qwen2", { device: "webgpu" }));
});

describe.each(["local-chat-completions", "openai-chat-completions"])("%s", (kind) => generates(served(kind, api)));

describe.each([
  ["local-completions", { tokenizer: SMOLLM2 }],
  ["openai-completions", { tokenizer_backend: null }],
  ["local-chat-completions", {}],
  ["openai-chat-completions", {}],
])("llama-server through %s", (kind, args) => generates(served(kind, llama, args), WORDS));

test("a server gives the scores and texts of its model", async () => {
  const request = { type: "loglikelihood", context: "abcdef ", continuation: "ghij" };
  const [here, there] = await Promise.all([local("qwen2"), served("local-completions", api, { tokenizer })].map(open));
  const expected = await here.loglikelihood(request);
  expect(await there.loglikelihood(request)).toEqual({ ...expected, logprob: expect.closeTo(expected.logprob, 4) });

  const models = await Promise.all(
    [
      { model_args: { pretrained: SMOLLM2 }, device: "cpu" },
      served("local-completions", llama, { tokenizer: SMOLLM2 }),
    ].map(open),
  );
  const [ours, theirs] = await Promise.all(
    models.map(({ generate }) => generate(WORDS.prompts[1], { max_gen_toks: 8 })),
  );
  expect(theirs).toEqual({ ...ours, text: expect.stringContaining("April") });
  expect(theirs.text).toBe(ours.text);
});

test("what llama-server cannot do is refused by name", async () => {
  const model = await open(served("local-completions", llama, { tokenizer: SMOLLM2, max_length: 9000 }));
  await expect(model.generate("word ".repeat(3000), {})).rejects.toThrow(/answered 400.*check max_length/);
  await expect(model.rolling({ text: "Some words to score" })).rejects.toThrow(
    "gives no log-probabilities for a prompt",
  );
  process.env.LM_ASSAY_SECRET_API_KEY = "another-key";
  const stranger = await open(served("local-chat-completions", llama, { api_key: "x" }));
  await expect(stranger.generate("Hello", {})).rejects.toThrow("answered 401");
});
