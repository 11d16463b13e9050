import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { built } from "../../src/package.js";

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Launched {
  child: ChildProcess;
  output: Omit<Ended, "code">;
  ended: Promise<Ended>;
}

export interface LaunchOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
}

export function launch(program: string, args: string[], { cwd = built(".."), env }: LaunchOptions = {}): Launched {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  return { child, output, ended: new Promise((resolve) => child.on("close", (code) => resolve({ code, ...output }))) };
}

/** Starts lm-assay's command. */
export const start = (args: string[], options?: LaunchOptions): Launched =>
  launch(process.execPath, [built("src/cli/main.js"), ...args], options);

export const isRunning = ({ child }: Launched): boolean => child.exitCode === null && child.signalCode === null;

/** Fails with the command's stderr unless it exits with 0. */
export async function succeeded(ended: Promise<Ended>): Promise<Ended> {
  const result = await ended;
  if (result.code !== 0) throw new Error(`The command exited with ${result.code}:\n${result.stderr}`);
  return result;
}

export async function until<T>(check: () => T | Promise<T>, seconds = 120): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await setTimeout(20)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`Still not so after ${seconds} s: ${check}`);
}

export function processes(): { pid: number; parent: number; args: string[] }[] {
  const listing = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  const rows = listing
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/));
  const living = rows.filter((words) => !words[2]!.startsWith("Z"));
  return living.map((words) => ({ pid: Number(words[0]), parent: Number(words[1]), args: words.slice(3) }));
}

/** The pid of the process in which `owner` runs the model of this role, if there is one now. */
export const modelProcess = (owner: Launched, role: string): number | undefined =>
  processes().find(({ parent, args }) => parent === owner.child.pid && args.at(-1) === role)?.pid;
