import { mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { blaming } from "../errors.js";

export const USER_FOLDERS = envPaths("lm-assay", { suffix: "" });

/** The version of the store's layout and of the objects in it. */
export const STORE_FORMAT = "v1";

export interface Home {
  root: string;
  store: string;
  /** The Temporal server's database, log and address. */
  server: string;
  /** A worker's copies of the files that jobs bring. */
  cache: string;
}

/** Hooks are code and the server has no log-in, so these folders are for their owner alone. */
export async function openHome(): Promise<Home> {
  const root = resolve(process.env.LM_ASSAY_HOME || USER_FOLDERS.data);
  const home = { store: join(root, "store", STORE_FORMAT), server: join(root, "temporal"), cache: join(root, "cache") };
  await blaming("LM_ASSAY_HOME must be a folder that you can write to", async () => {
    for (const folder of Object.values(home)) await mkdir(folder, { recursive: true, mode: 0o700 });
  });
  return { root, ...home };
}
