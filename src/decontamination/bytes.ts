import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { Decompress } from "fzstd";
import { codeOf, InputError, messageOf } from "../errors.js";
import { isS3 } from "../store/open.js";
import type { CorpusFile } from "./corpus.js";
import { readLocal } from "./local-file.js";

const INFLATED_BYTES = 1 << 18;
/** Zstandard can pack 128 KB into four bytes, and all that one push yields is held at once. */
const ZSTD_PUSH_BYTES = 1 << 12;

export const damaged = ({ path }: CorpusFile, error: unknown): InputError =>
  new InputError(`The corpus file ${path} is cut off or damaged (${messageOf(error)}); fetch or export it again.`);

/** A chunk is valid only until the next is asked for. */
async function* readRange(file: CorpusFile, start: number, end: number): AsyncIterable<Buffer> {
  yield* (isS3(file.path) ? (await import("./s3-file.js")).readS3 : readLocal)(file, start, end);
}

async function* copies(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  for await (const chunk of chunks) yield Buffer.from(chunk);
}

export async function readWhole(file: CorpusFile, start: number, end: number): Promise<ArrayBuffer> {
  const whole = new Uint8Array(end - start);
  let at = 0;
  for await (const chunk of readRange(file, start, end)) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole.buffer;
}

async function* gunzipped(file: CorpusFile, packed: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  try {
    yield* pipeline(packed, createGunzip({ chunkSize: INFLATED_BYTES }), () => undefined);
  } catch (error) {
    throw codeOf(error)?.startsWith("Z_") ? damaged(file, error) : error;
  }
}

async function* unzstded(file: CorpusFile, packed: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const blocks: Buffer[] = [];
  const decoder = new Decompress((block) => blocks.push(Buffer.from(block.buffer, block.byteOffset, block.length)));
  function push(bytes: Uint8Array, isLast: boolean): Buffer[] {
    try {
      decoder.push(bytes, isLast);
    } catch (error) {
      throw damaged(file, error);
    }
    return blocks.splice(0);
  }
  for await (const chunk of packed)
    for (let at = 0; at < chunk.length; at += ZSTD_PUSH_BYTES)
      yield* push(chunk.subarray(at, at + ZSTD_PUSH_BYTES), false);
  yield* push(new Uint8Array(), true);
}

/** A file's content from `start` on, in chunks that do not last. Only one that is not compressed can start past 0. */
export function contentOf(file: CorpusFile, start: number): AsyncIterable<Buffer> {
  const bytes = readRange(file, start, file.size);
  return file.compression ? { gzip: gunzipped, zstd: unzstded }[file.compression](file, copies(bytes)) : bytes;
}
