/** Arrays of keys and values. Pages that are never written cost no memory, so spare room is cheap. */
import { range } from "../../collections.js";
import type { Decoder } from "./decoders.js";

/** How many tokens' keys and values fit in `bytes`. */
export const slotsIn = ({ layers, kvHeads, headSize }: Decoder, bytes: number): number =>
  Math.floor(bytes / (2 * layers * kvHeads * headSize * Float32Array.BYTES_PER_ELEMENT));

/** An array of keys and one of values for each layer. */
export const reserve = ({ layers, kvHeads, headSize }: Decoder, slots: number): Float32Array[] =>
  range(2 * layers).map(() => new Float32Array(slots * kvHeads * headSize));

/** `array`, or a larger one with its first `kept` numbers if it cannot hold `length`. */
export function withRoom(array: Float32Array, length: number, kept: number): Float32Array {
  if (length <= array.length) return array;
  const larger = new Float32Array(2 * length);
  larger.set(array.subarray(0, kept));
  return larger;
}
