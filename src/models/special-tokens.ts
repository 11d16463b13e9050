import { z } from "zod";
import { validate } from "../errors.js";
import type { Checkpoint, Json } from "./checkpoint.js";

const ROLES = ["bos_token", "eos_token", "unk_token", "pad_token"] as const;

export interface SpecialToken {
  text: string;
  id: number;
}

export type SpecialTokens = Partial<Record<(typeof ROLES)[number], SpecialToken>>;

const END = "<|endoftext|>";
const GPT = { bos_token: END, eos_token: END, unk_token: END };

/** What each tokenizer class of transformers assumes where the checkpoint says nothing. */
const CLASS_DEFAULTS: Record<string, Json> = {
  gpt2: GPT,
  gptneox: GPT,
  qwen2: { eos_token: END, unk_token: END, pad_token: END },
  llama: { bos_token: "<s>", eos_token: "</s>", unk_token: "<unk>" },
  gemma: { bos_token: "<bos>", eos_token: "<eos>", unk_token: "<unk>", pad_token: "<pad>" },
  t5: { eos_token: "</s>", unk_token: "<unk>", pad_token: "<pad>" },
};

const tokenSchema = z.union([z.string(), z.object({ content: z.string() }).transform(({ content }) => content)]);
const vocabularySchema = z.object({
  added_tokens: z.array(z.object({ id: z.int(), content: z.string() })),
  model: z.object({ vocab: z.unknown() }),
});

export async function readSpecialTokens(
  checkpoint: Checkpoint,
  tokenizerConfig: Json,
  modelType: string,
): Promise<SpecialTokens> {
  const family = String(tokenizerConfig.tokenizer_class ?? modelType).replace(/Tokenizer(Fast)?$|_/g, "");
  // transformers reads this older file only beside a config from before `added_tokens_decoder`.
  const older = tokenizerConfig.added_tokens_decoder ? {} : await checkpoint.optionalJson("special_tokens_map.json");
  const named = { ...CLASS_DEFAULTS[family.toLowerCase()], ...tokenizerConfig, ...older };
  const definition = await checkpoint.json("tokenizer.json");
  const { added_tokens, model } = validate(vocabularySchema, definition, `tokenizer.json of ${checkpoint.name}`);

  const tokens: SpecialTokens = {};
  for (const role of ROLES) {
    if (named[role] == null) continue;
    const text = validate(tokenSchema, named[role], `${role} of ${checkpoint.name}`);
    const id = added_tokens.find(({ content }) => content === text)?.id ?? (model.vocab as Json)[text];
    if (typeof id === "number") tokens[role] = { text, id };
  }
  return tokens;
}
