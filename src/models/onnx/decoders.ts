import type { Activation } from "./activations.js";
import type { ConfigReader } from "./architecture.js";
import { gpt2, gptNeox } from "./gpt-decoders.js";
import type { Norm } from "./layers.js";
import {
  gemma2,
  gemma3,
  gemma3Text,
  llama,
  mistral,
  mixtral,
  olmo2,
  phi3,
  qwen2,
  qwen3,
  qwen3Moe,
  smollm3,
} from "./llama-decoders.js";
import type { Experts, MlpNames } from "./mlp.js";
import type { Rotary } from "./rope.js";

/** What the decoder builder needs to know of a model. */
export interface Decoder {
  layers: number;
  heads: number;
  kvHeads: number;
  headSize: number;
  norm: Norm;
  activation: Activation;
  /** Null where positions are learnt. */
  rotary: Rotary | null;
  /** The layers that have no positions at all. */
  unrotated?: number[];
  /** The layers in which a token sees only the last `window`, itself included. They may have positions of their own. */
  local?: { window: number; layers: number[]; rotary?: Rotary } | undefined;
  experts?: Experts;
  /** Factors for embeddings, and for attention's scores in place of the usual one. */
  embeddingScale?: number;
  scoreScale?: number;
  /** The bounds that scores and logits are bent to. */
  scoreCap?: number | undefined;
  logitCap?: number | undefined;
  /** Whether attention and the MLP both read the block's input. */
  parallel: boolean;
  /** Whether the output layer may be the embedding table. */
  tied: boolean;
  bias: { qkv: boolean; out: boolean; mlp: boolean };
  /** Whether the blocks' weights are kept as [inputs, outputs]. */
  inputsFirst: boolean;
  /** The names of the weights. Those of the MLP and from `attentionNorm` on are within a block. */
  names: MlpNames & {
    prefix: string;
    embedding: string;
    positions?: string;
    block: string;
    finalNorm: string;
    head: string;
    attentionNorm: string | undefined;
    /** Three layers, or one whose outputs are grouped by kind (all queries first) or by head. */
    qkv: [string, string, string] | { fused: string; groupedBy: "kind" | "head" };
    out: string;
    mlpNorm: string | undefined;
    /** Norms of queries and keys, over each head or over all together. */
    qkNorms?: { names: [string, string]; over: "head" | "all" };
    /** Norms of what attention and the MLP add. */
    afterAttention?: string;
    afterMlp?: string;
  };
}

export const DECODERS: Record<string, (config: ConfigReader) => Decoder> = {
  gpt2,
  gpt_neox: gptNeox,
  llama,
  mistral,
  mixtral,
  qwen2,
  qwen3,
  qwen3_moe: qwen3Moe,
  gemma2,
  gemma3,
  gemma3_text: gemma3Text,
  phi3,
  olmo2,
  smollm3,
};
