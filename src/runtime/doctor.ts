import { availableParallelism, cpus, totalmem } from "node:os";
import prettyBytes from "pretty-bytes";
import { QUEUES } from "../../workflows/protocol.js";
import { messageOf } from "../errors.js";
import { hubSettings } from "../hub/settings.js";
import { autoDevice, freeHostMemory, HOW_TO_GET, nvidiaCards, probeDevice } from "../models/devices.js";
import { onnxRuntimeVersion, VERSION } from "../package.js";
import type { SiteOptions } from "../run/options.js";
import { withoutSecrets } from "../secrets.js";
import { type Site, withSite } from "./site.js";

export interface Finding {
  part: "versions" | "cpu" | "memory" | "cuda" | "webgpu" | "auto" | "server" | "store" | "hub";
  /** Whether it can be used. */
  ok: boolean;
  detail: string;
}

const LONGEST_FAULT = 300;

async function gpu(part: "cuda" | "webgpu"): Promise<Finding> {
  const { fault, precisions } = await probeDevice(part, 0, false);
  if (fault !== undefined) return { part, ok: false, detail: `${HOW_TO_GET[part]} (${fault.slice(-LONGEST_FAULT)})` };
  const hardware = await probeDevice(part, 0, true);
  const isSoftware = hardware.fault !== undefined || hardware.isSoftware;
  return {
    part,
    ok: true,
    detail: `${precisions.join(", ")}${isSoftware ? "; a software renderer, slower than the CPU" : ""}`,
  };
}

async function server(site: Site): Promise<string> {
  const service = await site.service();
  const { client, namespace, call } = service;
  const { serverVersion } = await call(() => client.workflowService.getSystemInfo({}));
  if (!site.isCluster) return `embedded Temporal ${serverVersion}, with its history in ${site.home.server}`;
  await call(() => client.workflowService.describeNamespace({ namespace }));
  const lacking = await (await import("./presence.js")).unserved(service, QUEUES);
  const workers = lacking.length > 0 ? `no worker serves ${lacking.join(", ")}` : "every queue has a worker";
  return `Temporal ${serverVersion}, namespace ${namespace}; ${workers}`;
}

async function store({ objects }: Site): Promise<string> {
  await objects.store.checkWritable();
  await objects.store.list("runs");
  return objects.store.locate("");
}

async function hub(): Promise<string> {
  const { endpoint, cache, token, offline } = await hubSettings();
  return `${offline ? "offline" : endpoint}, ${token ? "with" : "without"} a token; its cache is ${cache}`;
}

const tried = (part: Finding["part"], work: Promise<string>): Promise<Finding> =>
  work.then(
    (detail) => ({ part, ok: true, detail }),
    (error: unknown) => ({ part, ok: false, detail: withoutSecrets(messageOf(error)) }),
  );

/** Tries all that a run needs of this machine. */
export async function doctor(options: SiteOptions): Promise<Finding[]> {
  const cards = (await nvidiaCards()).map(({ name, freeBytes }) => `; ${prettyBytes(freeBytes)} on ${name}`);
  const fact = (part: Finding["part"], detail: string): Finding => ({ part, ok: true, detail });
  return Promise.all([
    fact("versions", `lm-assay ${VERSION}, Node ${process.version}, ONNX Runtime ${onnxRuntimeVersion()}`),
    fact("cpu", `${availableParallelism()} cores of ${cpus()[0]?.model}`),
    fact("memory", `${prettyBytes(freeHostMemory())} free of ${prettyBytes(totalmem())}${cards.join("")}`),
    gpu("cuda"),
    gpu("webgpu"),
    tried(
      "auto",
      autoDevice("float32", 0).then(({ device }) => device),
    ),
    tried("server", withSite({ ...options, store: undefined }, server)),
    tried("store", withSite(options, store)),
    tried("hub", hub()),
  ]);
}
