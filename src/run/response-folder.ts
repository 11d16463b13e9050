import type { Dataset } from "../datasets/fetch.js";
import { hashJson } from "../hash.js";
import type { LanguageModel } from "../models/language-model.js";

/** The folder of the store that holds a model's responses to one data set, or to all. */
export function responseFolder({ identity }: LanguageModel, dataset?: Pick<Dataset, "path" | "name">): string {
  return `responses/${identity}${dataset ? `/${hashJson([dataset.path, dataset.name])}` : ""}`;
}
