import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { memoize } from "../collections.js";
import { IncompleteRunError, InputError, messageOf } from "../errors.js";
import { isFolder } from "../files.js";
import { Hub } from "../hub/hub.js";
import { hubSettings } from "../hub/settings.js";
import type { Results } from "../results/types.js";
import { type Report, withoutRepeats } from "../run/events.js";
import type { EvaluateOptions } from "../run/options.js";
import { parseSpec, type RunSpec } from "../run/spec.js";
import { FolderStore } from "../store/folder.js";
import { type Key, Objects } from "../store/objects.js";
import { openHome } from "./home.js";
import { ModelHost } from "./model-process.js";
import { modelToPreload } from "./preload.js";
import { holdServer } from "./server.js";
import { workflowIdOf } from "./workflow-id.js";

const PRELOAD_HEAD_START_MS = 300;

export interface Evaluation {
  results: Results;
  /** Reads the samples from the store. */
  samples(): Promise<Results["samples"] & {}>;
}

function datasetMirror(): string | undefined {
  const folder = process.env.LM_ASSAY_DATASETS;
  if (folder && !isFolder(folder))
    throw new InputError(`LM_ASSAY_DATASETS names ${folder}, which is not a folder; fix it or unset it.`);
  return folder ? resolve(folder) : undefined;
}

async function run(spec: RunSpec, report: Report, interrupted: AbortSignal[]): Promise<Evaluation> {
  const startedAt = Date.now();
  const mirror = datasetMirror();
  if (process.env.TEMPORAL_ADDRESS)
    report({ type: "note", text: "TEMPORAL_ADDRESS is not used: the run is on the embedded server." });
  const home = await openHome();
  const objects = new Objects(new FolderStore(home.store));
  const { loadRun } = await import("../run/load.js");
  const load = memoize(async (key: Key<RunSpec>) => loadRun(await objects.get(key), report));
  const key = await objects.put(spec);
  // A mistake in a task is told before any server starts.
  const loaded = await load(key);
  const { tasks } = loaded;

  const ended = new AbortController();
  const models = new ModelHost();
  const holding = holdServer(home.server, report);
  async function prepare(): Promise<typeof import("./execute.js")> {
    const preloading = modelToPreload(loaded, objects.store).then((model) => {
      if (model && !ended.signal.aborted) models.preload(model);
    });
    // Importing Temporal holds the thread, so it goes second, unless weights have to be hashed first.
    await Promise.race([preloading, setTimeout(PRELOAD_HEAD_START_MS)]);
    return import("./execute.js");
  }
  try {
    const [server, { execute, whenAborted }] = await Promise.all([holding, prepare()]);
    const signal = AbortSignal.any([...interrupted, server.lost]);
    const workflowId = workflowIdOf(spec);
    function onWait(): void {
      report({ type: "phase", name: "Waiting for another copy of this command" });
      models.stop();
    }
    await Promise.race([server.claim(workflowId, onWait), whenAborted(signal)]);
    const hub = new Hub(await hubSettings(), {
      signal: ended.signal,
      onDownload: (name, done, total) => report({ type: "progress", label: name, done, total, unit: "bytes" }),
      onNote: (text) => report({ type: "note", text }),
    });
    const summary = `${tasks.length} ${tasks.length === 1 ? "task" : "tasks"}`;
    const services = { objects, hub, mirror, models, load, report };
    const done = await execute({ spec: key, workflowId, summary, startedAt, server, signal }, services);
    const { results, samples } = await objects.get(done.results);
    return {
      results,
      async samples() {
        const read = samples.map(async ({ task, rows }) => [
          task,
          (await objects.allRows(rows)).map(({ sample }) => sample),
        ]);
        return Object.fromEntries(await Promise.all(read));
      },
    };
  } finally {
    ended.abort();
    models.stop();
    await holding.then(
      (server) => server.release(),
      () => undefined,
    );
  }
}

/** Runs an evaluation on the embedded server. It throws only an `InputError` or an `IncompleteRunError`. */
export async function runEvaluation({ onProgress, signal, ...options }: EvaluateOptions): Promise<Evaluation> {
  try {
    return await run(
      parseSpec(options, process.cwd()),
      withoutRepeats(onProgress ?? (() => undefined)),
      signal ? [signal] : [],
    );
  } catch (error) {
    if (error instanceof InputError) throw error;
    const reason = signal?.aborted ? "The run was interrupted" : messageOf(error).replace(/\.$/, "");
    throw new IncompleteRunError(`${reason}. Finished work is kept: repeat the run to go on.`, { cause: error });
  }
}
