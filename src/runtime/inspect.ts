import { CHILDREN, type Child, PHASES } from "../../workflows/protocol.js";
import { sum } from "../collections.js";
import { Ledger, type RunRecord } from "../run/ledger.js";
import type { RunStatus } from "../run/status.js";
import { describe, type Execution, explain } from "./execution.js";
import { unserved } from "./presence.js";
import type { Service } from "./service.js";
import type { Site } from "./site.js";

/** The reason of a termination that stands in for a cancellation which no worker took up. */
export const CANCELLED = "The run was cancelled";

export interface Inspection extends Pick<RunStatus, "state" | "phase" | "progress" | "workers" | "unserved" | "url"> {
  /** The run's own, then those of its children that are running. */
  executions: Execution[];
  /** Why it ended, if it did not finish. */
  error?: Error;
}

async function ending(
  site: Site,
  { client }: Service,
  execution: Execution,
): Promise<Pick<Inspection, "state" | "error">> {
  if (execution.status === "COMPLETED") return { state: "finished" };
  const closed = client.workflow.getHandle(execution.workflowId, execution.id).result();
  const error = await closed.catch((failure: Error) => explain(failure, site.objects));
  if (execution.status === "CANCELLED" || error.message === CANCELLED)
    return { state: "cancelled", error: new Error(CANCELLED) };
  return { state: execution.status === "TERMINATED" ? "interrupted" : "failed", error };
}

/** How a run stands in Temporal. */
export async function inspect(site: Site, service: Service, record: RunRecord): Promise<Inspection> {
  const idle = { phase: null, progress: null, workers: [], unserved: [] };
  const execution = await describe(service, record.workflowId);
  if (execution?.memo.runId !== record.runId) {
    // A finished run's command can be repeated at once, under the same workflow id.
    if (await new Ledger(site.objects, record.runId).outcome.read())
      return { ...idle, state: "finished", url: "", executions: [] };
    const error = new Error("This Temporal service does not know the run; it may be on another");
    return { ...idle, state: "unknown", url: "", executions: [], error };
  }
  const known = { ...idle, url: service.pageOf(record.workflowId, execution.id), executions: [execution] };
  if (execution.status !== "RUNNING") return { ...known, ...(await ending(site, service, execution)) };
  const { phase = null, isShared } = execution.memo;
  if (!isShared && (await service.server?.isFree("probe", record.workflowId)))
    return { ...known, state: "interrupted", error: new Error("The run's command was killed") };

  const executions = [execution];
  let child: Execution | undefined;
  for (const [kind, awaited] of Object.entries(CHILDREN)) {
    const id = execution.memo[kind as Child];
    const found = id ? await describe(service, id) : undefined;
    if (found?.status === "RUNNING") executions.push(found);
    if (phase === awaited.phase) child = found;
  }
  const { done = 0, total } = child?.memo ?? {};
  return {
    ...known,
    state: "running",
    executions,
    phase,
    progress: total ? { done: Math.min(total, done + sum(child!.started.map(({ done }) => done))), total } : null,
    workers: [...new Set(executions.flatMap(({ started }) => started.map(({ worker }) => worker)))].sort(),
    unserved: isShared ? await unserved(service, phase ? PHASES[phase] : ["planning"]) : [],
  };
}
