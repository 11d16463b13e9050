import { availableParallelism } from "node:os";
import { range } from "../../collections.js";
import { scoreScaleOf, type View } from "./attention.js";
import type { Decoder } from "./decoders.js";
import type { Graph, Value } from "./graph.js";
import { GroupKeys, type KeyGroup, keyGroupOf, widthOf } from "./group-keys.js";
import type { Feeds } from "./session.js";

const GROUP_COUNTS = [1, 2, 4, 8, 16];
/** Fetching a key for one more group costs as much as meeting it with this many queries. */
const KEY_COST = 20;
const THREADS = availableParallelism();

/** Short texts see little of each other and do best in many groups; one long text does best in few. */
function cheapestGroups(views: readonly View[], tokens: readonly number[], heads: number): KeyGroup[] {
  const options = GROUP_COUNTS.map((count) => {
    const depth = Math.ceil(tokens.length / count);
    const groups = range(Math.ceil(tokens.length / depth)).map((index) =>
      keyGroupOf(views, tokens.slice(index * depth, (index + 1) * depth)),
    );
    return { groups, cost: Math.ceil((groups.length * heads) / THREADS) * widthOf(groups) * (depth + KEY_COST) };
  });
  return options.reduce((best, option) => (option.cost < best.cost ? option : best)).groups;
}

/** Attention for a step that reads prompts. */
export class PathAttention {
  private readonly keys: GroupKeys;

  constructor(
    graph: Graph,
    name: string,
    private readonly decoder: Decoder,
  ) {
    this.keys = new GroupKeys(graph, name, decoder);
  }

  /** `fresh` and `past` are each keys and values. */
  add(graph: Graph, query: Value, fresh: Value[], past: Value[], isLocal: boolean): Value {
    const { heads, kvHeads, headSize, scoreCap = 0 } = this.decoder;
    const { groups } = this.keys;
    const seen = fresh.map((own, kind) => this.keys.deal(graph, graph.op("Concat", [past[kind]!, own], { axis: 0 })));
    const mixed = graph.op("Attention", [groups.deal(graph, query), ...seen, groups.mask(isLocal)], {
      q_num_heads: heads,
      kv_num_heads: kvHeads,
      scale: { float: scoreScaleOf(this.decoder) },
      softcap: { float: scoreCap },
    });
    return groups.collect(graph, mixed, heads * headSize);
  }

  /** Feeds that compute attention for `tokens` over a path of `slots` slots. */
  feeds(views: readonly View[], tokens: readonly number[], slots: number): Feeds {
    return this.keys.feeds(views, tokens.length > 0 ? cheapestGroups(views, tokens, this.decoder.heads) : [], slots);
  }
}
