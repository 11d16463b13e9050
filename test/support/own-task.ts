import { range } from "../../src/collections.js";
import { folderWith, jsonl } from "./files.js";

const SUBJECTS = ["The nurse", "A patient", "The surgeon", "Her father", "The chemist", "One doctor", "The child"];

/** A folder with the task `own`: `count` texts to continue, of `words` words or so. `keys` are laid over its file. */
export function ownTask({ count = 4, words = 1, keys = "", files = {} } = {}) {
  const docs = range(count).map((n) => ({
    text: `${n}. ${range(words)
      .map((at) => `Zebrafinch ${(n * 31 + at * 7) % 97}`)
      .join(", ")}. ${SUBJECTS[n % SUBJECTS.length]} said that the`,
    answer: "results of the test were normal",
  }));
  const task = [
    "task: own\ndataset_path: json\ndataset_kwargs: {data_files: {test: docs.jsonl}}\ntest_split: test",
    "doc_to_text: text\ndoc_to_target: answer\ngeneration_kwargs: {until: [], max_gen_toks: 6}",
    "metric_list: [{metric: rouge1}]",
    keys,
  ];
  const folder = folderWith({ "docs.jsonl": jsonl(docs), "own.yaml": task.join("\n"), ...files });
  return { folder, args: ["--include_path", folder, "--tasks", "own"] };
}

/** The files of a model that shouts its prompt back, and cannot score. */
export const OWN_MODEL = {
  "model.mjs": `import { shout } from "./shout.mjs";
    export default async ({ mark }) => ({
      generate: ({ prompt }) => ({ text: shout(prompt) + mark }),
      loglikelihood: () => ({ logprob: NaN, greedy: false, tokens: 1 }),
    });`,
  "shout.mjs": "export const shout = (text) => text.toUpperCase();",
};
