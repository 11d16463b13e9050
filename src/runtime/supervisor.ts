/**
 * The process that owns a home's Temporal server. Commands hold a connection to it, which ends even if they are
 * killed. It stops the server when none is left, and lets only one command at a time own a workflow id.
 *
 * Usage: supervisor.js BINARY FOLDER
 */
import { once } from "node:events";
import { rm } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { startDevServer } from "./dev-server.js";
import { type Announcement, socketPath, tryConnect } from "./rendezvous.js";

/** Long enough for the next command of a script to find the server up. */
const LINGER_MS = 2000;

const [binary, folder] = process.argv.slice(2) as [string, string];
/** Each connected command, with the workflow id that it owns. */
const commands = new Map<Socket, string | undefined>();
let idle: NodeJS.Timeout | undefined;
let isStopping = false;

const say = (socket: Socket, word: Announcement): void => void socket.write(`${word}\n`);

async function stop(): Promise<void> {
  isStopping = true;
  try {
    await (await server)?.stop();
  } finally {
    listener.close();
    process.exit();
  }
}

function linger(milliseconds: number): void {
  clearTimeout(idle);
  idle = setTimeout(() => commands.size === 0 && stop(), milliseconds);
}

function serve(socket: Socket): void {
  socket.on("error", () => undefined);
  // A command that comes now waits for this process to end, and then starts another.
  if (isStopping) return;
  commands.set(socket, undefined);
  void server.then((started) => say(socket, started ? "ready" : "failed"));
  createInterface({ input: socket })
    .on("error", () => undefined)
    .on("line", (line) => {
      const [verb, id] = line.split(" ");
      const isTaken = [...commands.values()].includes(id);
      if (verb === "claim" && !isTaken && commands.has(socket)) commands.set(socket, id);
      say(socket, isTaken ? "taken" : "free");
    });
  socket.once("close", () => {
    commands.delete(socket);
    if (commands.size === 0) void server.then((started) => linger(started ? LINGER_MS : 0));
  });
}

const path = await socketPath(folder);
if (await tryConnect({ path })) process.exit();
if (path.startsWith("/")) await rm(path, { force: true });
const listener = createServer(serve).listen(path);
// Of two that start together, one loses the socket, and its command finds the other.
await once(listener, "listening").catch(() => process.exit());

const server = startDevServer(binary, folder).then(
  (started) => {
    started.process.once("exit", () => isStopping || void stop());
    return started;
  },
  (error: unknown) => {
    console.error(String(error));
    return undefined;
  },
);
linger(5 * LINGER_MS);
for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, stop);
