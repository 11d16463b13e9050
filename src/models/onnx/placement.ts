export type Device = "cpu" | "cuda" | "webgpu";
export type Precision = "float32" | "float16" | "bfloat16";

/** What computes a model's numbers. `precision` is that of the products with the weights. */
export interface Placement {
  device: Device;
  precision: Precision;
}

/** What a graph is built for. */
export interface Compute extends Placement {
  /** Which of the machine's CUDA devices. */
  index?: number | undefined;
  /** Whether weights stay as they are stored, and are widened each time that they are used. */
  isNarrow?: boolean;
}

export const ON_CPU: Placement = { device: "cpu", precision: "float32" };

export const weightBytes = ({ precision }: Pick<Placement, "precision">): number => (precision === "float32" ? 4 : 2);
