import { tsToDate } from "@temporalio/common";
import { type Queue, sharedQueue } from "../../workflows/protocol.js";
import { hasDied } from "../process-name.js";
import type { Service } from "./service.js";

/** A busy worker asks its queue for nothing, so each also listens on this one, which never has work. */
export const presenceQueue = (queue: Queue): string => `${sharedQueue(queue)}-presence`;

/** A listener asks anew every minute, and Temporal lists it for five. */
const GONE_AFTER_MS = 90_000;
/** Temporal's number for a queue of activities. */
const ACTIVITIES = 2;

/** Those of `queues` that no worker serves. */
export async function unserved({ client, namespace, call }: Service, queues: readonly Queue[]): Promise<Queue[]> {
  const lacking: Queue[] = [];
  for (const queue of queues) {
    const query = { namespace, taskQueue: { name: presenceQueue(queue) }, taskQueueType: ACTIVITIES };
    const { pollers } = await call(() => client.workflowService.describeTaskQueue(query));
    const isServed = pollers.some(
      ({ identity, lastAccessTime }) =>
        !hasDied(identity ?? "") && Date.now() - tsToDate(lastAccessTime!).getTime() < GONE_AFTER_MS,
    );
    if (!isServed) lacking.push(queue);
  }
  return lacking;
}

export const lackOf = (queues: Queue[]): string =>
  `No worker serves ${queues.join(" or ")}; start one with "lm-assay worker --queues ${queues.join(",")}"`;
