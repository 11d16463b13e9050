import { spawn } from "node:child_process";
import { open, readFile } from "node:fs/promises";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { built } from "../package.js";
import type { Report } from "../run/events.js";
import { LOOPBACK, logPath, readRecord, socketPath, tryConnect, type Verb } from "./rendezvous.js";
import { findTemporal } from "./temporal-binary.js";

/** A hold on the embedded Temporal server, which runs for as long as some command has one. */
export interface Server {
  address: string;
  ui: string;
  /** Aborted if the server goes away while it is held. */
  lost: AbortSignal;
  /** Whether no command owned `workflowId`. A claim then makes it this one's, until it releases the server. */
  isFree(verb: Verb, workflowId: string): Promise<boolean>;
  release(): void;
}

const START_TIMEOUT_MS = 60_000;
const RESPAWN_MS = 2000;
const POLL_MS = 10;

async function spawnSupervisor(binary: string, folder: string): Promise<void> {
  const log = await open(logPath(folder), "a");
  const args = [built("src/runtime/supervisor.js"), binary, folder];
  spawn(process.execPath, args, {
    cwd: folder,
    detached: true,
    windowsHide: true,
    stdio: ["ignore", log.fd, log.fd],
  }).unref();
  await log.close();
}

/** Waits for the supervisor's first word. Undefined means that it was on its way out. */
async function hold(socket: Socket, folder: string, deadline: number): Promise<Server | undefined> {
  const lines = createInterface({ input: socket })[Symbol.asyncIterator]();
  const hear = (): Promise<string | undefined> =>
    lines.next().then(
      ({ value }) => value,
      () => undefined,
    );
  const lost = new AbortController();
  const onClose = (): void => lost.abort(new Error(`The Temporal server stopped (its log is ${logPath(folder)})`));
  socket.once("close", onClose);
  const word = await Promise.race([hear(), setTimeout(deadline - Date.now(), "failed", { ref: false })]);
  if (word !== "ready") {
    socket.destroy();
    if (word === undefined) return undefined;
    const lines = (await readFile(logPath(folder), "utf8")).trim().split("\n").slice(-2);
    throw new Error(`The Temporal server did not start (${logPath(folder)} ends: ${lines.join(" ")})`);
  }
  const { port, uiPort } = (await readRecord(folder))!;
  return {
    address: `${LOOPBACK}:${port}`,
    ui: `http://${LOOPBACK}:${uiPort}`,
    lost: lost.signal,
    async isFree(verb, workflowId) {
      socket.write(`${verb} ${workflowId}\n`);
      return (await hear()) !== "taken";
    },
    release: () => void socket.off("close", onClose).destroy(),
  };
}

/** Joins the server whose database is in `folder`, starting it if need be. */
export async function holdServer(folder: string, report: Report): Promise<Server> {
  const path = await socketPath(folder);
  let binary: string | undefined;
  let deadline = Date.now() + START_TIMEOUT_MS;
  for (let spawnedAt = 0; Date.now() < deadline; await setTimeout(POLL_MS)) {
    const socket = await tryConnect({ path });
    const server = socket && (await hold(socket, folder, deadline));
    if (server) return server;
    if (Date.now() - spawnedAt < RESPAWN_MS) continue;
    if (!binary) {
      binary = await findTemporal(report);
      deadline = Date.now() + START_TIMEOUT_MS;
    }
    await spawnSupervisor(binary, folder);
    spawnedAt = Date.now();
  }
  throw new Error(`The Temporal server did not start (its log is ${logPath(folder)})`);
}
