import type { TextPair } from "../metrics/definitions.js";
import type { MetricModel } from "../metrics/neural/metric-model.js";
import type { LanguageModel } from "../models/language-model.js";
import type { Request, Response } from "../models/model.js";

/** The model that a child process serves. */
export type Served = LanguageModel | MetricModel;
export type ItemOf<M extends Served> = M extends MetricModel ? TextPair : Request;
export type ResultOf<M extends Served> = M extends MetricModel ? number : Response;

/** The first message to the child is its model. */
export type ToChild = { model: Served; shortages: number } | { batch: number; items: unknown[] };

export interface Fault {
  message: string;
  isInput: boolean;
}

/** Any message but a fatal one, even an empty one, shows that the model is loaded and the child is making progress. */
export interface FromChild {
  /** The work done on unfinished items, counted in whole items. */
  underWay?: number;
  results?: [batch: number, index: number, result: unknown][];
  /** The tokens so far of texts that are being generated. */
  drafts?: [batch: number, index: number, ids: number[]][];
  /** A fault in one item. It spares the others. */
  refused?: Fault & { batch: number; index: number };
  /** A fault that ends the process. */
  fatal?: Fault;
}
