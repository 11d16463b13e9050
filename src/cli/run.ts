import { InputError } from "../errors.js";
import type { DecontaminateOptions, EvaluateOptions } from "../run/options.js";
import { runCheck, runEvaluation, submitEvaluation } from "../runtime/evaluate.js";
import { type Json, printJson, printResults, watched } from "./output.js";

export type RunFlags = Partial<EvaluateOptions> & Json;

export const withDefaults = ({
  json: _,
  tasks = [],
  model_args = [],
  log_samples = false,
  ...rest
}: RunFlags): EvaluateOptions => ({
  ...rest,
  tasks,
  model_args,
  log_samples,
});

export async function run({ detach, ...flags }: RunFlags & { detach?: boolean }): Promise<void> {
  const options = withDefaults(flags);
  if (detach) {
    const status = await watched((watch) => submitEvaluation({ ...options, ...watch }));
    return flags.json ? printJson(status) : console.log(status.run_id);
  }
  if (options.log_samples && !options.output_path)
    throw new InputError("--log_samples has nowhere to write; add --output_path.");
  printResults(await watched((watch) => runEvaluation({ ...options, ...watch }, async (finished) => finished)), flags);
}

export async function decontaminate({ json, tasks = [], ...flags }: DecontaminateOptions & Json): Promise<void> {
  printResults({ stored: await watched((watch) => runCheck({ ...flags, tasks, ...watch })) }, { json });
}
