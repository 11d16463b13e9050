import type { Objects } from "./objects.js";

/** Costly answers, each under a hash of all that shaped it. */
type Segment<T> = Record<string, T>;

const SAVE_EVERY_MS = 1000;

/** The answers saved below `folder`. A damaged segment is passed over, so its answers are computed again. */
export async function* segmentEntries<T>(objects: Objects, folder: string): AsyncIterable<[string, T]> {
  for (const key of await objects.store.list(folder))
    yield* Object.entries((await objects.getIfWhole<Segment<T>>(key)) ?? {});
}

export async function readSegments<T>(objects: Objects, folder: string): Promise<Map<string, T>> {
  const answers = new Map<string, T>();
  for await (const [id, answer] of segmentEntries<T>(objects, folder)) answers.set(id, answer);
  return answers;
}

/** Runs `work` and saves the answers that it hands to `save`, a second's worth at a time, even if it then fails. */
export async function writeSegments<T>(
  objects: Objects,
  folder: string,
  work: (save: (id: string, answer: T) => void) => Promise<void>,
): Promise<void> {
  const unsaved = new Map<string, T>();
  async function flush(): Promise<void> {
    if (unsaved.size === 0) return;
    const segment: Segment<T> = Object.fromEntries(unsaved);
    await objects.put(segment, folder);
    for (const id of Object.keys(segment)) unsaved.delete(id);
  }
  let saving: Promise<void> | undefined;
  const timer = setInterval(() => {
    // What a failed write held stays unsaved, and the last flush reports it if it fails too.
    saving ??= flush()
      .catch(() => undefined)
      .finally(() => {
        saving = undefined;
      });
  }, SAVE_EVERY_MS);
  try {
    await work((id, answer) => unsaved.set(id, answer));
  } finally {
    clearInterval(timer);
    await saving;
    await flush();
  }
}
