import { sharedQueue } from "../../workflows/protocol.js";
import type { RunRecord } from "../run/ledger.js";
import { lackOf, unserved } from "./presence.js";
import type { Site } from "./site.js";
import { announce, type Proposal, startRun } from "./start.js";

/** Hands a run to a cluster's workers, and tells at once of any queue that has none. */
export async function submitToCluster(site: Site, proposal: Proposal): Promise<RunRecord> {
  const service = await site.service();
  const started = await startRun(site, service, proposal, sharedQueue("planning"));
  announce(site, service, started);
  const lacking = await unserved(service, proposal.queues);
  if (lacking.length > 0) site.note(`${lackOf(lacking)}.`);
  return started.record;
}
