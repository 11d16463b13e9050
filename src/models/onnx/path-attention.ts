import { availableParallelism } from "node:os";
import { range } from "../../collections.js";
import type { View } from "./attention.js";
import type { Decoder } from "./decoders.js";
import type { Graph, Value } from "./graph.js";
import { type Feeds, int32s } from "./session.js";
import { TokenGroups } from "./token-groups.js";

const GROUP_COUNTS = [1, 2, 4, 8, 16];
/** Fetching a key for one more group costs as much as meeting it with this many queries. */
const KEY_COST = 20;
const THREADS = availableParallelism();

/** Neighbouring tokens of a step, and the keys that they see: `cached` slots of the path, then these of the step. */
interface Group {
  tokens: number[];
  cached: number;
  fresh: number[];
}

function groupOf(views: readonly View[], tokens: number[]): Group {
  const fresh = new Set<number>();
  for (const token of tokens) for (let at = token; at >= 0 && !fresh.has(at); at = views[at]!.parent) fresh.add(at);
  return { tokens, cached: Math.max(...tokens.map((token) => views[token]!.prefix)), fresh: [...fresh] };
}

const widthOf = (groups: Group[]): number => Math.max(...groups.map(({ cached, fresh }) => cached + fresh.length));

/** Short texts see little of each other and do best in many groups; one long text does best in few. */
function cheapestGroups(views: readonly View[], tokens: readonly number[], heads: number): Group[] {
  const options = GROUP_COUNTS.map((count) => {
    const depth = Math.ceil(tokens.length / count);
    const groups = range(Math.ceil(tokens.length / depth)).map((index) =>
      groupOf(views, tokens.slice(index * depth, (index + 1) * depth)),
    );
    return { groups, cost: Math.ceil((groups.length * heads) / THREADS) * widthOf(groups) * (depth + KEY_COST) };
  });
  return options.reduce((best, option) => (option.cost < best.cost ? option : best)).groups;
}

/** Attention for a step that reads prompts. Each group of tokens gets a copy of the keys that it sees. */
export class PathAttention {
  private readonly groups: TokenGroups;
  private readonly keys: Value;

  constructor(
    graph: Graph,
    name: string,
    private readonly decoder: Decoder,
  ) {
    this.groups = new TokenGroups(graph, name);
    this.keys = graph.input(`${name}_keys`, "int32", 2);
  }

  /** `fresh` and `past` are each keys and values. */
  add(graph: Graph, query: Value, fresh: Value[], past: Value[]): Value {
    const { heads, kvHeads, headSize } = this.decoder;
    const seen = fresh.map((own, kind) =>
      graph.op("Gather", [graph.op("Concat", [past[kind]!, own], { axis: 0 }), this.keys]),
    );
    const inputs = [this.groups.deal(graph, query), ...seen, this.groups.mask];
    const mixed = graph.op("Attention", inputs, { q_num_heads: heads, kv_num_heads: kvHeads });
    return this.groups.collect(graph, mixed, heads * headSize);
  }

  /** Feeds that compute attention for `tokens` over a path of `slots` slots. */
  feeds(views: readonly View[], tokens: readonly number[], slots: number): Feeds {
    const groups = tokens.length > 0 ? cheapestGroups(views, tokens, this.decoder.heads) : [];
    const width = Math.max(0, widthOf(groups));
    const keys = new Int32Array(groups.length * width);
    const columns = groups.map(({ cached, fresh }, group) => {
      keys.set([...range(cached), ...fresh.map((token) => slots + token)], group * width);
      const columnOf = new Int32Array(views.length);
      for (const [rank, token] of fresh.entries()) columnOf[token] = cached + rank;
      return columnOf;
    });
    const members = groups.map((group) => group.tokens);
    return {
      ...this.groups.feeds(views, members, { width, of: (token, group) => columns[group]![token]! }),
      [this.keys]: int32s(keys, [groups.length, width]),
    };
  }
}
