import type { LanguageModel } from "./language-model.js";
import type { Model } from "./model.js";
import type { LoadOptions } from "./onnx/onnx-model.js";

/** Each back end's code is imported only if it is used. */
export async function loadModel(description: LanguageModel, options: LoadOptions = {}): Promise<Model> {
  if (description.kind === "server")
    return (await import("./server/server-model.js")).loadServerModel(description, options);
  if (description.kind === "own") return (await import("./own-model.js")).loadOwnModel(description, options);
  return (await import("./onnx/onnx-model.js")).loadOnnxModel(description, options);
}
