/** Llama, and the architectures that differ from it in a few points. */
import { z } from "zod";
import { range } from "../../collections.js";
import type { Json } from "../checkpoint.js";
import { activationNamed } from "./activations.js";
import { type ConfigReader, flag, SHAPE, size } from "./architecture.js";
import type { Decoder } from "./decoders.js";
import { type RopeDefaults, readRope } from "./rope.js";

const NO_BIAS = { qkv: false, out: false, mlp: false };
const NORM_NAMES = ["self_attn.q_norm", "self_attn.k_norm"] as [string, string];

export function llama(config: ConfigReader, rope: Partial<RopeDefaults> = {}): Decoder {
  const c = config.read({
    ...SHAPE,
    num_key_value_heads: size.optional(),
    head_dim: size.optional(),
    rms_norm_eps: z.number().default(1e-6),
    hidden_act: z.string().default("silu"),
    attention_bias: flag(false),
    mlp_bias: flag(false),
  });
  const headSize = c.head_dim ?? c.hidden_size / c.num_attention_heads;
  return {
    layers: c.num_hidden_layers,
    heads: c.num_attention_heads,
    kvHeads: c.num_key_value_heads ?? c.num_attention_heads,
    headSize,
    norm: { kind: "rms", epsilon: c.rms_norm_eps },
    activation: activationNamed(c.hidden_act),
    rotary: readRope(config, headSize, { base: 10_000, ...rope }),
    parallel: false,
    tied: c.tie_word_embeddings,
    bias: { qkv: c.attention_bias, out: c.attention_bias, mlp: c.mlp_bias },
    inputsFirst: false,
    names: {
      prefix: "model.",
      embedding: "embed_tokens",
      block: "layers",
      finalNorm: "norm",
      head: "lm_head",
      attentionNorm: "input_layernorm",
      qkv: ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
      out: "self_attn.o_proj",
      mlpNorm: "post_attention_layernorm",
      gate: "mlp.gate_proj",
      up: "mlp.up_proj",
      down: "mlp.down_proj",
    },
  };
}

/** Gives a sliding window to the layers that `layer_types` names or, without that, to those that `isLocal`. */
function windowed(config: ConfigReader, decoder: Decoder, isLocal = (_layer: number): boolean => true): Decoder {
  const { sliding_window: window, layer_types: types } = config.read({
    sliding_window: size.optional(),
    layer_types: z
      .array(z.enum(["full_attention", "sliding_attention"]))
      .length(decoder.layers)
      .optional(),
  });
  const layers = range(decoder.layers).filter((layer) =>
    types ? types[layer] === "sliding_attention" : isLocal(layer),
  );
  return window && layers.length > 0 ? { ...decoder, local: { window, layers } } : decoder;
}

/** For families in which a flag has to turn the window on. */
function windowedIfAsked(config: ConfigReader, decoder: Decoder, isLocal?: (layer: number) => boolean): Decoder {
  const isAsked = config.read({ use_sliding_window: flag(false) }).use_sliding_window;
  return isAsked ? windowed(config, decoder, isLocal) : decoder;
}

function qwen(given: ConfigReader): Decoder {
  const config = given.defaulting({ sliding_window: 4096, num_key_value_heads: 32 });
  const first = config.read({ max_window_layers: z.int().default(28) }).max_window_layers;
  return windowedIfAsked(config, llama(config), (layer) => layer >= first);
}

function withHeadNorms(decoder: Decoder): Decoder {
  return { ...decoder, names: { ...decoder.names, qkNorms: { names: NORM_NAMES, over: "head" } } };
}

export function mistral(given: ConfigReader): Decoder {
  const config = given.defaulting({ sliding_window: 4096, num_key_value_heads: 8 });
  return windowed(config, { ...llama(config), bias: NO_BIAS });
}

export const qwen2 = (config: ConfigReader): Decoder => ({ ...qwen(config), bias: { ...NO_BIAS, qkv: true } });

export const qwen3 = (config: ConfigReader): Decoder => withHeadNorms(qwen(config.defaulting({ head_dim: 128 })));

export function mixtral(given: ConfigReader): Decoder {
  const config = given.defaulting({ num_key_value_heads: 8, rms_norm_eps: 1e-5 });
  const c = config.read({ num_local_experts: size.default(8), num_experts_per_tok: size.default(2) });
  const decoder = windowed(config, { ...llama(config, { base: 1e6 }), bias: NO_BIAS });
  const names = { block: "block_sparse_moe", gate: "w1", up: "w3", down: "w2" };
  const layers = range(decoder.layers);
  return {
    ...decoder,
    experts: { layers, count: c.num_local_experts, chosen: c.num_experts_per_tok, sumToOne: true, names },
  };
}

export function qwen3Moe(given: ConfigReader): Decoder {
  const config = given.defaulting({ sliding_window: 4096, num_key_value_heads: 4 });
  const c = config.read({
    num_experts: size.optional(),
    num_local_experts: size.default(128),
    num_experts_per_tok: size.default(8),
    norm_topk_prob: flag(false),
    decoder_sparse_step: size.default(1),
    mlp_only_layers: z.array(z.int()).default([]),
  });
  const decoder = withHeadNorms(windowedIfAsked(config, llama(config)));
  const experts = {
    layers: range(decoder.layers).filter(
      (at) => !c.mlp_only_layers.includes(at) && (at + 1) % c.decoder_sparse_step === 0,
    ),
    count: c.num_experts ?? c.num_local_experts,
    chosen: c.num_experts_per_tok,
    sumToOne: c.norm_topk_prob,
    names: { block: "mlp", gate: "gate_proj", up: "up_proj", down: "down_proj" },
  };
  return { ...decoder, experts };
}

