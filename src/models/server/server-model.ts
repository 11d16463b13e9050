import { lstrip } from "../../python/text.js";
import type { ServerModel } from "../language-model.js";
import type { GenerateRequest, Model } from "../model.js";
import type { StepWatch } from "../onnx/token-model.js";
import { Tokenizer } from "../tokenizer.js";
import { scoringMethods, Windows } from "../windows.js";
import { readEcho, readGeneration } from "./answers.js";
import { createClient } from "./client.js";
import { isChat, isOpenAi } from "./settings.js";

const DEFAULT_SEED = 1234;
const MOST_CHAT_STOPS = 4;
/** OpenAI's models that reason take no stops and no temperature. */
const REASONING = /^(o\d|gpt-([5-9]|\d\d))/;

async function loadTokenizer({ tokenizer }: ServerModel): Promise<Pick<Tokenizer, "encode" | "decode"> | undefined> {
  if (!tokenizer) return undefined;
  return "path" in tokenizer
    ? Tokenizer.load(tokenizer.path)
    : (await import("./tiktoken.js")).loadTiktoken(tokenizer.tiktoken);
}

/** Requests go out in the order in which they come. That is sorted, so a server finds each prefix in its cache. */
export async function loadServerModel(description: ServerModel, { onStep }: StepWatch = {}): Promise<Model> {
  const { settings, tokens, maxLength } = description;
  const { backEnd, seed: usualSeed = DEFAULT_SEED, add_bos_token: wraps = false, think_end_token: thought } = settings;
  const model = settings.model ?? settings.pretrained;
  const post = createClient(settings, () => onStep?.(0, 0));
  const tokenizer = await loadTokenizer(description);
  const sendsIds = tokenizer && settings.tokenized_requests !== false;
  const eos = settings.eos_string ?? tokens.eos_token?.text;

  function bodyFor({ prompt, settings: own, seed }: GenerateRequest): [body: object, isCut: boolean] {
    const stop = [...new Set([...own.until, ...(eos ? [eos] : [])])].filter(Boolean);
    const common = { model, seed: seed === undefined ? usualSeed : seed % 2 ** 31, ...own.passed };
    if (!isChat(backEnd)) {
      const ids = sendsIds ? tokenizer.encode(prompt, wraps && !prompt.startsWith(tokens.bos_token?.text ?? "\0")) : [];
      const room = maxLength - own.max_gen_toks;
      return [
        { ...common, prompt: sendsIds ? ids.slice(-room) : prompt, max_tokens: own.max_gen_toks, stop },
        ids.length > Math.max(0, room),
      ];
    }
    const chat = { ...common, messages: JSON.parse(prompt), stop: stop.slice(0, MOST_CHAT_STOPS) };
    if (!isOpenAi(backEnd)) return [{ ...chat, max_tokens: own.max_gen_toks }, false];
    const fixed = REASONING.test(model!) && { stop: undefined, temperature: 1 };
    return [{ ...chat, max_completion_tokens: own.max_gen_toks, ...fixed }, false];
  }

  const { custom_prefix_token_id: custom } = settings;
  const prefix =
    custom === undefined
      ? (tokens.bos_token ?? tokens.eos_token)
      : { id: custom, text: tokenizer?.decode([custom], true) ?? "" };
  // The server also needs room for the one token that it generates.
  const windows = new Windows(tokenizer!, prefix!, maxLength - 1, { wraps });

  return {
    ...scoringMethods(windows, (window) => {
      const text = tokenizer!.decode(window.ids, true);
      const prompt = sendsIds ? window.ids : text;
      const body = { model, prompt, temperature: 0, max_tokens: 1, logprobs: 1, seed: usualSeed, echo: true };
      return post(body, text, (answer) => readEcho(answer, window));
    }),

    async generate(request) {
      const [body, truncated] = bodyFor(request);
      const { text, limited } = await post(body, request.prompt, (answer) => readGeneration(answer, isChat(backEnd)));
      return { text: thought ? lstrip(text.split(thought).at(-1)!) : text, truncated, limited };
    },
  };
}
