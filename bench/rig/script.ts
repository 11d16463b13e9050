import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { range } from "../../src/collections.js";
import { Hub } from "../../src/hub/hub.js";
import { hubSettings } from "../../src/hub/settings.js";
import { fetchLanguageModel } from "../../src/models/language-model.js";
import { built } from "../../src/package.js";
import { FolderStore } from "../../src/store/folder.js";
import type { Script } from "./scripted-model.js";

/** The scripted model goes by this one's name and files, and reads none of its weights. */
const NAMESAKE = "EleutherAI/pythia-70m";

export async function fetchNamesake(scratch: string): Promise<void> {
  const sources = { hub: new Hub(await hubSettings()), store: new FolderStore(scratch), cwd: scratch };
  await fetchLanguageModel({ pretrained: NAMESAKE, revision: "main" }, sources);
}

/** The environment in which a command or a worker runs the scripted model. */
export const scripted = (script: Script = {}): NodeJS.ProcessEnv => ({
  NODE_OPTIONS: `--import=${pathToFileURL(built("bench/rig/script-hook.js"))}`,
  SCRIPT: JSON.stringify(script),
  HF_HUB_OFFLINE: "1",
});

/** Writes the task `quiz`, of four requests a document, and returns the flags that run it. */
export function writeQuiz(folder: string, documents: number): string[] {
  const lines = range(documents).map((id) => `{"question": "Which letter goes with ${id}?", "label": ${id % 4}}\n`);
  writeFileSync(join(folder, "quiz.jsonl"), lines.join(""));
  const task = {
    task: "quiz",
    dataset_path: "json",
    dataset_kwargs: { data_files: { test: "quiz.jsonl" } },
    test_split: "test",
    output_type: "multiple_choice",
    doc_to_text: "question",
    doc_to_choice: [..."ABCD"],
    doc_to_target: "label",
  };
  writeFileSync(join(folder, "quiz.yaml"), JSON.stringify(task));
  return ["--model_args", `pretrained=${NAMESAKE}`, "--tasks", join(folder, "quiz.yaml")];
}
