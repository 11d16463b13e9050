import { breathe } from "../breathe.js";
import { sum } from "../collections.js";
import { Random } from "../python/random.js";

const BLOCK = 1000;

export const mean = (values: ArrayLike<number>): number => sum(values) / values.length;

function sampleDeviation(values: readonly number[]): number {
  const middle = mean(values);
  return Math.sqrt(sum(values.map((value) => (value - middle) ** 2)) / (values.length - 1));
}

export function meanStderr(values: readonly number[]): number {
  return sampleDeviation(values) / Math.sqrt(values.length);
}

/** A figure of the items with these indices. */
export type Statistic = (picks: Int32Array) => number;

/** The deviation of `statistic` over resamples, drawn as lm-eval draws them: in blocks seeded 0, 1, 2 and so on. */
export async function bootstrapStderr(size: number, statistic: Statistic, replicates: number): Promise<number> {
  const blockSize = Math.min(BLOCK, replicates);
  const picks = new Int32Array(size);
  const values: number[] = [];
  for (let block = 0; block < Math.floor(replicates / blockSize); block++) {
    const random = new Random(block);
    for (let replicate = 0; replicate < blockSize; replicate++) {
      random.choose(picks, size);
      values.push(statistic(picks));
    }
    await breathe();
  }
  return sampleDeviation(values);
}
