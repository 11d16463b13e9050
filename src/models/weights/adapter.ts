/** LoRA adapters, as PEFT saves them. */
import { z } from "zod";
import { blaming, InputError, validate } from "../../errors.js";
import { withoutNulls } from "../../schemas.js";
import type { Checkpoint } from "../checkpoint.js";
import { readTensors, type StoredTensor } from "./tensors.js";

export interface Adapter {
  weights: string;
  alpha: number;
  /** By a pattern for the end of a layer's name. */
  alphas: Record<string, number>;
  /** Whether alpha is divided by the root of the rank, not the rank. */
  isStabilised: boolean;
}

const configSchema = z.looseObject({
  peft_type: z.string(),
  lora_alpha: z.number().default(8),
  alpha_pattern: z.record(z.string(), z.number()).default({}),
  use_rslora: z.boolean().default(false),
  init_lora_weights: z.union([z.boolean(), z.string()]).default(true),
});

/** Variants whose effect does not show in their weights' names. */
const VARIANT =
  /^use_(?!rslora$)|^(layer_replication|target_parameters|alora_invocation_tokens|ensure_weight_tying)$|(?<!eva|megatron)_config$/;
/** The other ways to start an adapter also change the model under it. */
const PLAIN_STARTS = [true, false, "gaussian", "eva", "orthogonal"];

const isSet = (value: unknown): boolean =>
  typeof value === "object" ? Object.keys(value!).length > 0 : Boolean(value);

export async function fetchAdapter(checkpoint: Checkpoint): Promise<Adapter> {
  const what = `adapter_config.json of ${checkpoint.name}`;
  const config = validate(configSchema, withoutNulls(await checkpoint.json("adapter_config.json")), what);
  const [variant] = [
    ...(config.peft_type === "LORA" ? [] : [config.peft_type]),
    ...Object.keys(config).filter((key) => VARIANT.test(key) && isSet(config[key])),
    ...(PLAIN_STARTS.includes(config.init_lora_weights) ? [] : [`init_lora_weights=${config.init_lora_weights}`]),
  ];
  if (variant)
    throw new InputError(
      `The adapter ${checkpoint.name} uses ${variant}, which is not supported; merge it into its model.`,
    );
  const file =
    checkpoint.has("adapter_model.bin") && !checkpoint.has("adapter_model.safetensors") ? "bin" : "safetensors";
  const weights = await checkpoint.fetch(`adapter_model.${file}`);
  return { weights, alpha: config.lora_alpha, alphas: config.alpha_pattern, isStabilised: config.use_rslora };
}

/** An adapter's tensors, by the names that they have or would have in its model. */
export async function adapterTensors({ weights }: Adapter): Promise<Map<string, StoredTensor>> {
  const tensors = [...(await readTensors([weights]))];
  if (tensors.length === 0) throw new InputError(`${weights} holds no weights; save the adapter again.`);
  return new Map(tensors.map(([name, tensor]) => [name.replace(/^base_model\.model\.|base_layer\./g, ""), tensor]));
}

export function scaleOf({ alpha, alphas, isStabilised }: Adapter, layer: string, rank: number): number {
  const matches = (pattern: string): boolean =>
    blaming("The adapter's alpha_pattern", () => new RegExp(`^(.*\\.)?(${pattern})$`).test(layer));
  const [, own = alpha] = Object.entries(alphas).find(([pattern]) => matches(pattern)) ?? [];
  return own / (isStabilised ? Math.sqrt(rank) : rank);
}
