/** The suites `faults` and `scale`, which run a scripted model on real servers. */
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Client, Connection } from "@temporalio/client";
import { markdownTable } from "markdown-table";
import { range } from "../src/collections.js";
import { S3Store } from "../src/store/s3.js";
import { strikeRuns } from "./faults.js";
import { emptyFolder } from "./measure.js";
import { Cluster } from "./rig/cluster.js";
import { type Launched, modelProcess, succeeded, until } from "./rig/processes.js";
import { fetchNamesake, scripted, writeQuiz } from "./rig/script.js";
import { Stage, type Victim } from "./rig/stage.js";

const table = (rows: (string | number)[][]): string =>
  markdownTable(
    rows.map((row) => row.map(String)),
    { alignDelimiters: false },
  );

async function* onCluster(suite: (cluster: Cluster) => AsyncIterable<string>): AsyncIterable<string> {
  await fetchNamesake(emptyFolder());
  const cluster = await Cluster.start(emptyFolder());
  try {
    // For its first 20 s SeaweedFS holds back every write but one. That is no part of what is timed.
    await new S3Store("s3://evals").put("settled", "yes");
    yield* suite(cluster);
  } finally {
    await cluster.stop();
  }
}

/** Repeats this program with a small file system of its own, which goes when it ends. Undefined if that is not allowed. */
export function withOwnDisk(): number | undefined {
  const script = 'mount -t tmpfs -o size=128m disk "$0" && exec "$@"';
  const disk = emptyFolder();
  const inside = (...command: string[]): string[] => [
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    script,
    disk,
    ...command,
  ];
  if (spawnSync("unshare", inside("true")).status !== 0) return undefined;
  return spawnSync("unshare", inside(...process.argv, "--disk", disk), { stdio: "inherit" }).status ?? 1;
}

export function faultTables(options: {
  seed: number;
  faults: number;
  outage: number;
  disk?: string;
}): AsyncIterable<string> {
  return onCluster(async function* (cluster) {
    const { seed, faults, outage, disk } = options;
    const { struck, runs } = await strikeRuns(cluster, {
      seed,
      faults,
      disk,
      outageSeconds: outage,
      scratch: emptyFolder(),
    });
    yield table([["Fault", "Times"], ...struck]);
    yield `All ${runs} runs ended with a clean run's files.${disk ? "" : " No disk was filled: that takes unshare."}`;
  });
}

async function seconds(command: Launched): Promise<number> {
  const start = performance.now();
  await succeeded(command.ended);
  return (performance.now() - start) / 1000;
}

function peakMegabytes(pid: number | undefined): number {
  return Math.round(Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) / 1024);
}

async function longestHistory({ address }: Cluster, since: Date): Promise<number> {
  const connection = await Connection.connect({ address });
  let longest = 0;
  for await (const { historyLength, startTime } of new Client({ connection }).workflow.list())
    if (startTime >= since) longest = Math.max(longest, historyLength);
  await connection.close();
  return longest;
}

async function timeSize(cluster: Cluster, requests: number): Promise<(string | number)[]> {
  const since = new Date();
  cluster.store = `s3://evals/size-${requests}`;
  const worker = await cluster.worker([], scripted());
  const args = [...writeQuiz(emptyFolder(), requests / 4), "--log_samples", "--output_path", `${cluster.store}/out`];
  const time = await seconds(cluster.command(args));
  const memory = [worker.child.pid, modelProcess(worker, "model"), cluster.temporalPid].map(peakMegabytes);
  await cluster.clear();
  const longest = await longestHistory(cluster, since);
  return [requests.toLocaleString("en"), time.toFixed(1), Math.round(requests / time), longest, memory.join(" / ")];
}

const WAITING_DOCS = 768;

async function timeWorkers(cluster: Cluster, count: number, waitMs: number): Promise<number> {
  cluster.store = `s3://evals/workers-${count}-${waitMs}`;
  const env = scripted({ waitMs });
  await Promise.all(range(count).map((at) => cluster.worker(at > 0 ? ["--queues", "inference"] : [], env)));
  const time = await seconds(cluster.command(writeQuiz(emptyFolder(), WAITING_DOCS)));
  await cluster.clear();
  return time;
}

const RESUMED_WAIT_MS = 10;

/** The seconds from a kill to the next answer, when all is restarted at once, and the seconds of work done twice. */
async function timeResume(cluster: Cluster | undefined, victim: Victim): Promise<string[]> {
  const home = emptyFolder();
  const log = join(home, "log");
  if (cluster) cluster.store = `s3://evals/resume-${victim}`;
  const env = scripted({ waitMs: RESUMED_WAIT_MS, log });
  const stage = new Stage(writeQuiz(home, 90), env, cluster ? { cluster, workers: 1 } : { home });
  const answers = (): string[][] =>
    readFileSync(log, { encoding: "utf8", flag: "a+" })
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split(" "));
  await stage.revive();
  await until(() => answers().length > 170);
  await stage.kill(victim);
  const killedAt = Date.now();
  await setTimeout(50);
  const before = answers().length;
  await until(async () => {
    await stage.revive();
    return stage.command!.child.exitCode === 0;
  });
  await cluster?.clear();
  const all = answers();
  const pause = Math.max(
    ...all.slice(before).map(([time], at) => Number(time) - (at ? Number(all[before + at - 1]![0]) : killedAt)),
  );
  const twice = all.length - new Set(all.map(([, hash]) => hash)).size;
  return [
    `${cluster ? "cluster" : "embedded"}: ${victim}`,
    ...[pause, twice * RESUMED_WAIT_MS].map((ms) => (ms / 1000).toFixed(1)),
  ];
}

export const SCALE_PARTS = ["resume", "size", "workers"];

export function scaleTables(parts: string[]): AsyncIterable<string> {
  return onCluster(async function* (cluster) {
    if (parts.includes("resume")) {
      const rows = [["Killed", "Pause, s", "Work done twice, s"]];
      for (const victim of ["command", "model", "server", "all"] as const)
        rows.push(await timeResume(undefined, victim));
      for (const victim of ["worker", "server", "all"] as const) rows.push(await timeResume(cluster, victim));
      yield table(rows);
    }
    if (parts.includes("size")) {
      const head = ["Requests", "Seconds", "Requests/s", "Longest history", "Peak MB: worker / model / Temporal"];
      yield table([head, await timeSize(cluster, 100_000), await timeSize(cluster, 1_000_000)]);
    }
    if (parts.includes("workers")) {
      const rows = [["Wait, ms", "1 worker, s", "8 workers, s", "The waits alone, s", "Ratio"]];
      for (const waitMs of [60, 120]) {
        const [eight, one] = [await timeWorkers(cluster, 8, waitMs), await timeWorkers(cluster, 1, waitMs)];
        const times = [one, eight, (4 * WAITING_DOCS * waitMs) / 8000].map((time) => time.toFixed(1));
        rows.push([`${waitMs}`, ...times, `${(one / eight).toFixed(2)}x`]);
      }
      yield table(rows);
    }
  });
}
