import QuickLRU from "quick-lru";
import { memoize } from "../collections.js";
import { type Dataset, fetchDataset } from "../datasets/fetch.js";
import type { Phrases } from "../decontamination/phrases.js";
import type { ScanPlan } from "../decontamination/plan.js";
import { InputError, naming } from "../errors.js";
import { hashJson } from "../hash.js";
import type { Job } from "../job/job.js";
import { unpackDataset, unpackHooks } from "../job/unpack.js";
import { fetchMetricModel, type MetricModel, type NeuralMetric } from "../metrics/neural/metric-model.js";
import type { LanguageModel } from "../models/language-model.js";
import { VERSION } from "../package.js";
import { type Output, openOutput } from "../results/publish.js";
import type { Report } from "../run/events.js";
import { fetchModelOf } from "../run/fetch-model.js";
import { Ledger, type RunRecord } from "../run/ledger.js";
import { loadChoice, type Run } from "../run/load.js";
import { isLocalModel, isOwnModel } from "../run/model-spec.js";
import type { Plan } from "../run/plan.js";
import { freshScope } from "../run/response-folder.js";
import type { Key, Objects } from "../store/objects.js";
import { isS3 } from "../store/open.js";
import type { ModelHost } from "./model-host.js";
import type { Served } from "./model-protocol.js";
import { type Site, sourcesAt } from "./site.js";

/** One run, as a worker sees it. Each function does its work once, and gives paths on this machine. */
export interface RunContext {
  record: RunRecord;
  job: Job;
  ledger: Ledger;
  /** The folder that the run keeps to if it ignores earlier work: below those of scores and findings, and of responses. */
  scope: string | null;
  responseScope: string | null;
  objects: Objects;
  models: ModelHost;
  report: Report;
  /** Loads the tasks, which runs their hooks' code. */
  load(): Promise<Run>;
  dataset(task: number): Promise<Dataset>;
  model(): Promise<LanguageModel>;
  metricModel(metric: NeuralMetric): Promise<MetricModel>;
  /** This machine's copy of a model that another may have fetched. */
  localModel<M extends Served>(model: M): Promise<M>;
  plan(key: Key<Plan>): Promise<Plan>;
  /** A scan's plan, with the index of its queries. */
  scan(key: Key<ScanPlan>): Promise<{ plan: ScanPlan; phrases: Phrases }>;
  /** Where a worker writes the results. A cluster's cannot reach the submitter's folders. */
  output(): Promise<Output | undefined>;
}

/** `loaded` spares a command's own worker from loading the tasks again. */
export async function runContext(site: Site, models: ModelHost, record: RunRecord, loaded?: Run): Promise<RunContext> {
  const { objects, home, report } = site;
  const job = await objects.get(record.job);
  if (job.version !== VERSION)
    throw new Error(`The run was started by lm-assay ${job.version} and a worker has ${VERSION}; use one release`);
  const { spec, isShipped } = job;
  const ledger = new Ledger(objects, record.runId);
  const sources = await sourcesAt(site, spec.cwd);

  /** Brings the user's code to this machine. A finished run's is never run again. */
  const locator = memoize(async (): Promise<(path: string) => string> => {
    if (await ledger.outcome.read()) throw new InputError(`Run ${record.runId} has finished; start another.`);
    return isShipped ? unpackHooks(job, objects.store, home.cache) : (path) => path;
  });
  const load = memoize(async (): Promise<Run> => loaded ?? loadChoice(spec, job.choice, await locator()));
  const model = memoize(async (like?: LanguageModel) => {
    const hash = hashJson(Object.values(job.hookFiles));
    return fetchModelOf(spec, sources, {
      like,
      code: isOwnModel(spec.model) ? { hash, locate: await locator() } : undefined,
    });
  });
  const freshness = spec.fresh ? freshScope(record.runId) : null;
  // Nothing shows whether a server or a module still gives the same answers.
  const isUnverified = !isLocalModel(spec.model) && !spec.use_cache;
  const metricModel = memoize((metric: NeuralMetric, commit?: string | null) =>
    fetchMetricModel(metric, { ...spec.metric_args[metric], ...(commit && { revision: commit }) }, sources),
  );

  return {
    record,
    job,
    ledger,
    scope: freshness,
    responseScope: job.basis?.scope ?? (isUnverified ? freshScope(record.runId) : freshness),
    objects,
    models,
    report,
    load,
    model,
    metricModel,
    dataset: memoize(async (task: number) => {
      const local = job.datasets[task];
      if (local) return isShipped ? unpackDataset(local, objects.store, home.cache) : local;
      const { name, dataset } = (await load()).tasks[task]!;
      return naming(`Task ${name}`, () => fetchDataset(dataset, sources));
    }),
    async localModel<M extends Served>(wanted: M) {
      if (!isShipped) return wanted;
      const own = await ("metric" in wanted ? metricModel(wanted.metric, wanted.commit) : model(wanted));
      if (own.identity === wanted.identity) return own as M;
      throw new Error(`The workers' copies of ${wanted.name}, or their ONNX Runtimes, differ; make them equal`);
    },
    plan: memoize((key: Key<Plan>) => objects.get(key), new QuickLRU({ maxSize: 1 })),
    scan: memoize(
      async (key: Key<ScanPlan>) => {
        const [plan, { indexPhrases }] = await Promise.all([objects.get(key), import("../decontamination/phrases.js")]);
        return { plan, phrases: indexPhrases(await objects.allRows(plan.queries), spec.decontamination!.ngram) };
      },
      new QuickLRU({ maxSize: 1 }),
    ),
    output: async () =>
      spec.output_path && (!isShipped || isS3(spec.output_path))
        ? openOutput(spec.output_path, spec.cwd, site)
        : undefined,
  };
}
