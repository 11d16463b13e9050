import { range } from "../collections.js";

/** Matches of this many tokens and more are taken as equally telling. */
const LONGEST_MATCH = 12;
/** How many trials the first estimate of a match's worth counts for. */
const PRIOR_TRIALS = 4;

export interface Guess {
  /** The tokens that are likely enough to be worth checking. */
  ids: number[];
  /** Tells the guesser what the text went on with. */
  learn(actual: readonly number[]): void;
}

/** Where the longest earlier occurrence of the text's last tokens ends, the latest of equals. */
function longestMatch(ids: readonly number[]): { end: number; length: number } {
  const best = { end: 0, length: 0 };
  for (let end = ids.length - 1; end > best.length && best.length < LONGEST_MATCH; end--) {
    let length = 0;
    while (length < Math.min(end, LONGEST_MATCH) && ids[end - 1 - length] === ids[ids.length - 1 - length]) length++;
    if (length > best.length) Object.assign(best, { end, length });
  }
  return best;
}

/** Guesses that a text goes on as it did before, and learns how often that holds after a match of each length. */
export class Guesser {
  private readonly records = range(LONGEST_MATCH + 1).map((length) => ({
    hits: (PRIOR_TRIALS * length) / (length + 2),
    trials: PRIOR_TRIALS,
  }));

  /** Up to `most` tokens, for as long as the chance that all are right stays above `leastChance`. */
  guess(text: readonly number[], most: number, leastChance: number): Guess {
    const { end, length } = longestMatch(text);
    if (length === 0) return { ids: [], learn: () => undefined };
    const period = text.length - end;
    const ahead = range(most + 1).map((at) => ({
      id: text[end + (at % period)]!,
      record: this.records[Math.min(length + at, LONGEST_MATCH)]!,
    }));
    const ids: number[] = [];
    let chance = 1;
    for (const { id, record } of ahead.slice(0, most)) {
      chance *= record.hits / record.trials;
      if (chance <= leastChance) break;
      ids.push(id);
    }
    return {
      ids,
      learn(actual) {
        for (const [at, id] of actual.entries()) {
          ahead[at]!.record.trials++;
          if (ahead[at]!.id !== id) return;
          ahead[at]!.record.hits++;
        }
      },
    };
  }
}
