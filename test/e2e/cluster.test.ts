import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { connect, createSecureServer } from "node:http2";
import { join } from "node:path";
import { Cluster } from "../../bench/rig/cluster.js";
import { fetchNamesake, scripted, writeQuiz, writeQuizOn } from "../../bench/rig/script.js";
import { range } from "../../src/collections.js";
import { openStore } from "../../src/store/open.js";
import { launch, lmAssay, PYTHIA, resultsIn, SMALL_METRICS, samplesIn, succeeded, until } from "../support/command.js";
import { FORMATS, wordsOf } from "../support/contamination.js";
import { describeShared, folderWith, ROOT, SHARED } from "../support/files.js";
import { against, goldenArgs } from "../support/goldens.js";
import { OWN_MODEL, ownTask } from "../support/own-task.js";
import { historiesAt, textOf, withClient } from "../support/temporal.js";

let cluster;
let stores = 0;
beforeAll(async () => {
  await fetchNamesake(folderWith());
  cluster = await Cluster.start(folderWith());
});
beforeEach(() => {
  cluster.store = `s3://evals/store-${stores++}`;
});
afterEach(() => cluster.clear());
afterAll(() => cluster?.stop());

const json = async (args, options) =>
  JSON.parse((await succeeded(cluster.command([...args, "--json"], options).ended)).stdout);
const logged = (output) => ["--log_samples", "--output_path", output];

test("a detached run takes its files along to workers on separate queues, and gives the embedded run's samples", async () => {
  const files = {
    "utils.ts": `import { readFileSync } from "node:fs";
      import { python } from "lm-assay";
      import { shout } from "./lib/shout.js";
      import lead from "lead";
      const end = readFileSync(new URL("./end.txt", import.meta.url), "utf8");
      export const prompt = (doc: { text: string }) => lead + shout(python.split(doc.text).join(" ")) + end;`,
    "lib/shout.ts": "export const shout = (text: string): string => text.toUpperCase();",
    "node_modules/lead/package.json": '{"main": "main.js"}',
    "node_modules/lead/main.js": 'module.exports = "Lo: ";',
    "end.txt": " doctor",
    ".env": "kept at home",
  };
  const keys = "doc_to_text: !function utils.prompt\nmetric_list: [{metric: rouge1}, {metric: bert_score}]";
  const { folder, args: task } = ownTask({ count: 9, keys, files });
  const args = [...PYTHIA, ...task, "--metric_args", SMALL_METRICS];
  const [reference, output] = [folderWith(), folderWith()];
  await succeeded(lmAssay([...args, ...logged(reference)]));

  const submitter = { env: { HF_HUB_CACHE: folderWith(), HF_HUB_OFFLINE: "1", LM_ASSAY_USER: "nightly" } };
  const detached = await succeeded(
    cluster.command([...args, ...logged(output), "--chunk_size", "2", "--detach"], submitter).ended,
  );
  expect(detached.stderr).toContain("No worker serves planning or inference or scoring");
  const id = detached.stdout.trim();
  rmSync(folder, { recursive: true });
  const workers = await Promise.all([
    cluster.worker(["--queues", "planning"], { HF_HUB_CACHE: folderWith(), HF_HUB_OFFLINE: "1" }),
    ...["inference", "inference", "scoring"].map((queue) => cluster.worker(["--queues", queue])),
  ]);
  const { assay } = await json(["wait", id]);
  expect([assay.run_id, assay.failed_metrics]).toEqual([id, []]);
  const close = (sample) => ({ ...sample, bert_score: expect.closeTo(sample.bert_score, 4) });
  expect(samplesIn(output, "own")).toEqual(samplesIn(reference, "own").map(close));
  expect(samplesIn(output, "own")[0].arguments.gen_args_0.arg_0).toMatch(/^Lo: 0. ZEBRA.* doctor$/);

  await withClient(cluster.address, async (client) => {
    const query = `AssayModel = "EleutherAI/pythia-70m" AND AssayTasks = "own" AND AssayStartedBy = "nightly" AND AssayRun = "${id}"`;
    expect((await client.workflow.count(query)).count).toBe(1);
    const { scores, location } = await client.workflow.getHandle(assay.workflow_id).result();
    expect([scores.own["rouge1,none"], location]).toEqual([
      resultsIn(reference).results.own["rouge1,none"],
      expect.stringContaining(cluster.store),
    ]);
    const text = textOf(await historiesAt(client));
    expect(text).toContain("own 3/5");
    expect(text + workers.map(({ output }) => output.stderr)).not.toMatch(/Zebrafinch|test-secret/i);
  });
});

