import { mayHold, type Phrases, slotFor } from "./phrases.js";
import { hashOf, powerFor, Words } from "./words.js";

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
  /** By phrase: how many words had passed when it was met, and the line. */
  private readonly places: Float64Array;
  private readonly lines: Float64Array;
  private hasHits = false;
  private readonly powers: number[];
  /** The most words in a phrase. */
  readonly reach: number;

  constructor(private readonly phrases: Phrases) {
    this.places = new Float64Array(phrases.lengths.length);
    this.lines = new Float64Array(phrases.lengths.length);
    this.powers = phrases.allLengths.map(powerFor);
    this.reach = phrases.allLengths.at(-1) ?? 0;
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
    for (let query = 0; this.hasHits && query + 1 < firstWords.length; query++) {
      const match = this.matchOf(query);
      if (match) matches.push(match);
    }
    return matches;
  }

  private search(): void {
    const { words, phrases } = this;
    const { seeds, seed, stride, mostChars } = phrases;
    const { count } = words;
    const text = words.read();
    const { sums } = text;
    const power = powerFor(seed);
    for (let end = Math.max(seed, this.searched + 1); end <= count; end += stride) {
      if (!mayHold(seeds, hashOf(sums, end - seed, end, power))) continue;
      for (let last = Math.min(count, end + stride - 1), each = end; each <= last; each++) this.confirm(text, each);
    }

    const spare = Math.max(0, count - this.reach);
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

  private confirm(text: ReturnType<Words["read"]>, end: number): void {
    const { phrases } = this;
    const { allLengths, filter, table } = phrases;
    for (let at = 0; at < allLengths.length && allLengths[at]! <= end; at++) {
      const length = allLengths[at]!;
      const hash = hashOf(text.sums, end - length, end, this.powers[at]!);
      if (!mayHold(filter, hash)) continue;
      const phrase = table[slotFor(phrases, hash, text, end, length) + 1]! - 1;
      if (phrase < 0 || this.places[phrase]! > 0) continue;
      this.hasHits = true;
      this.places[phrase] = this.dropped + end;
      this.lines[phrase] = this.markedLines[this.markOf(this.dropped + end - length)]!;
    }
  }

  private matchOf(query: number): Match | undefined {
    const { firstWords, lengths, originals } = this.phrases;
    const first = firstWords[query]!;
    let match: Match | undefined;
    /** Phrases are in one piece if they overlap and lie equally far from their places in the corpus. */
    let run = { from: 0, to: -1, shift: 0, line: 0 };
    for (let word = first; word < firstWords[query + 1]!; word++) {
      const place = lengths[word] && this.places[originals[word]!];
      if (!place) continue;
      const to = word + 1 - first;
      const [from, shift] = [to - lengths[word]!, place - to];
      if (from > run.to || shift !== run.shift) run = { from, to, shift, line: this.lines[originals[word]!]! };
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
