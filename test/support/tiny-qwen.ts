// A Qwen2 with random weights, small enough to compute naively: the oracle for the engine's batching.
import { range, sum } from "../../src/collections.js";
import { Random } from "../../src/python/random.js";
import { folderWith } from "./files.js";

export const VOCABULARY = 12;
const [WIDTH, INNER, HEADS, KV_HEADS, LAYERS, THETA] = [32, 48, 4, 2, 2, 500];

export const CONFIG = {
  model_type: "qwen2",
  hidden_size: WIDTH,
  num_attention_heads: HEADS,
  num_key_value_heads: KV_HEADS,
  num_hidden_layers: LAYERS,
  max_position_embeddings: 400,
  rope_parameters: { rope_type: "default", rope_theta: THETA },
  eos_token_id: 0,
};

function shapesFor(headSize) {
  const shapes = {
    "model.embed_tokens.weight": [VOCABULARY, WIDTH],
    "model.norm.weight": [WIDTH],
    "lm_head.weight": [VOCABULARY, WIDTH],
  };
  for (const layer of range(LAYERS)) {
    const add = (name, ...shape) => Object.assign(shapes, { [`model.layers.${layer}.${name}`]: shape });
    for (const [name, heads] of Object.entries({ q: HEADS, k: KV_HEADS, v: KV_HEADS })) {
      add(`self_attn.${name}_proj.weight`, heads * headSize, WIDTH);
      add(`self_attn.${name}_proj.bias`, heads * headSize);
    }
    add("self_attn.o_proj.weight", WIDTH, HEADS * headSize);
    for (const name of ["gate", "up"]) add(`mlp.${name}_proj.weight`, INNER, WIDTH);
    add("mlp.down_proj.weight", WIDTH, INNER);
    for (const name of ["input", "post_attention"]) add(`${name}_layernorm.weight`, WIDTH);
  }

  return shapes;
}

function safetensors(weights, shapes) {
  let offset = 0;
  const entries = Object.entries(weights).map(([name, { byteLength }]) => {
    offset += byteLength;
    return [name, { dtype: "F32", shape: shapes[name], data_offsets: [offset - byteLength, offset] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(header.length));
  return Buffer.concat([length, header, ...Object.values(weights).map(({ buffer }) => Buffer.from(buffer))]);
}

/** Token 0 ends a text; the others are the letters a to k. */
export const TOKENIZER = {
  added_tokens: [{ id: 0, content: "<|endoftext|>", special: true }],
  normalizer: null,
  pre_tokenizer: null,
  post_processor: null,
  decoder: { type: "Fuse" },
  model: {
    type: "BPE",
    vocab: Object.fromEntries([..."abcdefghijk"].map((letter, at) => [letter, at + 1])),
    merges: [],
  },
};

const dot = (a, b) => sum(a.map((value, at) => value * b[at]));
const plus = (a, b) => a.map((value, at) => value + b[at]);

function logSoftmax(values) {
  const total = Math.log(sum(values.map(Math.exp)));
  return values.map((value) => value - total);
}

function rotate(head, position) {
  const half = head.length / 2;
  return head.map((value, at) => {
    const angle = position / THETA ** ((at % half) / half);
    const partner = at < half ? -head[at + half] : head[at - half];
    return value * Math.cos(angle) + partner * Math.sin(angle);
  });
}

/** The checkpoint's files, in two shards, and a function that starts a text and feeds it one token at a time. */
export function tinyQwen(seed = 1, headSize = 8) {
  const shapes = shapesFor(headSize);
  const random = new Random(seed);
  const weights = Object.fromEntries(
    Object.entries(shapes).map(([name, [rows, columns = 1]]) => [
      name,
      Float32Array.from({ length: rows * columns }, () => random.random() - 0.5 + Number(name.includes("norm"))),
    ]),
  );
  const row = (name, index, length) => [...weights[`${name}.weight`].subarray(index * length, (index + 1) * length)];
  const linear = (name, x) =>
    range(shapes[`${name}.weight`][0]).map(
      (at) => dot(row(name, at, x.length), x) + (weights[`${name}.bias`]?.[at] ?? 0),
    );
  const norm = (name, x) =>
    x.map((value, at) => (value / Math.sqrt(dot(x, x) / WIDTH + 1e-6)) * weights[`${name}.weight`][at]);
  const headOf = (x, head) => x.slice(head * headSize, (head + 1) * headSize);

  function reader() {
    const past = range(LAYERS).map(() => []);
    return (id) => {
      let x = row("model.embed_tokens", id, WIDTH);
      for (const [layer, seen] of past.entries()) {
        const block = `model.layers.${layer}`;
        const [q, k, v] = [..."qkv"].map((name) =>
          linear(`${block}.self_attn.${name}_proj`, norm(`${block}.input_layernorm`, x)),
        );
        const position = seen.length;
        seen.push({ keys: range(KV_HEADS).map((head) => rotate(headOf(k, head), position)), v });
        const mixed = range(HEADS).flatMap((head) => {
          const shared = Math.floor(head / (HEADS / KV_HEADS));
          const query = rotate(headOf(q, head), position);
          const shares = logSoftmax(seen.map(({ keys }) => dot(query, keys[shared]) / Math.sqrt(headSize))).map(
            Math.exp,
          );
          return range(headSize).map((at) =>
            dot(
              shares,
              seen.map((token) => token.v[shared * headSize + at]),
            ),
          );
        });
        x = plus(x, linear(`${block}.self_attn.o_proj`, mixed));
        const [gate, up] = ["gate", "up"].map((name) =>
          linear(`${block}.mlp.${name}_proj`, norm(`${block}.post_attention_layernorm`, x)),
        );
        x = plus(
          x,
          linear(
            `${block}.mlp.down_proj`,
            gate.map((value, at) => (value / (1 + Math.exp(-value))) * up[at]),
          ),
        );
      }
      return logSoftmax(linear("lm_head", norm("model.norm", x)));
    };
  }

  const shardOf = (name) => (name.includes("layers.0") ? "a.safetensors" : "b.safetensors");
  const shard = (file) =>
    safetensors(Object.fromEntries(Object.entries(weights).filter(([name]) => shardOf(name) === file)), shapes);
  const files = {
    "config.json": JSON.stringify({ ...CONFIG, head_dim: headSize }),
    "tokenizer.json": JSON.stringify(TOKENIZER),
    "model.safetensors.index.json": JSON.stringify({
      weight_map: Object.fromEntries(Object.keys(weights).map((name) => [name, shardOf(name)])),
    }),
    "a.safetensors": shard("a.safetensors"),
    "b.safetensors": shard("b.safetensors"),
  };
  return { files, folder: folderWith(files), reader };
}
