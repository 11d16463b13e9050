import { z } from "zod";
import { activationNamed } from "./activations.js";
import { type ConfigReader, flag, SHAPE, size } from "./architecture.js";
import type { Decoder } from "./decoders.js";
import { readRope } from "./rope.js";

export function gpt2(config: ConfigReader): Decoder {
  const c = config.read({
    n_layer: size,
    n_head: size,
    n_embd: size,
    layer_norm_epsilon: z.number().default(1e-5),
    activation_function: z.string().default("gelu_new"),
    tie_word_embeddings: flag(true),
    scale_attn_weights: flag(true),
    scale_attn_by_inverse_layer_idx: flag(false),
  });
  config.refuse("scale_attn_weights=false", !c.scale_attn_weights);
  config.refuse("scale_attn_by_inverse_layer_idx", c.scale_attn_by_inverse_layer_idx);
  return {
    layers: c.n_layer,
    heads: c.n_head,
    kvHeads: c.n_head,
    headSize: c.n_embd / c.n_head,
    norm: { kind: "layer", epsilon: c.layer_norm_epsilon },
    activation: activationNamed(c.activation_function),
    rotary: null,
    parallel: false,
    tied: c.tie_word_embeddings,
    bias: { qkv: true, out: true, mlp: true },
    inputsFirst: true,
    names: {
      prefix: "transformer.",
      embedding: "wte",
      positions: "wpe",
      block: "h",
      finalNorm: "ln_f",
      head: "lm_head",
      attentionNorm: "ln_1",
      qkv: { fused: "attn.c_attn", groupedBy: "kind" },
      out: "attn.c_proj",
      mlpNorm: "ln_2",
      up: "mlp.c_fc",
      down: "mlp.c_proj",
    },
  };
}

export function gptNeox(config: ConfigReader): Decoder {
  const c = config.read({
    ...SHAPE,
    layer_norm_eps: z.number().default(1e-5),
    hidden_act: z.string().default("gelu"),
    rotary_pct: z.number().default(0.25),
    rotary_emb_base: z.number().default(10_000),
    use_parallel_residual: flag(true),
    attention_bias: flag(true),
  });
  const headSize = c.hidden_size / c.num_attention_heads;
  return {
    layers: c.num_hidden_layers,
    heads: c.num_attention_heads,
    kvHeads: c.num_attention_heads,
    headSize,
    norm: { kind: "layer", epsilon: c.layer_norm_eps },
    activation: activationNamed(c.hidden_act),
    rotary: readRope(config, headSize, { base: c.rotary_emb_base, share: c.rotary_pct }),
    parallel: c.use_parallel_residual,
    tied: c.tie_word_embeddings,
    bias: { qkv: c.attention_bias, out: c.attention_bias, mlp: true },
    inputsFirst: false,
    names: {
      prefix: "gpt_neox.",
      embedding: "embed_in",
      block: "layers",
      finalNorm: "final_layer_norm",
      head: "embed_out",
      attentionNorm: "input_layernorm",
      qkv: { fused: "attention.query_key_value", groupedBy: "head" },
      out: "attention.dense",
      mlpNorm: "post_attention_layernorm",
      up: "mlp.dense_h_to_4h",
      down: "mlp.dense_4h_to_h",
    },
  };
}
