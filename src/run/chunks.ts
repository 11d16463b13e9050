import { basename } from "node:path";
import pLimit from "p-limit";
import { commonPrefixLength, compareText, getOrSet } from "../collections.js";
import { InputError } from "../errors.js";
import { type Request, textOf } from "../models/model.js";

import type { Key, Objects } from "../store/objects.js";

/** A request that has no stored response. */
export interface Pending {
  id: string;
  request: Request;
  /** Names it in an error, such as "fda, document 3". */
  label: string;
}

export interface Chunk {
  requests: Key<Pending[]>;
  size: number;
  /** The folder of the store that its responses go below. */
  responses: string;
}

/** The folder of the store that a chunk's responses are saved in. */
export const segmentFolder = ({ responses, requests }: Chunk): string => `${responses}/${basename(requests, ".json")}`;

/** A chunk ends at this many characters of new work, some tens of thousands of tokens, or this many in all. */
const MOST_WORK = 150_000;
const MOST_TEXT = 2_000_000;
/** What a generated token costs, in characters of prompt. */
const GENERATION_COST = 4;

/** Sorts requests so that those with a common prefix are neighbours, and cuts them into chunks of like cost. */
export function cutChunks(pending: Iterable<Pending>, mostRequests = Infinity): Pending[][] {
  const sorted = [...pending]
    .map((item) => ({ item, text: textOf(item.request) }))
    .sort((a, b) => compareText(a.item.request.type, b.item.request.type) || compareText(a.text, b.text));
  const chunks: Pending[][] = [];
  let work = Infinity;
  let size = 0;
  for (const [index, { item, text }] of sorted.entries()) {
    if (work >= MOST_WORK || size >= MOST_TEXT || chunks.at(-1)!.length >= mostRequests) {
      chunks.push([]);
      work = size = 0;
    }
    chunks.at(-1)!.push(item);
    size += text.length;
    work += 1 + text.length - commonPrefixLength(text, sorted[index - 1]?.text ?? "");
    if (item.request.type === "generate") work += GENERATION_COST * item.request.settings.max_gen_toks;
  }
  return chunks;
}

/** Requests are sorted this many at a time, or this many characters of them, so that memory stays flat. */
const HELD_REQUESTS = 20_000;
const HELD_TEXT = 16_000_000;
const WRITES_AT_ONCE = 8;

/** For workers to share a run evenly, a chunk is at most this part of the requests so far, if it can still be a batch. */
const SHARE = 1 / 256;
const SMALLEST_BATCH = 16;
const MOST_CHUNKS = 100_000;

export interface ChunkOptions {
  /** The most requests in a chunk. */
  size?: number | undefined;
  /** Whether several workers may answer. */
  isShared?: boolean;
}

/** Gathers requests into stored chunks. Those for one folder of responses go together, and so share prefixes. */
export class Chunker {
  private readonly chunks: Chunk[] = [];
  private readonly held = new Map<string, Pending[]>();
  private requests = 0;
  private text = 0;
  private seen = 0;

  constructor(
    private readonly objects: Objects,
    private readonly options: ChunkOptions = {},
  ) {}

  /** Takes the requests of one document. */
  async add(responses: string, pending: readonly Pending[]): Promise<void> {
    for (const item of pending) {
      getOrSet(this.held, responses, () => []).push(item);
      this.requests++;
      this.text += textOf(item.request).length;
    }
    if (this.requests >= HELD_REQUESTS || this.text >= HELD_TEXT) await this.flush();
  }

  /** Stores what is held, and returns all chunks so far. */
  async flush(): Promise<Chunk[]> {
    this.seen += this.requests;
    const { isShared, size = isShared ? Math.max(SMALLEST_BATCH, Math.ceil(this.seen * SHARE)) : Infinity } =
      this.options;
    const cut = [...this.held].flatMap(([responses, pending]) =>
      cutChunks(pending, size).map((chunk) => ({ responses, chunk })),
    );
    if (this.chunks.length + cut.length > MOST_CHUNKS)
      throw new InputError(`the run has over ${MOST_CHUNKS} chunks; raise --chunk_size or split the run.`);
    const stored = await pLimit(WRITES_AT_ONCE).map(cut, async ({ responses, chunk }) => ({
      requests: await this.objects.put(chunk),
      size: chunk.length,
      responses,
    }));
    for (const chunk of stored) this.chunks.push(chunk);
    this.held.clear();
    this.requests = this.text = 0;
    return this.chunks;
  }
}
