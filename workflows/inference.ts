import { ApplicationFailure, continueAsNew } from "@temporalio/workflow";
import type { Stretch } from "../activities/prepare.js";
import type { Plan } from "../src/run/plan.js";
import type { Fault } from "../src/runtime/model-protocol.js";
import type { Key } from "../src/store/objects.js";
import { type FailureType, MOST_FAULTS, type RunAddress } from "./protocol.js";
import { showProgress, step, whileHistoryHasRoom } from "./steps.js";

export interface InferenceInput {
  run: RunAddress;
  plan: Key<Plan>;
  stretches: Stretch[];
  /** What earlier executions have got through: the chunks, the requests in them, and those that failed. */
  past?: { chunks: number; requests: number; faults: Fault[] };
}

/** A worker takes two chunks, so that the next is with its model while one is answered. */
const IN_FLIGHT = { own: 2, shared: 256 };

/** Names a chunk as in "fda 3/12". */
function labelOf(chunk: number, stretches: Stretch[]): string {
  let place = chunk;
  for (const { name, chunks } of stretches) {
    if (place < chunks) return `${name} ${place + 1}/${chunks}`;
    place -= chunks;
  }
  return "";
}

/** Has the model answer every chunk of a plan. A request that fails spares the others, and fails the run at the end. */
export async function inference(input: InferenceInput): Promise<void> {
  const { run, plan, stretches, past = { chunks: 0, requests: 0, faults: [] } } = input;
  const chunks = stretches.reduce((count, stretch) => count + stretch.chunks, 0);
  const total = stretches.reduce((count, stretch) => count + stretch.requests, 0);
  const hasWork = (): boolean => past.chunks < chunks && past.faults.length < MOST_FAULTS;

  showProgress(past.requests, total, "requests");
  await whileHistoryHasRoom(run.isShared ? IN_FLIGHT.shared : IN_FLIGHT.own, hasWork, async () => {
    const chunk = past.chunks++;
    const { requests, faults } = await step(run, "inferChunk", { plan, chunk }, labelOf(chunk, stretches));
    past.requests += requests;
    past.faults.push(...faults.slice(0, MOST_FAULTS - past.faults.length));
    showProgress(past.requests, total, "requests");
  });
  if (hasWork()) await continueAsNew<typeof inference>({ ...input, past });

  const [first, ...others] = past.faults;
  if (!first) return;
  const more = others.length > 0 ? ` At least ${others.length} more failed.` : "";
  const type: FailureType = first.isInput ? "InputError" : "Error";
  throw ApplicationFailure.nonRetryable(first.message + more, type);
}
