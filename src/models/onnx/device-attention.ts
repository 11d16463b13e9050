import type { Tensor } from "onnxruntime-node";
import { getOrSet, range } from "../../collections.js";
import { type Attention, type Place, scoreScaleOf, type View } from "./attention.js";
import { slotsIn } from "./cache-arrays.js";
import type { Decoder } from "./decoders.js";
import type { Graph, Value } from "./graph.js";
import { GroupKeys, type KeyGroup, keyGroupOf } from "./group-keys.js";
import { type Feeds, floats, int32s, type Outputs } from "./session.js";

/** A group of a step on the path has about this many tokens. */
const GROUP_TOKENS = 256;

/**
 * Attention over a cache that never leaves the device. Node's binding cannot write into a buffer there, so each step
 * makes the cache anew: of the rows that are still needed and the step's own. A slot is just the number of a row.
 */
export class DeviceAttention implements Attention {
  readonly resident: string[] = [];
  readonly slotBudget: number;
  /** Each layer's keys and then its values, as [rows, width]. The last step's tokens are the rows from `stepStart` on. */
  private cache: Tensor[];
  private stepStart = 0;
  private path: number[] = [];
  private readonly lanes: number[][] = [];
  private keys!: GroupKeys;

  constructor(
    private readonly decoder: Decoder,
    laneBytes: number,
  ) {
    const width = decoder.kvHeads * decoder.headSize;
    this.slotBudget = slotsIn(decoder, laneBytes);
    // Row 0 is never needed, and keeps each tensor from being empty.
    this.cache = range(2 * decoder.layers).map(() => floats(new Float32Array(width), [1, width]));
  }

  addLayer(graph: Graph, query: Value, fresh: Value[], isLocal: boolean): Value {
    const { heads, kvHeads, headSize, scoreCap } = this.decoder;
    if (this.resident.length === 0) {
      graph.input("kept", "int32", 1);
      this.keys = new GroupKeys(graph, "step", this.decoder);
    }
    const { groups } = this.keys;
    const [keys, values] = fresh.map((own) => {
      const { length } = this.resident;
      const kept = graph.op("Gather", [graph.input(`past${length}`, "float32", 2), "kept"]);
      this.resident.push(graph.output(`cache${length}`, graph.op("Concat", [kept, own], { axis: 0 })));
      return graph.reshape(this.keys.deal(graph, this.resident.at(-1)!), 0, 0, kvHeads, headSize);
    }) as [Value, Value];

    // The query heads that share a key head are stacked as rows.
    const scaled = graph.op("Mul", [groups.deal(graph, query), graph.floats(scoreScaleOf(this.decoder))]);
    const queries = graph.reshape(
      graph.transpose(graph.reshape(scaled, 0, 0, heads, headSize), 0, 2, 1, 3),
      0,
      kvHeads,
      -1,
      headSize,
    );
    const dots = graph.softCap(graph.op("MatMul", [queries, graph.transpose(keys, 0, 2, 3, 1)]), scoreCap);
    const masked = graph.op("Add", [graph.reshape(dots, 0, heads, -1, 0), groups.mask(isLocal)]);
    const weights = graph.reshape(graph.op("Softmax", [masked]), 0, kvHeads, -1, 0);
    const mixed = graph.op("MatMul", [weights, graph.transpose(values, 0, 2, 1, 3)]);
    return groups.collect(
      graph,
      graph.transpose(graph.reshape(mixed, 0, heads, -1, headSize), 0, 2, 1, 3),
      heads * headSize,
    );
  }

  onPath(views: readonly View[]): Feeds {
    const depth = Math.ceil(views.length / Math.ceil(views.length / GROUP_TOKENS));
    const groups = range(Math.ceil(views.length / depth)).map((at) =>
      keyGroupOf(views, range(Math.min(depth, views.length - at * depth), at * depth)),
    );
    return this.feeds(views, groups, () => this.path);
  }

  onLanes(views: readonly View[]): Feeds {
    const members = this.lanes.map((): number[] => []);
    for (const [token, { lane }] of views.entries()) members[lane]!.push(token);
    const groups = members.map((tokens, lane) => ({ tokens, cached: this.lanes[lane]!.length, fresh: tokens }));
    return this.feeds(views, groups, (lane) => this.lanes[lane]!);
  }

  private feeds(views: readonly View[], groups: KeyGroup[], rowsOf: (group: number) => number[]): Feeds {
    const renumbered = new Map([[0, 0]]);
    for (const rows of [this.path, ...this.lanes])
      for (const [slot, row = 0] of rows.entries()) rows[slot] = getOrSet(renumbered, row, () => renumbered.size);
    this.stepStart = renumbered.size;
    return {
      ...Object.fromEntries(this.cache.map((tensor, at) => [`past${at}`, tensor])),
      ...this.keys.feeds(views, groups, this.stepStart, rowsOf),
      kept: int32s([...renumbered.keys()]),
    };
  }

  receive(outputs: Outputs): void {
    for (const tensor of this.cache) tensor.dispose();
    this.cache = this.resident.map((name) => outputs[name]!);
  }

  save(tokens: readonly number[], place: Place, slot: number): void {
    if (place === "path") this.path.length = slot;
    const rows = place === "path" ? this.path : this.lanes[place.lane]!;
    for (const [at, token] of tokens.entries()) rows[slot + at] = this.stepStart + token;
  }

  fork(start: number, end: number, lane: number, slot: number): void {
    for (let at = start; at < end; at++) this.lanes[lane]![slot + at - start] = this.path[at]!;
  }

  fitLanes(sizes: readonly number[]): void {
    this.lanes.length = sizes.length;
    for (const lane of sizes.keys()) this.lanes[lane] ??= [];
  }

  moveLane(from: number, to: number): void {
    this.lanes[to] = this.lanes[from]!;
  }
}
