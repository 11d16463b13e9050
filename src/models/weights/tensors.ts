import { sum } from "../../collections.js";

/** Where a tensor's bytes lie. */
export interface StoredTensor {
  /** A real path: ONNX Runtime refuses links. */
  path: string;
  /** By its name in safetensors, such as BF16. */
  dtype: string;
  shape: number[];
  offset: number;
  length: number;
  /** Set for a matrix that is stored column by column. */
  isTransposed?: true | undefined;
}

export const elementsIn = (shape: readonly number[]): number => shape.reduce((size, length) => size * length, 1);

/** A model that also sees images keeps its text model's weights under this. */
export const withoutWrapper = (name: string): string => name.replace(/(?<=^|\.)language_model\./, "");

export async function readTensors(paths: readonly string[]): Promise<Map<string, StoredTensor>> {
  const files = paths.map(async (path) =>
    path.endsWith(".bin")
      ? (await import("./torch-file.js")).readTorchFile(path)
      : (await import("./safetensors.js")).readSafetensors(path),
  );
  return new Map((await Promise.all(files)).flat().map(([name, tensor]) => [withoutWrapper(name), tensor]));
}

/** Masks and tables that older checkpoints saved among their parameters. */
const BUFFER = /\.(attn|attention)\.(masked_)?bias$|\.inv_freq$/;

export interface WeightFacts {
  parameters: number;
  /** How most of them are stored. */
  dtype: string;
}

export async function describeWeights(paths: readonly string[]): Promise<WeightFacts> {
  const named = [...(await readTensors(paths))].filter(([name]) => !BUFFER.test(name));
  // In PyTorch's files, tied weights are listed under each name.
  const tensors = [...new Map(named.map(([, tensor]) => [`${tensor.offset} ${tensor.path}`, tensor])).values()];
  const largest = tensors.reduce<StoredTensor | undefined>((a, b) => (a && a.length >= b.length ? a : b), undefined);
  return { parameters: sum(tensors.map(({ shape }) => elementsIn(shape))), dtype: largest?.dtype ?? "F32" };
}
