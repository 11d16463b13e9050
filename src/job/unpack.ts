/** Puts the files of a shipped job on a worker's disk, below the folder `cache`. */
import { symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import pLimit from "p-limit";
import { mapValues } from "../collections.js";
import type { Dataset } from "../datasets/fetch.js";
import { createWhole, pathInside } from "../files.js";
import { hashJson } from "../hash.js";
import { built } from "../package.js";
import { downloadFile, FILES_AT_ONCE } from "../store/files.js";
import type { Store } from "../store/store.js";
import type { Job } from "./job.js";

/** Returns a function that tells where a folder of the submitter's hooks is on this machine. */
export async function unpackHooks(
  { hookFiles, builtIn }: Job,
  store: Store,
  cache: string,
): Promise<(folder: string) => string> {
  const root = join(cache, hashJson(hookFiles));
  await pLimit(FILES_AT_ONCE).map(Object.entries(hookFiles), ([path, file]) =>
    "sha256" in file
      ? downloadFile(store, file.sha256, join(root, path))
      : createWhole(join(root, path), (aside) => symlink(join(root, file.target), aside)),
  );
  return (folder) => {
    const inside = pathInside(builtIn!, folder);
    return inside === undefined ? join(root, folder) : join(built("tasks"), inside);
  };
}

export async function unpackDataset(dataset: Dataset, store: Store, cache: string): Promise<Dataset> {
  const splits = mapValues(dataset.splits, (files) =>
    files.map((file) => ({ ...file, path: join(cache, file.sha256, basename(file.path)) })),
  );
  await pLimit(FILES_AT_ONCE).map(Object.values(splits).flat(), ({ sha256, path }) =>
    downloadFile(store, sha256, path),
  );
  return { ...dataset, splits };
}
