import { sum } from "../../collections.js";
import { Completion } from "../completion.js";
import type { LanguageModel } from "../language-model.js";
import type { Model } from "../model.js";
import { Tokenizer } from "../tokenizer.js";
import { Windows } from "../windows.js";
import { CpuAttention } from "./cpu-attention.js";
import { DecoderSession } from "./decoder-session.js";
import { Engine, type EngineOptions } from "./engine.js";

const LEAST_LANE_BYTES = 384 << 20;

/** More texts at once save reading the weights, which stops paying as their keys come to weigh as much. */
function laneBytes({ parameters }: LanguageModel): number {
  const weights = parameters * Float32Array.BYTES_PER_ELEMENT;
  return Math.max(LEAST_LANE_BYTES, Math.min(weights, process.availableMemory() - weights) / 2);
}

export async function loadOnnxModel(model: LanguageModel, options?: EngineOptions): Promise<Model> {
  const { decoder, maxLength } = model;
  const { bos_token: bos, eos_token: eos } = model.tokens;
  const prefix = bos ?? eos;
  const specialIds = Object.values(model.tokens).map(({ id }) => id);
  const tokenizer = await Tokenizer.load(model.tokenizer, specialIds);
  const attention = new CpuAttention(decoder, laneBytes(model));
  const engine = new Engine(await DecoderSession.open(decoder, model.weights, attention), options);
  const windows = new Windows(tokenizer, prefix, maxLength);

  return {
    async loglikelihood(request) {
      const window = windows.pair(request);
      return { ...(await engine.score(window)), tokens: window.scored, truncated: window.truncated };
    },

    async rolling({ text }) {
      const blocks = windows.rolling(text);
      const scores = await Promise.all(blocks.map((window) => engine.score(window)));
      return {
        logprob: sum(scores.map(({ logprob }) => logprob)),
        greedy: scores.every(({ greedy }) => greedy),
        tokens: sum(blocks.map(({ scored }) => scored)),
        truncated: false,
      };
    },

    async generate({ prompt, settings, seed, draft = [] }, watch) {
      const ids = tokenizer.encode(prompt, !(bos && prompt.startsWith(bos.text)));
      const room = maxLength - settings.max_gen_toks;
      const until = [...new Set([...settings.until, eos.text])];
      const start = ids.length > 0 ? ids.slice(-room) : [prefix.id];
      const completion = new Completion(start, { ...settings, until }, tokenizer, seed);
      completion.takeUp(draft);
      watch?.(() => completion.draft);
      await engine.generate(completion);
      return { text: completion.text(), truncated: ids.length > room, limited: completion.ending === "limit" };
    },
  };
}
