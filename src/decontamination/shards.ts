import type { CorpusFile } from "./corpus.js";

/** The lines or row groups of a file that start from byte `start` up to `end`. */
export interface Piece {
  file: CorpusFile;
  start: number;
  end: number;
}

/** What one activity reads: a piece of a large file, or some small files. */
export type Shard = Piece[];

/** A shard is a fraction of a second's work, or in a very large file about a second's. */
const SMALLEST_BYTES = 32 << 20;
const LARGEST_BYTES = 256 << 20;
const PIECES_OF_FILE = 48;
const MOST_FILES = 500;
/** About how much text a byte of a compressed file holds. */
const PACKING = 4;

export function cutShards(files: readonly CorpusFile[], smallest = SMALLEST_BYTES): Shard[] {
  const shards: Shard[] = [];
  let room = 0;
  for (const file of files) {
    const packing = file.compression || file.format === "parquet" ? PACKING : 1;
    const text = packing * file.size;
    const count = file.compression
      ? 1
      : Math.ceil(text / Math.min(LARGEST_BYTES, Math.max(smallest, text / PIECES_OF_FILE)));
    const border = (at: number): number => Math.round((at * file.size) / count);
    if (count === 1 && text <= room && shards.at(-1)!.length < MOST_FILES) {
      shards.at(-1)!.push({ file, start: 0, end: file.size });
      room -= text;
      continue;
    }
    for (let at = 0; at < count; at++) shards.push([{ file, start: border(at), end: border(at + 1) }]);
    room = smallest - text;
  }
  return shards;
}

export const bytesIn = (shard: Shard): number => shard.reduce((bytes, { start, end }) => bytes + end - start, 0);
