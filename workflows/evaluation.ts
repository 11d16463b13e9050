import { CancellationScope, executeChild, setCurrentDetails, upsertMemo, workflowInfo } from "@temporalio/workflow";
import type { Headline } from "../activities/finish.js";
import type { Plan } from "../src/run/plan.js";
import { inference } from "./inference.js";
import { type Memo, type Phase, plain, type RunAddress } from "./protocol.js";
import { fetchMetricModels, scoreTasks } from "./scoring.js";
import { failureType, mapBounded, step } from "./steps.js";

export interface EvaluationInput {
  run: RunAddress;
  /** Whether an earlier execution of this run did not finish. */
  resumed: boolean;
  /** When its command started, in milliseconds since the epoch. */
  startedAt: number;
}

/** This is what the workflow's page shows as its result. */
export interface Evaluated {
  scores: Headline;
  /** The results file if a worker wrote one, else the results in the store. */
  location: string;
  requests: Plan["requests"];
}

const DATASETS_AT_ONCE = 8;
const MOST_ROUNDS = 3;

function enter(phase: Phase, facts: Partial<Memo> = {}): void {
  upsertMemo({ phase, ...facts });
  setCurrentDetails(phase);
}

async function attempt({ run, resumed, startedAt }: EvaluationInput, round: number): Promise<Evaluated> {
  enter("Fetching the model and data sets");
  const tasks = await step(run, "outlineRun", {});
  const [model] = await Promise.all([
    step(run, "fetchModel", {}),
    mapBounded(tasks, DATASETS_AT_ONCE, ({ name }, task) => step(run, "fetchDataset", { task }, name)),
  ]);

  enter("Planning requests");
  const { plan, stretches, requests } = await step(run, "planRequests", { model, goesOn: resumed && round === 1 });

  const metricModels = fetchMetricModels(run, tasks);
  if (stretches.length > 0) {
    // The execution's own id keeps this apart from the child of an execution that it replaced.
    const { workflowId, runId } = workflowInfo();
    const child = `${workflowId}_inference_${runId.slice(-8)}${round > 1 ? `_${round}` : ""}`;
    enter("Inference", { plan, requests, inference: child });
    await executeChild(inference, {
      workflowId: child,
      args: [{ run, plan, stretches }],
      staticSummary: plain(`${requests.computed} of ${requests.total} requests`),
    });
  }

  enter("Scoring", { plan, requests });
  const scored = await scoreTasks(run, plan, tasks, metricModels);
  const used = (await Promise.all(metricModels.values())).flatMap((fetched) =>
    "model" in fetched ? fetched.model : [],
  );

  enter("Aggregating");
  const ingredients = { plan, tasks: scored, metricModels: used, resumed, startedAt };
  const { results, scores } = await step(run, "aggregate", ingredients);
  enter("Publishing");
  const location = await step(run, "publish", { results });
  setCurrentDetails("Finished");
  return { scores, location, requests };
}

/**
 * One run: download, plan, infer, score, aggregate, publish. Only store keys, counts and the scores pass through it.
 * If something stored proves damaged it goes round again, which makes anew all but the answers that are whole.
 */
export async function evaluation(input: EvaluationInput): Promise<Evaluated> {
  for (let round = 1; ; round++) {
    const scope = new CancellationScope();
    try {
      return await scope.run(() => attempt(input, round));
    } catch (error) {
      if (round === MOST_ROUNDS || failureType(error as Error) !== "DamagedError") throw error;
      scope.cancel();
    }
  }
}
