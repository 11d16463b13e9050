import { nextSeed, type Phrases, slotFor, type Tier } from "./phrases.js";
import { type HashedText, hashOf, powerFor, Words } from "./words.js";

/** The words of a query from the first number up to the second. */
export type Span = [from: number, to: number];

/** What was found of one query. */
export interface Match {
  query: number;
  spans: Span[];
  /** The longest run that the corpus has in one piece, and the line on which it starts. */
  longest: Span;
  line: number;
}

/** Text is folded and searched this many units at a time, which a core's cache holds. */
const BLOCK = 1 << 14;
/** No folded text has this word, so no match crosses it. */
const BARRIER = " \0 ";

/** Streams text past the phrases, and keeps where each was first met. */
export class Matcher {
  private readonly words = new Words();
  /** The words that have left `words`, and those in it that have been searched. */
  private dropped = 0;
  private searched = 0;
  /** The first word of each line that is in `words`, counted from the start, and its number. */
  private marks: number[] = [];
  private markedLines: number[] = [];
  /** By phrase: whether it has been met and, if so, how many words had passed then and on which line it started. */
  private readonly isMet: Uint8Array;
  private readonly met = new Map<number, [place: number, line: number]>();
  /** By length. */
  private readonly powers: number[] = [];

  constructor(private readonly phrases: Phrases) {
    this.isMet = new Uint8Array(phrases.lengths.length);
    for (const { lengths } of phrases.tiers) for (const length of lengths) this.powers[length] = powerFor(length);
  }

  /** How many words have passed. */
  get count(): number {
    return this.dropped + this.words.count;
  }

  /** Takes text that stands on this line. A match can run on into the next text. */
  feed(text: string, line: number): void {
    if (this.marks.at(-1) === this.count) this.markedLines[this.marks.length - 1] = line;
    else {
      this.marks.push(this.count);
      this.markedLines.push(line);
    }
    for (let at = 0; at < text.length; ) {
      at = this.words.add(text, at, Math.min(text.length, at + BLOCK));
      if (this.words.size > BLOCK + 2 * this.phrases.mostChars) this.search();
    }
    this.words.addFolded(" ");
  }

  /** Ends a document. */
  cut(): void {
    this.words.addFolded(BARRIER);
  }

  matches(): Match[] {
    this.search();
    const { firstWords } = this.phrases;
    const matches: Match[] = [];
    for (let query = 0; this.met.size > 0 && query + 1 < firstWords.length; query++) {
      const match = this.matchOf(query);
      if (match) matches.push(match);
    }
    return matches;
  }

  /** The most words that a match can need. */
  get reach(): number {
    return this.phrases.mostWords;
  }

  private search(): void {
    const { words } = this;
    const { tiers, mostWords, mostChars } = this.phrases;
    const text = words.read();
    for (const tier of tiers) this.probe(text, tier);
    const spare = Math.max(0, words.count - mostWords);
    words.drop(spare, Math.max(0, words.size - mostChars));
    this.dropped += spare;
    this.searched = words.count;
    const kept = Math.max(0, this.markOf(this.dropped));
    this.marks = this.marks.slice(kept);
    this.markedLines = this.markedLines.slice(kept);
  }

  private markOf(word: number): number {
    return this.marks.findLastIndex((first) => first <= word);
  }

  private probe(text: HashedText, tier: Tier): void {
    const { count } = this.words;
    const { seed, stride, lengths } = tier;
    const hasSeed = (end: number): boolean => end >= seed && nextSeed(tier, text.sums, end, end) === end;
    for (let start = Math.max(seed, this.searched + 1); ; start += stride) {
      start = nextSeed(tier, text.sums, start, count);
      if (start > count) return;
      // A phrase has a seed at each of its last `stride` words.
      for (let end = start; end < start + stride && end <= count && hasSeed(end); end++)
        if (hasSeed(end + 1 - stride)) this.confirm(text, end, lengths);
    }
  }

  private confirm(text: HashedText, end: number, lengths: number[]): void {
    const { phrases } = this;
    const { table } = phrases;
    for (const length of lengths) {
      if (length > end) return;
      const hash = hashOf(text.sums, end - length, end, this.powers[length]!);
      const phrase = table[slotFor(phrases, hash, text, end, length) + 1]! - 1;
      if (phrase < 0 || this.isMet[phrase]) continue;
      this.isMet[phrase] = 1;
      const place = this.dropped + end;
      this.met.set(phrase, [place, this.markedLines[this.markOf(place - length)]!]);
    }
  }

  private matchOf(query: number): Match | undefined {
    const { firstWords, lengths, originals } = this.phrases;
    const first = firstWords[query]!;
    let match: Match | undefined;
    /** Phrases are in one piece if they overlap and lie equally far from their places in the corpus. */
    let run = { from: 0, to: -1, shift: 0, line: 0 };
    for (let word = first; word < firstWords[query + 1]!; word++) {
      if (lengths[word] === 0 || !this.isMet[originals[word]!]) continue;
      const [place, line] = this.met.get(originals[word]!)!;
      const to = word + 1 - first;
      const [from, shift] = [to - lengths[word]!, place - to];
      if (from > run.to || shift !== run.shift) run = { from, to, shift, line };
      run.to = to;
      match ??= { query, spans: [[from, to]], longest: [from, from], line: 0 };
      const span = match.spans.at(-1)!;
      if (from > span[1]) match.spans.push([from, to]);
      else span[1] = to;
      if (to - run.from > match.longest[1] - match.longest[0]) [match.longest, match.line] = [[run.from, to], run.line];
    }
    return match;
  }
}
