import { setTimeout } from "node:timers/promises";
import { QUEUES, type Queue } from "../../workflows/protocol.js";
import { InputError } from "../errors.js";
import { isFolder } from "../files.js";
import type { Basis, Job } from "../job/job.js";
import { openOutput, type StoredReport } from "../results/publish.js";
import { findRun, type RunRecord } from "../run/ledger.js";
import type { ChosenRun } from "../run/load.js";
import { modelName } from "../run/model-spec.js";
import type { DecontaminateOptions, EvaluateOptions, RescoreOptions, RunOptions, SiteOptions } from "../run/options.js";
import { originIn } from "../run/origin.js";
import { parseCheck, parseSpec, type RunSpec, respecify, secretsOf } from "../run/spec.js";
import type { RunStatus } from "../run/status.js";
import { isS3 } from "../store/open.js";
import { type Evaluation, finishedRun, seeingThrough } from "./finished.js";
import { ModelHost } from "./model-host.js";
import { modelToPreload } from "./preload.js";
import { awaitRun, statusOf } from "./runs.js";
import { type Site, sourcesAt } from "./site.js";
import type { Proposal } from "./start.js";
import { workflowIdOf } from "./workflow-id.js";

const PRELOAD_HEAD_START_MS = 300;

/** Parts the options of a run from those of the call. */
export function runOptions<T extends SiteOptions>(options: T): Omit<T, keyof SiteOptions> {
  const { store: _store, worker_wait: _wait, onProgress: _report, signal: _signal, ...own } = options;
  return own;
}

interface Extras {
  basis?: Basis;
  /** Variables for the model's process, if that is on this machine. */
  secrets?: Record<string, string>;
}

type Loaded = ChosenRun & Pick<Job, "corpus">;

async function load(site: Site, spec: RunSpec): Promise<Loaded> {
  const [{ loadRun }] = await Promise.all([import("../run/load.js"), site.objects.store.checkWritable()]);
  const run = await loadRun(spec, site.report);
  if (!spec.decontamination) return run;
  const { listCorpus } = await import("../decontamination/corpus.js");
  return { ...run, corpus: await site.objects.put(await listCorpus(spec.decontamination, site)) };
}

function queuesFor({ isCheck, decontamination }: RunSpec): Queue[] {
  if (isCheck) return ["planning", "scanning"];
  return QUEUES.filter((queue) => queue !== "scanning" || decontamination);
}

/** Puts all that a worker needs of a run in the store. */
async function propose(site: Site, run: Loaded, startedAt: number, basis?: Basis): Promise<Proposal> {
  const { spec, groups, tasks, corpus } = run;
  const { packJob, shipFiles } = await import("../job/pack.js");
  const [job, origin] = await Promise.all([
    packJob(run, await sourcesAt(site, spec.cwd), { isShipped: site.isCluster, basis, corpus }),
    originIn(spec.cwd),
  ]);
  if (job.isShipped) await shipFiles(job, site.objects.store);
  const key = await site.objects.put(job);
  const what = { model: modelName(spec), tasks: spec.tasks };
  return {
    record: { ...origin, ...what, workflowId: workflowIdOf(spec, key), job: key, startedAt },
    names: [...groups.toReversed(), ...tasks].map(({ name }) => name),
    workflow: spec.isCheck ? "decontamination" : "evaluation",
    queues: queuesFor(spec),
  };
}

async function submit(site: Site, spec: RunSpec, basis?: Basis): Promise<RunRecord> {
  const startedAt = Date.now();
  const run = await load(site, spec);
  // A worker checks a place in S3, since it is the one to write there.
  if (spec.output_path && !isS3(spec.output_path))
    await (await openOutput(spec.output_path, spec.cwd, site)).store.checkWritable();
  const [proposal, { submitToCluster }] = await Promise.all([
    propose(site, run, startedAt, basis),
    import("./cluster.js"),
  ]);
  return submitToCluster(site, proposal);
}

async function runHere(site: Site, spec: RunSpec, { basis, secrets }: Extras): Promise<RunRecord> {
  const startedAt = Date.now();
  // A mistake in a task is told before any server starts.
  const run = await load(site, spec);
  const models = new ModelHost(secrets);
  let isOver = false;
  async function prepare(): Promise<typeof import("./embedded.js")> {
    const preloading = (
      basis || spec.isCheck ? Promise.resolve(undefined) : modelToPreload(run, site.objects.store, site.local)
    ).then((model) => model && !isOver && models.preload(model));
    // Importing Temporal holds the thread, so it goes second, unless weights have to be hashed first.
    await Promise.race([preloading, setTimeout(PRELOAD_HEAD_START_MS)]);
    return import("./embedded.js");
  }
  try {
    const [, { runEmbedded }, proposal] = await Promise.all([
      site.server(),
      prepare(),
      propose(site, run, startedAt, basis),
    ]);
    return await runEmbedded(site, proposal, run, models);
  } finally {
    isOver = true;
    models.stop();
  }
}

async function seeThrough(site: Site, spec: RunSpec, extras: Extras = {}): Promise<Evaluation> {
  if (!site.isCluster) return finishedRun(site, await runHere(site, spec, extras));
  return awaitRun(site, await submit(site, spec, extras.basis), spec);
}

/** These throw only an `InputError` or an `IncompleteRunError`. */
export function runEvaluation<T>(options: EvaluateOptions, use: (evaluation: Evaluation) => Promise<T>): Promise<T> {
  return seeingThrough(options, async (site) =>
    use(await seeThrough(site, parseSpec(runOptions(options), process.cwd()), { secrets: secretsOf(options) })),
  );
}

export function runCheck(options: DecontaminateOptions): Promise<StoredReport> {
  return seeingThrough(
    options,
    async (site) => (await seeThrough(site, parseCheck(runOptions(options), process.cwd()))).stored as StoredReport,
  );
}

export function submitEvaluation(options: EvaluateOptions): Promise<RunStatus> {
  return seeingThrough(options, async (site) => {
    const spec = parseSpec(runOptions(options), process.cwd());
    if (!site.isCluster)
      throw new InputError(
        "A run on the embedded server lasts only as long as its command; set TEMPORAL_ADDRESS to detach.",
      );
    const record = await submit(site, spec);
    if (spec.output_path && !isS3(spec.output_path))
      site.note(`The files in ${spec.output_path} will be written by "lm-assay wait ${record.runId}".`);
    return statusOf(site, record);
  });
}

export function rescoreRun<T>(
  run: string,
  options: RescoreOptions,
  use: (evaluation: Evaluation) => Promise<T>,
): Promise<T> {
  return seeingThrough(options, async (site) => {
    const record = await findRun(site.objects, run);
    const [finished, { spec }] = await Promise.all([finishedRun(site, record), site.objects.get(record.job)]);
    const changes: Partial<RunOptions> = runOptions(options);
    const here = process.cwd();
    return use(
      await seeThrough(site, respecify({ ...spec, cwd: isFolder(spec.cwd) ? spec.cwd : here }, changes, here), {
        basis: finished.scored().basis,
      }),
    );
  });
}
