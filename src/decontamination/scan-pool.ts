import { availableParallelism } from "node:os";
import { pathToFileURL } from "node:url";
import { Piscina } from "piscina";
import { InputError } from "../errors.js";
import { built } from "../package.js";
import type scanInThread from "./scan.js";
import type { Findings, ScanOrder } from "./scan.js";

const IDLE_MS = 2000;

const pool = new Piscina<ScanOrder, Awaited<ReturnType<typeof scanInThread>>>({
  filename: pathToFileURL(built("src/decontamination/scan.js")).href,
  minThreads: 0,
  maxThreads: availableParallelism(),
  idleTimeout: IDLE_MS,
  execArgv: [],
  resourceLimits: { maxYoungGenerationSizeMb: 12 },
});

/** Scans on one of this process's threads, of which there is one a core. */
export async function scanOnThread(order: ScanOrder, signal: AbortSignal): Promise<Findings> {
  const result = await pool.run(order, { signal });
  if ("refusal" in result) throw new InputError(result.refusal);
  return result;
}
