import { continueAsNew, executeChild } from "@temporalio/workflow";
import type { Checked, PlannedScan } from "../activities/decontaminate.js";
import { childId, enter, inRounds } from "./phases.js";
import type { RunAddress } from "./protocol.js";
import { fetchDatasets, showProgress, step, whileHistoryHasRoom } from "./steps.js";

export interface ScanningInput extends PlannedScan {
  run: RunAddress;
  /** What earlier executions have got through. */
  past?: { shards: number; bytes: number };
}

const SHARED_IN_FLIGHT = 256;
/** On a command's own worker, this many shards wait for a thread. */
const SPARE_IN_FLIGHT = 2;

/** Streams every shard that is left past the queries. */
export async function scanning(input: ScanningInput): Promise<void> {
  const { run, scan, shards, bytes, cores, past = { shards: 0, bytes: 0 } } = input;
  const hasWork = (): boolean => past.shards < shards;
  showProgress(past.bytes, bytes, "bytes");
  await whileHistoryHasRoom(run.isShared ? SHARED_IN_FLIGHT : cores + SPARE_IN_FLIGHT, hasWork, async () => {
    const shard = past.shards++;
    const read = await step(run, "scanShard", { scan, shard }, `shard ${shard + 1}/${shards}`);
    past.bytes += read;
    showProgress(past.bytes, bytes, "bytes");
  });
  if (hasWork()) await continueAsNew<typeof scanning>({ ...input, past });
}

/** Scans in a child workflow, and joins its findings with those that were stored before. */
export async function checkCorpus(run: RunAddress, planned: PlannedScan, round: number): Promise<Checked> {
  if (planned.shards > 0) {
    await executeChild(scanning, {
      workflowId: childId("scanning", round),
      args: [{ run, ...planned }],
      staticSummary: `${planned.shards} shards`,
    });
  }
  return step(run, "collectFindings", { scan: planned.scan });
}

/** A check without a model. Its result is what the workflow's page shows. */
export function decontamination({
  run,
}: {
  run: RunAddress;
}): Promise<{ counts: Checked["counts"]; location: string }> {
  return inRounds(async (round) => {
    enter("Fetching the data sets");
    await fetchDatasets(run, await step(run, "outlineRun", {}));
    const planned = await step(run, "planQueries", {});
    enter("Scanning the corpus", { scanning: childId("scanning", round) });
    const { report, counts } = await checkCorpus(run, planned, round);
    enter("Publishing");
    return { counts, location: await step(run, "publish", { results: report }) };
  });
}
