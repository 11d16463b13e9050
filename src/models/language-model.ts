import type { Json } from "./checkpoint.js";
import type { Decoder } from "./onnx/decoders.js";
import type { Compute } from "./onnx/placement.js";
import type { T5 } from "./onnx/t5.js";
import type { ServerSettings } from "./server/settings.js";
import type { SpecialToken, SpecialTokens } from "./special-tokens.js";
import type { Adapter } from "./weights/adapter.js";

/** What planning and the results need to know of any model. */
interface ModelFacts {
  name: string;
  commit: string | null;
  /** A hash of everything on the model's side that shapes a response, as far as that can be known. */
  identity: string;
  parameters: number | null;
  tokens: SpecialTokens;
  maxLength: number;
  generationConfig: Json;
  chatTemplate: string | null;
  /** Set if a chat is to reach the model as a JSON list of messages. */
  takesMessages?: boolean;
}

/** A checkpoint that ONNX Runtime runs. */
export interface LocalModel extends ModelFacts {
  kind: "local";
  network: { decoder: Decoder } | { t5: T5 } | { exported: true };
  weights: string[];
  /** The type of its weights, by its name in safetensors. */
  storedAs: string;
  adapter?: Adapter | undefined;
  tokenizer: string;
  tokens: SpecialTokens & { eos_token: SpecialToken };
  addsBos?: boolean | undefined;
  placement: Compute;
  maxBatchSize?: number | undefined;
}

/** A model behind an API in OpenAI's style. */
export interface ServerModel extends ModelFacts {
  kind: "server";
  settings: ServerSettings;
  /** A tokenizer.json, or the name of a model that tiktoken knows. */
  tokenizer: { path: string } | { tiktoken: string } | null;
}

/** A user's module. */
export interface OwnModel extends ModelFacts {
  kind: "own";
  path: string;
  args: Json;
}

/** A fetched language model: all that planning, the model's process and the results need to know of it. */
export type LanguageModel = LocalModel | ServerModel | OwnModel;
