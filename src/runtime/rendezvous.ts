import { randomBytes } from "node:crypto";
import { link, readFile, rm, writeFile } from "node:fs/promises";
import { connect, type NetConnectOpts, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { codeOf } from "../errors.js";
import { ifPresent } from "../files.js";

export const LOOPBACK = "127.0.0.1";

/** What the supervisor writes of the server that it started. */
export interface ServerRecord {
  /** Absent once the server has been stopped. */
  pid?: number | undefined;
  port: number;
  uiPort: number;
}

/** What a command asks of a workflow id, as the line `VERB ID`: to own it if it is free, or only whether it is. */
export type Verb = "claim" | "probe";

/** What the supervisor says to a command, one word a line: how the server's start went, then each answer. */
export type Announcement = "ready" | "failed" | "taken" | "free";

export const recordPath = (folder: string): string => join(folder, "server.json");
export const logPath = (folder: string): string => join(folder, "server.log");

export async function readRecord(folder: string): Promise<ServerRecord | undefined> {
  const text = await ifPresent(readFile(recordPath(folder), "utf8"));
  return text ? JSON.parse(text) : undefined;
}

/**
 * The socket that the supervisor of `folder` listens on; holding it is the lock on the database. Its name is random,
 * not the path: a path can be too long for a socket, and a folder made anew must not meet the old one's server.
 */
export async function socketPath(folder: string): Promise<string> {
  const file = join(folder, "id");
  if (!(await ifPresent(readFile(file)))) {
    const id = randomBytes(12).toString("hex");
    await writeFile(`${file}.${id}`, id);
    // Linking fails if another command got there first, and never shows half a file.
    await link(`${file}.${id}`, file).catch((error: unknown) => {
      if (codeOf(error) !== "EEXIST") throw error;
    });
    await rm(`${file}.${id}`);
  }
  const name = `lm-assay-${await readFile(file, "utf8")}`;
  // These two kinds of socket vanish with their process, even after kill -9.
  if (process.platform === "linux") return `\0${name}`;
  return process.platform === "win32" ? `\\\\.\\pipe\\${name}` : join(tmpdir(), name);
}

/** A connection, or undefined if nothing listens there. */
export function tryConnect(options: NetConnectOpts): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket = connect(options, () => resolve(socket)).on("error", () => resolve(undefined));
  });
}
