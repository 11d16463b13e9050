import { dumps } from "../python/values.js";
import { formatReport } from "../results/contamination.js";
import { formatResults } from "../results/table.js";
import type { SiteOptions } from "../run/options.js";
import type { Evaluation } from "../runtime/finished.js";
import { interruption } from "./interruption.js";
import { ProgressDisplay } from "./progress.js";

export interface Json {
  json?: boolean;
}

/** Runs `work` with its events shown on stderr, and with Ctrl-C as its signal. */
export function watched<T>(work: (watch: Pick<SiteOptions, "onProgress" | "signal">) => Promise<T>): Promise<T> {
  const display = new ProgressDisplay();
  return work({ signal: interruption(), onProgress: (event) => display.show(event) }).finally(() => display.close());
}

export const printJson = (value: unknown): void => console.log(dumps(value, { indent: 2 }));

export function printResults({ stored }: Pick<Evaluation, "stored">, { json }: Json): void {
  if (json) printJson("results" in stored ? stored.results : stored.contamination);
  else
    console.log(
      "results" in stored ? formatResults(stored.results, stored.numFewshot) : formatReport(stored.contamination),
    );
}
