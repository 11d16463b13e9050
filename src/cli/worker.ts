import { printable } from "../results/table.js";
import type { RunEvent } from "../run/events.js";
import { runWorker, type WorkerOptions } from "../runtime/serve.js";
import { interruption } from "./interruption.js";

function log(event: RunEvent): void {
  const text = event.type === "phase" ? event.name : event.type === "note" ? event.text : undefined;
  if (text) console.error(`${new Date().toISOString()} ${printable(text)}`);
}

export const worker = (flags: WorkerOptions): Promise<void> =>
  runWorker({ ...flags, signal: interruption(), onProgress: log });
