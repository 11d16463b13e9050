import type { Decoder } from "./decoders.js";
import type { Graph, Value } from "./graph.js";
import type { Feeds, Outputs } from "./session.js";

/**
 * The keys and values of earlier tokens are kept in slots. The *path* is one run of slots: the prompt read last.
 * Each *lane* is another, holding texts that are being generated and the prefix that they share.
 */
export type Place = "path" | { lane: number };

/** What one token of a step attends to, beside itself. */
export interface View {
  /** Its lane. A step on the path has only lane 0. */
  lane: number;
  /** It sees this many slots from the start, */
  prefix: number;
  /** and these further ones, */
  slots: readonly number[];
  /** and the token of this step with this index (or -1), with the tokens of this step which that one sees. */
  parent: number;
}

/** Attention and its cache: the part of the engine that each kind of device implements in its own way. */
export interface Attention {
  /** Adds the next layer's attention to the graph. `fresh` is keys and values; all are [tokens, heads × head size]. */
  addLayer(graph: Graph, query: Value, fresh: Value[], isLocal: boolean): Value;
  /** The outputs that stay on the device. */
  readonly resident: string[];
  /** How many slots all lanes together should stay within. */
  readonly slotBudget: number;

  /** Feeds for a step whose tokens branch from the path. The last layer need only be right for the tokens `rows`. */
  onPath(views: readonly View[], rows: readonly number[]): Feeds;
  /** Feeds for a step whose tokens extend texts in the lanes. */
  onLanes(views: readonly View[]): Feeds;
  receive(outputs: Outputs): void;

  /** Saves these tokens of the last step in the slots from `slot` on. */
  save(tokens: readonly number[], place: Place, slot: number): void;
  /** Copies the path's slots from `start` to `end` into a lane, from `slot` on. */
  fork(start: number, end: number, lane: number, slot: number): void;
  /** Makes room for lanes that hold these many slots. */
  fitLanes(sizes: readonly number[]): void;
  moveLane(from: number, to: number): void;
}

export const scoreScaleOf = ({ scoreScale, headSize }: Decoder): number => scoreScale ?? headSize ** -0.5;
