/** Tells a document's own words from those that its task puts around them. */
import type { Part } from "../tasks/fields.js";
import { weightOf } from "./fold.js";
import type { Query } from "./phrases.js";
import { Words } from "./words.js";

/** A word's weight is 0 if any of its letters is the template's. */
export interface WeighedWords {
  words: string[];
  weights: number[];
}

/** Shorter runs are in every long text by chance. At the start or end of a query, one word is enough. */
const RUN = 4;
const EDGE = Array<string>(RUN - 1).fill("");

export function weigh(parts: readonly Part[]): WeighedWords {
  const all = new Words();
  const literal: number[] = [];
  for (const { text, isLiteral } of parts) {
    const from = all.size;
    all.add(text);
    if (isLiteral && all.size > from) literal.push(from, all.size);
  }
  all.addFolded(" ");
  const { starts } = all.read();
  const words = all.list();
  let next = 0;
  const weights = words.map((word, at) => {
    while (literal[next + 1]! <= starts[at]!) next += 2;
    return literal[next]! < starts[at]! + word.length ? 0 : weightOf(word);
  });
  return { words, weights };
}

/** The run at index `at` ends with the word at that index, or lies past the last. */
function runsOf(words: readonly string[]): string[] {
  const padded = [...EDGE, ...words, ...EDGE];
  return padded.slice(RUN - 1).map((_, at) => padded.slice(at, at + RUN).join(" "));
}

/** The runs of words that every query has, if at least `fewest` of them differ. This finds what hooks and data add. */
export function sharedRuns(queries: Iterable<readonly string[]>, fewest: number): Set<string> {
  const distinct = new Set<string>();
  let shared: Set<string> | undefined;
  for (const words of queries) {
    if (distinct.size < fewest) distinct.add(words.join(" "));
    shared = new Set(runsOf(words).filter((run) => shared?.has(run) ?? true));
    if (shared.size === 0) break;
  }
  return shared && distinct.size >= fewest ? shared : new Set();
}

export function queryOf({ words, weights }: WeighedWords, shared: ReadonlySet<string>): Query {
  const own = [...weights];
  if (shared.size > 0)
    for (const [at, run] of runsOf(words).entries())
      if (shared.has(run)) own.fill(0, Math.max(0, at + 1 - RUN), at + 1);
  return { words: words.join(" "), weights: own.join("") };
}
