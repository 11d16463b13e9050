import type { Completion } from "../completion.js";
import type { Window } from "../windows.js";

export interface Score {
  logprob: number;
  greedy: boolean;
}

export interface StepWatch {
  /** `underWay` is the work done on unfinished texts, counted in whole texts. */
  onStep?: (tokens: number, underWay: number) => void;
  /** Hears of a failed step, before all work is rejected with its error. */
  onFailure?: (error: unknown) => void;
}

/** A model that works on token ids. Calls that are made together are batched. */
export interface TokenModel {
  score(window: Window): Promise<Score>;
  /** Advances `completion` to its end. A model that has an encoder reads `source` there. */
  generate(completion: Completion, source?: number[]): Promise<void>;
}

/** A loaded model. */
export interface Loaded extends TokenModel {
  close(): Promise<void>;
}
