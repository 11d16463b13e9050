// The tiny checkpoints that transformers wrote, held against what it computed with them.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { range, sum } from "../../src/collections.js";
import { Completion } from "../../src/models/completion.js";
import { resolveGeneration } from "../../src/models/generation-settings.js";
import { fetchLocalModel } from "../../src/models/local-model.js";
import { Dictation } from "../../src/models/onnx/device-check.js";
import { openNetwork } from "../../src/models/onnx/onnx-model.js";
import { Tokenizer } from "../../src/models/tokenizer.js";
import { folderWith, ROOT } from "./files.js";
import { sources } from "./models.js";
import { TOKENIZER } from "./tiny-qwen.js";

export const checkpoint = (name) => join(ROOT, "test/checkpoints", name);
export const ARCHITECTURES = readdirSync(checkpoint(".")).filter((name) =>
  existsSync(checkpoint(`${name}/config.v4.json`)),
);

/** The letters a to k. */
export const tokenizer = folderWith({
  "tokenizer.json": JSON.stringify(TOKENIZER),
  "tokenizer_config.json": '{"eos_token": "<|endoftext|>"}',
});

export const fetchTiny = async (pretrained, options) =>
  fetchLocalModel({ pretrained, tokenizer, ...options }, await sources());

/** A copy of a checkpoint, with `files` laid over it. */
export function changed(name, files) {
  const folder = folderWith(files);
  cpSync(checkpoint(name), folder, { recursive: true, force: false });
  return folder;
}

/** Each token's log-probability, as scoring and as generating give it, and the greedy text. */
export async function expectAgreement(model, name, { within = 1e-4, ...compute } = {}) {
  const { text, logprobs, prompt, greedy } = JSON.parse(readFileSync(checkpoint(`${name}/expected.json`), "utf8"));
  const letters = await Tokenizer.load(model.tokenizer);
  const ids = letters.encode(text, false);
  const first = ids.length - logprobs.length;
  const hasEncoder = "t5" in model.network;
  const start = (source) => (hasEncoder ? [0] : source);
  const network = await openNetwork(model, { ...model.placement, ...compute }, {});

  const windows = range(logprobs.length, 1).map((scored) => ({ ids: ids.slice(0, first + scored), scored }));
  const totals = await Promise.all(windows.map((window) => network.score(window)));
  const gaps = totals.map(({ logprob }, at) => logprob - (totals[at - 1]?.logprob ?? 0) - logprobs[at]);
  // The prompt is long enough for these to share a lane.
  const cut = hasEncoder ? first : ids.length - 6;
  const dictations = range(4, 3).map((count) => new Dictation(start(ids.slice(0, cut)), ids.slice(cut, cut + count)));
  await Promise.all(dictations.map((each) => network.generate(each, ids.slice(0, cut))));
  for (const { logprob, generated } of dictations)
    gaps.push(logprob - sum(logprobs.slice(cut - first).slice(0, generated)));
  expect(Math.max(...gaps.map(Math.abs))).toBeLessThan(within);

  const source = letters.encode(prompt, false);
  const settings = resolveGeneration({ max_gen_toks: greedy.length, suppress_tokens: [0] }, model, "test");
  const completion = new Completion(start(source), settings, letters);
  await network.generate(completion, source);
  if (within <= 1e-4) expect(completion.text()).toBe(greedy);
  await network.close();
}
