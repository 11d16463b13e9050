import { InputError } from "../errors.js";
import { hashJson } from "../hash.js";
import { Checkpoint, type CheckpointSources, type Json } from "./checkpoint.js";
import { autoDevice, namedDevice } from "./devices.js";
import type { LocalModel } from "./language-model.js";
import { describeWith } from "./onnx/architecture.js";
import { DECODERS } from "./onnx/decoders.js";
import { ENGINE } from "./onnx/identity.js";
import type { Precision } from "./onnx/placement.js";
import { t5 } from "./onnx/t5.js";
import { fetchTokenizer } from "./tokenizer-files.js";
import { fetchAdapter } from "./weights/adapter.js";
import { describeWeights } from "./weights/tensors.js";

export interface LocalModelOptions {
  pretrained: string;
  revision?: string | undefined;
  subfolder?: string | undefined;
  tokenizer?: string | undefined;
  peft?: string | undefined;
  dtype?: string | undefined;
  max_length?: number | undefined;
  add_bos_token?: boolean | undefined;
  /** Default: `cpu`. */
  device?: string | undefined;
  maxBatchSize?: number | undefined;
  /** The name of the chat template to use, if any. */
  chatTemplate?: string | undefined;
}

const DEFAULT_MAX_LENGTH = 2048;
/** Gemma 3's configs leave out what is at its default. */
const GEMMA3_MAX_LENGTH = 131_072;
const EXPORTS = ["model.onnx", "onnx/model.onnx", "decoder_model_merged.onnx", "onnx/decoder_model_merged.onnx"];
const OTHERWISE = `use one of type ${Object.keys(DECODERS).join(", ")} or t5, its ONNX export by Optimum, or a server with --model local-completions`;

function describeNetwork(config: Json, name: string): LocalModel["network"] {
  if (config.model_type === "t5") return { t5: describeWith({ t5 }, config, name) };
  return { decoder: describeWith(DECODERS, config, name, OTHERWISE) };
}

function windowOf(config: Json, tokenizerConfig: Json): number {
  const text = (config.text_config ?? config) as Json;
  const usual = config.model_type === "gemma3" ? GEMMA3_MAX_LENGTH : undefined;
  const stated = [text.n_positions, text.max_position_embeddings, text.n_ctx, usual, tokenizerConfig.model_max_length];
  return (stated.find(Number.isSafeInteger) as number | undefined) ?? DEFAULT_MAX_LENGTH;
}

/** `dtype` is as the user, a config or safetensors writes it. */
const precisionOf = (dtype: string): Precision =>
  /bf(loat)?16/i.test(dtype) ? "bfloat16" : /16|half/.test(dtype) ? "float16" : "float32";

/** Checks the small files and a named device first, so that what cannot run is refused before any weights come. */
export async function fetchLocalModel(options: LocalModelOptions, sources: CheckpointSources): Promise<LocalModel> {
  const { pretrained: name, revision = "main", subfolder, dtype = "auto", device = "cpu" } = options;
  const checkpoint = await Checkpoint.open(name, revision, sources, subfolder);
  if (!checkpoint.has("config.json") && checkpoint.has("adapter_config.json"))
    throw new InputError(`${name} is an adapter; pass it as peft=, and its base model as pretrained=.`);
  const config = await checkpoint.json("config.json");
  const isKnown = config.model_type === "t5" || Object.hasOwn(DECODERS, String(config.model_type));
  const exported =
    config.is_encoder_decoder || (isKnown && checkpoint.weightsFile())
      ? undefined
      : EXPORTS.find((file) => checkpoint.has(file));
  const network = exported ? { exported: true as const } : describeNetwork(config, name);
  if (exported && options.peft)
    throw new InputError(`An adapter cannot be laid over the ONNX export ${name}; drop peft=.`);

  const holder = options.tokenizer ? await Checkpoint.open(options.tokenizer, "main", sources) : checkpoint;
  const [{ tokenizer, tokenizerConfig, tokens, chatTemplate }, generationConfig = config, adapter] = await Promise.all([
    fetchTokenizer(holder, String(config.model_type), options.chatTemplate),
    checkpoint.optionalJson("generation_config.json"),
    options.peft ? Checkpoint.open(options.peft, "main", sources).then(fetchAdapter) : undefined,
  ]);
  const window = windowOf(config, tokenizerConfig);
  const maxLength = options.max_length ?? window;
  if ("decoder" in network && !network.decoder.rotary && maxLength > window)
    throw new InputError(`${name} has only ${window} positions; set max_length to that or less.`);
  if (device !== "auto") await namedDevice({ device, precision: "float32" });

  const weights = await (exported ? checkpoint.withData(exported) : checkpoint.weights());
  const facts = exported ? undefined : await describeWeights(weights);
  const asked = dtype === "auto" ? String(config.dtype ?? config.torch_dtype ?? facts?.dtype) : dtype;
  // An export computes as it was written.
  const precision = exported ? "float32" : precisionOf(asked);
  const placement = await (device === "auto"
    ? autoDevice(precision, facts?.parameters ?? Infinity)
    : namedDevice({ device, precision }));

  const { weights: adapterFile, ...scaling } = adapter ?? {};
  const files = await checkpoint.fingerprint([...weights, tokenizer, ...(adapterFile ? [adapterFile] : [])]);
  const engine = { ...ENGINE, device: placement.device, precision: placement.precision };
  const addsBos = options.add_bos_token;
  const rarer = adapter || addsBos !== undefined ? [scaling, addsBos] : [];
  return {
    kind: "local",
    name,
    commit: checkpoint.repository.commit,
    identity: hashJson([engine, files, ...Object.values(network), tokens, maxLength, ...rarer]),
    network,
    weights,
    storedAs: facts?.dtype ?? "F32",
    adapter,
    parameters: facts?.parameters ?? null,
    tokenizer,
    tokens,
    addsBos,
    maxLength,
    generationConfig,
    chatTemplate,
    placement,
    maxBatchSize: options.maxBatchSize,
  };
}
