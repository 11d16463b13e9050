/** Times the command on a model in the shape of Qwen2.5-7B. It writes 15 GB. */
import { markdownTable } from "markdown-table";
import { emptyFolder, LM_ASSAY, measure } from "./measure.js";
import { megabytes } from "./report.js";
import { writeRandomQwen } from "./rig/random-qwen.js";

const WORK = {
  "arc_easy, 1 document, with hashing the weights": ["--tasks", "arc_easy", "--limit", "1"],
  "arc_easy, 40 documents": ["--tasks", "arc_easy", "--limit", "40"],
  "gsm8k, 8 documents, 8 new tokens each": "--tasks gsm8k --num_fewshot 0 --limit 8 --gen_kwargs max_gen_toks=8".split(
    " ",
  ),
};

export async function* bigModelTables({
  datasets,
  device,
}: {
  datasets: string;
  device: string;
}): AsyncIterable<string> {
  const folder = emptyFolder();
  writeRandomQwen(folder);
  const model = [
    "--model_args",
    `pretrained=${folder},tokenizer=HuggingFaceTB/SmolLM2-135M-Instruct`,
    "--device",
    device,
  ];
  const env = { LM_ASSAY_HOME: emptyFolder(), LM_ASSAY_DATASETS: datasets, HF_HUB_OFFLINE: process.env.HF_HUB_OFFLINE };
  const rows = [["Work", "Seconds", "Peak MB"]];
  for (const [name, flags] of Object.entries(WORK)) {
    const run = await measure([...LM_ASSAY, ...model, ...flags], env);
    rows.push([name, run.seconds.toFixed(0), megabytes(run)]);
  }
  yield markdownTable(rows, { alignDelimiters: false });
}
