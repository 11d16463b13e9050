import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { Argument, Command, InvalidArgumentError } from "commander";
import { type Comparison, compare, type Settings, warmPeer } from "./compare.js";
import { featureTables } from "./features.js";
import { chart, machine, table } from "./report.js";
import { SUITES } from "./workloads.js";

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a positive integer.");
  return Number(text);
}

const program = new Command("npm run bench --")
  .description("Times lm-assay beside lm-eval, whole command against whole command.")
  .addArgument(new Argument("[suite]").choices([...Object.keys(SUITES), "features"]).default("main"))
  .option("--only <workload...>", "some of the suite's workloads")
  .option("--peer <command>", "the program that runs lm-eval", "../shared/peer/lm-eval")
  .option("--peer-tasks <folder>", "the tasks that lm-eval runs in place of broken ones", "../shared/peer/tasks")
  .option("--datasets <folder>", "lm-assay's LM_ASSAY_DATASETS", "../shared/hub/datasets")
  .option("--batch-sizes <n,n>", "lm-eval's batch sizes to try; the best counts", (text) => text.split(",").map(count))
  .option("--no-fp32", "time lm-eval only as shipped")
  .option("--runs <n>", "runs of lm-assay; the median counts", count, 3)
  .option("--chart <file>", "also write a chart, as SVG")
  .parse();
const [suite] = program.processedArgs as [string];
const options = program.opts<Settings & { only?: string[]; chart?: string }>();

console.log(`${machine()}\n`);
if (suite === "features") {
  for await (const text of featureTables()) console.log(`${text}\n`);
} else {
  const names = SUITES[suite]!.map(({ name }) => name);
  const stray = options.only?.find((name) => !names.includes(name));
  if (stray) program.error(`error: ${suite} has no workload ${stray}; it has ${names.join(", ")}`);
  const workloads = SUITES[suite]!.filter(({ name }) => options.only?.includes(name) ?? true);
  // lm-eval runs in another folder.
  const settings = { ...options, peerTasks: resolve(options.peerTasks) };
  await warmPeer(workloads, settings);
  const comparisons: Comparison[] = [];
  for (const workload of workloads) {
    comparisons.push(await compare(workload, settings));
    console.error(table(comparisons).split("\n").at(-1));
  }
  const rates = comparisons.map(({ limit }) => Math.round(limit.gigaflops));
  console.log(`${table(comparisons)}\n\nMatrix products: ${Math.min(...rates)} to ${Math.max(...rates)} GFLOP/s`);
  if (options.chart) writeFileSync(options.chart, chart(comparisons));
}
