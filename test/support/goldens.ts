import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compare, lmAssay, succeeded } from "./command.js";
import { DATASETS, folderWith } from "./files.js";

/** Runs the command with lm-eval's `args`, and returns what the comparer says of it beside lm-eval's `reference`. */
export async function against(reference, args, run = lmAssay) {
  const output = folderWith();
  // lm-eval's BLEURT is NaN in these runs.
  const ours = [...args, "--log_samples", "--output_path", output, "--metric_args", "bleurt.model=./missing"];
  await succeeded(run(ours, { env: { LM_ASSAY_DATASETS: DATASETS, LM_ASSAY_HOME: folderWith() } }));
  return compare(output, reference);
}

export function goldenArgs(folder) {
  return readFileSync(join(folder, "args"), "utf8")
    .replace("mediqa_perplexity_peer", "mediqa_qa2019_perplexity")
    .trim()
    .split("\n");
}
