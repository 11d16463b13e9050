import type { Dataset } from "../datasets/fetch.js";
import { hashJson } from "../hash.js";
import type { LanguageModel } from "../models/language-model.js";

/** The folder of the store that holds a model's responses to one data set, or to all. */
export function responseFolder({ identity }: LanguageModel, dataset?: Pick<Dataset, "path" | "name">): string {
  return `responses/${identity}${dataset ? `/${hashJson([dataset.path, dataset.name])}` : ""}`;
}

/** The scope of a run that ignores earlier work. It sorts after any hash, so later runs take its answers over older ones. */
export const freshScope = (runId: string): string => `fresh_${runId.replaceAll("-", "_")}`;

export const scoped = (folder: string, scope: string | null): string => (scope ? `${folder}/${scope}` : folder);