export function phi3(given: ConfigReader): Decoder {
  const config = given.defaulting({ rms_norm_eps: 1e-5, original_max_position_embeddings: 4096 });
  const { names, ...decoder } = llama(config, { share: 1 });
  const qkv = { fused: "self_attn.qkv_proj", groupedBy: "kind" } as const;
  const fused = "mlp.gate_up_proj";
  return windowed(config, { ...decoder, bias: NO_BIAS, names: { ...names, qkv, gate: fused, up: fused } });
}

export function olmo2(config: ConfigReader): Decoder {
  const { names, ...decoder } = llama(config.defaulting({ rms_norm_eps: 1e-5 }));
  return {
    ...decoder,
    names: {
      ...names,
      attentionNorm: undefined,
      mlpNorm: undefined,
      afterAttention: "post_attention_layernorm",
      afterMlp: "post_feedforward_layernorm",
      qkNorms: { names: NORM_NAMES, over: "all" },
    },
  };
}

export function smollm3(given: ConfigReader): Decoder {
  const config = given.defaulting({ tie_word_embeddings: true, num_key_value_heads: 4 });
  const decoder = llama(config, { base: 2e6 });
  // Its name says the opposite: a 1 is a layer that has rotary positions.
  const { no_rope_layers: turning, no_rope_layer_interval: every } = config.read({
    no_rope_layers: z.array(z.int()).min(decoder.layers).optional(),
    no_rope_layer_interval: size.default(4),
  });
  const unrotated = range(decoder.layers).filter((layer) => !(turning ? turning[layer] : (layer + 1) % every));
  return windowedIfAsked(config, { ...decoder, unrotated }, (layer) => unrotated.includes(layer));
}

const GEMMA = {
  head_dim: 256,
  num_attention_heads: 8,
  num_key_value_heads: 4,
  sliding_window: 4096,
  tie_word_embeddings: true,
};

/** Every `period`th layer sees the whole text. */
function gemma(config: ConfigReader, period: number, rope?: Partial<RopeDefaults>): Decoder {
  const c = config.read({
    hidden_size: size,
    hidden_activation: z.string().default("gelu_pytorch_tanh"),
    query_pre_attn_scalar: z.number().positive().default(256),
    final_logit_softcapping: z.number().positive().optional(),
    use_bidirectional_attention: flag(false),
  });
  config.refuse("use_bidirectional_attention", c.use_bidirectional_attention);
  const { names, norm, ...decoder } = llama(config, rope);
  const norms = {
    afterAttention: "post_attention_layernorm",
    mlpNorm: "pre_feedforward_layernorm",
    afterMlp: "post_feedforward_layernorm",
  };
  const own: Decoder = {
    ...decoder,
    norm: { ...norm, isCentred: true },
    activation: activationNamed(c.hidden_activation),
    embeddingScale: Math.sqrt(c.hidden_size),
    scoreScale: c.query_pre_attn_scalar ** -0.5,
    logitCap: c.final_logit_softcapping,
    names: { ...names, ...norms },
  };
  return windowed(config, own, (layer) => (layer + 1) % period > 0);
}

export function gemma2(given: ConfigReader): Decoder {
  const config = given.defaulting({ ...GEMMA, final_logit_softcapping: 30, attn_logit_softcapping: 50 });
  const scoreCap = config.read({ attn_logit_softcapping: z.number().positive().optional() }).attn_logit_softcapping;
  return { ...gemma(config, 2), scoreCap };
}

export function gemma3Text(given: ConfigReader): Decoder {
  const config = given.defaulting(GEMMA);
  const settings = z.record(z.string(), z.unknown()).nullish();
  const c = config.read({
    sliding_window_pattern: size.default(6),
    rope_theta: z.number().optional(),
    rope_local_base_freq: z.number().default(10_000),
    rope_scaling: settings,
    rope_parameters: z.object({ full_attention: settings, sliding_attention: settings }).optional(),
    attn_logit_softcapping: z.unknown().optional(),
  });
  config.refuse("attn_logit_softcapping", c.attn_logit_softcapping);
  const stated = c.rope_parameters?.full_attention;
  const far: Json = c.rope_scaling ? { rope_theta: stated?.rope_theta, ...c.rope_scaling } : { ...stated };
  const decoder = withHeadNorms(gemma(config, c.sliding_window_pattern, { base: c.rope_theta ?? 1e6, settings: far }));
  const near = { base: c.rope_local_base_freq, settings: c.rope_parameters?.sliding_attention ?? {} };
  return { ...decoder, local: decoder.local && { ...decoder.local, rotary: readRope(config, decoder.headSize, near) } };
}

/** The text model of one that also sees images. */
export function gemma3(config: ConfigReader): Decoder {
  const decoder = gemma3Text(
    config.nested(config.read({ text_config: z.record(z.string(), z.unknown()) }).text_config),
  );
  // Unlike the text model on its own, transformers does not cap this one's logits.
  return { ...decoder, logitCap: undefined };
}
