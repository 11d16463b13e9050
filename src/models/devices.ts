/** Finds this machine's devices, and chooses where a model computes. */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { freemem } from "node:os";
import { promisify } from "node:util";
import { memoize } from "../collections.js";
import { InputError } from "../errors.js";
import { built, onnxRuntimeFolder } from "../package.js";
import { type Compute, type Device, ON_CPU, type Precision, weightBytes } from "./onnx/placement.js";

export interface Probe {
  /** Those in which it multiplies rightly. With none, `fault` says why. */
  precisions: Precision[];
  fault?: string;
  /** Whether a renderer that computes on the CPU was loaded. */
  isSoftware: boolean;
}

export interface Card {
  name: string;
  totalBytes: number;
  freeBytes: number;
}

const run = promisify(execFile);
const PROBE_TIMEOUT_MS = 60_000;
/** What the worker and its server take of a container's memory. */
const BESIDE_MODEL = 2 ** 29;
/** What a GPU that does not tell its memory is taken to have beyond the weights. */
const UNKNOWN_SPARE = 2 ** 31;

/** Keeps Vulkan's loader from the renderers that compute on the CPU. */
const HARDWARE_ONLY = { VK_LOADER_DRIVERS_DISABLE: "*lvp*,*swiftshader*" };

export const HOW_TO_GET: Record<Exclude<Device, "cpu">, string> = {
  cuda: `it takes an NVIDIA driver, CUDA, cuDNN, and ONNX Runtime's own libraries, which "node ${onnxRuntimeFolder()}/script/install.js --onnxruntime-node-install=cuda12" fetches`,
  webgpu: "on Linux it takes the Vulkan loader (libvulkan1) and the GPU's Vulkan driver",
};

export const probeDevice = memoize(async (device: Device, index: number, isHardwareOnly: boolean): Promise<Probe> => {
  const options = { timeout: PROBE_TIMEOUT_MS, env: { ...process.env, ...(isHardwareOnly && HARDWARE_ONLY) } };
  return run(process.execPath, [built("src/models/device-probe.js"), device, `${index}`], options).then(
    ({ stdout }) => JSON.parse(stdout.trim().split("\n").at(-1)!),
    ({ signal, code }) => ({ precisions: [], isSoftware: false, fault: `trying it ended with ${signal ?? code}` }),
  );
});

/** NVIDIA's cards that this process may use. */
export async function nvidiaCards(): Promise<Card[]> {
  const visible = process.env.CUDA_VISIBLE_DEVICES;
  if (
    visible === "" ||
    visible === "-1" ||
    (process.platform === "linux" && !["/dev/nvidiactl", "/dev/dxg"].some(existsSync))
  )
    return [];
  const query = [
    "--query-gpu=memory.total,memory.free,name",
    "--format=csv,noheader,nounits",
    ...(visible ? [`--id=${visible}`] : []),
  ];
  const { stdout } = await run("nvidia-smi", query, { timeout: PROBE_TIMEOUT_MS }).catch(() => ({ stdout: "" }));
  return [...stdout.matchAll(/^(\d+), (\d+), (.*)$/gm)].map(([, total, free, name]) => ({
    name: name!,
    totalBytes: Number(total) * 2 ** 20,
    freeBytes: Number(free) * 2 ** 20,
  }));
}

/** The host's, within the limit of its control group. File caches count as free, since they give way. */
export const freeHostMemory = (): number =>
  Math.min(freemem(), (process.constrainedMemory() || Infinity) - BESIDE_MODEL);

/** On a GPU that does not tell, it is taken to be some more than the bytes of the `weights`. */
export async function freeMemory({ device, index = 0 }: Compute, weights: number): Promise<number> {
  if (device === "cpu") return freeHostMemory();
  return (await nvidiaCards())[index]?.freeBytes ?? weights + UNKNOWN_SPARE;
}

export interface Wish {
  /** `auto`, `cpu`, `webgpu`, `cuda` or `cuda:N`. */
  device: string;
  /** The precision that `dtype` or else the checkpoint asks for. */
  precision: Precision;
}

const precisionOn = ({ precisions }: Probe, wanted: Precision): Precision =>
  precisions.includes(wanted) ? wanted : "float32";

/** A device that the user has named. It is an error if that is not there. */
export async function namedDevice({ device: name, precision }: Wish): Promise<Compute> {
  const [device, number] = name.split(":") as [Device, string?];
  if (device === "cpu") return ON_CPU;
  const index = Number(number ?? 0);
  const probe = await probeDevice(device, index, false);
  if (probe.fault === undefined) return { device, precision: precisionOn(probe, precision), index };
  throw new InputError(
    `The device ${name} cannot be used: ${HOW_TO_GET[device]}. "lm-assay doctor" tells what is missing.`,
  );
}

/** An NVIDIA card that works and has room for the weights, else the CPU. */
export async function autoDevice(wanted: Precision, parameters: number): Promise<Compute> {
  const [card] = await nvidiaCards();
  for (const device of card ? (["cuda", "webgpu"] as const) : []) {
    const probe = await probeDevice(device, 0, true);
    const precision = precisionOn(probe, wanted);
    // What is free would change as this very model loads.
    const fits = parameters * weightBytes({ precision }) + UNKNOWN_SPARE < card!.totalBytes;
    if (probe.fault === undefined && !probe.isSoftware && fits) return { device, precision, index: 0 };
  }
  return ON_CPU;
}
