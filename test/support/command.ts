import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { processes, start } from "../../bench/rig/processes.js";
import { readJsonl, SHARED } from "./files.js";

export const PYTHIA = ["--model_args", "pretrained=EleutherAI/pythia-70m"];
export const SMALL_METRICS =
  "bleurt.model=cross-encoder/ms-marco-MiniLM-L6-v2,bert_score.model=distilbert/distilbert-base-uncased";

export { launch, modelProcess, start, succeeded, until } from "../../bench/rig/processes.js";

export const lmAssay = (args, options) => start(args, options).ended;

export const parentOf = (pid) => processes().find((each) => each.pid === pid)?.parent;
export const isAlive = (pid) => parentOf(pid) !== undefined;

export const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .sort();

export const resultsIn = (folder) =>
  JSON.parse(
    readFileSync(
      filesIn(folder).findLast((path) => /results_[^/]*\.json$/.test(path)),
      "utf8",
    ),
  );
export const samplesIn = (folder, task) =>
  readJsonl(filesIn(folder).findLast((path) => path.includes(`samples_${task}_2`)));

/** What the comparer says of an output folder beside one of lm-eval's. */
export function compare(ours, reference) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [join(SHARED, "peer/compare"), ours, reference], {
    encoding: "utf8",
  });
  return status === 0 ? "match" : stdout + stderr;
}
