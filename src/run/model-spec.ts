/** The part of a spec that names the model: `--model` and `--model_args`. */
import { basename, resolve } from "node:path";
import { z } from "zod";
import { InputError, suggest, validate } from "../errors.js";
import { isFile } from "../files.js";
import type { Json } from "../models/checkpoint.js";
import { checkServerArgs, isServer, SERVERS, type ServerArgs, serverArgsSchema } from "../models/server/settings.js";
import { hideSecrets } from "../secrets.js";

const name = z.string().min(1);

const localArgsSchema = z.strictObject({
  pretrained: name,
  revision: name.optional(),
  subfolder: z.string().optional(),
  tokenizer: name.optional(),
  peft: name.optional(),
  dtype: z
    .string()
    .regex(/^(auto|(torch\.)?(float(16|32)?|bfloat16|half))$/, "expected auto, float32, float16 or bfloat16")
    .optional(),
  max_length: z.int().positive().optional(),
  add_bos_token: z.boolean().optional(),
  trust_remote_code: z.boolean().optional(),
});

export type LocalArgs = z.output<typeof localArgsSchema>;

export interface ModelSpec {
  model: string;
  /** As its back end's schema gives them. */
  model_args: Json;
  cwd: string;
}

const LOCAL = ["hf", "hf-auto", "huggingface"];

export const isLocalModel = (backEnd: string): boolean => LOCAL.includes(backEnd);
export const isOwnModel = (backEnd: string): boolean => /\.[cm]?[jt]s$/.test(backEnd);

/** Checks the arguments of a back end. The secrets among them stay out. */
export function readModelArgs({ model, model_args: given, cwd }: ModelSpec, hasChat: boolean): Json {
  if (isLocalModel(model)) return validate(localArgsSchema, given, "--model_args");
  const { args } = hideSecrets(given);
  if (isServer(model)) {
    const checked = validate(serverArgsSchema, args, "--model_args");
    checkServerArgs(model, checked, hasChat);
    return checked;
  }
  if (!isOwnModel(model)) {
    const known = [LOCAL[0]!, ...SERVERS];
    throw new InputError(
      `The back end "${model}" is not supported; ${suggest(model, known, `use one of ${known.join(", ")}, or a .mjs file`)}`,
    );
  }
  if (isFile(resolve(cwd, model))) return args;
  throw new InputError(`There is no file ${resolve(cwd, model)}; check --model.`);
}

/** What the run's model goes by. As in lm-eval, an adapter's name comes before its model's. */
export function modelName({ model, model_args }: ModelSpec): string {
  const { peft, pretrained, model: served, base_url } = model_args as Partial<LocalArgs & ServerArgs>;
  if (isOwnModel(model)) return basename(model);
  return peft ?? pretrained ?? served ?? new URL(base_url!).host;
}

/** The folders or Hub names that the model is read from. */
export function checkpointsOf({ model, model_args }: ModelSpec): string[] {
  const { pretrained, subfolder, tokenizer, peft } = model_args as Partial<LocalArgs>;
  if (!isLocalModel(model)) return [];
  return [subfolder ? `${pretrained}/${subfolder}` : pretrained, tokenizer, peft].filter((each) => each !== undefined);
}
