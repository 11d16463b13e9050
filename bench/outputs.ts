/** Reads the files that a run of either program leaves. */
import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import type { Totals } from "../src/results/types.js";

export interface LoggedSample {
  doc_id: number;
  target: string;
  arguments: Record<string, { arg_0: string; arg_1?: unknown }>;
  resps: string[][];
}

const read = (folder: string, pattern: string): string =>
  readFileSync(globSync(pattern, { cwd: folder, absolute: true })[0]!, "utf8");

/** One sample for each document of the run's only task. */
export function samplesIn(folder: string): LoggedSample[] {
  const lines = read(folder, "**/samples_*.jsonl").trim().split("\n");
  return [...new Map(lines.map((line): LoggedSample => JSON.parse(line)).map((one) => [one.doc_id, one])).values()];
}

function totalsIn(folder: string): Totals {
  // Python writes these bare, which is not JSON.
  const text = read(folder, "**/results_*.json").replace(/: (NaN|-?Infinity)(,?)$/gm, ": null$2");
  return Object.values<Totals>(JSON.parse(text).results)[0]!;
}

/** The largest relative difference between lm-eval's scores and ours. A score that only one has makes it infinite. */
export function scoreGap(ours: string, theirs: string): number {
  const own: Record<string, unknown> = { ...totalsIn(ours) };
  const gaps = Object.entries(totalsIn(theirs)).map(([key, value]) => {
    const mine = own[key];
    if (!key.includes(",") || key.includes("_stderr,") || mine === value) return 0;
    if (typeof mine !== "number" || typeof value !== "number") return Number.POSITIVE_INFINITY;
    return Math.abs(mine - value) / Math.max(Math.abs(mine), Math.abs(value));
  });
  return Math.max(...gaps);
}
