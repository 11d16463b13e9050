/** A process that tries a device, since a faulty driver can end the one that loads it. It prints a `Probe`. */
import { existsSync, readFileSync } from "node:fs";
import { messageOf } from "../errors.js";
import type { Probe } from "./devices.js";
import { Graph } from "./onnx/graph.js";
import type { Device, Precision } from "./onnx/placement.js";
import { encodeModel } from "./onnx/proto.js";
import { floats, openModel } from "./onnx/session.js";

const [device, index] = process.argv.slice(2) as [Device, string];

async function multiply(precision: Precision): Promise<void> {
  const graph = new Graph();
  const x = graph.cast(graph.input("x", "float32", 2), precision);
  graph.output("y", graph.cast(graph.op("Gemm", [x, x]), "float32"));
  const extra = { session: { disable_cpu_ep_fallback: "1" } };
  const session = await openModel(encodeModel(graph.proto), { device, precision, index: Number(index) }, { extra });
  const { y } = await session.run({ x: floats(Float32Array.of(1, 2, 3, 4), [2, 2]) });
  if (String(y!.data) !== "7,10,15,22") throw new Error("it multiplies wrongly");
}

const probe: Probe = { precisions: [], isSoftware: false };
for (const precision of ["float32", "float16", "bfloat16"] as const) {
  try {
    await multiply(precision);
    probe.precisions.push(precision);
  } catch (error) {
    if (precision !== "float32") continue;
    probe.fault = messageOf(error);
    break;
  }
}
const MAPS = "/proc/self/maps";
probe.isSoftware = existsSync(MAPS) && /libvulkan_lvp|swiftshader/.test(readFileSync(MAPS, "utf8"));
console.log(JSON.stringify(probe));
process.exit();
