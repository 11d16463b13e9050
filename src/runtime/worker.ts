import { Worker, type WorkerOptions } from "@temporalio/worker";
import { built } from "../package.js";
import { PROCESS_NAME } from "../process-name.js";
import type { Service } from "./service.js";

/** A Temporal worker on one queue. */
export function createWorker(
  { connection, namespace }: Service,
  { hasWorkflows, ...options }: WorkerOptions & { hasWorkflows: boolean },
): Promise<Worker> {
  return Worker.create({
    connection,
    namespace,
    identity: PROCESS_NAME,
    ...(hasWorkflows && { workflowBundle: { codePath: built("workflows.bundle.cjs") } }),
    // Heartbeats carry progress out and cancellation in.
    maxHeartbeatThrottleInterval: "2 seconds",
    // A thread cannot start under this flag of Node's, and in this mode workflows run without one.
    debugMode: process.execArgv.some((flag) => flag.startsWith("--input-type")),
    ...options,
  });
}
