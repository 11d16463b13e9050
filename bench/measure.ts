import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { sum } from "../src/collections.js";
import { built } from "../src/package.js";
import { launch, succeeded } from "./rig/processes.js";

export interface Measurement {
  seconds: number;
  /** The most that the command and all processes below it held at once. Null where there is no /proc. */
  megabytes: number | null;
}

export const LM_ASSAY = [process.execPath, built("src/cli/main.js")];

const SAMPLE_MS = 100;
/** The Temporal server outlives its command by two seconds, which must not fall into the next measurement. */
const SETTLE_MS = 2500;

/** Reads /proc itself, since starting `ps` ten times a second would take its share of the cores. */
function residentKilobytes(pid: number, withChildren = true): number {
  try {
    const own = /^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    if (!withChildren) return Number(own ?? 0);
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [],
    );
    return Number(own ?? 0) + sum(children.map((child) => residentKilobytes(Number(child))));
  } catch {
    return 0;
  }
}

/** Runs a command to its end, with the Hub switched off. It throws if the command fails. */
export async function measure(
  [program, ...args]: string[],
  env: NodeJS.ProcessEnv = {},
): Promise<Measurement & { stdout: string; ownMegabytes: number | null }> {
  await setTimeout(SETTLE_MS);
  const start = performance.now();
  const { child, ended } = launch(program!, args, { cwd: process.cwd(), env: { HF_HUB_OFFLINE: "1", ...env } });
  let [peak, ownPeak] = [0, 0];
  const sampling = setInterval(() => {
    peak = Math.max(peak, residentKilobytes(child.pid!));
    ownPeak = Math.max(ownPeak, residentKilobytes(child.pid!, false));
  }, SAMPLE_MS);
  const output = await succeeded(ended).finally(() => clearInterval(sampling));
  return {
    seconds: (performance.now() - start) / 1000,
    megabytes: peak / 1024 || null,
    ownMegabytes: ownPeak / 1024 || null,
    stdout: output.stdout,
  };
}

const SCRATCH = mkdtempSync(join(tmpdir(), "lm-assay-bench-"));
process.once("exit", () => rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 5 }));

export const emptyFolder = (): string => mkdtempSync(join(SCRATCH, "run-"));
