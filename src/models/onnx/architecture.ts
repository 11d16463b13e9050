import { z } from "zod";
import { InputError, validate } from "../../errors.js";
import { withoutNulls } from "../../schemas.js";
import type { Json } from "../checkpoint.js";

/** Reads the settings of one config.json. */
export interface ConfigReader {
  /** The settings in `shape`. Those that are null count as unset. */
  read<Shape extends z.ZodRawShape>(shape: Shape): z.output<z.ZodObject<Shape>>;
  /** Refuses a setting that we do not implement: skipping it would give wrong numbers. */
  refuse(setting: string, isSet: unknown): void;
  /** A reader for which settings that are absent, but not those that are null, have these values. */
  defaulting(defaults: Json): ConfigReader;
  /** A reader of an object within the config. */
  nested(settings: Json): ConfigReader;
}

export const size = z.int().positive();
export const flag = (fallback: boolean): z.ZodDefault<z.ZodBoolean> => z.boolean().default(fallback);

/** The settings that most architectures name alike. */
export const SHAPE = {
  num_hidden_layers: size,
  num_attention_heads: size,
  hidden_size: size,
  tie_word_embeddings: flag(false),
};

function readerOf(config: Json, name: string): ConfigReader {
  return {
    read: (shape) => validate(z.object(shape), withoutNulls(config), `config.json of ${name}`),
    refuse(setting, isSet) {
      if (isSet)
        throw new InputError(`The model ${name} uses ${setting}, which is not supported; choose another model.`);
    },
    defaulting: (defaults) => readerOf({ ...defaults, ...config }, name),
    nested: (settings) => readerOf(settings, name),
  };
}

/** Describes a model with the entry of `architectures` for its `model_type`. `otherwise` is the fix if there is none. */
export function describeWith<T>(
  architectures: Record<string, (config: ConfigReader) => T>,
  config: Json,
  name: string,
  otherwise = `use a model of type ${Object.keys(architectures).join(", ")}`,
): T {
  const reader = readerOf(config, name);
  const c = reader.read({
    model_type: z.string(),
    quantization_config: z.looseObject({ quant_method: z.string().default("an unnamed format") }).optional(),
    per_layer_config: z.looseObject({}).default({}),
    is_causal: flag(true),
  });
  if (!Object.hasOwn(architectures, c.model_type))
    throw new InputError(`The architecture "${c.model_type}" of ${name} is not supported; ${otherwise}.`);
  reader.refuse(`weights that are quantised by ${c.quantization_config?.quant_method}`, c.quantization_config);
  reader.refuse("per_layer_config", Object.keys(c.per_layer_config).length > 0);
  reader.refuse("is_causal=false", !c.is_causal);
  return architectures[c.model_type]!(reader);
}
