import { z } from "zod";
import { type Activation, activationNamed } from "./activations.js";
import { type ConfigReader, flag, size } from "./architecture.js";

/** What the builder needs to know of a T5, which has an encoder and a decoder. */
export interface T5 {
  encoderLayers: number;
  decoderLayers: number;
  heads: number;
  headSize: number;
  epsilon: number;
  activation: Activation;
  isGated: boolean;
  /** Distances between tokens fall in this many buckets, of which the last begins near `farthest`. */
  buckets: number;
  farthest: number;
  /** The factor for the decoder's output, in the first T5s. */
  outputScale: number | undefined;
  /** The id that the decoder reads first. */
  start: number;
}

export function t5(config: ConfigReader): T5 {
  const c = config.read({
    d_model: size.default(512),
    d_kv: size.default(64),
    num_layers: size.default(6),
    num_decoder_layers: size.optional(),
    num_heads: size.default(8),
    relative_attention_num_buckets: size.default(32),
    relative_attention_max_distance: size.default(128),
    layer_norm_epsilon: z.number().default(1e-6),
    feed_forward_proj: z.string().default("relu"),
    tie_word_embeddings: flag(true),
    scale_decoder_outputs: z.boolean().optional(),
    decoder_start_token_id: z.int().default(0),
  });
  return {
    encoderLayers: c.num_layers,
    decoderLayers: c.num_decoder_layers ?? c.num_layers,
    heads: c.num_heads,
    headSize: c.d_kv,
    epsilon: c.layer_norm_epsilon,
    activation: activationNamed(c.feed_forward_proj.replace("gated-gelu", "gelu_new").replace("gated-", "")),
    isGated: c.feed_forward_proj.startsWith("gated-"),
    buckets: c.relative_attention_num_buckets,
    farthest: c.relative_attention_max_distance,
    // transformers 4 tells it by the tying, and 5 by a setting of its own.
    outputScale: (c.scale_decoder_outputs ?? c.tie_word_embeddings) ? c.d_model ** -0.5 : undefined,
    start: c.decoder_start_token_id,
  };
}

/** The bucket of a key that lies `ahead` of its query. The encoder has half of its buckets for each direction. */
export function bucketOf({ buckets, farthest }: T5, ahead: number, isEncoder: boolean): number {
  const count = isEncoder ? buckets >> 1 : buckets;
  const distance = isEncoder ? Math.abs(ahead) : Math.max(0, -ahead);
  const exact = count >> 1;
  // In fp32, as the model was trained: some distances lie just on a border.
  const { fround } = Math;
  const share = fround(fround(Math.log(fround(distance / exact))) / fround(Math.log(farthest / exact)));
  const bucket = distance < exact ? distance : Math.min(count - 1, exact + Math.trunc(fround(share * (count - exact))));
  return isEncoder && ahead > 0 ? count + bucket : bucket;
}
