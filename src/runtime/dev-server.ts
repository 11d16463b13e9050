import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { randomInt } from "node:crypto";

import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import getPort from "get-port";
import { writeWhole } from "../files.js";
import { LOOPBACK, readRecord, recordPath, type ServerRecord, tryConnect } from "./rendezvous.js";

const POLL_MS = 10;

const SETTINGS = [
  ["--sqlite-pragma", "journal_mode=WAL"],
  ["--sqlite-pragma", "synchronous=NORMAL"],
  // With their defaults, each activity waits about 90 ms to start and each retry a second.
  ["--dynamic-config-value", "history.transferProcessorMaxPollRPS=1000"],
  ["--dynamic-config-value", 'history.timerProcessorMaxTimeShift="10ms"'],
  ["--dynamic-config-value", "frontend.enableServerVersionCheck=false"],
].flat();

export interface DevServer {
  process: ChildProcess;
  stop(): Promise<void>;
}

async function isListening(port: number): Promise<boolean> {
  return (await tryConnect({ host: LOOPBACK, port }))?.destroy() !== undefined;
}

/** Ends the server of a supervisor that was killed. Its ports still being open shows that the pid is still its own. */
async function stopOrphan(folder: string): Promise<void> {
  const { pid, port, uiPort } = (await readRecord(folder)) ?? {};
  if (!pid || !(await isListening(port!)) || !(await isListening(uiPort!))) return;
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    return;
  }
  while (await isListening(port!)) await setTimeout(POLL_MS);
}

/** Starts Temporal's dev server on the database in `folder`, and resolves once its ports are open. */
export async function startDevServer(
  binary: string,
  folder: string,
  stdio: StdioOptions = "inherit",
): Promise<DevServer> {
  await stopOrphan(folder);
  // The same ports as last time, if they are free, keep old links to the UI working.
  const first = launch(binary, folder, stdio, await readRecord(folder));
  // Another program can take a port between our choosing it and the server's binding it.
  return first.catch(() => launch(binary, folder, stdio)).catch(() => launch(binary, folder, stdio));
}

/** A free port below the range from which the system hands out ports unasked, as it does for the server's inner ones. */
const freePort = (preferred = randomInt(20_000, 32_000)): Promise<number> =>
  getPort({ host: LOOPBACK, port: preferred });

async function launch(binary: string, folder: string, stdio: StdioOptions, last?: ServerRecord): Promise<DevServer> {
  const [port, uiPort] = [await freePort(last?.port), await freePort(last?.uiPort)];
  const addresses = ["--ip", LOOPBACK, "--ui-ip", LOOPBACK, "--port", `${port}`, "--ui-port", `${uiPort}`];
  const server = spawn(
    binary,
    ["server", "start-dev", "--db-filename", join(folder, "temporal.db"), ...addresses, ...SETTINGS],
    {
      stdio,
      env: { ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: "1" },
    },
  );
  let hasEnded = false;
  const ended = new Promise((resolve) => server.once("exit", resolve).once("error", resolve)).then(() => {
    hasEnded = true;
  });
  const record = (pid: number | undefined): Promise<void> =>
    writeWhole(recordPath(folder), JSON.stringify({ pid, port, uiPort }));
  await record(server.pid);
  while (!((await isListening(port)) && (await isListening(uiPort)))) {
    if (hasEnded) throw new Error(`${binary} ended before it was ready`);
    await setTimeout(POLL_MS);
  }
  return {
    process: server,
    async stop() {
      // The database is safe against this, and a polite stop would keep the next command waiting for seconds.
      server.kill("SIGKILL");
      await ended;
      if (await readRecord(folder)) await record(undefined);
    },
  };
}
