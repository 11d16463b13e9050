// llama.cpp's real server, on a GGUF file that is written here from a Llama checkpoint in bfloat16.
import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { range } from "../../src/collections.js";
import { readTensors } from "../../src/models/weights/tensors.js";
import { launch, until } from "./command.js";
import { folderWith, ROOT } from "./files.js";

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const text = (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const TYPES = {
  u32: [4, u32],
  i32: [5, u32],
  f32: [6, (value) => Buffer.from(Float32Array.of(value).buffer)],
  text: [8, text],
};
const padding = (length) => Buffer.alloc(-length & 31);

function entry([key, [type, value]]) {
  const [code, encode] = TYPES[type];
  const body = Array.isArray(value)
    ? [u32(9), u32(code), u64(value.length), ...value.map(encode)]
    : [u32(code), encode(value)];
  return Buffer.concat([text(key), ...body]);
}

function writeGguf({ network: { decoder }, weights, tokenizer, tokens, chatTemplate, maxLength }, stored, path) {
  const file = readFileSync(weights[0]);
  function tensor(name) {
    const { offset, length, shape } = stored.get(`model.${name}.weight`);
    const bytes = file.subarray(offset, offset + length);
    if (shape.length > 1) return { shape, type: 30, bytes };
    return {
      shape,
      type: 0,
      bytes: Buffer.from(Uint32Array.from(range(shape[0]), (at) => bytes.readUInt16LE(2 * at) << 16).buffer),
    };
  }
  const { names } = decoder;
  const [attn_q, attn_k, attn_v] = names.qkv;
  const block = {
    attn_q,
    attn_k,
    attn_v,
    attn_output: names.out,
    attn_norm: names.attentionNorm,
    ffn_norm: names.mlpNorm,
    ffn_gate: names.gate,
    ffn_up: names.up,
    ffn_down: names.down,
  };
  const tensors = { "token_embd.weight": tensor(names.embedding), "output_norm.weight": tensor(names.finalNorm) };
  for (const layer of range(decoder.layers))
    for (const [own, name] of Object.entries(block))
      tensors[`blk.${layer}.${own}.weight`] = tensor(`layers.${layer}.${name}`);

  const { model, added_tokens } = JSON.parse(readFileSync(tokenizer, "utf8"));
  const vocabulary = Object.keys(model.vocab).sort((a, b) => model.vocab[a] - model.vocab[b]);
  const [inner, width] = tensors["blk.0.ffn_up.weight"].shape;
  // As a Qwen2 with no biases it needs no reordering of its rotary weights.
  const entries = Object.entries({
    "general.architecture": ["text", "qwen2"],
    "qwen2.block_count": ["u32", decoder.layers],
    "qwen2.context_length": ["u32", maxLength],
    "qwen2.embedding_length": ["u32", width],
    "qwen2.feed_forward_length": ["u32", inner],
    "qwen2.attention.head_count": ["u32", decoder.heads],
    "qwen2.attention.head_count_kv": ["u32", decoder.kvHeads],
    "qwen2.attention.layer_norm_rms_epsilon": ["f32", decoder.norm.epsilon],
    "qwen2.rope.freq_base": ["f32", decoder.rotary.base],
    "tokenizer.ggml.model": ["text", "gpt2"],
    "tokenizer.ggml.pre": ["text", "smollm"],
    "tokenizer.ggml.tokens": ["text", vocabulary],
    "tokenizer.ggml.token_type": ["i32", vocabulary.map((_, at) => (added_tokens.some(({ id }) => id === at) ? 3 : 1))],
    "tokenizer.ggml.merges": ["text", model.merges.map((merge) => [merge].flat().join(" "))],
    "tokenizer.ggml.bos_token_id": ["u32", tokens.bos_token.id],
    "tokenizer.ggml.eos_token_id": ["u32", tokens.eos_token.id],
    "tokenizer.chat_template": ["text", chatTemplate],
  }).map(entry);
  let end = 0;
  const infos = Object.entries(tensors).flatMap(([name, { shape, type, bytes }]) => {
    const offset = end;
    end += bytes.length + padding(bytes.length).length;
    return [text(name), u32(shape.length), ...shape.toReversed().map(u64), u32(type), u64(offset)];
  });
  const head = Buffer.concat([
    Buffer.from("GGUF"),
    u32(3),
    u64(Object.keys(tensors).length),
    u64(entries.length),
    ...entries,
    ...infos,
  ]);
  writeFileSync(path, Buffer.concat([head, padding(head.length)]));
  for (const { bytes } of Object.values(tensors)) appendFileSync(path, Buffer.concat([bytes, padding(bytes.length)]));
}

/** Serves a fetched model on loopback, to those who have `key`. */
export async function startLlamaServer(model, key) {
  const prefix = join(ROOT, "node_modules/.cache/llama.cpp");
  const program = join(prefix, "bin/llama-server");
  if (!existsSync(program))
    execFileSync("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", "llama.cpp=*=cpu*"]);
  const path = join(folderWith(), "model.gguf");
  writeGguf(model, await readTensors(model.weights), path);
  const port = await getPort({ host: "127.0.0.1" });
  const server = launch(
    program,
    `-m ${path} --host 127.0.0.1 --port ${port} -c 2048 -np 2 --offline --api-key ${key}`.split(" "),
  );
  const url = `http://127.0.0.1:${port}`;
  await until(() => {
    if (server.child.exitCode !== null) throw new Error(server.output.stderr.slice(-2000));
    return fetch(`${url}/health`).then(
      ({ ok }) => ok,
      () => false,
    );
  });
  return { url, close: () => server.child.kill("SIGKILL") && server.ended };
}
