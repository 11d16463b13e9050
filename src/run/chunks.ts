import { commonPrefixLength, compareText, getOrSet } from "../collections.js";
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

/** A chunk ends at this many characters of new work, some tens of thousands of tokens, or this many in all. */
const MOST_WORK = 150_000;
const MOST_TEXT = 2_000_000;
/** What a generated token costs, in characters of prompt. */
const GENERATION_COST = 4;

/** Sorts requests so that those with a common prefix are neighbours, and cuts them into chunks of like cost. */
export function cutChunks(pending: Iterable<Pending>): Pending[][] {
  const sorted = [...pending]
    .map((item) => ({ item, text: textOf(item.request) }))
    .sort((a, b) => compareText(a.item.request.type, b.item.request.type) || compareText(a.text, b.text));
  const chunks: Pending[][] = [];
  let work = Infinity;
  let size = 0;
  for (const [index, { item, text }] of sorted.entries()) {
    if (work >= MOST_WORK || size >= MOST_TEXT) {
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

/** Gathers requests into stored chunks. Those for one folder of responses go together, and so share prefixes. */
export class Chunker {
  private readonly chunks: Chunk[] = [];
  private readonly held = new Map<string, Pending[]>();
  private requests = 0;
  private text = 0;

  constructor(private readonly objects: Objects) {}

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
    for (const [responses, pending] of this.held) {
      for (const chunk of cutChunks(pending))
        this.chunks.push({ requests: await this.objects.put(chunk), size: chunk.length, responses });
    }
    this.held.clear();
    this.requests = this.text = 0;
    return this.chunks;
  }
}
