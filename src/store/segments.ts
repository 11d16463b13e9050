import { batches } from "../collections.js";
import type { Objects } from "./objects.js";

/** Costly answers, each under a hash of all that shaped it. */
type Segment<T> = Record<string, T>;

const SAVE_EVERY_MS = 1000;
const READS_AT_ONCE = 16;

/** The answers saved below `folder`. A damaged segment is passed over, so its answers are computed again. */
export async function* segmentEntries<T>(objects: Objects, folder: string): AsyncIterable<[string, T]> {
  for (const keys of batches(await objects.store.list(folder), READS_AT_ONCE)) {
    for (const segment of await Promise.all(keys.map((key) => objects.getIfWhole<Segment<T>>(key))))
      yield* Object.entries(segment ?? {});
  }
}

export async function readSegments<T>(objects: Objects, folder: string): Promise<Map<string, T>> {
  const answers = new Map<string, T>();
  for await (const [id, answer] of segmentEntries<T>(objects, folder)) answers.set(id, answer);
  return answers;
}

/** Runs `work`, and calls `flush` every second and once more at its end, even if it fails. */
export async function saving<T>(flush: () => Promise<void>, work: () => Promise<T>): Promise<T> {
  let underWay: Promise<void> | undefined;
  const timer = setInterval(() => {
    // What a failed write held stays unsaved, and the last flush reports it if it fails too.
    underWay ??= flush()
      .catch(() => undefined)
      .finally(() => {
        underWay = undefined;
      });
  }, SAVE_EVERY_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await underWay;
    await flush();
  }
}

/** Runs `work` and saves the answers that it hands to `save`, a second's worth at a time. */
export function writeSegments<T, Result = void>(
  objects: Objects,
  folder: string,
  work: (save: (id: string, answer: T) => void) => Promise<Result>,
): Promise<Result> {
  const unsaved = new Map<string, T>();
  async function flush(): Promise<void> {
    if (unsaved.size === 0) return;
    const segment: Segment<T> = Object.fromEntries(unsaved);
    await objects.put(segment, folder);
    for (const id of Object.keys(segment)) unsaved.delete(id);
  }
  return saving(flush, () => work((id, answer) => unsaved.set(id, answer)));
}
