import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { memoize } from "../collections.js";
import { type DatasetSources, datasetMirror } from "../datasets/fetch.js";
import { blaming, InputError, validate } from "../errors.js";
import { Hub } from "../hub/hub.js";
import { hubSettings } from "../hub/settings.js";
import type { CheckpointSources } from "../models/checkpoint.js";
import { type Report, withoutRepeats } from "../run/events.js";
import type { SiteOptions } from "../run/options.js";
import { FolderStore } from "../store/folder.js";
import { Objects } from "../store/objects.js";
import { isS3, openStore } from "../store/open.js";
import { patientStore, type Watch } from "../store/patient.js";
import type { Store } from "../store/store.js";
import { type Home, openHome, STORE_FORMAT } from "./home.js";
import { holdServer, type Server } from "./server.js";
import type { Service } from "./service.js";

/** The store and the Temporal service that a call works with. Its `signal` is aborted once the call is over. */
export interface Site extends Watch {
  home: Home;
  objects: Objects;
  /** The store in the home, for what holds only on this machine. */
  local: Store;
  report: Report;
  isCluster: boolean;
  workerWaitSeconds: number;
  /** Aborted when the caller wants to stop. */
  interrupted: AbortSignal;
  /** Each of these is started by its first call. A cluster has no embedded server. */
  server(): Promise<Server | undefined>;
  service(): Promise<Service>;
}

const SAVE_MS = 2000;

const optionsSchema = z.object({
  store: z.string().min(1).optional(),
  worker_wait: z.number().nonnegative().default(30),
});

async function storeAt(location: string): Promise<Store> {
  if (isS3(location)) return openStore(`${location}/${STORE_FORMAT}`);
  if (/^\w+:\/\//.test(location))
    throw new InputError("--store is an unsupported URL; give a folder or s3://bucket/prefix.");
  const folder = join(resolve(location), STORE_FORMAT);
  await blaming("--store must be a folder that you can write to", () =>
    mkdir(folder, { recursive: true, mode: 0o700 }),
  );
  return openStore(folder);
}

export async function withSite<T>(options: SiteOptions, use: (site: Site) => Promise<T>): Promise<T> {
  const { store = process.env.LM_ASSAY_STORE, worker_wait } = validate(optionsSchema, options, "Options");
  const home = await openHome();
  const report = withoutRepeats(options.onProgress ?? (() => undefined));
  const ended = new AbortController();
  const watch = { note: (text: string): void => report({ type: "note", text }), signal: ended.signal };
  const local = patientStore(new FolderStore(home.store), watch);
  const isCluster = Boolean(process.env.TEMPORAL_ADDRESS || process.env.TEMPORAL_PROFILE);
  let holding: Promise<Server> | undefined;
  let opening: Promise<Service> | undefined;
  const site: Site = {
    ...watch,
    home,
    objects: new Objects(store ? patientStore(await storeAt(store), watch) : local),
    local,
    report,
    isCluster,
    workerWaitSeconds: worker_wait,
    interrupted: options.signal ?? new AbortController().signal,
    server: memoize(async () => {
      if (!isCluster) holding = holdServer(home.server, report);
      return holding;
    }),
    service() {
      opening ??= Promise.all([site.server(), import("./service.js")]).then(([server, { openService }]) =>
        openService(site, server),
      );
      return opening;
    },
  };
  // An interrupted call gets a moment to save its work, and then stops waiting for a store that is down.
  const giveUp = (): void => void setTimeout(() => ended.abort(), SAVE_MS).unref();
  site.interrupted.addEventListener("abort", giveUp, { signal: ended.signal });
  try {
    return await use(site);
  } finally {
    ended.abort();
    await opening?.then(({ connection }) => connection.close()).catch(() => undefined);
    await holding?.then((server) => server.release()).catch(() => undefined);
  }
}

/** Where models and data come from. A revision is pinned once for the life of the result. */
export async function sourcesAt(site: Site, cwd: string): Promise<CheckpointSources & DatasetSources> {
  const hub = new Hub(await hubSettings(), {
    signal: site.signal,
    onDownload: (label, done, total) => site.report({ type: "progress", label, done, total, unit: "bytes" }),
    onNote: site.note,
  });
  return { hub, store: site.local, cwd, mirror: datasetMirror() };
}
