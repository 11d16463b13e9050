import { commonPrefixLength, range } from "../../collections.js";
import type { Completion } from "../completion.js";
import type { Attention } from "./attention.js";
import type { Trail } from "./path.js";

/** A lane's texts all meet each other's keys, so past a few that costs more than the shared prefix saves. */
const MOST_ROWS_IN_LANE = 8;

interface Lane {
  /** The first prompt, which fills the first slots. */
  prompt: readonly number[];
  size: number;
  joined: number;
  rows: Set<Row>;
}

/** A text being generated, and the slots that hold it: `prefix` from its lane's start, then `slots`. */
export interface Row {
  completion: Completion;
  onDone(): void;
  lane: Lane;
  prefix: number;
  slots: number[];
}

/** Gives each text being generated its slots in the cache. Texts with a long common prefix share a lane. */
export class Lanes {
  private readonly lanes: Lane[] = [];
  private newest: Lane | undefined;

  constructor(
    private readonly attention: Attention,
    private readonly mostRows: number,
  ) {}

  get rows(): Row[] {
    return this.lanes.flatMap(({ rows }) => [...rows]);
  }

  indexOf(row: Row): number {
    return this.lanes.indexOf(row.lane);
  }

  /** Reserves slots for a prompt, if there is room. With no other text there always is. */
  admit(completion: Completion, onDone: () => void): Row | undefined {
    const { ids, settings } = completion;
    if (this.rows.length >= this.mostRows) return undefined;
    let lane = this.newest;
    let prefix = lane?.rows.size ? commonPrefixLength(lane.prompt, ids) : 0;
    if (!lane || lane.joined === MOST_ROWS_IN_LANE || prefix < 2 * (ids.length - prefix + settings.max_gen_toks)) {
      const longest = Math.max(ids.length, ...this.lanes.map(({ size }) => size)) + settings.max_gen_toks / 2;
      if (this.lanes.length > 0 && (this.lanes.length + 1) * longest > this.attention.slotBudget) return undefined;
      lane = { prompt: [...ids], size: 0, joined: 0, rows: new Set() };
      prefix = 0;
      this.lanes.push(lane);
      this.newest = lane;
    }
    const row = { completion, onDone, lane, prefix, slots: range(ids.length - prefix, lane.size) };
    lane.size += row.slots.length;
    lane.joined++;
    lane.rows.add(row);
    return row;
  }

  /** Fills a row's reserved slots, once its prompt has been read. */
  load(row: Row, { cached, fresh }: Trail): void {
    const [first] = row.slots;
    if (first === undefined) return;
    this.fit();
    const lane = this.indexOf(row);
    const fromPath = Math.max(0, cached - row.prefix);
    this.attention.fork(row.prefix, row.prefix + fromPath, lane, first);
    this.attention.save(fresh.slice(Math.max(0, row.prefix - cached)), { lane }, first + fromPath);
  }

  /** Adds these tokens of the last step to a row. */
  append(row: Row, tokens: number[]): void {
    const slot = row.lane.size;
    row.slots.push(...range(tokens.length, slot));
    row.lane.size += tokens.length;
    this.fit();
    this.attention.save(tokens, { lane: this.indexOf(row) }, slot);
  }

  /** Lets finished texts go, and closes the gaps that they leave. */
  sweep(): void {
    this.fit();
    for (const row of this.rows.filter(({ completion }) => completion.ending)) {
      row.lane.rows.delete(row);
      row.onDone();
      if (row.lane.rows.size > 0) continue;
      const gap = this.indexOf(row);
      const last = this.lanes.pop()!;
      if (last === row.lane) continue;
      this.attention.moveLane(this.lanes.length, gap);
      this.lanes[gap] = last;
    }
    this.fit();
  }

  private fit(): void {
    this.attention.fitLanes(this.lanes.map(({ size }) => size));
  }
}
