import { resolve } from "node:path";
import { InputError, suggest } from "../errors.js";
import { isFile } from "../files.js";
import { indexTasks } from "../tasks/catalogue.js";
import { type Choice, chooseTasks, loadTasks, type Selection } from "../tasks/select.js";
import type { Report } from "./events.js";
import { isOwnModel } from "./model-spec.js";
import type { RunSpec } from "./spec.js";

/** A spec with its tasks loaded. */
export interface Run extends Selection {
  spec: RunSpec;
}

export interface ChosenRun extends Run {
  choice: Choice;
}

/** `locate` tells where a folder of hooks is on this machine. */
export async function loadChoice(spec: RunSpec, choice: Choice, locate?: (folder: string) => string): Promise<Run> {
  const overrides = { numFewshot: spec.num_fewshot, genKwargs: spec.gen_kwargs, cwd: spec.cwd };
  return { spec, ...(await loadTasks(choice, overrides, locate)) };
}

/** Loads and checks all that needs no model and no data, and tells of settings that will have no effect. */
export async function loadRun(spec: RunSpec, report: Report): Promise<ChosenRun> {
  const note = (text: string): void => report({ type: "note", text });
  const catalogue = await indexTasks(spec.include_path);
  const choice = chooseTasks(spec.tasks, catalogue, spec.cwd);
  const run = await loadChoice(spec, choice);

  const names = run.tasks.map(({ name }) => name);
  const stray = Object.keys(spec.samples ?? {}).find((name) => !names.includes(name));
  if (stray) throw new InputError(`--samples names "${stray}", which is not a selected task; ${suggest(stray, names)}`);

  for (const fault of catalogue.faults) note(`Left out: ${fault}`);
  for (const { name, config } of run.tasks) {
    if (spec.num_fewshot && config.num_fewshot === 0) note(`${name} fixes num_fewshot at 0, as in lm-eval.`);
    if (Object.keys(spec.gen_kwargs).length > 0 && config.metadata.fixed_generation)
      note(`${name} ignores --gen_kwargs, as in lm-eval.`);
  }
  // A run can be rescored after its model's module has gone.
  const module = isOwnModel(spec.model) ? [resolve(spec.cwd, spec.model)].filter(isFile) : [];
  return { ...run, hooks: [...run.hooks, ...module], choice };
}
