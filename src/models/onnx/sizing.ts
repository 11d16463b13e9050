/** Fits the weights, the steps and the cache to the memory that there is. */
import type { Decoder } from "./decoders.js";
import { type StepSizes, USUAL_SIZES } from "./engine.js";
import { type Compute, weightBytes } from "./placement.js";

export interface Needs {
  parameters: number;
  /** How the weights are stored. */
  bytesPerWeight: number;
  /** The memory that is free on the device, in bytes. */
  free: number;
  /** How often this model's process has run out of it. */
  shortages: number;
  maxBatchSize: number | undefined;
}

const GB = 2 ** 30;
const FLOAT = Float32Array.BYTES_PER_ELEMENT;
const LEAST_LANE_BYTES = 384 << 20;
/** Where a step takes long whatever its size, it should be large, and guesses cost next to nothing. */
const LARGE_STEPS = { narrow: { stepTokens: 1024, stepCost: 100 }, gpu: { stepTokens: 2048, stepCost: 200 } };

/** Loading needs some room beyond the widened weights. After a second shortage they stay narrow in any case. */
export const staysNarrow = ({ parameters, bytesPerWeight, free, shortages }: Needs): boolean =>
  bytesPerWeight < FLOAT && (shortages > 1 || 1.2 * FLOAT * parameters + GB / 2 > free);

export function sizeFor(
  { heads }: Decoder,
  vocabulary: number,
  compute: Compute,
  needs: Needs,
): StepSizes & { laneBytes: number } {
  const { parameters, bytesPerWeight, free, shortages, maxBatchSize = Infinity } = needs;
  const isOnCpu = compute.device === "cpu";
  const weights = parameters * (compute.isNarrow ? bytesPerWeight : weightBytes(compute));
  const share = 4 ** -Math.min(shortages, 3);
  const spare = Math.max(GB / 4, free - weights);
  const { stepTokens, stepCost } = isOnCpu ? (compute.isNarrow ? LARGE_STEPS.narrow : USUAL_SIZES) : LARGE_STEPS.gpu;
  // A step holds up to four tensors of logits, or of attention's scores, at once. A GPU takes none above 1 GiB.
  const numbers = (share * Math.min(compute.isNarrow ? GB / 4 : GB, spare / 8)) / FLOAT;
  // More texts at once save reading the weights, which stops paying as their keys come to weigh as much.
  const paying = Math.max(isOnCpu ? LEAST_LANE_BYTES : 2 * GB, weights / (compute.isNarrow ? 8 : 2));
  return {
    stepTokens: Math.max(1, Math.floor(Math.min(share * stepTokens, numbers / vocabulary))),
    stepPairs: numbers / heads,
    stepTexts: maxBatchSize,
    rows: Math.min(maxBatchSize, Math.ceil(share * USUAL_SIZES.rows)),
    stepCost,
    laneBytes: share * Math.min(paying, spare / 3),
  };
}
