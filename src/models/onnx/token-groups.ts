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
  /** For layers that see the whole text and, if there is a window, for those that do not. */
  private readonly masks: Value[];
  private readonly members: Value;
  private readonly places: Value;

  constructor(
    graph: Graph,
    name: string,
    private readonly window: number | undefined,
  ) {
    this.masks = ["mask", ...(window ? ["local_mask"] : [])].map((own) => graph.input(`${name}_${own}`, "float32", 4));
    this.members = graph.input(`${name}_members`, "int32", 2);
    this.places = graph.input(`${name}_places`, "int32", 1);
  }

  mask(isLocal: boolean): Value {
    return this.masks[Number(isLocal)]!;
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
    const masks = this.masks.map(() => new Float32Array(members.length * repeats * width).fill(HIDDEN));
    for (const [group, tokens] of groups.entries()) {
      for (const [rank, token] of tokens.entries()) {
        const place = group * depth + rank;
        members[place] = token;
        places[token] = place;
        const row = place * repeats * width;
        const { prefix, slots } = views[token]!;
        for (const [isLocal, mask] of masks.entries()) {
          // Keys are shown from the nearest back, for as long as the window lasts.
          let left = isLocal ? this.window! : width;
          for (let seen = token; seen >= 0 && left > 0; seen = views[seen]!.parent, left--)
            mask[row + columns.of(seen, group)] = 0;
          for (let at = slots.length - 1; at >= 0 && left > 0; at--, left--) mask[row + slots[at]!] = 0;
          mask.fill(0, row + Math.max(0, prefix - left), row + prefix);
          for (let repeat = 1; repeat < repeats; repeat++) mask.copyWithin(row + repeat * width, row, row + width);
        }
      }
    }
    const dims = [groups.length, 1, depth * repeats, width];
    return {
      ...Object.fromEntries(masks.map((mask, at) => [this.masks[at]!, floats(mask, dims)])),
      [this.members]: int32s(members, [groups.length, depth]),
      [this.places]: int32s(places),
    };
  }
}

export const depthOf = (groups: readonly number[][]): number => Math.max(0, ...groups.map(({ length }) => length));
