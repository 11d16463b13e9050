import { InputError } from "../../errors.js";
import { hashJson } from "../../hash.js";
import { Checkpoint, type CheckpointSources } from "../../models/checkpoint.js";
import { describeEncoder, type Encoder } from "../../models/onnx/encoders.js";
import { ENGINE } from "../../models/onnx/identity.js";

const NEURAL_METRICS = ["bleurt", "bert_score"] as const;
export type NeuralMetric = (typeof NEURAL_METRICS)[number];

export const isNeural = (name: string): name is NeuralMetric => (NEURAL_METRICS as readonly string[]).includes(name);

export interface MetricModelOptions {
  model?: string | undefined;
  revision?: string | undefined;
  /** For BERTScore: how many blocks of the encoder to run. */
  layer?: number | undefined;
}

/** A fetched encoder, set up for one metric. */
export interface MetricModel {
  metric: NeuralMetric;
  name: string;
  commit: string | null;
  /** A hash of all that shapes a score, beside the texts. */
  identity: string;
  encoder: Encoder;
  weights: string[];
  /** A tokenizer.json. BLEURT takes only the vocabulary from it, so a vocab.txt does as well. */
  tokenizer: string;
}

const BLEURT = "Elron/bleurt-base-512";
const DEFAULT_MODELS: Record<NeuralMetric, string> = { bleurt: BLEURT, bert_score: "FacebookAI/roberta-large" };

/** The layers that BERTScore's authors found best. */
const LAYERS = new Map([
  ["roberta-large", 17],
  ["roberta-large-mnli", 19],
  ["roberta-base", 10],
  ["distilroberta-base", 5],
  ["bert-large-uncased", 18],
  ["bert-base-uncased", 9],
  ["bert-base-multilingual-cased", 9],
  ["bert-base-chinese", 8],
  ["distilbert-base-uncased", 5],
  ["distilbert-base-multilingual-cased", 5],
]);

function forBertScore(encoder: Encoder, name: string, layer: number | undefined): Encoder {
  const layers = layer ?? LAYERS.get(name.split("/").findLast(Boolean) ?? "");
  if (layers !== undefined && layers <= encoder.layers) return { ...encoder, layers };
  throw new InputError(
    `BERTScore needs a layer of ${name}, from 0 to ${encoder.layers}; pass --metric_args bert_score.layer=N.`,
  );
}

function forBleurt(encoder: Encoder, name: string): Encoder {
  if (encoder.type !== "bert") throw new InputError(`BLEURT needs a BERT with one output, and ${name} is not a BERT.`);
  // The original was trained with the tanh form, which the converted config does not say.
  return name === BLEURT ? { ...encoder, activation: "gelu_tanh" } : encoder;
}

export async function fetchMetricModel(
  metric: NeuralMetric,
  options: MetricModelOptions,
  sources: CheckpointSources,
): Promise<MetricModel> {
  const name = options.model ?? DEFAULT_MODELS[metric];
  const checkpoint = await Checkpoint.open(name, options.revision ?? "main", sources);
  const whole = describeEncoder(await checkpoint.json("config.json"), name);
  const encoder = metric === "bleurt" ? forBleurt(whole, name) : forBertScore(whole, name, options.layer);
  const tokenizerFile = metric === "bleurt" && !checkpoint.has("tokenizer.json") ? "vocab.txt" : "tokenizer.json";
  const [tokenizer, weights] = await Promise.all([checkpoint.fetch(tokenizerFile), checkpoint.weights()]);
  const identity = hashJson([ENGINE, metric, encoder, await checkpoint.fingerprint([...weights, tokenizer])]);
  return { metric, name, commit: checkpoint.repository.commit, identity, encoder, weights, tokenizer };
}
