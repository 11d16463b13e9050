/** Given to Node's `--import`, this puts the scripted model in the place of the engine in a model's process. */
import { type ResolveHook, register } from "node:module";
import { isMainThread } from "node:worker_threads";

export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier.endsWith("/onnx-model.js") ? new URL("scripted-model.js", import.meta.url).href : specifier, context);

if (isMainThread && process.argv.at(-1) === "model") register(import.meta.url);
