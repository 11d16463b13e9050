import { availableParallelism } from "node:os";
import { MessageChannel } from "node:worker_threads";
import type { InferenceSession, Tensor } from "onnxruntime-node";
import type { Layers } from "./layers.js";
import { encodeModel } from "./proto.js";

// ONNX Runtime reads this as it loads, so the import has to come after it.
process.env.ORT_DISABLE_TELEMETRY = "1";
const ort = await import("onnxruntime-node");

export type Feeds = Record<string, Tensor>;
export type Outputs = InferenceSession.ReturnType;

/** The mask value that hides a key. It is finite so that a block with no visible key makes no NaN. */
export const HIDDEN = -1e30;

const FATAL_ONLY = 4;

export function openSession({ graph, folder }: Layers): Promise<InferenceSession> {
  return ort.InferenceSession.create(encodeModel(graph.proto), {
    executionProviders: ["cpu"],
    // Left to itself it counts the machine's cores, not those that this process may use.
    intraOpNumThreads: availableParallelism(),
    // Shapes change with every step, so a memory plan would never be used twice.
    enableMemPattern: false,
    logSeverityLevel: FATAL_ONLY,
    extra: { session: { model_external_initializers_file_folder_path: folder } },
  });
}

/** Wraps the array without copying it. */
export const floats = (data: Float32Array, dims: number[]): Tensor => new ort.Tensor("float32", data, dims);

export const int32s = (values: ArrayLike<number>, dims = [values.length]): Tensor =>
  new ort.Tensor("int32", Int32Array.from(values), dims);

export const int64s = (values: number[], dims = [values.length]): Tensor =>
  new ort.Tensor("int64", BigInt64Array.from(values, BigInt), dims);

const nowhere = new MessageChannel().port1;
nowhere.close();

/**
 * Frees these arrays now, by sending them to a closed port. Left to the collector, a step's outputs would bring on a
 * full collection every other step.
 */
export function release(arrays: readonly Float32Array[]): void {
  nowhere.postMessage(
    null,
    arrays.map(({ buffer }) => buffer as ArrayBuffer),
  );
}

export const bool = (value: boolean): Tensor => new ort.Tensor("bool", [value], []);
