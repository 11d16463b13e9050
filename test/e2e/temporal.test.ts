import { createHash } from "node:crypto";
import { chmodSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Client, Connection } from "@temporalio/client";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { create } from "tar";
import { range } from "../../src/collections.js";
import { findTemporal } from "../../src/runtime/temporal-binary.js";
import { lmAssay, PYTHIA, resultsIn, SMALL_METRICS, succeeded, until } from "../support/command.js";
import { folderWith } from "../support/files.js";
import { serve } from "../support/hub-server.js";
import { ownTask } from "../support/own-task.js";
import { BUNDLE, textOf, withUi } from "../support/temporal.js";

Runtime.install({ logger: new DefaultLogger("ERROR") });

test("after the server has stopped, the UI shows the run: an activity for each metric, and no document's text", async () => {
  const [env, output] = [{ LM_ASSAY_HOME: folderWith() }, folderWith()];
  const { args } = ownTask({ keys: "metric_list: [{metric: rouge1}, {metric: contains}, {metric: bert_score}]" });
  const { stderr } = await succeeded(
    lmAssay([...PYTHIA, ...args, "--metric_args", SMALL_METRICS, "-o", output], { env }),
  );
  const link = /http:\S+/.exec(stderr)[0];
  await until(() =>
    fetch(link).then(
      () => false,
      () => true,
    ),
  );

  await withUi(env, async (url, address) => {
    expect(link.startsWith(url)).toBe(true);
    expect((await fetch(link)).status).toBe(200);
    const connection = await Connection.connect({ address });
    const { workflow_id } = resultsIn(output).assay;
    const history = await new Client({ connection }).workflow.getHandle(workflow_id).fetchHistory();
    await connection.close();

    const scheduled = history.events.flatMap(({ activityTaskScheduledEventAttributes: activity }) => activity ?? []);
    expect(scheduled.map(({ activityType }) => activityType.name).join(" ")).toBe(
      "outlineRun fetchModel fetchDataset planRequests fetchMetricModel collectAnswers scoreMetric scoreMetric scoreNeuralMetric aggregate publish",
    );
    expect(scheduled.every(({ retryPolicy }) => retryPolicy.maximumAttempts > 0)).toBe(true);
    const payloads = textOf(history);
    expect(payloads).toContain("own contains");
    expect(payloads).not.toMatch(/Zebrafinch|were normal/);
    await Worker.runReplayHistory({ workflowBundle: BUNDLE }, history, workflow_id);
  });
});

test("a long inference continues as new, and answers each chunk once with two in flight", () =>
  withUi({ LM_ASSAY_HOME: folderWith() }, async (_, address) => {
    const calls = { answered: [], running: 0, most: 0 };
    async function inferChunk({ chunk }) {
      calls.most = Math.max(calls.most, ++calls.running);
      await setTimeout(5);
      calls.running--;
      calls.answered.push(chunk);
      return { requests: 1, faults: [] };
    }
    const connection = await until(() => NativeConnection.connect({ address }).catch(() => undefined));
    const worker = await Worker.create({
      connection,
      taskQueue: "q",
      workflowBundle: BUNDLE,
      activities: { inferChunk },
    });
    const { workflow } = new Client({ connection });
    await worker.runUntil(
      workflow.execute("inference", {
        taskQueue: "q",
        workflowId: "long",
        args: [
          { run: { runId: "r", isShared: false }, plan: "p", stretches: [{ name: "t", chunks: 700, requests: 700 }] },
        ],
      }),
    );
    const { historyLength } = await workflow.getHandle("long").describe();
    await connection.close();
    expect([calls.answered.toSorted((a, b) => a - b), calls.most]).toEqual([range(700), 2]);
    expect(historyLength).toBeLessThan(2000);
  }));

describe("on a machine without Temporal", () => {
  const NAME = `temporal_cli_1.7.0_${process.platform}_${process.arch.replace("x64", "amd64")}.tar.gz`;
  let archive;
  beforeAll(async () => {
    const cwd = folderWith();
    symlinkSync(await findTemporal(() => undefined), join(cwd, "temporal"));
    await create({ cwd, file: join(cwd, NAME), follow: true, gzip: { level: 0 } }, ["temporal"]);
    archive = readFileSync(join(cwd, NAME));
  });

  async function withRelease(checksum, use) {
    const files = {
      [`/v1.7.0/${NAME}`]: archive,
      "/v1.7.0/checksums.txt": `${"0".repeat(64)}  other.zip\n${checksum}  ${NAME}\n`,
    };
    const server = await serve(({ url }, response) => response.writeHead(files[url] ? 200 : 404).end(files[url]));
    const home = folderWith();
    const env = {
      PATH: home,
      HOME: home,
      XDG_CACHE_HOME: home,
      LM_ASSAY_HOME: home,
      LM_ASSAY_TEMPORAL: "",
      LM_ASSAY_TEMPORAL_RELEASES: server.url,
    };
    await use(env).finally(server.close);
  }

  test("the makers' release is downloaded, checked and run", () =>
    withRelease(createHash("sha256").update(archive).digest("hex"), (env) =>
      withUi(env, async (url) => expect((await fetch(url)).status).toBe(200)),
    ));

  test("a release that fails its checksum is not installed", () =>
    withRelease("1".repeat(64), async (env) => {
      expect(await lmAssay(["ui"], { env })).toMatchObject({
        code: 3,
        stderr: expect.stringContaining("does not match its checksum"),
      });
      expect(existsSync(join(env.HOME, "lm-assay/temporal-1.7.0/temporal"))).toBe(false);
    }));

  test("a server that does not start is reported with its own words", async () => {
    const program = join(folderWith({ temporal: "#!/bin/sh\necho disk on fire >&2\n" }), "temporal");
    chmodSync(program, 0o755);
    const result = await lmAssay(["ui"], { env: { LM_ASSAY_TEMPORAL: program, LM_ASSAY_HOME: folderWith() } });
    expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining("disk on fire") });
  });
});
