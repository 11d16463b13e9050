import { reserve, withRoom } from "./cache-arrays.js";
import type { Decoder } from "./decoders.js";

const SMALLEST_GROWTH = 32;
/** Tokens that are transposed together, so that reads and writes both stay in the nearest cache. */
const TILE = 32;

/**
 * The lanes' keys and values, which ONNX Runtime reads in place. For each layer there is an array of keys, as
 * [lanes, heads, slots, head size], and then one of values, as [lanes, heads, head size, slots].
 */
export class LaneCache {
  lanes = 0;
  slots = 0;
  private arrays: Float32Array[];
  /** The numbers in one slot of one array. */
  private readonly width: number;

  constructor(
    private readonly decoder: Decoder,
    expectedSlots: number,
  ) {
    this.arrays = reserve(decoder, 2 * expectedSlots);
    this.width = decoder.kvHeads * decoder.headSize;
  }

  /** The array with this index, over its first `lanes` lanes. */
  view(index: number, lanes: number): [data: Float32Array, dims: number[]] {
    const { kvHeads, headSize } = this.decoder;
    const inner = index % 2 ? [headSize, this.slots] : [this.slots, headSize];
    return [this.arrays[index]!.subarray(0, lanes * this.slots * this.width), [lanes, kvHeads, ...inner]];
  }

  /** Makes room for lanes of these sizes. Changing their length moves all that they hold, so it is done seldom. */
  fit(sizes: readonly number[]): void {
    const { kvHeads, headSize } = this.decoder;
    const needed = Math.max(0, ...sizes);
    const ample = needed + Math.max(SMALLEST_GROWTH, needed >> 3);
    const slots = needed > this.slots || ample < 0.8 * this.slots ? ample : this.slots;
    const lanes = sizes.length;
    if (slots === this.slots && lanes === this.lanes) return;
    const kept = Math.min(lanes, this.lanes);
    const length = lanes * slots * this.width;
    this.arrays = this.arrays.map((old, index) => {
      const array = withRoom(old, length, kept * this.slots * this.width);
      const [runs, unit] = index % 2 ? [kept * this.width, 1] : [kept * kvHeads, headSize];
      const [from, to] = [this.slots * unit, slots * unit];
      for (let step = 1; step < runs && from !== to; step++) {
        const run = to > from ? runs - step : step;
        array.copyWithin(run * to, run * from, run * from + Math.min(from, to));
      }
      return array;
    });
    this.lanes = lanes;
    this.slots = slots;
  }

  /** Fills a lane from `slot` on with these tokens of `sources`, whose arrays are [tokens, heads × head size]. */
  put(sources: readonly Float32Array[], tokens: readonly number[], lane: number, slot: number): void {
    const { width, slots } = this;
    const { kvHeads, headSize } = this.decoder;
    const start = lane * slots * width;
    const offsets = Int32Array.from(tokens, (token) => token * width);
    for (let index = 0; index < sources.length; index += 2) {
      const [keys, values] = [this.arrays[index]!, this.arrays[index + 1]!];
      const [newKeys, newValues] = [sources[index]!, sources[index + 1]!];
      for (let at = 0; at < offsets.length; at++) {
        for (let head = 0; head < kvHeads; head++) {
          const from = offsets[at]! + head * headSize;
          keys.set(newKeys.subarray(from, from + headSize), start + (head * slots + slot + at) * headSize);
        }
      }
      for (let first = 0; first < offsets.length; first += TILE) {
        const end = Math.min(first + TILE, offsets.length);
        for (let column = 0, to = start + slot; column < width; column++, to += slots) {
          for (let at = first; at < end; at++) values[to + at] = newValues[offsets[at]! + column]!;
        }
      }
    }
  }

  move(from: number, to: number): void {
    const size = this.slots * this.width;
    for (const array of this.arrays) array.copyWithin(to * size, from * size, (from + 1) * size);
  }
}