test("workers join, drain and die during a run that two commands share, and its samples are those of any other", async () => {
  const quiz = writeQuiz(folderWith(), 100);
  const [reference, output] = [folderWith(), folderWith()];
  await succeeded(lmAssay([...quiz, ...logged(reference)], { env: { ...scripted(), LM_ASSAY_HOME: folderWith() } }));

  const log = join(folderWith({ log: "" }), "log");
  const env = scripted({ waitMs: 20, log });
  const answered = (count) => until(() => readFileSync(log, "utf8").split("\n").length > count);
  const first = await cluster.worker(["--drain_seconds", "0"], env);
  const copies = [1, 2].map(() => json([...quiz, ...logged(output), "--chunk_size", "37"]));
  await answered(10);
  first.child.kill("SIGTERM");
  await succeeded(first.ended);
  const second = await cluster.worker([], env);
  await answered(120);
  second.child.kill("SIGKILL");
  await Promise.all([1, 2, 3].map(() => cluster.worker([], env)));

  const [one, other] = await Promise.all(copies);
  expect([other, (await json(["runs"])).length]).toEqual([one, 1]);
  expect(samplesIn(output, "quiz")).toEqual(samplesIn(reference, "quiz"));
  const text = textOf(await withClient(cluster.address, historiesAt));
  expect(text).toMatch(/Its worker was asked to stop/);
  expect(text).toMatch(/Its worker \S+ has died/);
  expect(text).toMatch(/quiz \d+\/11 \(attempt 2\)/);
});

describeShared("on two workers and in small chunks", () => {
  test("a real model matches lm-eval's golden output", async () => {
    const golden = join(SHARED, "golden/choice-gpt2");
    await Promise.all([cluster.worker([]), cluster.worker(["--queues", "inference"])]);
    const run = (args, options) => cluster.command([...args, "--chunk_size", "7"], options).ended;
    expect(await against(golden, goldenArgs(golden), run)).toBe("match");
  });
});

test("a queue with no worker is named, Ctrl-C leaves the run alone, and it can be cancelled", async () => {
  const quiz = writeQuiz(folderWith(), 2);
  await cluster.worker(["--queues", "planning,scoring"]);
  expect(await cluster.command([...quiz, "--worker_wait", "1"]).ended).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/Error: No worker serves inference; .* stays on the cluster/),
  });
  const waiting = cluster.command(["wait", "latest"]);
  await until(() => waiting.output.stderr.includes("No worker"));
  waiting.child.kill("SIGINT");
  expect(await waiting.ended).toMatchObject({ code: 3, stderr: expect.stringContaining("lm-assay cancel") });
  expect(await json(["status", "latest"])).toMatchObject({ state: "running", unserved: ["inference"] });
  await cluster.clear();
  expect((await json(["cancel", "latest"])).state).toBe("cancelled");
});

test("a worker with another store refuses the run", async () => {
  await cluster.worker(["--store", folderWith()]);
  expect(await cluster.command(writeQuiz(folderWith(), 1)).ended).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("give the command and all workers one --store"),
  });
});

