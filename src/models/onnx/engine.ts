import { setImmediate } from "node:timers/promises";
import { range, sum } from "../../collections.js";
import type { Completion } from "../completion.js";
import { Guesser } from "../guesser.js";
import type { Window } from "../windows.js";
import type { DecoderSession, StepToken } from "./decoder-session.js";
import { Lanes, type Row } from "./lanes.js";
import { Path } from "./path.js";
import type { Prediction, Read } from "./predictions.js";
import type { Score, StepWatch, TokenModel } from "./token-model.js";

export interface StepSizes {
  /** The most tokens in a step that reads prompts. */
  stepTokens: number;
  /** The most pairs of such a token and one that it sees, so that steps shrink as texts grow. */
  stepPairs: number;
  /** The most texts in such a step, and the most that are generated at once. */
  stepTexts: number;
  rows: number;
  /** What it costs a step to read the weights and the lanes, counted in tokens that extend a text. */
  stepCost: number;
}

export const USUAL_SIZES: StepSizes = {
  stepTokens: 256,
  stepPairs: Infinity,
  stepTexts: Infinity,
  rows: 64,
  stepCost: 12,
};

/** A text waiting to be read. Predictions are wanted after each of its tokens from `readFrom` on. */
type Job = { ids: readonly number[]; readFrom: number } & (
  | { window: Window; score: Score; onDone(score: Score): void }
  | { completion: Completion; row?: Row | undefined; onDone(): void }
);

/** Attention takes every lane as deep as the deepest, so guesses fill a lane only up to this many tokens. */
const LANE_DEPTH = 8;

/** Decides what goes into each step. Work may arrive at any time, and joins the steps that follow. */
export class Engine implements TokenModel {
  private readonly waiting: Job[] = [];
  private readonly path = new Path();
  private readonly lanes: Lanes;
  private readonly options: StepSizes & StepWatch;
  private readonly guesser = new Guesser();
  private isRunning = false;
  /** A failed step leaves the cache in doubt, so all work fails from then on. */
  private failure: unknown;
  private readonly rejecters = new Set<(error: unknown) => void>();

  constructor(
    private readonly session: Pick<DecoderSession, "run" | "attention">,
    options: Partial<StepSizes> & StepWatch = {},
  ) {
    this.options = { ...USUAL_SIZES, ...options };
    this.lanes = new Lanes(session.attention, this.options.rows);
  }

  score(window: Window): Promise<Score> {
    const ids = window.ids.slice(0, -1);
    const score = { logprob: 0, greedy: true };
    return this.submit((onDone) => ({ ids, readFrom: ids.length - window.scored, window, score, onDone }));
  }

  /** Advances `completion` to its end. */
  generate(completion: Completion): Promise<void> {
    const ids = [...completion.ids];
    return this.submit<void>((onDone) => ({ ids, readFrom: ids.length - 1, completion, onDone }));
  }

