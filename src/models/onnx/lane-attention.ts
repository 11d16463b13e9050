import { range } from "../../collections.js";
import { scoreScaleOf, type View } from "./attention.js";
import type { Decoder } from "./decoders.js";
import type { Graph, Value } from "./graph.js";
import { type Feeds, floats, int64s } from "./session.js";
import { depthOf, TokenGroups } from "./token-groups.js";

/**
 * Attention for a step that extends texts. Reading the cache is nearly all of its cost. So the cache is the left
 * operand of both products, which ONNX Runtime reads in place while it repacks the right one, and the query heads
 * that share a key head are stacked as rows.
 */
export class LaneAttention {
  private readonly groups: TokenGroups;
  private readonly split: Value;
  private readonly identity: Value;

  constructor(
    graph: Graph,
    private readonly decoder: Decoder,
  ) {
    this.groups = new TokenGroups(graph, "lane", decoder.local?.window);
    this.split = graph.input("lane_split", "int64", 1);
    this.identity = graph.input("lane_identity", "float32", 2);
  }

  /** `fresh` and `past` are each keys and values, the latter as `LaneCache` lays them out. */
  add(graph: Graph, query: Value, fresh: Value[], past: Value[], isLocal: boolean): Value {
    const { heads, kvHeads, headSize } = this.decoder;
    const byLane = (x: Value): Value => {
      const byHead = graph.transpose(graph.reshape(this.groups.deal(graph, x), 0, 0, kvHeads, -1), 0, 2, 1, 3);
      return graph.reshape(byHead, 0, 0, -1, headSize);
    };

    const dots = (left: Value, right: Value, alpha = 1): Value =>
      graph.op("ms.FusedMatMul", [left, right], { transB: 1, alpha: { float: alpha } });

    // A product with the identity is exact, and several times faster than Transpose.
    const flip = (x: Value): Value => dots(this.identity, x);

    const [queries, keys, values] = [query, ...fresh].map(byLane) as [Value, Value, Value];
    const scale = scoreScaleOf(this.decoder);
    const scores = graph.op("Concat", [flip(dots(past[0]!, queries, scale)), dots(queries, keys, scale)], { axis: 3 });
    const weights = graph.op("Softmax", [
      graph.op("Add", [graph.softCap(scores, this.decoder.scoreCap), this.groups.mask(isLocal)]),
    ]);
    const [onPast, onFresh] = graph.ops("Split", [weights, this.split], { axis: 3 }, 2) as [Value, Value];
    const mixed = graph.op("Add", [flip(dots(past[1]!, onPast)), graph.op("MatMul", [onFresh, values])]);
    const byToken = graph.transpose(graph.reshape(mixed, 0, 0, -1, (heads / kvHeads) * headSize), 0, 2, 1, 3);
    return this.groups.collect(graph, byToken, heads * headSize);
  }

  feeds(views: readonly View[], lanes: number, slots: number): Feeds {
    const groups = range(lanes).map((): number[] => []);
    const ranks = views.map(({ lane }, token) => groups[lane]!.push(token) - 1);
    const depth = depthOf(groups);
    const columns = { width: slots + depth, of: (token: number): number => slots + ranks[token]! };
    const stacked = this.decoder.heads / this.decoder.kvHeads;
    const rows = depth * stacked;
    const identity = new Float32Array(rows * rows);
    for (let row = 0; row < rows; row++) identity[row * (rows + 1)] = 1;
    return {
      ...this.groups.feeds(views, groups, columns, stacked),
      [this.identity]: floats(identity, [rows, rows]),
      [this.split]: int64s([slots, depth]),
    };
  }
}
