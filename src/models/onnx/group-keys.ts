import { range } from "../../collections.js";
import type { View } from "./attention.js";
import type { Decoder } from "./decoders.js";
import type { Graph, Value } from "./graph.js";
import { type Feeds, int32s } from "./session.js";
import { TokenGroups } from "./token-groups.js";

/** Some tokens of a step, and the keys that they see: `cached` slots, then these of the step. */
export interface KeyGroup {
  tokens: number[];
  cached: number;
  fresh: number[];
}

export function keyGroupOf(views: readonly View[], tokens: number[]): KeyGroup {
  const fresh = new Set<number>();
  for (const token of tokens) for (let at = token; at >= 0 && !fresh.has(at); at = views[at]!.parent) fresh.add(at);
  return { tokens, cached: Math.max(...tokens.map((token) => views[token]!.prefix)), fresh: [...fresh] };
}

export const widthOf = (groups: KeyGroup[]): number =>
  Math.max(0, ...groups.map(({ cached, fresh }) => cached + fresh.length));

/** The inputs that give each group of tokens a copy of the keys that it sees. */
export class GroupKeys {
  readonly groups: TokenGroups;
  private readonly rows: Value;

  constructor(graph: Graph, name: string, decoder: Decoder) {
    this.groups = new TokenGroups(graph, name, decoder.local?.window);
    this.rows = graph.input(`${name}_keys`, "int32", 2);
  }

  /** From [cached rows and then the step's, …] to [groups, keys, …]. */
  deal(graph: Graph, all: Value): Value {
    return graph.op("Gather", [all, this.rows]);
  }

  /** The step's rows begin at `stepStart`. A group's slots are the rows `rowsOf` it, or else those of their numbers. */
  feeds(views: readonly View[], groups: KeyGroup[], stepStart: number, rowsOf?: (group: number) => number[]): Feeds {
    const width = widthOf(groups);
    const rows = new Int32Array(groups.length * width);
    const columns = groups.map(({ cached, fresh }, group) => {
      rows.set(rowsOf?.(group).slice(0, cached) ?? range(cached), group * width);
      const columnOf = new Int32Array(views.length);
      for (const [rank, token] of fresh.entries()) {
        columnOf[token] = cached + rank;
        rows[group * width + cached + rank] = stepStart + token;
      }
      return columnOf;
    });
    const members = groups.map((group) => group.tokens);
    return {
      ...this.groups.feeds(views, members, { width, of: (token, group) => columns[group]![token]! }),
      [this.rows]: int32s(rows, [groups.length, width]),
    };
  }
}
