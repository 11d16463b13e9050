import { setImmediate } from "node:timers/promises";
import type { StepWatch } from "./token-model.js";

/**
 * Returns a function that queues a job and resolves when it is done. `work` gets all that wait, does some from the
 * first on, and returns how many.
 */
export function batcher<Job>(
  work: (waiting: readonly Job[]) => Promise<number>,
  { onFailure }: StepWatch,
): (job: Job) => Promise<void> {
  const jobs: Job[] = [];
  const settlers: { resolve(): void; reject(error: unknown): void }[] = [];
  async function run(): Promise<void> {
    // Lets the rest of a batch arrive first.
    await setImmediate();
    try {
      while (jobs.length > 0) {
        const count = await work(jobs);
        jobs.splice(0, count);
        for (const { resolve } of settlers.splice(0, count)) resolve();
      }
    } catch (error) {
      onFailure?.(error);
      jobs.length = 0;
      for (const { reject } of settlers.splice(0)) reject(error);
    }
  }
  return (job) =>
    new Promise((resolve, reject) => {
      settlers.push({ resolve, reject });
      if (jobs.push(job) === 1) void run();
    });
}
