/** The flags that several commands take. */
import { type Command, InvalidArgumentError } from "commander";

export function number(text: string): number {
  if (text.trim() === "" || Number.isNaN(Number(text))) throw new InvalidArgumentError("Give a number.");
  return Number(text);
}

function boolean(text: string): boolean {
  if (!/^(true|false)$/i.test(text)) throw new InvalidArgumentError("Give true or false.");
  return text.toLowerCase() === "true";
}

const booleanOrName = (text: string): boolean | string => (/^(true|false)$/i.test(text) ? boolean(text) : text);
export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const withStoreFlags = (command: Command): Command =>
  command
    .option("--store <place>", "where runs and responses are kept: a folder or s3://bucket/prefix")
    .option("--json", "print JSON");

export const withWaitFlag = (command: Command): Command =>
  command.option("--worker_wait <seconds>", "how long to wait for a queue that has no worker (default: 30)", number);

export const withTaskFlags = (command: Command): Command =>
  command
    .option("-t, --tasks <name...>", "tasks, groups, tags, wildcards or task files, with commas or spaces between")
    .option("--include_path <folder>", "a folder of your own task files (repeatable)", collect)
    .option("-o, --output_path <path>", "a folder, a .json path or s3://bucket/prefix for the results")
    .option(
      "--decontamination_corpus <source...>",
      "training data to check the documents against: files, folders, patterns or S3",
    )
    .option("--decontamination_field <name>", "the field of its rows that holds the text (repeatable)", collect)
    .option("--decontamination_ngram <n>", "how many words in a row flag a document (default: 13)", number);

/** Those that can change without the model. */
export const withScoringFlags = (command: Command): Command =>
  withTaskFlags(command)
    .option("--metric_args <key=value...>", "bleurt.model, bert_score.model, bert_score.layer")
    .option("-s, --log_samples", "also write each sample's prompt, response and scores");

export const withExtentFlags = (command: Command): Command =>
  command
    .option("-L, --limit <n>", "documents of each task or, below 1, their share", number)
    .option("-E, --samples <json>", 'the documents to evaluate, as {"task": [0, 3]} or a file of that')
    .option("--fresh", "compute everything anew, whatever is stored");

export function withRunFlags(command: Command): Command {
  command
    .option("-M, --model <name>", "hf, local-completions, local-chat-completions, their openai-… pair, or a module")
    .option(
      "-a, --model_args <key=value...>",
      "pretrained (Hub name or folder), revision, dtype, peft, …; for a server model, base_url, …",
    );
  withExtentFlags(withScoringFlags(command))
    .option("-f, --num_fewshot <n>", "examples before each question", number)
    .option("--seed <seeds>", "one seed, or four (default: 0,1234,1234,1234)")
    .option("--gen_kwargs <key=value...>", "generation settings, laid over each task's")
    .option("--apply_chat_template [name]", "wrap prompts in the model's chat template", booleanOrName)
    .option("--fewshot_as_multiturn [bool]", "give each example its own chat turns (default: true)", boolean)
    .option("--system_instruction <text>", "text that goes before every prompt")
    .option("--device <name>", "auto, cpu, webgpu, cuda or cuda:N (default: auto)")
    .option("-b, --batch_size <n|auto>", "accepted; the engine sizes its own steps")
    .option("--max_batch_size <n>", "the most texts in one step", number)
    .option("-c, --use_cache <name>", "keep a server's responses under this name for later runs")
    .option("--trust_remote_code", "accepted; no model's or data set's code ever runs")
    .option("--chunk_size <n>", "the most requests in one activity", number);
  return withWaitFlag(withStoreFlags(command));
}
