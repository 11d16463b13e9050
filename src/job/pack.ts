import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import pLimit from "p-limit";
import { type DatasetSources, fetchDataset, isLocal } from "../datasets/fetch.js";
import { naming } from "../errors.js";
import { isFolder } from "../files.js";
import { hashJson } from "../hash.js";
import { folderRepository } from "../hub/repository.js";
import { built, VERSION } from "../package.js";
import type { ChosenRun } from "../run/load.js";
import { checkpointsOf } from "../run/model-spec.js";
import type { RunSpec } from "../run/spec.js";
import { FILES_AT_ONCE, uploadFile } from "../store/files.js";
import type { Store } from "../store/store.js";
import { filesOf, type Job } from "./job.js";

async function stampModelFolders(spec: RunSpec): Promise<string> {
  const { cwd, metric_args } = spec;
  const names = [...checkpointsOf(spec), ...Object.values(metric_args).flatMap(({ model }) => model ?? [])];
  const stamps: unknown[] = [];
  for (const folder of names.map((name) => resolve(cwd, name)).filter(isFolder)) {
    // Results may be written below a model's folder, and are no part of it.
    for (const file of (await folderRepository(folder)).files.filter((file) => !/\/|^(results|samples)_/.test(file))) {
      const { size, ctimeMs } = await stat(join(folder, file));
      stamps.push([file, size, ctimeMs]);
    }
  }
  return hashJson(stamps);
}

/** Takes stock of all that a run reads from this machine. */
export async function packJob(
  { spec, choice, tasks, hooks }: ChosenRun,
  sources: DatasetSources,
  { isShipped, basis, corpus }: Pick<Job, "isShipped" | "basis" | "corpus">,
): Promise<Job> {
  const folders = [spec.cwd, ...spec.include_path];
  const [hookFiles, datasets, modelFolders] = await Promise.all([
    hooks.length > 0 ? import("./trace.js").then(({ traceHooks }) => traceHooks(hooks, folders, isShipped)) : {},
    pLimit(FILES_AT_ONCE).map(tasks, ({ name, dataset }) =>
      isLocal(dataset, sources.mirror) ? naming(`Task ${name}`, () => fetchDataset(dataset, sources)) : null,
    ),
    stampModelFolders(spec),
  ]);
  return {
    version: VERSION,
    spec,
    choice,
    builtIn: isShipped ? built("tasks") : null,
    hookFiles,
    datasets,
    modelFolders,
    isShipped,
    basis,
    corpus,
  };
}

/** Copies the job's files to the store, unless they are there. */
export async function shipFiles(job: Job, store: Store): Promise<void> {
  await pLimit(FILES_AT_ONCE).map(filesOf(job), ([sha256, path]) => uploadFile(store, sha256, path));
}
