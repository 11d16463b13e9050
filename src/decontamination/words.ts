import { fold } from "./fold.js";

/** An entry's top two bits give its kind, which for a letter is 0. Its low half is the unit, and the rest is noise. */
const SPACE = (1 << 30) | 32;
const NOTHING = 2 << 30;
const UNKNOWN = 3 << 30;
const SPREAD = 0x2c1b3c6d;

function entryFor(folded: string): number {
  if (folded === "" || folded === " ") return folded ? SPACE : NOTHING;
  const unit = folded.charCodeAt(0);
  return ((Math.imul(Math.imul(unit, unit + 1) ^ (unit << 20), SPREAD) >>> 18) << 16) | unit;
}

/**
 * What each UTF-16 unit becomes. The first half is filled as characters are met, and stays unknown for those that become
 * several. The half from `AS_IS` on is for text that is folded already.
 */
const AS_IS = 0x10000;
const TABLE = new Int32Array(2 * AS_IS).map((_, at) => (at < AS_IS ? UNKNOWN : entryFor(String.fromCharCode(at))));
const EXPANSIONS = new Map<number, string>();

function learn(point: number): string {
  const folded = fold(String.fromCodePoint(point));
  // What a surrogate means depends on its neighbour.
  if (folded.length < 2 && (point < 0xd800 || (point > 0xdfff && point <= 0xffff))) TABLE[point] = entryFor(folded);
  else EXPANSIONS.set(point, folded);
  return folded;
}

/** The hot loop runs nearly twice as fast on arrays that are constants, so all instances take turns on these. */
const SLICE = 1 << 13;
const UNITS = new Uint16Array(2 * SLICE);
const UNIT_BYTES = Buffer.from(UNITS.buffer);
const CHARS = new Uint16Array(2 * SLICE + 1);
const ENDS = new Int32Array(2 * SLICE + 1);
const TOTALS = new Int32Array(2 * SLICE + 1);
let user: Words | undefined;

/** The factor that `hashOf` needs for a run of so many words. */
export function powerFor(length: number): number {
  let power = 1;
  for (let at = 0; at < length; at++) power = Math.imul(power, SPREAD);
  return power;
}

export const hashOf = (sums: Int32Array, from: number, to: number, power: number): number =>
  (sums[to]! - Math.imul(sums[from]!, power)) | 0;

function grown<T extends Int32Array | Uint16Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(2 * length);
  larger.set(array);
  return larger;
}

export interface FoldedText {
  /** Each word is followed by one space. */
  chars: Uint16Array;
  /** Where each word starts in `chars`, and then where the next will. */
  starts: Int32Array;
}

export interface HashedText extends FoldedText {
  /** Running hashes, for `hashOf`. */
  sums: Int32Array;
}

/** Folds text, cuts it into words and hashes them. Queries and corpus both pass through it. */
export class Words {
  /** How many units it holds, and how many complete words. */
  size = 0;
  count = 0;
  private chars = new Uint16Array(0);
  private starts = new Int32Array(1);
  private sums = new Int32Array(1);
  /** How much of that is in its own arrays. The rest is still in the shared ones. */
  private ownSize = 0;
  private ownCount = 0;
  /** The sum of all letters' entries: now, and at the end of its last own word. A word's hash is its part of that. */
  private total = 0;
  private ownTotal = 0;
  private isAfterSpace = 1;

  /** Takes `text` from `from` to `to`, or one further if that splits a character. Returns where it stopped. */
  add(text: string, from = 0, to = text.length): number {
    let start = from;
    while (start < to) {
      const length = UNIT_BYTES.write(text.slice(start, Math.min(to, start + SLICE)), "utf16le") >> 1;
      let at = this.append(0, length, 0);
      while (at < length) {
        const point = text.codePointAt(start + at)!;
        this.addFolded(EXPANSIONS.get(point) ?? learn(point));
        at = this.append(at + (point > 0xffff ? 2 : 1), length, 0);
      }
      start += at;
    }
    return start;
  }

  addFolded(text: string): void {
    for (let start = 0; start < text.length; start += SLICE) {
      const length = Math.min(SLICE, text.length - start);
      for (let at = 0; at < length; at++) UNITS[SLICE + at] = text.charCodeAt(start + at);
      this.append(SLICE, SLICE + length, AS_IS);
    }
  }

  /** All that it holds. That is valid until more is added. */
  read(): HashedText {
    const { size, count, ownSize, ownCount } = this;
    this.chars = grown(this.chars, size);
    this.starts = grown(this.starts, count + 1);
    this.sums = grown(this.sums, count + 1);
    const { chars, starts, sums } = this;
    chars.set(CHARS.subarray(0, size - ownSize), ownSize);
    let total = this.ownTotal | 0;
    for (let at = 0, sum = sums[ownCount]!; at < count - ownCount; at++) {
      const word = (TOTALS[at]! - total) | 0;
      total = TOTALS[at]!;
      sum = (Math.imul(sum, SPREAD) + (word ^ (word >>> 16))) | 0;
      sums[ownCount + at + 1] = sum;
      starts[ownCount + at + 1] = ownSize + ENDS[at]!;
    }
    this.ownTotal = total;
    this.ownSize = size;
    this.ownCount = count;
    if (user === this) user = undefined;
    return { chars, starts, sums };
  }

  list(): string[] {
    const bytes = Buffer.from(this.read().chars.buffer, 0, 2 * this.size);
    return bytes.toString("utf16le").split(" ", this.count);
  }

  /** Forgets its first `words` words and `units` units. A word that loses units gets a start of -1. */
  drop(words: number, units: number): void {
    const { chars, starts, sums } = this.read();
    sums.copyWithin(0, words, this.count + 1);
    chars.copyWithin(0, units, this.size);
    this.ownSize = this.size -= units;
    this.ownCount = this.count -= words;
    for (let at = 0; at <= this.count; at++) starts[at] = Math.max(-1, starts[at + words]! - units);
  }

  /** Takes `UNITS` up to an unknown one. It does not branch at the end of a word, which cannot be predicted. */
  private append(from: number, to: number, half: number): number {
    if (user !== this || this.size - this.ownSize > SLICE) user?.read();
    user = this;
    let size = (this.size - this.ownSize) | 0;
    let count = (this.count - this.ownCount) | 0;
    let total = this.total | 0;
    let isAfterSpace = this.isAfterSpace | 0;
    let at = from | 0;
    for (; at < to; at++) {
      const entry = TABLE[(UNITS[at]! + half) | 0]!;
      const kind = entry >>> 30;
      if (((kind + isAfterSpace) | 0) > 1) {
        if (entry === UNKNOWN) break;
        continue;
      }
      CHARS[size] = entry;
      size = (size + 1) | 0;
      total = (total + entry) | 0;
      ENDS[count] = size;
      TOTALS[count] = total;
      count = (count + kind) | 0;
      isAfterSpace = kind;
    }
    this.size = this.ownSize + size;
    this.count = this.ownCount + count;
    this.total = total;
    this.isAfterSpace = isAfterSpace;
    return at;
  }
}
