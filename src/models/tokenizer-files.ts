import { InputError } from "../errors.js";
import { readChatTemplate } from "./chat-template.js";
import type { Checkpoint, Json } from "./checkpoint.js";
import type { LocalModel } from "./language-model.js";
import { readSpecialTokens } from "./special-tokens.js";

export type TokenizerFiles = Pick<LocalModel, "tokenizer" | "tokens" | "chatTemplate"> & { tokenizerConfig: Json };

/** `chatTemplate` is the name of the one to read, if any. `modelType` is for a tokenizer with no model beside it. */
export async function fetchTokenizer(
  checkpoint: Checkpoint,
  modelType: string,
  chatTemplate?: string,
): Promise<TokenizerFiles> {
  const { name } = checkpoint;
  if (!checkpoint.has("tokenizer.json"))
    throw new InputError(
      `The model ${name} has no tokenizer.json; name a model that has its tokenizer with tokenizer=.`,
    );
  const [tokenizer, tokenizerConfig = {}, config] = await Promise.all([
    checkpoint.fetch("tokenizer.json"),
    checkpoint.optionalJson("tokenizer_config.json"),
    checkpoint.optionalJson("config.json"),
  ]);
  const { eos_token, ...others } = await readSpecialTokens(
    checkpoint,
    tokenizerConfig,
    String(config?.model_type ?? modelType),
  );
  if (!eos_token) throw new InputError(`The tokenizer of ${name} has no end token; set eos_token in its config.`);
  return {
    tokenizer,
    tokenizerConfig,
    tokens: { ...others, eos_token },
    chatTemplate: chatTemplate ? await readChatTemplate(checkpoint, tokenizerConfig, chatTemplate) : null,
  };
}
