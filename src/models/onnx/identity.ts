import { onnxRuntimeVersion } from "../../package.js";

/** What computes a model's numbers. It is part of the key of every stored response and neural score. */
export const ENGINE = {
  /** Raise this with any change to the graphs, tokenising or decoding that can change an answer. */
  version: 2,
  onnxruntime: onnxRuntimeVersion(),
  device: "cpu",
  precision: "float32",
} as const;
