/**
 * T5's two graphs. Each takes a batch of rows of one length: `ids` as [rows, tokens], the `buckets` of each token and
 * key, and a `mask` for those. Keys and values pass between them as [rows, heads, tokens, head size].
 */
import { range } from "../../collections.js";
import type { Value } from "./graph.js";
import type { Layers } from "./layers.js";
import { addMlp } from "./mlp.js";
import { addPredictions } from "./predictions.js";
import type { T5 } from "./t5.js";

const NO_BIAS = { bias: false };

/** The parts that both stacks have. */
class Stack {
  readonly embedded: Value;
  /** What self-attention adds to its scores. */
  readonly bias: Value;
  private readonly byHead: Value;

  constructor(
    private readonly model: T5,
    private readonly layers: Layers,
    name: string,
  ) {
    const { graph, weights } = layers;
    const ids = graph.input("ids", "int32", 2);
    weights.tie("shared.weight", "encoder.embed_tokens.weight");
    this.embedded = layers.embed("shared", graph.reshape(ids, -1));
    this.byHead = graph.op("Concat", [graph.op("Shape", [ids]), graph.ints(model.heads, model.headSize)], { axis: 0 });
    const table = `${name}.block.0.layer.0.SelfAttention.relative_attention_bias`;
    const byDistance = graph.transpose(layers.embed(table, graph.input("buckets", "int32", 3)), 0, 3, 1, 2);
    this.bias = layers.add(byDistance, graph.input("mask", "float32", 4));
  }

  norm(name: string, x: Value): Value {
    return this.layers.norm(name, x, { kind: "rms", epsilon: this.model.epsilon });
  }

  project(name: string, x: Value): Value {
    const { graph } = this.layers;
    return graph.transpose(graph.op("Reshape", [this.layers.linear(name, x, NO_BIAS), this.byHead]), 0, 2, 1, 3);
  }

  /** Adds attention to `hidden`. `keysOf` gets its normed input, and gives the keys and the values. */
  attend(name: string, hidden: Value, bias: Value, keysOf: (x: Value) => Value[]): Value {
    const { layers, model } = this;
    const { graph } = layers;
    const x = this.norm(name.replace(/\w+$/, "layer_norm"), hidden);
    const [keys, values] = keysOf(x) as [Value, Value];
    const scores = graph.op("MatMul", [this.project(`${name}.q`, x), graph.transpose(keys, 0, 1, 3, 2)]);
    const mixed = graph.op("MatMul", [graph.op("Softmax", [layers.add(scores, bias)]), values]);
    const flat = graph.reshape(graph.transpose(mixed, 0, 2, 1, 3), -1, model.heads * model.headSize);
    return layers.add(hidden, layers.linear(`${name}.o`, flat, NO_BIAS));
  }

  mlp(name: string, hidden: Value): Value {
    const { activation, isGated } = this.model;
    const names = { ...(isGated ? { gate: "wi_0", up: "wi_1" } : { up: "wi" }), down: "wo" };
    const x = this.norm(`${name}.layer_norm`, hidden);
    return this.layers.add(
      hidden,
      addMlp(this.layers, `${name}.DenseReluDense.`, names, { activation, ...NO_BIAS }, x),
    );
  }
}

const KINDS = ["k", "v"];

/** Outputs: `source0` and on, the keys and the values that each layer of the decoder has of the text. */
export function buildT5Encoder(model: T5, layers: Layers): void {
  const stack = new Stack(model, layers, "encoder");
  let hidden = stack.embedded;
  for (const layer of range(model.encoderLayers)) {
    const name = `encoder.block.${layer}.layer.0.SelfAttention`;
    hidden = stack.attend(name, hidden, stack.bias, (x) => KINDS.map((kind) => stack.project(`${name}.${kind}`, x)));
    hidden = stack.mlp(`encoder.block.${layer}.layer.1`, hidden);
  }
  const read = stack.norm("encoder.final_layer_norm", hidden);
  for (const at of range(2 * model.decoderLayers))
    layers.graph.output(
      `source${at}`,
      stack.project(`decoder.block.${at >> 1}.layer.1.EncDecAttention.${KINDS[at % 2]}`, read),
    );
}

/** Further inputs: each `source`, a `source_mask`, each `past` and `rows`. Outputs: each `cache`, and predictions. */
export function buildT5Decoder(model: T5, layers: Layers): void {
  const { graph, weights } = layers;
  const stack = new Stack(model, layers, "decoder");
  const sourceMask = graph.input("source_mask", "float32", 4);
  let hidden = stack.embedded;
  for (const layer of range(model.decoderLayers)) {
    const block = `decoder.block.${layer}.layer`;
    const own = range(2, 2 * layer);
    hidden = stack.attend(`${block}.0.SelfAttention`, hidden, stack.bias, (x) =>
      own.map((at) => {
        const fresh = stack.project(`${block}.0.SelfAttention.${KINDS[at % 2]}`, x);
        return graph.output(
          `cache${at}`,
          graph.op("Concat", [graph.input(`past${at}`, "float32", 4), fresh], { axis: 2 }),
        );
      }),
    );
    const sources = own.map((at) => graph.input(`source${at}`, "float32", 4));
    hidden = stack.mlp(
      `${block}.2`,
      stack.attend(`${block}.1.EncDecAttention`, hidden, sourceMask, () => sources),
    );
  }
  const rows = graph.op("Gather", [hidden, graph.input("rows", "int32", 1)]);
  weights.tie("lm_head.weight", "shared.weight");
  const output = layers.scale(stack.norm("decoder.final_layer_norm", rows), model.outputScale);
  addPredictions(layers, layers.linear("lm_head", output, NO_BIAS));
}
