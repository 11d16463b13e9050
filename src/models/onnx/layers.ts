import { relative } from "node:path";
import { getOrSet, range } from "../../collections.js";
import { InputError } from "../../errors.js";
import type { Adapter } from "../weights/adapter.js";
import { elementsIn, type StoredTensor } from "../weights/tensors.js";
import { Weights } from "../weights/weights.js";
import type { Activation } from "./activations.js";
import { type Element, Graph, type Value } from "./graph.js";
import { type Compute, ON_CPU } from "./placement.js";

const STORED_AS: Record<string, Element> = { F32: "float32", F16: "float16", BF16: "bfloat16", F64: "float64" };

/**
 * A matrix of more numbers than this is multiplied in blocks of rows. ONNX Runtime converts no constant above 1 GiB in
 * advance, WebGPU promises only 128 MiB a buffer, and what is widened at each use should stay in the cache.
 */
const BLOCK = { converted: 2 ** 27, webgpu: 2 ** 25, narrow: 2 ** 22 };

export interface Norm {
  kind: "layer" | "rms";
  epsilon: number;
  /** Set where the stored weight is the factor less one. */
  isCentred?: true;
}

interface LinearOptions {
  bias?: boolean;
  /** For weights kept as [inputs, outputs], as GPT-2's are. */
  inputsFirst?: boolean;
  /** An integer by which to multiply each output's bias. */
  biasScale?: number[];
}

/**
 * The layers that models are made of, over a checkpoint's weights. Activations are [tokens, width], in float32 whatever
 * the precision of the products with the weights.
 */
export class Layers {
  private readonly stored = new Map<string, Value>();

  constructor(
    readonly weights: Weights,
    readonly compute: Compute = ON_CPU,
    readonly graph = new Graph(),
  ) {}

  static async over(paths: string[], prefix: string, compute?: Compute, adapter?: Adapter): Promise<Layers> {
    return new Layers(await Weights.read(paths, prefix, adapter), compute);
  }

  /** The same layers, for a branch of the graph. */
  within(branch: Graph): Layers {
    return new Layers(this.weights, this.compute, branch);
  }

  /** Rows of an embedding table. Only they are widened to fp32, not the table. */
  embed(name: string, ids: Value): Value {
    const table = this.weights.get(`${name}.weight`);
    // Without 16-bit products, WebGPU may lack that type altogether.
    const isWidened = this.compute.device === "webgpu" && this.compute.precision === "float32" && table.dtype === "F16";
    const rows = this.graph.op("Gather", [isWidened ? this.as(table, "float32") : this.asStored(table), ids]);
    return this.graph.cast(rows, "float32");
  }

  linear(name: string, x: Value, { bias = true, inputsFirst = false, biasScale }: LinearOptions = {}): Value {
    const { graph, weights } = this;
    let biases = bias ? this.as(weights.get(`${name}.bias`), "float32") : undefined;
    if (biases && biasScale) biases = graph.op("Mul", [biases, graph.floats(...biasScale)]);
    const y = this.product(x, weights.get(`${name}.weight`), inputsFirst, biases);
    const added = weights.lowRank(name);
    return added ? this.add(y, this.scale(this.product(this.product(x, added.down), added.up), added.scale)) : y;
  }

  norm(name: string, x: Value, { kind, epsilon, isCentred }: Norm): Value {
    const { graph, weights } = this;
    const attributes = { axis: -1, epsilon: { float: epsilon } };
    const part = (own: string): Value => this.as(weights.get(`${name}.${own}`), "float32");
    if (kind === "rms")
      return graph.op(
        "RMSNormalization",
        [x, isCentred ? this.add(part("weight"), graph.floats(1)) : part("weight")],
        attributes,
      );
    // The first BERT checkpoints keep TensorFlow's names.
    const parts = weights.has(`${name}.gamma`) ? ["gamma", "beta"] : ["weight", "bias"];
    return graph.op("LayerNormalization", [x, ...parts.map(part)], attributes);
  }

  activate(activation: Activation, x: Value): Value {
    if (activation === "relu") return this.graph.op("Relu", [x]);
    if (activation === "silu") return this.graph.op("ms.QuickGelu", [x], { alpha: { float: 1 } });
    return this.graph.op("Gelu", [x], { approximate: activation === "gelu_tanh" ? "tanh" : "none" });
  }

  add(a: Value, b: Value): Value {
    return this.graph.op("Add", [a, b]);
  }

  scale(x: Value, factor: number | undefined): Value {
    return factor === undefined ? x : this.graph.op("Mul", [x, this.graph.floats(factor)]);
  }

  private product(x: Value, matrix: StoredTensor, inputsFirst = false, biases?: Value): Value {
    const { graph } = this;
    const { precision } = this.compute;
    // In the order of the file, a transposed matrix is one of the other kind.
    const hasRowsOut = inputsFirst === Boolean(matrix.isTransposed);
    const { isTransposed, ...stored } = matrix;
    if (isTransposed) stored.shape = stored.shape.toReversed();
    const blocks = hasRowsOut ? this.blocksOf(stored) : [stored];
    const gemm = (...inputs: Value[]): Value => graph.op("Gemm", inputs, { transB: Number(hasRowsOut) });
    if (blocks.length === 1 && precision === "float32")
      return gemm(x, this.as(stored, precision), ...(biases ? [biases] : []));

    const input = precision === "float32" ? x : graph.cast(x, precision);
    const parts = blocks.map((block) => gemm(input, this.as(block, precision)));
    const joined = parts.length > 1 ? graph.op("Concat", parts, { axis: 1 }) : parts[0]!;
    const y = precision === "float32" ? joined : graph.cast(joined, "float32");
    return biases ? this.add(y, biases) : y;
  }

  private blocksOf(matrix: StoredTensor): StoredTensor[] {
    const { device, precision, isNarrow } = this.compute;
    const isConverted = STORED_AS[matrix.dtype] !== precision;
    const most = device === "webgpu" ? BLOCK.webgpu : isConverted ? BLOCK[isNarrow ? "narrow" : "converted"] : Infinity;
    const [rows, columns] = matrix.shape as [number, number];
    if (elementsIn(matrix.shape) <= most) return [matrix];
    const each = Math.max(1, Math.floor(most / columns / 64)) * 64;
    const rowBytes = matrix.length / rows;
    return range(Math.ceil(rows / each)).map((at) => {
      const own = Math.min(each, rows - at * each);
      return { ...matrix, shape: [own, columns], offset: matrix.offset + at * each * rowBytes, length: own * rowBytes };
    });
  }

  /** ONNX Runtime converts it as it loads the graph or, if weights are to stay narrow, at each use. */
  private as(tensor: StoredTensor, element: Element): Value {
    const stored = this.asStored(tensor);
    return STORED_AS[tensor.dtype] === element ? stored : this.graph.castLate(stored, element);
  }

  private asStored(tensor: StoredTensor): Value {
    const { path, offset, shape, dtype, isTransposed } = tensor;
    if (isTransposed)
      return this.graph.transpose(
        this.asStored({ ...tensor, shape: shape.toReversed(), isTransposed: undefined }),
        1,
        0,
      );
    return getOrSet(this.stored, `${offset} ${shape} ${path}`, () => {
      const element = STORED_AS[dtype];
      if (!element)
        throw new InputError(`The checkpoint has weights of type ${dtype}; use one in 16- or 32-bit floats.`);
      return this.graph.external(tensor, element, relative(this.weights.folder, path));
    });
  }
}
