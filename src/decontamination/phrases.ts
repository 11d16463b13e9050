import { WORD } from "./fold.js";
import { type FoldedText, hashOf, powerFor, Words } from "./words.js";

/** A query of fewer words than this is too short to check, unless n is smaller still. */
export const FEWEST_WORDS = 8;

/** What is looked for of one document. */
export interface Query {
  /** Folded, with a space between them. */
  words: string;
  /** A digit for each word: how much it counts. Those of the task's template count 0. */
  weights: string;
}

/**
 * The runs of words that flag a query, in memory that threads share. Words are numbered through all queries, and a
 * phrase goes by the number of its last word.
 */
export interface Phrases extends FoldedText {
  /** By query, and once more at the end: the number of its first word. */
  firstWords: Int32Array;
  /** By word: the length of the phrase that it ends, or 0, and the first phrase that is equal to that. */
  lengths: Int32Array;
  originals: Int32Array;
  /** An open hash table of pairs: a phrase's hash, and its number plus one. */
  table: Int32Array;
  /** A Bloom filter of the phrases' hashes. */
  filter: Int32Array;
  /** Another, of runs of `seed` words. It has all that end on one of a phrase's last `stride` words. */
  seeds: Int32Array;
  seed: number;
  stride: number;
  /** The lengths that phrases have, and the longest in UTF-16 units. */
  allLengths: number[];
  mostChars: number;
}

export function ownWeight(weights: string): number {
  let total = 0;
  for (const digit of weights) total += Number(digit);
  return total;
}

export const isTooShort = ({ weights }: Query, ngram: number): boolean =>
  ownWeight(weights) < WORD * Math.min(FEWEST_WORDS, ngram);

/** For each word of a query's own, the shortest run that ends with it and has n of them, or all if there are fewer. */
function* runsIn(query: Query, ngram: number): Iterable<[last: number, length: number]> {
  if (isTooShort(query, ngram)) return;
  const { weights } = query;
  const needed = Math.min(WORD * ngram, ownWeight(weights));
  for (let last = 0, first = 0, held = 0; last < weights.length; last++) {
    held += Number(weights[last]);
    while (held - Number(weights[first]) >= needed) held -= Number(weights[first++]);
    if (held >= needed && weights[last] !== "0") yield [last, last + 1 - first];
  }
}

const SPREAD = 0x9e3779b1 | 0;
/** A place in an array whose length is a power of two, and at least 2. */
const placeOf = (hash: number, length: number): number => Math.imul(hash, SPREAD) >>> (Math.clz32(length) + 1);
const bitsOf = (hash: number): number => (1 << (hash >>> 27)) | (1 << (hash >>> 22)) | (1 << (hash >>> 17));

export const mayHold = (filter: Int32Array, hash: number): boolean =>
  (~filter[placeOf(hash, filter.length)]! & bitsOf(hash)) === 0;

function enter(filter: Int32Array, hash: number): void {
  filter[placeOf(hash, filter.length)]! |= bitsOf(hash);
}

function isSame(a: FoldedText, aEnd: number, b: FoldedText, bEnd: number, length: number): boolean {
  const [aFrom, bFrom] = [a.starts[aEnd - length]!, b.starts[bEnd - length]!];
  const size = a.starts[aEnd]! - aFrom;
  if (aFrom < 0 || size !== b.starts[bEnd]! - bFrom) return false;
  for (let at = 0; at < size; at++) if (a.chars[aFrom + at] !== b.chars[bFrom + at]) return false;
  return true;
}

/** The slot of the phrase that equals, letter for letter, the `length` words of `text` before `end`; else a free one. */
export function slotFor(phrases: Phrases, hash: number, text: FoldedText, end: number, length: number): number {
  const { table, lengths } = phrases;
  for (let slot = placeOf(hash, table.length) & ~1; ; slot = (slot + 2) % table.length) {
    const next = table[slot + 1]!;
    if (
      next === 0 ||
      (table[slot] === hash && lengths[next - 1] === length && isSame(text, end, phrases, next, length))
    )
      return slot;
  }
}

const shared = (length: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * length));
const powerOfTwo = (least: number): number => 2 ** Math.ceil(Math.log2(least));
/** Few phrases get a filter that is larger than they need, and still fits a core's cache. */
const SMALLEST_FILTER = 1 << 15;
/** The corpus is tested at every third word, on seeds of six: shorter ones are common in any text. */
const STRIDE = 3;

export function indexPhrases(queries: readonly Query[], ngram: number): Phrases {
  const words = new Words();
  const firstWords = shared(queries.length + 1);
  for (const [at, query] of queries.entries()) {
    words.addFolded(`${query.words} `);
    firstWords[at + 1] = words.count;
  }
  const { count, size } = words;
  const text = words.read();
  const { sums } = text;
  const stride = ngram < FEWEST_WORDS ? 1 : STRIDE;
  const filterLength = powerOfTwo(Math.max(SMALLEST_FILTER, count / 2));
  const phrases: Phrases = {
    chars: new Uint16Array(new SharedArrayBuffer(2 * size)),
    starts: shared(count + 1),
    firstWords,
    lengths: shared(count),
    originals: shared(count),
    table: shared(powerOfTwo(3 * count + 4)),
    filter: shared(filterLength),
    seeds: shared(filterLength),
    seed: Math.min(FEWEST_WORDS, ngram) + 1 - stride,
    stride,
    allLengths: [],
    mostChars: 0,
  };
  const { chars, starts, lengths, originals, table, filter, seeds, seed } = phrases;
  chars.set(text.chars.subarray(0, size));
  starts.set(text.starts.subarray(0, count + 1));

  const powers = new Map<number, number>();
  const seedPower = powerFor(seed);
  for (const [at, query] of queries.entries()) {
    for (const [last, length] of runsIn(query, ngram)) {
      const end = firstWords[at]! + last + 1;
      if (!powers.has(length)) powers.set(length, powerFor(length));
      const hash = hashOf(sums, end - length, end, powers.get(length)!);
      const slot = slotFor(phrases, hash, phrases, end, length);
      table[slot] = hash;
      table[slot + 1] ||= end;
      lengths[end - 1] = length;
      originals[end - 1] = table[slot + 1]! - 1;
      enter(filter, hash);
      for (let back = end; back > end - stride; back--) enter(seeds, hashOf(sums, back - seed, back, seedPower));
      phrases.mostChars = Math.max(phrases.mostChars, starts[end]! - starts[end - length]!);
    }
  }
  return { ...phrases, allLengths: [...powers.keys()].sort((a, b) => a - b) };
}
