import { messageOf } from "../src/errors.js";
import type { Scores } from "../src/metrics/metric-list.js";
import type { MetricModel } from "../src/metrics/neural/metric-model.js";
import { assembleResults, type RunIdentity, type TaskSummary } from "../src/results/assemble.js";
import { openOutput, publish, type StoredResults } from "../src/results/publish.js";
import { samplesOf, summarizeSamples } from "../src/results/samples.js";
import { type Scored, totalTask } from "../src/results/task-totals.js";
import type { Answer } from "../src/run/answers.js";
import type { Plan } from "../src/run/plan.js";
import type { RunSpec } from "../src/run/spec.js";
import type { Key, Pages } from "../src/store/objects.js";
import type { Services } from "./services.js";

export interface ScoredTask {
  answers: Key<Pages<Answer>>;
  /** In the order of the task's scorers. */
  scored: Scored<Key<Pages<Scores>>>[];
}

export interface AggregateInput {
  spec: Key<RunSpec>;
  identity: RunIdentity;
  plan: Key<Plan>;
  tasks: ScoredTask[];
  metricModels: Key<MetricModel>[];
}

export interface FinishActivities {
  aggregate(input: AggregateInput): Promise<Key<StoredResults>>;
  /** Writes the files, if the run has an output path, and returns where the results are. */
  publish(input: { spec: Key<RunSpec>; results: Key<StoredResults> }): Promise<string | null>;
}

export function finishActivities({ objects, load, report }: Services): FinishActivities {
  return {
    async aggregate(input) {
      report({ type: "phase", name: "Aggregating" });
      const run = await load(input.spec);
      const plan = await objects.get(input.plan);
      const summaries: TaskSummary[] = [];
      const logged: StoredResults["samples"] = [];
      for (const [index, task] of run.tasks.entries()) {
        const keys = input.tasks[index]!;
        const { size, floats } = plan.tasks[index]!;
        const scored = await Promise.all(
          keys.scored.map(async (each) => ("failure" in each ? each : { scores: await objects.allRows(each.scores) })),
        );
        const { scores, ...totals } = await totalTask(task, size, scored, run.spec.bootstrap_iters);
        const answers = objects.rows(keys.answers);
        summaries.push({ ...totals, ...(await summarizeSamples(task, answers)) });
        if (run.spec.log_samples)
          logged.push({ task: task.name, rows: await objects.putRows(samplesOf(task, answers, scores)), floats });
      }
      const metricModels = await Promise.all(input.metricModels.map((key) => objects.get(key)));
      const results = await assembleResults({ run, identity: input.identity, plan, summaries, metricModels });
      return objects.put({ results, samples: logged });
    },

    async publish(input) {
      const { output_path, cwd } = (await load(input.spec)).spec;
      if (!output_path) return null;
      report({ type: "phase", name: "Publishing" });
      const location = await publish(
        await openOutput(output_path, cwd),
        await objects.get(input.results),
        objects,
      ).catch((error: unknown) => {
        throw new Error(`The results could not be written to ${output_path}: ${messageOf(error)}`);
      });
      report({ type: "phase", name: `Results: ${location}` });
      return location;
    },
  };
}
