import { InputError } from "./errors.js";

const SECRET_NAME = /(^|_)(TOKEN|SECRET|PASSWORD|KEY|AUTHORIZATION)(_|$)/i;
/** Shorter values are flags and counts. */
const SHORTEST_SECRET = 8;

/** Hides the values of environment variables that are named like secrets. A hook's error may quote one. */
export function withoutSecrets(text: string): string {
  return Object.entries(process.env)
    .filter(([name, value = ""]) => SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET)
    .reduce((hidden, [name, value]) => hidden.replaceAll(value!, () => `$${name}`), text);
}

const LONGEST_REASON = 300;
const QUOTE = 16;

/** Another program's reason for failing on `text`, in brackets, for a history. It is left out if it repeats the text. */
export function reasonWithout(text: string, whole: string): string {
  const reason = withoutSecrets(whole).slice(0, LONGEST_REASON);
  const isQuoting = [...reason.slice(QUOTE - 1)].some((_, at) => text.includes(reason.slice(at, at + QUOTE)));
  return reason && !isQuoting ? ` (${reason})` : "";
}

const SECRET_ARG = /^(token|header)$|(^|_)(key|secret|password)$|(auth|access|api|hf)_token$/i;
const LEAD = "LM_ASSAY_SECRET_";

/** Moves the secrets among a model's arguments to variables, and leaves `$NAME` in their place. */
export function hideSecrets(given: Record<string, unknown>): {
  args: Record<string, unknown>;
  env: Record<string, string>;
} {
  const env: Record<string, string> = {};
  const entries = Object.entries(given).map(([key, value]) => {
    if (!SECRET_ARG.test(key) || value == null || String(value).startsWith(`$${LEAD}`)) return [key, value];
    const name = LEAD + key.toUpperCase().replace(/\W/g, "_");
    env[name] = typeof value === "string" ? value : JSON.stringify(value);
    return [key, `$${name}`];
  });
  return { args: Object.fromEntries(entries), env };
}

/** The secret that an argument stands for, or else the argument. */
export function secretIn(argument: string): string {
  if (!argument.startsWith(`$${LEAD}`)) return argument;
  const secret = process.env[argument.slice(1)];
  if (secret !== undefined) return secret;
  throw new InputError(`A secret in --model_args does not travel to workers; set ${argument.slice(1)} on each.`);
}
