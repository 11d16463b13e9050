import type { View } from "./attention.js";
import type { Graph, Value } from "./graph.js";
import { type Feeds, floats, HIDDEN, int32s } from "./session.js";

/** Where the keys that a group's tokens see are among the columns of its mask. The cache's slots come first. */
export interface Columns {
  width: number;
  /** The column, for this group, of a token of the step. */
  of(token: number, group: number): number;
}

/**
 * The inputs that deal a step's tokens into groups of one depth, so that attention runs as a batch in which each
 * group meets only its own keys.
 */
export class TokenGroups {
  readonly mask: Value;
  private readonly members: Value;
  private readonly places: Value;

  constructor(graph: Graph, name: string) {
    this.mask = graph.input(`${name}_mask`, "float32", 4);
    this.members = graph.input(`${name}_members`, "int32", 2);
    this.places = graph.input(`${name}_places`, "int32", 1);
  }

  /** From [tokens, …] to [groups, depth, …]. */
  deal(graph: Graph, byToken: Value): Value {
    return graph.op("Gather", [byToken, this.members]);
  }

  /** From [groups, depth, …] to [tokens, width]. A token that is in no group gets another's row. */
  collect(graph: Graph, byGroup: Value, width: number): Value {
    return graph.op("Gather", [graph.reshape(byGroup, -1, width), this.places]);
  }

  /** The mask has `repeats` rows for each token. */
  feeds(views: readonly View[], groups: readonly number[][], columns: Columns, repeats = 1): Feeds {
    const { width } = columns;
    const depth = depthOf(groups);
    const members = new Int32Array(groups.length * depth);
    const places = new Int32Array(views.length);
    const mask = new Float32Array(members.length * repeats * width).fill(HIDDEN);
    for (const [group, tokens] of groups.entries()) {
      for (const [rank, token] of tokens.entries()) {
        const place = group * depth + rank;
        members[place] = token;
        places[token] = place;
        const row = place * repeats * width;
        mask.fill(0, row, row + views[token]!.prefix);
        for (const slot of views[token]!.slots) mask[row + slot] = 0;
        for (let seen = token; seen >= 0; seen = views[seen]!.parent) mask[row + columns.of(seen, group)] = 0;
        for (let repeat = 1; repeat < repeats; repeat++) mask.copyWithin(row + repeat * width, row, row + width);
      }
    }
    return {
      [this.mask]: floats(mask, [groups.length, 1, depth * repeats, width]),
      [this.members]: int32s(members, [groups.length, depth]),
      [this.places]: int32s(places),
    };
  }
}

export const depthOf = (groups: readonly number[][]): number => Math.max(0, ...groups.map(({ length }) => length));
