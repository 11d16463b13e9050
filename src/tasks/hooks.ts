import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { memoize } from "../collections.js";
import { blaming, InputError, suggest } from "../errors.js";
import { decodeText, isFile, pathInside } from "../files.js";
import { built } from "../package.js";
import { isDict } from "../python/values.js";
import { referenceIn } from "./task-file.js";

/** A function that a task file names with `!function`. */
export class Hook {
  constructor(
    readonly name: string,
    private readonly body: (...args: unknown[]) => unknown,
  ) {}

  call(...args: unknown[]): unknown {
    return blaming(`the hook ${this.name} failed`, () => this.body(...args));
  }

  /** Results record a hook by its source. */
  toJSON(): string {
    return String(this.body);
  }
}

const EXTENSIONS = [".ts", ".mts", ".js", ".mjs", ".cjs"];

export async function importModule(path: string): Promise<Record<string, unknown>> {
  if (isBuiltIn(path)) return import(pathToFileURL(path).href);
  // Node 20 cannot import TypeScript, and would keep a module that has been edited since an earlier run.
  const { createJiti } = await import("jiti");
  const virtualModules = { "lm-assay": await import("../index.js") };
  const jiti = createJiti(path, { fsCache: false, moduleCache: false, virtualModules });
  const source = decodeText(await readFile(path));
  return jiti.evalModule(source, { filename: path, async: true, forceTranspile: true }) as Promise<
    Record<string, unknown>
  >;
}

export const isBuiltIn = (path: string): boolean => pathInside(built("tasks"), path) !== undefined;

/**
 * Returns a function that replaces each `HookReference` in a config by its `Hook`. Modules are loaded once, and
 * `onLoad` hears of each. `locate` tells where a reference's folder is on this machine.
 */
export function hookLoader(
  locate: (folder: string) => string,
  onLoad: (path: string) => void,
): (config: unknown) => Promise<unknown> {
  const load = memoize((path: string) => {
    onLoad(path);
    return blaming(`${path} cannot be loaded`, () => importModule(path));
  });

  async function hookFor(folder: string, target: string): Promise<Hook> {
    const parts = target.split(".");
    const name = parts.pop()!;
    if (parts.length === 0)
      throw new InputError(`!function ${target} names no file; write it as !function utils.${target}.`);
    const stem = join(folder, ...parts);
    const path = EXTENSIONS.map((extension) => stem + extension).find(isFile);
    if (!path) {
      const cause = isFile(`${stem}.py`) ? "is written in Python, which is not supported" : "has no file";
      throw new InputError(`!function ${target} ${cause}; export ${name} from ${stem}.ts or .js.`);
    }
    const exported = await load(path);
    if (typeof exported[name] === "function") return new Hook(name, exported[name] as (...args: unknown[]) => unknown);
    throw new InputError(`${path} exports no function ${name}; ${suggest(name, Object.keys(exported), "export it")}`);
  }

  return async function resolve(value: unknown): Promise<unknown> {
    if (Array.isArray(value)) return Promise.all(value.map(resolve));
    if (!isDict(value)) return value;
    const reference = referenceIn(value);
    if (reference) return hookFor(locate(reference.folder), reference.target);
    return Object.fromEntries(
      await Promise.all(Object.entries(value).map(async ([key, item]) => [key, await resolve(item)])),
    );
  };
}
