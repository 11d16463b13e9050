import { join } from "node:path";
import { range } from "../src/collections.js";
import { fetchMetricModel } from "../src/metrics/neural/metric-model.js";
import { fetchLocalModel } from "../src/models/local-model.js";
import { bertScoreOperations, modelOperations, productRate } from "./limit.js";
import { emptyFolder, LM_ASSAY, type Measurement, measure } from "./measure.js";
import { samplesIn, scoreGap } from "./outputs.js";
import { hubSources } from "./rig/sources.js";
import { isFloat32, type Workload } from "./workloads.js";

export interface Settings {
  /** lm-eval's command, and the folder of the tasks that it runs in place of broken ones. */
  peer: string;
  peerTasks: string;
  datasets: string;
  /** Those to try for lm-eval, in place of each workload's own. */
  batchSizes?: number[];
  fp32: boolean;
  /** How many times lm-assay runs. */
  runs: number;
}

export interface Comparison {
  workload: Workload;
  ours: Measurement;
  /** Our command once more, with all its work stored. */
  again: Measurement;
  shipped: Measurement & { batchSize: number };
  fp32?: Measurement & { scoreGap: number };
  /** The seconds that the products with the weights alone would take, and the rate that this assumes. */
  limit: { seconds: number; gigaflops: number };
}

/** lm-eval crashes on its own version of this task. */
const PEER_TASKS: Record<string, string> = { mediqa_qa2019_perplexity: "mediqa_perplexity_peer" };
const BERT_SCORED = "mediqa_qa2019";

type Run = Measurement & { output: string };

async function run(command: string[], { documents, flags }: Workload, env?: NodeJS.ProcessEnv): Promise<Run> {
  const output = emptyFolder();
  const common = ["--limit", `${documents}`, ...flags, "--device", "cpu", "--log_samples", "--output_path", output];
  const { seconds, megabytes } = await measure([...command, ...common], env);
  return { seconds, megabytes, output };
}

function runOurs(workload: Workload, { datasets }: Settings, home: string): Promise<Run> {
  const args = ["--model_args", `pretrained=${workload.model}`, "--tasks", workload.task];
  // lm-eval's BLEURT is NaN without its own packages, so ours is made to be.
  const command = [...LM_ASSAY, ...args, "--metric_args", `bleurt.model=${join(emptyFolder(), "none")}`];
  return run(command, workload, { LM_ASSAY_HOME: home, LM_ASSAY_DATASETS: datasets });
}

function runPeer(workload: Workload, settings: Settings, dtype: string, batchSize: number): Promise<Run> {
  const own = PEER_TASKS[workload.task];
  const args = [
    ...["--model_args", `pretrained=${workload.model},dtype=${dtype}`, "--batch_size", `${batchSize}`],
    ...(own ? ["--include_path", settings.peerTasks, "--tasks", own] : ["--tasks", workload.task]),
  ];
  return run([settings.peer, ...args], workload);
}

/** Untimed runs in which lm-eval may install itself, converts the data sets and fetches its metrics' files. */
export async function warmPeer(workloads: Workload[], settings: Settings): Promise<void> {
  const tasks = new Set(workloads.map(({ task }) => PEER_TASKS[task] ?? task));
  const command = [settings.peer, "--model", "dummy", "--limit", "1", "--output_path", emptyFolder()];
  const online = { HF_HUB_OFFLINE: process.env.HF_HUB_OFFLINE };
  const all = ["--include_path", settings.peerTasks, "--tasks", [...tasks].join(","), "--predict_only"];
  await measure([...command, ...all], online);
  if (tasks.has(BERT_SCORED)) await measure([...command, "--tasks", BERT_SCORED], online);
}

const bySeconds = (a: Run, b: Run): number => a.seconds - b.seconds;

/** Times one workload. Our runs go on both sides of lm-eval's, so that a drift in the machine's speed meets both. */
export async function compare(workload: Workload, settings: Settings): Promise<Comparison> {
  const sources = await hubSources(emptyFolder());
  const model = await fetchLocalModel({ pretrained: workload.model, revision: "main" }, sources);
  const scorer = workload.task === BERT_SCORED ? await fetchMetricModel("bert_score", {}, sources) : undefined;
  const rate = await productRate(model);

  const runs: Run[] = [];
  let home = "";
  async function timeOurs(count: number): Promise<void> {
    for (const _ of range(count)) {
      home = emptyFolder();
      runs.push(await runOurs(workload, settings, home));
    }
  }
  await timeOurs(Math.ceil(settings.runs / 2));
  const tries: (Run & { batchSize: number })[] = [];
  for (const batchSize of settings.batchSizes ?? [workload.batchSize])
    tries.push({ ...(await runPeer(workload, settings, "auto", batchSize)), batchSize });
  await timeOurs(Math.floor(settings.runs / 2));
  const again = await runOurs(workload, settings, home);
  const shipped = tries.sort(bySeconds)[0]!;
  const ours = runs.sort(bySeconds)[runs.length >> 1]!;
  if (scoreGap(ours.output, shipped.output) === Number.POSITIVE_INFINITY)
    throw new Error(`On ${workload.name} only one program computed some metric, so their times cannot be compared`);
  const fp32 = isFloat32(workload)
    ? shipped
    : settings.fp32 && (await runPeer(workload, settings, "float32", shipped.batchSize));

  const samples = samplesIn(ours.output);
  const operations =
    (await modelOperations(model, samples)) + (scorer ? await bertScoreOperations(scorer, samples) : 0);
  return {
    workload,
    ours,
    again,
    shipped,
    ...(fp32 && { fp32: { ...fp32, scoreGap: scoreGap(ours.output, fp32.output) } }),
    limit: { seconds: operations / rate, gigaflops: rate / 1e9 },
  };
}
