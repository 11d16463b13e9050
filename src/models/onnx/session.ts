import { availableParallelism } from "node:os";
import { MessageChannel } from "node:worker_threads";
import type { InferenceSession, Tensor } from "onnxruntime-node";
import { elementsIn } from "../weights/tensors.js";
import type { Layers } from "./layers.js";
import type { Compute } from "./placement.js";
import { encodeModel } from "./proto.js";

// ONNX Runtime reads this as it loads, so the import has to come after it.
process.env.ORT_DISABLE_TELEMETRY = "1";
// NVIDIA's libraries would else round the factors of float32 products to 10 bits.
process.env.NVIDIA_TF32_OVERRIDE = "0";
const ort = await import("onnxruntime-node");

export type Feeds = Record<string, Tensor>;
export type Outputs = InferenceSession.ReturnType;

/** The mask value that hides a key. It is finite so that a block with no visible key makes no NaN. */
export const HIDDEN = -1e30;

const FATAL_ONLY = 4;

function providerFor({ device, index = 0 }: Compute): InferenceSession.ExecutionProviderConfig {
  if (device === "cuda") return { name: "cuda", deviceId: index };
  return device === "webgpu" ? ({ name: "webgpu", enableMatmulFp32Accumulation: true } as { name: string }) : "cpu";
}

/** Opens a model from its file or its bytes. `options` are laid over those that all sessions have. */
export function openModel(
  model: string | Uint8Array,
  compute: Compute,
  options?: InferenceSession.SessionOptions,
): Promise<InferenceSession> {
  return ort.InferenceSession.create(model as string, {
    executionProviders: [providerFor(compute)],
    // Left to itself it counts the machine's cores, not those that this process may use.
    intraOpNumThreads: availableParallelism(),
    // Shapes change with every step, so a memory plan would never be used twice.
    enableMemPattern: false,
    logSeverityLevel: FATAL_ONLY,
    ...options,
  });
}

/** The outputs that are `resident` stay on the device. */
export function openSession({ graph, weights, compute }: Layers, resident: string[] = []): Promise<InferenceSession> {
  weights.checkAdapted();
  return openModel(encodeModel(graph.proto), compute, {
    ...(resident.length > 0 && {
      preferredOutputLocation: Object.fromEntries(resident.map((name) => [name, "gpu-buffer"])),
    }),
    extra: {
      session: { model_external_initializers_file_folder_path: weights.folder },
      ...(compute.isNarrow && { optimization: { disable_specified_optimizers: "ConstantFolding" } }),
      ...(compute.device === "webgpu" && { ep: { webgpuexecutionprovider: { powerPreference: "high-performance" } } }),
    },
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

export const zeros = (type: "float32" | "float16", dims: number[]): Tensor =>
  new ort.Tensor(type, new (type === "float32" ? Float32Array : Uint16Array)(elementsIn(dims)), dims);

export const bool = (value: boolean, dims: number[] = []): Tensor => new ort.Tensor("bool", [value], dims);
