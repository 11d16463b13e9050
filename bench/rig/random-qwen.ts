import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { batches, range } from "../../src/collections.js";
import { elementsIn } from "../../src/models/weights/tensors.js";
import { Random } from "../../src/python/random.js";

export const QWEN_7B = {
  model_type: "qwen2",
  vocab_size: 152_064,
  hidden_size: 3584,
  intermediate_size: 18_944,
  num_hidden_layers: 28,
  num_attention_heads: 28,
  num_key_value_heads: 4,
  max_position_embeddings: 32_768,
  rope_theta: 1e6,
  torch_dtype: "bfloat16",
};

const SHARDS = 4;
/** Weights repeat after this many, a prime, so that no two rows are equal. */
const PERIOD = 4_000_037;
const SPREAD = 0.04;
const ONE = 0x3f80;

function shapesOf(config: typeof QWEN_7B): [name: string, shape: number[]][] {
  const { vocab_size: vocabulary, hidden_size: width, intermediate_size: inner } = config;
  const keys = (width / config.num_attention_heads) * config.num_key_value_heads;
  const block: Record<string, number[]> = {
    ...Object.fromEntries(
      Object.entries({ q: width, k: keys, v: keys }).flatMap(([name, size]) => [
        [`self_attn.${name}_proj.weight`, [size, width]],
        [`self_attn.${name}_proj.bias`, [size]],
      ]),
    ),
    "self_attn.o_proj.weight": [width, width],
    "mlp.gate_proj.weight": [inner, width],
    "mlp.up_proj.weight": [inner, width],
    "mlp.down_proj.weight": [width, inner],
    "input_layernorm.weight": [width],
    "post_attention_layernorm.weight": [width],
  };
  return [
    ["model.embed_tokens.weight", [vocabulary, width]],
    ...range(config.num_hidden_layers).flatMap((layer) =>
      Object.entries(block).map(([name, shape]): [string, number[]] => [`model.layers.${layer}.${name}`, shape]),
    ),
    ["model.norm.weight", [width]],
    ["lm_head.weight", [vocabulary, width]],
  ];
}

/** Writes a checkpoint of random bfloat16 weights, in shards, with no tokenizer. */
export function writeRandomQwen(folder: string, config = QWEN_7B): void {
  const random = new Random(1);
  const wide = new Uint32Array(Float32Array.from({ length: PERIOD }, () => SPREAD * (random.random() - 0.5)).buffer);
  const noise = Uint16Array.from(wide, (bits) => bits >>> 16);
  const shapes = shapesOf(config);
  const weight_map: Record<string, string> = {};
  for (const [at, tensors] of batches(shapes, Math.ceil(shapes.length / SHARDS)).entries()) {
    const file = `model-${at + 1}-of-${SHARDS}.safetensors`;
    let end = 0;
    const entries = tensors.map(([name, shape]) => {
      weight_map[name] = file;
      const start = end;
      end += 2 * elementsIn(shape);
      return [name, { dtype: "BF16", shape, data_offsets: [start, end] }];
    });
    const text = JSON.stringify(Object.fromEntries(entries));
    const header = text.padEnd(8 * Math.ceil(text.length / 8));
    const path = join(folder, file);
    writeFileSync(
      path,
      Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), Buffer.from(header)]),
    );
    for (const [name, shape] of tensors) {
      const source = name.includes("norm") ? new Uint16Array(shape[0]!).fill(ONE) : noise;
      let from = source === noise ? Math.floor(PERIOD * random.random()) : 0;
      for (let left = elementsIn(shape); left > 0; left -= source.length - from, from = 0)
        appendFileSync(path, Buffer.from(source.buffer).subarray(2 * from, 2 * (from + left)));
    }
  }
  writeFileSync(join(folder, "model.safetensors.index.json"), JSON.stringify({ weight_map }));
  writeFileSync(join(folder, "config.json"), JSON.stringify(config));
}
