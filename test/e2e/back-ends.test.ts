import { readFileSync } from "node:fs";
import { join } from "node:path";
import { range } from "../../src/collections.js";
import { serveApi } from "../support/api-server.js";
import { changed, checkpoint, fetchTiny, tokenizer } from "../support/checkpoints.js";
import { filesIn, lmAssay, resultsIn, samplesIn, succeeded } from "../support/command.js";
import { folderWith, jsonl } from "../support/files.js";
import { serveHub } from "../support/hub-server.js";
import { OWN_MODEL, ownTask } from "../support/own-task.js";
import { describeVulkan } from "../support/vulkan.js";

const api = await serveApi(await fetchTiny(checkpoint("qwen2")));
afterAll(api.close);

const docs = range(6).map((at) => ({ text: "abcdefghijk".slice(at), answer: "ab" }));
const letters = (keys) => ownTask({ keys, files: { "docs.jsonl": jsonl(docs) } }).args;
const SCORING = letters("output_type: loglikelihood\nmetric_list: [{metric: acc}]");
const local = (pretrained = checkpoint("qwen2")) => ["-a", `pretrained=${pretrained},tokenizer=${tokenizer}`];
const served = (model, more = "") => [
  "--model",
  model,
  "-a",
  `model=m,base_url=${api.url}/v1/completions,tokenizer=${tokenizer}${more}`,
];

async function run(args, env) {
  const output = folderWith();
  const ended = await succeeded(lmAssay([...args, "--log_samples", "-o", output], { env }));
  return { ...ended, output, ...resultsIn(output), answers: samplesIn(output, "own").map(({ resps }) => resps[0][0]) };
}

test("a server's run keeps its key to itself, goes on after a failure, and is reused only under --use_cache", async () => {
  const env = { LM_ASSAY_HOME: folderWith() };
  const args = [...served("local-completions", ",api_key=sk-very-secret,max_retries=1"), ...letters()];
  api.fault = ({ prompt }, response) =>
    prompt[0] === 3 && response.writeHead(500).end('{"error": "no sk-very-secret"}');
  const failed = await lmAssay(args, { env });
  expect([failed.code, failed.stderr]).toEqual([
    3,
    expect.stringMatching(/Task own, document 2: The server .* answered 500/),
  ]);
  api.fault = undefined;
  const resumed = await run(args, env);
  expect(resumed.answers).toEqual((await run([...local(), ...letters()], env)).answers);
  expect(api.requests.at(-1).headers.authorization).toBe("Bearer sk-very-secret");
  const stored = [env.LM_ASSAY_HOME, resumed.output]
    .flatMap(filesIn)
    .filter((path) => /\.(json|db|db-wal|log)$/.test(path));
  expect([failed.stderr, resumed.stdout, ...stored.map((path) => readFileSync(path, "latin1"))].join()).not.toContain(
    "very-secret",
  );

  const reused = [];
  for (const more of [[], ["--use_cache", "v1"], ["--use_cache", "v1"]])
    reused.push((await run([...args, ...more], env)).assay.requests.reused);
  expect(reused).toEqual([0, 0, 6]);
});

test("a run that failed sends only the request that is missing", async () => {
  const args = [...served("local-completions", ",max_retries=1"), ...SCORING];
  api.fault = ({ prompt }, response) => prompt[0] === 3 && response.destroy();
  expect((await lmAssay(args)).code).toBe(3);
  Object.assign(api, { fault: undefined, requests: [] });
  await succeeded(lmAssay(args));
  expect(api.requests).toHaveLength(1);
});

test("a chat server gets messages, and a task that it cannot do is refused before any request", async () => {
  const chat = [...served("local-chat-completions"), "--apply_chat_template"];
  await run([...chat, ...letters(), "--system_instruction", "kk"]);
  expect(api.requests.at(-1).body.messages).toEqual([
    { role: "system", content: "kk" },
    { role: "user", content: "fghijk" },
  ]);
  api.requests = [];
  expect(await lmAssay([...chat, ...SCORING])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("use --model local-completions"),
  });
  expect(api.requests).toEqual([]);
});

test("a module is a model, and what it cannot answer is named", async () => {
  const model = ["--model", join(folderWith(OWN_MODEL), "model.mjs"), "-a", "mark=!"];
  const { answers, model_name, assay } = await run([...model, ...letters()]);
  expect([answers[0], model_name, assay.device]).toEqual(["ABCDEFGHIJK!", "model.mjs", null]);
  expect(await lmAssay([...model, ...SCORING])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("logprob is not valid"),
  });
});

test("a pickle at a revision, and an export with its data in a file of its own, run from the Hub", async () => {
  const repository = (name) =>
    Object.fromEntries(filesIn(checkpoint(name)).map((path) => [`o/m/${path.split("/").at(-1)}`, readFileSync(path)]));
  const hub = await serveHub({ step1: folderWith(repository("pickle")), main: folderWith(repository("exported")) });
  const env = { HF_ENDPOINT: hub.url, HF_HUB_CACHE: folderWith() };
  try {
    for (const [revision, name] of [
      ["step1", "pickle"],
      ["main", "exported"],
    ]) {
      const fetched = await run([...local(`o/m,revision=${revision}`), ...SCORING], env);
      expect(fetched.answers).toEqual((await run([...local(changed(name, {})), ...SCORING, "--fresh"])).answers);
    }
  } finally {
    await hub.close();
  }
});

test("a device that is missing is an error that says how to get it", async () => {
  const { code, stderr } = await lmAssay([...local(), ...SCORING, "--device", "cuda:99"]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/cuda:99 cannot be used.*--onnxruntime-node-install/)]);
});

describeVulkan("with a software renderer", () => {
  test("WebGPU runs in float16 when asked, and auto and doctor know it for what it is", async () => {
    const cpu = await run([...local(), ...SCORING]);
    const gpu = await run([...local(`${checkpoint("qwen2")},dtype=float16`), ...SCORING, "--device", "webgpu"]);
    expect([cpu.assay.device, gpu.assay]).toEqual([
      "cpu",
      expect.objectContaining({ device: "webgpu", precision: "float16" }),
    ]);
    const gaps = gpu.answers.map(([logprob], at) => Math.abs(logprob - cpu.answers[at][0]));
    expect([Math.max(...gaps) > 1e-5, Math.max(...gaps) < 0.1]).toEqual([true, true]);

    const findings = JSON.parse((await succeeded(lmAssay(["doctor", "--json"]))).stdout);
    const found = Object.fromEntries(findings.map(({ part, ...rest }) => [part, rest]));
    expect(found).toMatchObject({
      webgpu: { ok: true },
      auto: { detail: "cpu" },
      server: { ok: true },
      store: { ok: true },
    });
    expect(found.webgpu.detail).toContain("software renderer");
  });
});
