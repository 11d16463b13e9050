import { type Dataset, fetchDataset } from "../src/datasets/fetch.js";
import { naming } from "../src/errors.js";
import { fetchMetricModel, type MetricModel, type NeuralMetric } from "../src/metrics/neural/metric-model.js";
import { fetchLanguageModel, type LanguageModel } from "../src/models/language-model.js";
import { openOutput } from "../src/results/publish.js";
import { type Plan, planRun } from "../src/run/plan.js";
import { type Scorer, scorersOf } from "../src/run/scoring.js";
import { modelOptions, type RunSpec } from "../src/run/spec.js";
import type { Key } from "../src/store/objects.js";
import type { Services, TaskRef } from "./services.js";

/** What the workflow needs to know of a task. */
export interface TaskOutline {
  name: string;
  scorers: Pick<Scorer, "name" | "neural">[];
}

export interface Planned {
  plan: Key<Plan>;
  chunks: number;
  requests: Plan["requests"];
}

export interface PrepareActivities {
  /** Checks the tasks and the place for the results. */
  outlineRun(input: { spec: Key<RunSpec> }): Promise<TaskOutline[]>;
  fetchModel(input: { spec: Key<RunSpec> }): Promise<Key<LanguageModel>>;
  fetchDataset(input: TaskRef): Promise<Key<Dataset>>;
  fetchMetricModel(input: { spec: Key<RunSpec>; metric: NeuralMetric }): Promise<Key<MetricModel>>;
  planRequests(input: { spec: Key<RunSpec>; model: Key<LanguageModel>; datasets: Key<Dataset>[] }): Promise<Planned>;
}

export function prepareActivities({ objects, hub, mirror, load, report }: Services): PrepareActivities {
  const { store } = objects;
  return {
    async outlineRun(input) {
      const { spec, tasks } = await load(input.spec);
      if (spec.output_path) await (await openOutput(spec.output_path, spec.cwd)).store.checkWritable();
      return tasks.map((task) => ({
        name: task.name,
        scorers: scorersOf(task).map(({ name, neural }) => ({ name, neural })),
      }));
    },

    async fetchModel(input) {
      report({ type: "phase", name: "Fetching the model and data sets" });
      const { spec } = await load(input.spec);
      return objects.put(await fetchLanguageModel(modelOptions(spec), { hub, store, cwd: spec.cwd }));
    },

    async fetchDataset(input) {
      const { name, dataset } = (await load(input.spec)).tasks[input.task]!;
      return objects.put(await naming(`Task ${name}`, () => fetchDataset(dataset, { hub, mirror })));
    },

    async fetchMetricModel({ spec, metric }) {
      const { metric_args, cwd } = (await load(spec)).spec;
      return objects.put(await fetchMetricModel(metric, metric_args[metric], { hub, store, cwd }));
    },

    async planRequests(input) {
      report({ type: "phase", name: "Planning requests" });
      const datasets = await Promise.all(input.datasets.map((key) => objects.get(key)));
      const plan = await planRun(await load(input.spec), await objects.get(input.model), datasets, objects, report);
      const { total, computed, reused } = plan.requests;
      report({ type: "phase", name: `Inference: ${total} requests, ${reused} reused, ${computed} to compute` });
      return { plan: await objects.put(plan), chunks: plan.chunks.length, requests: plan.requests };
    },
  };
}
