import { closest, distance } from "fastest-levenshtein";
import type { z } from "zod";

/** Something that the user gave is wrong. The message names the cause and the fix; it is never retried. */
export class InputError extends Error {
  override name = "InputError";
  /** The message without the part that may quote a document, if it has one. This is what histories and logs get. */
  readonly unquoted: string | undefined;

  constructor(message: string, options?: ErrorOptions & { unquoted?: string | undefined }) {
    super(message, options);
    this.unquoted = options?.unquoted;
  }
}

/** A store failed for longer than we wait. It says nothing about the step that met it. */
export class StoreError extends Error {
  override name = "StoreError";
}

/** Something that a run has stored is missing or does not match its hash, and has to be made again. */
export class DamagedError extends Error {
  override name = "DamagedError";
}

/** One request failed for a reason that may pass. It spares the others. */
export class RequestFailure extends Error {}

/** A model's process ended after it had loaded the model, perhaps because of what it was asked. */
export class Crash extends Error {
  constructor(
    message: string,
    /** Whether it found the cause in the model or a request, so that asking again would end it again. */
    readonly isInput: boolean,
  ) {
    super(message);
  }
}

/** The run stopped before it had results. Its work is stored, and repeating it goes on from there. */
export class IncompleteRunError extends Error {
  override name = "IncompleteRunError";
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  return String((error as Error | undefined)?.message ?? error).trim();
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** Runs `work`, which reads or runs something of the user's, and blames any failure on `where`. */
export function blaming<T>(where: string, work: () => T): T {
  const blame = (error: unknown): never => {
    const unquoted = `${where}: ${(error instanceof InputError && error.unquoted) || "…"}`;
    throw new InputError(`${where}: ${messageOf(error)}`, { cause: error, unquoted });
  };
  try {
    const result = work();
    return result instanceof Promise ? (result.catch(blame) as T) : result;
  } catch (error) {
    return blame(error);
  }
}

/** Runs `work`, and says `where` in any complaint about input. Other failures pass as they are, to be retried. */
export async function naming<T>(where: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const unquoted = error.unquoted && `${where}: ${error.unquoted}`;
    throw new InputError(`${where}: ${error.message}`, { cause: error, unquoted });
  }
}

/** The one of `known` for which `name` looks like a slip of the keys. */
export function likelyMeant(name: string, known: readonly string[]): string | undefined {
  const nearest = known.find((each) => each.toLowerCase() === name.toLowerCase());
  if (nearest !== undefined || known.length === 0) return nearest;
  const best = closest(name, known);
  return distance(name, best) <= Math.max(1, name.length / 3) ? best : undefined;
}

/** The fix for a name that is not among `known`. */
export function suggest(name: string, known: readonly string[], otherwise = `use one of ${known.join(", ")}`): string {
  const meant = likelyMeant(name, known);
  return meant === undefined ? `${otherwise}.` : `did you mean "${meant}"?`;
}

/** The entry of `table` called `name`, or an error about that unknown `kind` of thing. */
export function lookUp<T>(table: Readonly<Record<string, T>>, name: string, kind: string): T {
  if (Object.hasOwn(table, name)) return table[name]!;
  throw new InputError(`The ${kind} "${name}" is not supported; ${suggest(name, Object.keys(table))}`);
}

/** Checks `value`, and words its first fault as one sentence about `what`. Values stay out: they may be secrets. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]!;
  const path = issue.path.join(".");
  if (issue.code === "unrecognized_keys") {
    const key = issue.keys[0]!;
    const fix = suggest(key, keysAt(schema, issue.path));
    throw new InputError(`${what}: "${key}"${path && ` in ${path}`} is not a supported setting; ${fix}`);
  }
  if (path && issue.input === undefined) throw new InputError(`${what}: ${path} is missing; add it.`);
  throw new InputError(
    `${what}: ${path || "the value"} is not valid (${issue.message.replace("Invalid input: ", "")}).`,
  );
}

/** The keys that the object at `path` of a schema accepts. */
function keysAt(schema: z.ZodType | undefined, path: readonly PropertyKey[]): string[] {
  if (!schema) return [];
  const { innerType, element, shape } = schema.def as {
    innerType?: z.ZodType;
    element?: z.ZodType;
    shape?: Record<PropertyKey, z.ZodType>;
  };
  if (innerType) return keysAt(innerType, path);
  if (path.length === 0) return Object.keys(shape ?? {});
  return keysAt(element ?? shape?.[path[0]!], path.slice(1));
}
