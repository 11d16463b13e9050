export interface Workload {
  name: string;
  model: string;
  task: string;
  documents: number;
  flags: string[];
  /** The batch size at which lm-eval is fastest on two cores. */
  batchSize: number;
  /** How many times faster than lm-eval as shipped we mean to be. */
  target: number;
}

const SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct";
const GPT2 = "openai-community/gpt2";
const PYTHIA = "EleutherAI/pythia-70m";

/** Those whose checkpoints are float32, so that lm-eval as shipped computes in that already. */
export const isFloat32 = ({ model }: Workload): boolean => model === GPT2;

const FIVE_SHOT = ["--num_fewshot", "5"];
const CHAT = ["--apply_chat_template"];

function workload(
  name: string,
  model: string,
  task: string,
  documents: number,
  batchSize: number,
  target: number,
  flags: string[] = [],
): Workload {
  return { name, model, task, documents, batchSize, target, flags };
}

/** Each with the documents and the target that it has in the large suite. */
const TUNED: [Workload, documents: number, target: number][] = [
  [workload("fda", SMOLLM2, "fda", 30, 1, 8), 150, 7],
  [workload("mediqa", SMOLLM2, "mediqa_qa2019", 32, 32, 3), 150, 2.5],
  [workload("mediqa-chat", SMOLLM2, "mediqa_qa2019", 32, 32, 3.5, CHAT), 150, 3],
  [workload("perplexity", SMOLLM2, "mediqa_qa2019_perplexity", 60, 1, 1.7), 150, 1.4],
  [workload("mmlu", SMOLLM2, "mmlu_clinical_knowledge", 100, 1, 7, FIVE_SHOT), 265, 7],
  [workload("arc_easy", SMOLLM2, "arc_easy", 300, 32, 4), 1500, 3],
  [workload("gsm8k", SMOLLM2, "gsm8k", 16, 8, 3, FIVE_SHOT), 80, 2.5],
  [workload("lambada-gpt2", GPT2, "lambada_openai", 300, 4, 4), 1500, 4],
];

export const SUITES: Record<string, Workload[]> = {
  main: [...TUNED.map(([own]) => own), workload("start-up", SMOLLM2, "arc_easy", 1, 1, 6)],
  large: TUNED.map(([own, documents, target]) => ({ ...own, documents, target })),
  /** The engine is not tuned on these. */
  others: [
    workload("fda-pythia", PYTHIA, "fda", 60, 1, 2),
    workload("hellaswag-gpt2", GPT2, "hellaswag", 100, 8, 2),
    workload("wikitext-gpt2", GPT2, "wikitext", 4, 1, 2),
    workload("wikitext", SMOLLM2, "wikitext", 3, 1, 2),
    workload("pubmedqa", SMOLLM2, "pubmedqa", 50, 1, 2),
    workload("truthfulqa", SMOLLM2, "truthfulqa_mc2", 30, 8, 2),
    workload("winogrande", SMOLLM2, "winogrande", 300, 32, 2),
  ],
};