/** Stands before Temporal on loopback as a hosted service would: with TLS, and only for callers with the key. */
async function gateway(key) {
  const cwd = folderWith();
  const request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=localhost -days 1";
  const extensions = ["subjectAltName=DNS:localhost", "basicConstraints=CA:FALSE"].flatMap((each) => ["-addext", each]);
  execFileSync("openssl", [...request.split(" "), ...extensions], { cwd, stdio: "ignore" });
  const behind = connect(`http://${cluster.address}`);
  const server = createSecureServer({ key: readFileSync(join(cwd, "key")), cert: readFileSync(join(cwd, "cert")) });
  server.on("stream", (stream, headers) => {
    stream.on("error", () => undefined);
    if (headers.authorization !== `Bearer ${key}`)
      return stream.respond({ "content-type": "application/grpc", "grpc-status": 16 }, { endStream: true });
    const onward = behind.request({ ...headers, ":scheme": "http" }).on("error", () => undefined);
    const trailers = {};
    onward.on("trailers", (given) => Object.assign(trailers, given));
    onward.on("response", (given) => {
      if (stream.destroyed) return;
      const endStream = "grpc-status" in given;
      stream.respond(given, { endStream, waitForTrailers: !endStream });
      if (!endStream) onward.pipe(stream.on("wantTrailers", () => stream.sendTrailers(trailers)));
    });
    stream.on("close", () => onward.close()).pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const env = {
    TEMPORAL_ADDRESS: `127.0.0.1:${server.address().port}`,
    TEMPORAL_TLS_SERVER_NAME: "localhost",
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: join(cwd, "cert"),
    TEMPORAL_API_KEY: key,
  };
  return { env, close: () => [server.close(), behind.destroy()] };
}

test("the library runs on a service with TLS, an API key and a namespace, which are all checked", async () => {
  const { env: secured, close } = await gateway("key-0123456789");
  const env = { ...secured, TEMPORAL_NAMESPACE: "team" };
  const quiz = writeQuiz(folderWith(), 2);
  try {
    expect((await cluster.command(quiz, { env }).ended).stderr).toContain('has no namespace "team"');
    const denied = await cluster.command(quiz, { env: { ...env, TEMPORAL_API_KEY: "wrong-0123456789" } }).ended;
    expect([denied.code, denied.stderr.includes("wrong-0123")]).toEqual([2, false]);

    await withClient(cluster.address, ({ workflowService }) =>
      workflowService.registerNamespace({ namespace: "team", workflowExecutionRetentionPeriod: { seconds: 86400 } }),
    );
    const program = `import * as assay from ${JSON.stringify(join(ROOT, "dist/src/index.js"))};
      const stop = new AbortController();
      const working = assay.worker({ signal: stop.signal });
      const { run_id } = await assay.submit({ model_args: ${JSON.stringify(quiz[1])}, tasks: ${JSON.stringify(quiz[3])} });
      const { samples } = await assay.wait(run_id);
      const rescored = await assay.rescore(run_id);
      stop.abort();
      await working;
      console.log(samples.quiz.length, rescored.assay.requests.reused, (await assay.status(run_id)).state,
        (await assay.runs()).length, (await assay.results(run_id)).assay.run_id === run_id);`;
    const own = {
      ...env,
      ...scripted(),
      LM_ASSAY_STORE: folderWith(),
      TEMPORAL_CONFIG_FILE: join(folderWith(), "none"),
    };
    const { stdout } = await succeeded(
      launch(process.execPath, ["main.mjs"], { cwd: folderWith({ "main.mjs": program }), env: own }).ended,
    );
    expect(stdout).toBe("2 8 finished 2 true\n");
  } finally {
    close();
  }
});

test("workers scan a corpus in S3 through an outage, and no history holds its words", async () => {
  const folder = folderWith();
  const docs = range(6).map((id) => ({ question: wordsOf(`secret${id}`, 14), label: 0 }));
  const { task } = writeQuizOn(folder, docs, "question");
  const bucket = await openStore("s3://evals");
  for (const [at, [name, write]] of Object.entries(FORMATS).entries()) {
    const bytes = Buffer.from(write(["other words", docs[at].question]));
    await bucket.put(`train/${name}`, [bytes]);
  }
  await bucket.put("train-old/c.txt", docs[5].question);
  const check = (source) => ["decontaminate", "-t", task, "--decontamination_corpus", source];

  await cluster.worker(["--queues", "planning"]);
  const waiting = cluster.command([...check("s3://evals/train"), "--json"]);
  await until(() => waiting.output.stderr.includes("Scanning the corpus"));
  expect(waiting.output.stderr).toContain("No worker serves scanning");
  await Promise.all([cluster.worker(["--queues", "scanning"]), cluster.proxy.disrupt("fail", 2)]);
  const { flagged_docs } = JSON.parse((await succeeded(waiting.ended)).stdout).tasks.quiz;
  expect(flagged_docs).toMatchObject(
    Object.keys(FORMATS).map((name) => ({ file: `s3://evals/train/${name}`, line: 2 })),
  );
  expect((await json(check("s3://evals/train*/*.txt"))).tasks.quiz.flagged).toBe(2);
  for (const source of ["s3://evals/none", "s3://no-bucket/train"])
    expect(await cluster.command(check(source)).ended).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(source),
    });
  expect(textOf(await withClient(cluster.address, historiesAt))).not.toContain("secret0");
});

test("a user's model travels to the workers", async () => {
  const [folder, output] = [folderWith(OWN_MODEL), folderWith()];
  const args = ["--model", "model.mjs", "-a", "mark=?", ...ownTask().args, ...logged(output), "--detach"];
  const { stdout } = await succeeded(cluster.command(args, { cwd: folder }).ended);
  rmSync(folder, { recursive: true });
  await Promise.all([cluster.worker([]), cluster.worker(["--queues", "inference"])]);
  await json(["wait", stdout.trim()]);
  expect(samplesIn(output, "own")[0].resps).toEqual([["0. ZEBRAFINCH 0. THE NURSE SAID THAT THE?"]]);
});
