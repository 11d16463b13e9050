import { Crash } from "../errors.js";

/** With this many, the fault is the model's and not its requests'. */
const MOST_CULPRITS = 3;

export interface Suspects<T> {
  /** Has the model's process work on these alone. It throws a `Crash` if that ends the process. */
  ask(items: T[]): Promise<void>;
  isSettled(item: T): boolean;
  blame(item: T, crash: Crash): void;
}

/**
 * Settles items of which some end the model's process. It asks for one, then twice as many each time, and for one again
 * after a crash. An item that crashes twice on its own is blamed; once is enough if the crash names a cause.
 */
export async function isolate<T>(items: T[], { ask, isSettled, blame }: Suspects<T>): Promise<void> {
  let size = 1;
  let culprits = 0;
  let suspect: T | undefined;
  for (let left = items; left.length > 0; left = left.filter((item) => !isSettled(item))) {
    const batch = left.slice(0, size);
    try {
      await ask(batch);
      size *= 2;
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
      size = 1;
      if (batch.length > 1) continue;
      if (suspect !== batch[0] && !error.isInput) suspect = batch[0];
      else if (++culprits === MOST_CULPRITS) throw error;
      else blame(batch[0]!, error);
    }
  }
}
