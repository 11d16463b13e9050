import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { clearLockedPorts } from "get-port";
import { type DevServer, startDevServer } from "../../src/runtime/dev-server.js";
import { LOOPBACK, readRecord } from "../../src/runtime/rendezvous.js";
import { findTemporal } from "../../src/runtime/temporal-binary.js";
import { isRunning, type Launched, type LaunchOptions, start, until } from "./processes.js";
import { type S3Proxy, startS3Proxy } from "./s3-proxy.js";
import { startS3 } from "./s3-server.js";

/** Temporal, S3 behind a proxy, and workers, as plain processes on loopback. Each process has a home of its own. */
export class Cluster {
  /** The store of the commands and workers that start from now on. */
  store = "s3://evals/store";
  address = "";
  ui = "";
  private temporal: DevServer | undefined;
  private readonly launched: Launched[] = [];

  private constructor(
    private readonly scratch: string,
    readonly proxy: S3Proxy,
    private readonly stopS3: () => Promise<void>,
  ) {}

  static async start(scratch: string): Promise<Cluster> {
    const s3 = await startS3(mkdtempSync(join(scratch, "s3-")));
    const cluster = new Cluster(scratch, await startS3Proxy(process.env.AWS_ENDPOINT_URL!), s3.stop);
    await cluster.startTemporal();
    return cluster;
  }

  /** It comes back on the same ports and database. */
  async startTemporal(): Promise<void> {
    // get-port would else pass over the ports that it gave out last time.
    clearLockedPorts();
    this.temporal ??= await startDevServer(await findTemporal(() => undefined), this.scratch, "ignore");
    const { port, uiPort } = (await readRecord(this.scratch))!;
    [this.address, this.ui] = [`${LOOPBACK}:${port}`, `http://${LOOPBACK}:${uiPort}`];
  }

  get temporalPid(): number | undefined {
    return this.temporal?.process.pid;
  }

  async killTemporal(): Promise<void> {
    await this.temporal?.stop();
    this.temporal = undefined;
  }

  command(args: string[], { env, ...options }: LaunchOptions = {}): Launched {
    const own = {
      TEMPORAL_ADDRESS: this.address,
      TEMPORAL_CONFIG_FILE: join(this.scratch, "none.toml"),
      AWS_ENDPOINT_URL: this.proxy.url,
      LM_ASSAY_STORE: this.store,
      LM_ASSAY_HOME: mkdtempSync(join(this.scratch, "home-")),
    };
    this.launched.push(start(args, { ...options, env: { ...own, ...env } }));
    return this.launched.at(-1)!;
  }

  /** Starts a worker, and waits until it serves. */
  async worker(args: string[], env?: NodeJS.ProcessEnv): Promise<Launched> {
    const worker = this.command(["worker", ...args], { env });
    await until(() => worker.output.stderr.includes("Serving") || !isRunning(worker));
    if (!isRunning(worker)) throw new Error(worker.output.stderr);
    return worker;
  }

  /** Kills every worker and command. */
  async clear(): Promise<void> {
    for (const { child } of this.launched) child.kill("SIGKILL");
    await Promise.all(this.launched.splice(0).map(({ ended }) => ended));
  }

  async stop(): Promise<void> {
    this.proxy.close();
    await Promise.all([this.clear(), this.killTemporal(), this.stopS3()]);
  }
}
