import { IncompleteRunError, InputError, messageOf } from "../errors.js";
import { openOutput, publish, type StoredReport, type StoredResults } from "../results/publish.js";
import type { Results } from "../results/types.js";
import { Ledger, type RunRecord } from "../run/ledger.js";
import type { SiteOptions } from "../run/options.js";
import { type Site, withSite } from "./site.js";

/** A finished run. */
export interface Evaluation {
  stored: StoredResults | StoredReport;
  /** It throws for a run that only checked for contamination. */
  scored(): StoredResults;
  /** The results, with the samples if the run kept them. */
  withSamples(): Promise<Results>;
  writeTo(outputPath: string, cwd: string): Promise<void>;
}

export async function finishedRun(site: Site, { runId }: RunRecord): Promise<Evaluation> {
  const { objects } = site;
  const outcome = await new Ledger(objects, runId).outcome.read();
  if (!outcome) throw new IncompleteRunError(`Run ${runId} has no results; see "lm-assay status ${runId}".`);
  const stored = await objects.get(outcome.results);
  function scored(): StoredResults {
    if ("results" in stored) return stored;
    throw new InputError(
      `Run ${runId} only checked for contamination and has no scores; see "lm-assay results ${runId}".`,
    );
  }
  return {
    stored,
    scored,
    async withSamples() {
      const { results, samples } = scored();
      const read = samples.map(async ({ task, rows }) => [
        task,
        (await objects.allRows(rows)).map(({ sample }) => sample),
      ]);
      return { ...results, ...(read.length > 0 && { samples: Object.fromEntries(await Promise.all(read)) }) };
    },
    async writeTo(outputPath, cwd) {
      await publish(await openOutput(outputPath, cwd, site), stored, objects, site.report);
    },
  };
}

/** `withSite` for a call that ends with a run's results. Any failure but bad input is an `IncompleteRunError`. */
export async function seeingThrough<T>(options: SiteOptions, use: (site: Site) => Promise<T>): Promise<T> {
  try {
    return await withSite(options, use);
  } catch (error) {
    if (error instanceof InputError || error instanceof IncompleteRunError) throw error;
    const reason = options.signal?.aborted ? "The run was interrupted" : messageOf(error).replace(/\.$/, "");
    throw new IncompleteRunError(`${reason}. Finished work is kept: repeat the run to go on.`, { cause: error });
  }
}
