import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { range } from "../../src/collections.js";
import { fetchLocalModel } from "../../src/models/local-model.js";
import { built } from "../../src/package.js";
import type { Script } from "./scripted-model.js";
import { hubSources } from "./sources.js";

/** The scripted model goes by this one's name and files, and reads none of its weights. */
const NAMESAKE = "EleutherAI/pythia-70m";

export async function fetchNamesake(scratch: string): Promise<void> {
  await fetchLocalModel({ pretrained: NAMESAKE, revision: "main" }, await hubSources(scratch));
}

/** The environment in which a command or a worker runs the scripted model. */
export const scripted = (script: Script = {}): NodeJS.ProcessEnv => ({
  NODE_OPTIONS: `--import=${pathToFileURL(built("bench/rig/script-hook.js"))}`,
  SCRIPT: JSON.stringify(script),
  HF_HUB_OFFLINE: "1",
});

/** Writes the task `quiz`, of four requests a document, on `docs` that have a `label`. Returns the two files. */
export function writeQuizOn(folder: string, docs: object[], prompt: string): { task: string; data: string } {
  const files = { task: join(folder, "quiz.yaml"), data: join(folder, "quiz.jsonl") };
  writeFileSync(files.data, docs.map((doc) => `${JSON.stringify(doc)}\n`).join(""));
  const task = {
    task: "quiz",
    dataset_path: "json",
    dataset_kwargs: { data_files: { test: "quiz.jsonl" } },
    test_split: "test",
    output_type: "multiple_choice",
    doc_to_text: prompt,
    doc_to_choice: [..."ABCD"],
    doc_to_target: "label",
  };
  writeFileSync(files.task, JSON.stringify(task));
  return files;
}

/** Returns the flags that run a quiz of so many documents. */
export function writeQuiz(folder: string, documents: number): string[] {
  const docs = range(documents).map((id) => ({ question: `Which letter goes with ${id}?`, label: id % 4 }));
  return ["--model_args", `pretrained=${NAMESAKE}`, "--tasks", writeQuizOn(folder, docs, "question").task];
}
