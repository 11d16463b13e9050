import type { InferenceSession } from "onnxruntime-node";
import { range } from "../../collections.js";
import type { Encoder } from "./encoders.js";
import type { Value } from "./graph.js";
import { Layers } from "./layers.js";
import { floats, HIDDEN, int32s, openSession } from "./session.js";

export interface EncoderText {
  ids: number[];
  /** The index at which the second segment starts, if there is one. */
  secondFrom?: number;
}

/** Turns the last block's output, [tokens, width], into what a metric reads. */
export type Head = (layers: Layers, hidden: Value) => Value;

/** Runs an encoder over texts packed end to end, with no padding. */
export class EncoderSession {
  private constructor(
    private readonly encoder: Encoder,
    private readonly session: InferenceSession,
  ) {}

  static async open(encoder: Encoder, weights: string[], head: Head): Promise<EncoderSession> {
    const { names } = encoder;
    const layers = await Layers.over(weights, `${encoder.type}.`);
    const { graph } = layers;
    const norm = (name: string, x: Value): Value => layers.norm(name, x, { kind: "layer", epsilon: encoder.epsilon });
    const embed = (table: string, input: string): Value => layers.embed(table, graph.input(input, "int32", 1));
    const mask = graph.input("mask", "float32", 4);

    let hidden = embed("embeddings.word_embeddings", "ids");
    if (names.segments) hidden = layers.add(hidden, embed(names.segments, "segments"));
    hidden = norm("embeddings.LayerNorm", layers.add(hidden, embed("embeddings.position_embeddings", "positions")));
    for (const index of range(encoder.layers)) {
      const block = `${names.block}.${index}.`;
      const qkv = names.qkv.map((name) => graph.op("Unsqueeze", [layers.linear(block + name, hidden), graph.ints(0)]));
      const mixed = graph.op("Attention", [...qkv, mask], { q_num_heads: encoder.heads, kv_num_heads: encoder.heads });
      const attended = layers.linear(block + names.out, graph.op("Squeeze", [mixed, graph.ints(0)]));
      hidden = norm(block + names.attentionNorm, layers.add(hidden, attended));
      const active = layers.activate(encoder.activation, layers.linear(block + names.up, hidden));
      hidden = norm(block + names.mlpNorm, layers.add(hidden, layers.linear(block + names.down, active)));
    }
    graph.output("output", head(layers, hidden));
    return new EncoderSession(encoder, await openSession(layers));
  }

  /** The head's output over the tokens of all `texts`, in order. No text sees another. */
  async run(texts: EncoderText[]): Promise<Float32Array> {
    const { firstPosition, positionless, names } = this.encoder;
    const ids = texts.flatMap((text) => text.ids);
    const mask = new Float32Array(ids.length ** 2).fill(HIDDEN);
    const positions: number[] = [];
    const segments: number[] = [];
    for (const text of texts) {
      const start = positions.length;
      let position = firstPosition;
      for (const [index, id] of text.ids.entries()) {
        const row = positions.length * ids.length;
        mask.fill(0, row + start, row + start + text.ids.length);
        positions.push(id === positionless ? id : position++);
        segments.push(index >= (text.secondFrom ?? text.ids.length) ? 1 : 0);
      }
    }
    const { output } = await this.session.run({
      ids: int32s(ids),
      positions: int32s(positions),
      mask: floats(mask, [1, 1, ids.length, ids.length]),
      ...(names.segments && { segments: int32s(segments) }),
    });
    return output!.data as Float32Array;
  }
}
