import { range } from "../../collections.js";
import type { Attention, Place, View } from "./attention.js";
import { reserve, slotsIn, withRoom } from "./cache-arrays.js";
import type { Decoder } from "./decoders.js";
import type { Graph, Value } from "./graph.js";
import { LaneAttention } from "./lane-attention.js";
import { LaneCache } from "./lane-cache.js";
import { PathAttention } from "./path-attention.js";
import { bool, type Feeds, floats, type Outputs, release } from "./session.js";

/** Attention over a cache in the host's typed arrays. Each layer has a branch for the path and one for the lanes. */
export class CpuAttention implements Attention {
  private readonly outputs: string[] = [];
  readonly resident = [];
  readonly slotBudget: number;
  /** The numbers in one token's keys, or values, in one layer. */
  private readonly width: number;
  /** Each layer's keys and then its values, as [tokens, width], for the path and for the last step. */
  private path: Float32Array[];
  private step: Float32Array[] = [];
  private readonly lanes: LaneCache;
  private branches!: { path: PathAttention; lastPath: PathAttention; lanes: LaneAttention };

  /** `laneBytes` is the memory that the lanes should stay within. */
  constructor(
    private readonly decoder: Decoder,
    laneBytes: number,
  ) {
    this.width = decoder.kvHeads * decoder.headSize;
    this.slotBudget = slotsIn(decoder, laneBytes);
    this.path = reserve(decoder, this.slotBudget);
    this.lanes = new LaneCache(decoder, this.slotBudget);
  }

  addLayer(graph: Graph, query: Value, own: Value[], isLocal: boolean): Value {
    const { decoder } = this;
    const first = this.outputs.length;
    if (first === 0) {
      graph.input("on_path", "bool", 0);
      this.branches = {
        path: new PathAttention(graph, "path", decoder),
        lastPath: new PathAttention(graph, "last", decoder),
        lanes: new LaneAttention(graph, decoder),
      };
    }
    const fresh = own.map((each, kind) => graph.output(`fresh${first + kind}`, each));
    this.outputs.push(...fresh);
    const past = (name: string, rank: number): Value[] =>
      range(2, first).map((index) => graph.input(`${name}${index}`, "float32", rank));
    const { path, lastPath, lanes } = this.branches;
    const isLast = this.outputs.length === 2 * decoder.layers;
    return graph.choose(
      "on_path",
      (branch) => (isLast ? lastPath : path).add(branch, query, fresh, past("path", 2), isLocal),
      (branch) => lanes.add(branch, query, fresh, past("lanes", 4), isLocal),
    );
  }

  onPath(views: readonly View[], rows: readonly number[]): Feeds {
    const slots = Math.max(...views.map(({ prefix }) => prefix));
    return {
      ...this.idleFeeds(),
      ...this.branches.path.feeds(views, range(views.length), slots),
      ...this.branches.lastPath.feeds(views, rows, slots),
      ...this.cacheFeeds(slots, 0),
      on_path: bool(true),
    };
  }

  onLanes(views: readonly View[]): Feeds {
    const { lanes, slots } = this.lanes;
    return {
      ...this.idleFeeds(),
      ...this.branches.lanes.feeds(views, lanes, slots),
      ...this.cacheFeeds(0, lanes),
      on_path: bool(false),
    };
  }

  /** The branch that does not run needs its inputs all the same. */
  private idleFeeds(): Feeds {
    const { path, lastPath, lanes } = this.branches;
    return { ...path.feeds([], [], 0), ...lastPath.feeds([], [], 0), ...lanes.feeds([], 0, 0) };
  }

  private cacheFeeds(pathSlots: number, lanes: number): Feeds {
    const feeds: Feeds = {};
    for (const [index, array] of this.path.entries()) {
      feeds[`path${index}`] = floats(array.subarray(0, pathSlots * this.width), [pathSlots, this.width]);
      feeds[`lanes${index}`] = floats(...this.lanes.view(index, lanes));
    }
    return feeds;
  }

  receive(outputs: Outputs): void {
    release(this.step);
    this.step = this.outputs.map((name) => outputs[name]!.data as Float32Array);
  }

  save(tokens: readonly number[], place: Place, slot: number): void {
    if (place === "path") this.saveOnPath(tokens, slot);
    else this.lanes.put(this.step, tokens, place.lane, slot);
  }

  private saveOnPath(tokens: readonly number[], slot: number): void {
    const { width } = this;
    this.path = this.path.map((array) => withRoom(array, (slot + tokens.length) * width, slot * width));
    for (let start = 0, end = 1; start < tokens.length; end++) {
      if (tokens[end] === tokens[end - 1]! + 1) continue;
      const [from, to] = [tokens[start]! * width, (tokens[end - 1]! + 1) * width];
      for (const [index, array] of this.path.entries())
        array.set(this.step[index]!.subarray(from, to), (slot + start) * width);
      start = end;
    }
  }

  fork(start: number, end: number, lane: number, slot: number): void {
    this.lanes.put(this.path, range(end - start, start), lane, slot);
  }

  fitLanes(sizes: readonly number[]): void {
    this.lanes.fit(sizes);
  }

  moveLane(from: number, to: number): void {
    this.lanes.move(from, to);
  }
}