  private submit<T>(job: (onDone: (result: T) => void) => Job): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      this.rejecters.add(reject);
      const onDone = (result: T): void => {
        this.rejecters.delete(reject);
        resolve(result);
      };
      this.waiting.push(job(onDone));
      if (!this.isRunning) void this.run();
    });
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    try {
      // Lets the rest of a batch arrive first.
      await setImmediate();
      for (let next = this.next(); next || this.lanes.rows.length > 0; next = this.next()) {
        const tokens = await (next ? this.readPrompts() : this.extendTexts());
        this.lanes.sweep();
        const started = this.lanes.rows.filter(({ completion }) => completion.generated > 0);
        this.options.onStep?.(tokens, sum(started.map(({ completion }) => completion.progress)));
      }
    } catch (error) {
      this.failure = error;
      this.options.onFailure?.(error);
      for (const reject of this.rejecters) reject(error);
    }
    this.isRunning = false;
  }

  /** The first waiting job, if it can start. Scoring waits for texts under way, which it could else hold up for long. */
  private next(): Job | undefined {
    const [job] = this.waiting;
    if (!job || "window" in job) return this.lanes.rows.length === 0 ? job : undefined;
    job.row ??= this.lanes.admit(job.completion, job.onDone);
    return job.row && job;
  }

  /** One step over the waiting texts. Like `extendTexts`, it returns how many tokens it took. */
  private async readPrompts(): Promise<number> {
    const { path } = this;
    const { stepTokens, stepPairs, stepTexts } = this.options;
    const mostFor = ({ ids }: Job): number => Math.min(stepTokens, Math.ceil(stepPairs / ids.length));
    let most = stepTokens;
    let texts = 0;
    const reads: (Read & { use(prediction: Prediction): void })[] = [];
    let wantsLogits = false;
    for (let job = this.next(); job; job = path.tokens.length < most && texts < stepTexts ? this.next() : undefined) {
      texts++;
      most = Math.min(most, Math.max(path.tokens.length + 1, mostFor(job)));
      const end = path.extend(job.ids, job.readFrom, most);
      for (; job.readFrom < end; job.readFrom++) reads.push({ token: path.tokenAt(job.readFrom), ...this.reader(job) });
      wantsLogits ||= "completion" in job && job.completion.needsLogits;
      if (end === job.ids.length) this.waiting.shift();
    }
    const predictions = await this.session.run({ on: "path", tokens: path.tokens, reads, wantsLogits });
    for (const [index, { use }] of reads.entries()) use(predictions[index]!);
    const { cached, fresh } = path.trail();
    this.session.attention.save(fresh, "path", cached);
    const { length } = path.tokens;
    path.settle();
    return length;
  }

  /** What to ask after the token at `job.readFrom`, and what to do with the answer. */
  private reader(job: Job): { target: number; use(prediction: Prediction): void } {
    if ("completion" in job) {
      const trail = this.path.trail();
      return {
        target: 0,
        use: ({ best, logits }) => {
          this.lanes.load(job.row!, trail);
          job.completion.advance(best, logits());
        },
      };
    }
    const target = job.window.ids[job.readFrom + 1]!;
    const isLast = job.readFrom === job.ids.length - 1;
    return {
      target,
      use({ best, logprob }) {
        job.score.logprob += logprob;
        job.score.greedy &&= best === target;
        if (isLast) job.onDone(job.score);
      },
    };
  }

  /** One step that adds a token to every text under way, and one more for each guess that proves right. */
  private async extendTexts(): Promise<number> {
    const { rows } = this.lanes;
    // A guess costs one token. If it is right, it saves that token and its text's share of a step.
    const leastChance = 1 / (1 + this.options.stepCost / rows.length);
    const tokens: StepToken[] = [];
    const spans = rows.map((row) => {
      const { completion, prefix, slots } = row;
      const lane = this.lanes.indexOf(row);
      const start = tokens.length;
      const left = completion.settings.max_gen_toks - completion.generated;
      const most = Math.max(0, Math.min(Math.floor(LANE_DEPTH / row.lane.rows.size), left) - 1);
      const guess = this.guesser.guess(completion.ids, most, leastChance);
      for (const [ahead, id] of [completion.ids.at(-1)!, ...guess.ids].entries()) {
        const parent = ahead === 0 ? -1 : tokens.length - 1;
        tokens.push({ id, position: completion.ids.length - 1 + ahead, lane, prefix, slots, parent });
      }
      return { row, guess, start, end: tokens.length };
    });
    const reads = tokens.map((_, token) => ({ token, target: 0 }));
    const wantsLogits = rows.some(({ completion }) => completion.needsLogits);
    const predictions = await this.session.run({ on: "lanes", tokens, reads, wantsLogits });
    for (const { row, guess, start, end } of spans) {
      let next = start;
      let chosen: number;
      do {
        const { best, logits } = predictions[next++]!;
        chosen = row.completion.advance(best, logits());
      } while (!row.completion.ending && next < end && tokens[next]!.id === chosen);
      guess.learn(row.completion.ids.slice(start - next));
      this.lanes.append(row, range(next - start, start));
    }
    return tokens.length;
  }
}
