import { range } from "../../collections.js";
import type { Attention } from "./attention.js";
import type { Decoder } from "./decoders.js";
import type { Value } from "./graph.js";
import type { Layers } from "./layers.js";
import { addExperts, addMlp } from "./mlp.js";
import { addPredictions } from "./predictions.js";
import type { Rotary } from "./rope.js";

/**
 * Ones for a fused projection's outputs, but zeros for the parts of the keys that are not rotated. A bias there adds
 * the same amount to all of a query's scores, which softmax ignores. In Pythia that amount is some 50,000, and
 * leaving it in would round the scores coarsely enough for the batch to change generated text.
 */
function withoutIdleKeyBias({ heads, headSize, rotary }: Decoder, groupedBy: "kind" | "head"): number[] {
  return range(3 * heads * headSize).map((output) => {
    const kind = Math.floor(output / (groupedBy === "head" ? headSize : heads * headSize)) % 3;
    return kind === 1 && output % headSize >= (rotary?.size ?? 0) ? 0 : 1;
  });
}

/** The model's rotary positions, and those of its local layers if they differ. */
export const rotariesOf = ({ rotary, local }: Decoder): Rotary[] => [rotary ?? [], local?.rotary ?? []].flat();

/**
 * Writes a decoder's graph. A step is a flat list of tokens, with no padding.
 *
 * Inputs: `ids`; `positions`, or a `cos` and a `sin` for each of `rotariesOf`; and `rows`, the tokens whose predictions
 * are wanted.
 */
export function buildDecoder(decoder: Decoder, layers: Layers, attention: Attention): void {
  const { names, bias, inputsFirst, heads, kvHeads, headSize, rotary, local, experts } = decoder;
  const { graph, weights } = layers;
  const rows = graph.input("rows", "int32", 1);
  const angles = rotariesOf(decoder).map((_, at) => ["cos", "sin"].map((name) => graph.input(name + at, "float32", 3)));
  const norm = (block: string, name: string | undefined, x: Value): Value =>
    name ? layers.norm(block + name, x, decoder.norm) : x;
  if (decoder.tied) weights.tie(`${names.head}.weight`, `${names.embedding}.weight`);

  function project(block: string, x: Value): Value[] {
    const options = { bias: bias.qkv, inputsFirst };
    if (Array.isArray(names.qkv)) return names.qkv.map((name) => layers.linear(block + name, x, options));
    const { fused: name, groupedBy } = names.qkv;
    const fused = layers.linear(block + name, x, { ...options, biasScale: withoutIdleKeyBias(decoder, groupedBy) });
    const sizes = [heads, kvHeads, kvHeads].map((count) => (groupedBy === "head" ? 1 : count) * headSize);
    const grouped = groupedBy === "head" ? graph.reshape(fused, 0, heads, -1) : fused;
    return graph.ops("Split", [grouped, graph.ints(...sizes)], { axis: -1 }, 3);
  }

  function attend(block: string, layer: number, x: Value): Value {
    const isLocal = local?.layers.includes(layer) ?? false;
    const [query, ...fresh] = project(block, x).map((projected, kind) => {
      const num_heads = kind === 0 ? heads : kvHeads;
      const flat = (y: Value): Value => graph.reshape(y, -1, num_heads * headSize);
      if (kind === 2) return flat(projected);
      const parts = names.qkNorms?.over === "head" ? graph.reshape(projected, -1, headSize) : projected;
      const normed = norm(block, names.qkNorms?.names[kind], parts);
      if (!rotary || decoder.unrotated?.includes(layer)) return flat(normed);
      const inputs = [graph.reshape(normed, 1, -1, num_heads * headSize), ...angles.at(isLocal ? -1 : 0)!];
      return flat(graph.op("RotaryEmbedding", inputs, { num_heads, rotary_embedding_dim: rotary.size }));
    });
    return attention.addLayer(graph, query!, fresh, isLocal);
  }

  function mlp(block: string, layer: number, input: Value): Value {
    const style = { activation: decoder.activation, bias: bias.mlp, inputsFirst };
    const x = norm(block, names.mlpNorm, input);
    return experts?.layers.includes(layer)
      ? addExperts(layers, block, experts, style, x)
      : addMlp(layers, block, names, style, x);
  }

  let hidden = layers.scale(layers.embed(names.embedding, graph.input("ids", "int32", 1)), decoder.embeddingScale);
  if (names.positions) hidden = layers.add(hidden, layers.embed(names.positions, graph.input("positions", "int32", 1)));
  for (const layer of range(decoder.layers)) {
    const block = `${names.block}.${layer}.`;
    let mixed = attend(block, layer, norm(block, names.attentionNorm, hidden));
    if (layer === decoder.layers - 1) {
      // Past the last attention no token affects another, so only the wanted rows go on.
      mixed = graph.op("Gather", [mixed, rows]);
      hidden = graph.op("Gather", [hidden, rows]);
    }
    const out = layers.linear(block + names.out, mixed, { bias: bias.out, inputsFirst });
    const attended = layers.add(hidden, norm(block, names.afterAttention, out));
    hidden = layers.add(attended, norm(block, names.afterMlp, mlp(block, layer, decoder.parallel ? hidden : attended)));
  }
  const logits = layers.linear(names.head, norm("", names.finalNorm, hidden), { bias: false });
  addPredictions(layers, graph.softCap(logits, decoder.logitCap));
}
