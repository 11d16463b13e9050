import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

export const VERSION: string = require("lm-assay/package.json").version;

/** A path in the build output, which holds the built-in tasks, the workflow bundle and child processes' entry points. */
export function built(path: string): string {
  return join(dirname(require.resolve("lm-assay/package.json")), "dist", path);
}

export function onnxRuntimeVersion(): string {
  return require("onnxruntime-node/package.json").version;
}

export const onnxRuntimeFolder = (): string => dirname(require.resolve("onnxruntime-node/package.json"));
