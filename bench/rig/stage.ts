import { join } from "node:path";
import { range } from "../../src/collections.js";
import type { Cluster } from "./cluster.js";
import { isRunning, type Launched, modelProcess, processes, start } from "./processes.js";

export type Victim = "command" | "worker" | "model" | "server" | "supervisor" | "all";

function kill(pid: number | undefined): boolean {
  try {
    return pid !== undefined && process.kill(pid, "SIGKILL");
  } catch {
    return false;
  }
}

/** The processes of one command: on the embedded server in `home`, or on a cluster with some workers. */
export class Stage {
  command: Launched | undefined;
  workers: Launched[] = [];

  constructor(
    private readonly args: string[],
    private readonly env: NodeJS.ProcessEnv,
    private readonly place: { home: string } | { cluster: Cluster; workers: number },
  ) {}

  /** Starts all that is not running, as a user or an orchestrator would. A command that has finished stays so. */
  async revive(): Promise<void> {
    const { args, env, place } = this;
    const isDue = !this.command || (!isRunning(this.command) && this.command.child.exitCode !== 0);
    if ("home" in place) {
      if (isDue) this.command = start(args, { env: { ...env, LM_ASSAY_HOME: place.home } });
      return;
    }
    const { cluster } = place;
    await cluster.startTemporal();
    this.workers = this.workers.filter(isRunning);
    for (const _ of range(place.workers - this.workers.length))
      this.workers.push(cluster.command(["worker", "--drain_seconds", "1"], { env }));
    if (isDue) this.command = cluster.command(args);
  }

  /** Sends SIGKILL, and says whether there was such a process. `pick` chooses among several. */
  async kill(victim: Victim, pick = 0): Promise<boolean> {
    const { place } = this;
    const owners = "home" in place ? [this.command!] : this.workers;
    const owner = owners[pick % owners.length]!;
    if (victim === "all") {
      for (const each of ["model", "supervisor", "server", "command"] as const) await this.kill(each);
      for (const index of this.workers.keys()) await this.kill("worker", index);
      return true;
    }
    if (victim === "model") return kill(modelProcess(owner, "model"));
    if (victim === "command" || victim === "worker") {
      const { child, ended } = victim === "worker" ? owner : this.command!;
      return child.kill("SIGKILL") && Boolean(await ended);
    }
    if ("cluster" in place) return victim === "server" && place.cluster.killTemporal().then(() => true);
    const mark = join(place.home, "temporal", victim === "server" ? "temporal.db" : "");
    return kill(processes().find(({ args }) => args.includes(mark))?.pid);
  }
}
