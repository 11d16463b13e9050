import { range } from "../../collections.js";
import type { Attention } from "./attention.js";
import type { Decoder } from "./decoders.js";
import type { Value } from "./graph.js";
import { Layers } from "./layers.js";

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

/**
 * Writes a decoder's graph. A step is a flat list of tokens, with no padding.
 *
 * Inputs: `ids`; `positions`, or `cos` and `sin`; `rows`, the tokens whose predictions are wanted; `targets`, pairs
 * of a place in `rows` and a token id. Outputs: `logits` and `best` for each row, and `logprobs` for each target.
 */
export async function buildDecoder(decoder: Decoder, weights: string[], attention: Attention): Promise<Layers> {
  const { names, norm, bias, inputsFirst, heads, kvHeads, headSize, rotary } = decoder;
  const layers = await Layers.over(weights, names.prefix);
  const { graph } = layers;
  const rows = graph.input("rows", "int32", 1);
  const angles = rotary ? ["cos", "sin"].map((name) => graph.input(name, "float32", 3)) : [];

  function project(block: string, x: Value): Value[] {
    const options = { bias: bias.qkv, inputsFirst };
    if (Array.isArray(names.qkv)) return names.qkv.map((name) => layers.linear(block + name, x, options));
    const biasScale = withoutIdleKeyBias(decoder, names.qkv.groupedBy);
    const fused = layers.linear(block + names.qkv.fused, x, { ...options, biasScale });
    const grouped = names.qkv.groupedBy === "head" ? graph.reshape(fused, 0, heads, -1) : fused;
    return graph.ops("Split", [grouped], { axis: -1, num_outputs: 3 }, 3);
  }

  function attend(block: string, x: Value): Value {
    const [query, key, value] = project(block, x).map((projected, kind) => {
      const num_heads = kind === 0 ? heads : kvHeads;
      const flat = (y: Value): Value => graph.reshape(y, -1, num_heads * headSize);
      if (!rotary || kind === 2) return flat(projected);
      const batch = graph.reshape(projected, 1, -1, num_heads * headSize);
      return flat(graph.op("RotaryEmbedding", [batch, ...angles], { num_heads, rotary_embedding_dim: rotary.size }));
    }) as [Value, Value, Value];
    return attention.addLayer(graph, query, key, value);
  }

  function mlp(block: string, input: Value): Value {
    const linear = (name: string, x: Value): Value => layers.linear(block + name, x, { bias: bias.mlp, inputsFirst });
    const x = layers.norm(block + names.mlpNorm, input, norm);
    const active = layers.activate(decoder.activation, linear(names.gate ?? names.up, x));
    return linear(names.down, names.gate ? graph.op("Mul", [active, linear(names.up, x)]) : active);
  }

  let hidden = layers.embed(names.embedding, graph.input("ids", "int32", 1));
  if (names.positions) hidden = layers.add(hidden, layers.embed(names.positions, graph.input("positions", "int32", 1)));
  for (const index of range(decoder.layers)) {
    const block = `${names.block}.${index}.`;
    let mixed = attend(block, layers.norm(block + names.attentionNorm, hidden, norm));
    if (index === decoder.layers - 1) {
      // Past the last attention no token affects another, so only the wanted rows go on.
      mixed = graph.op("Gather", [mixed, rows]);
      hidden = graph.op("Gather", [hidden, rows]);
    }
    const attended = layers.add(hidden, layers.linear(block + names.out, mixed, { bias: bias.out, inputsFirst }));
    hidden = layers.add(attended, mlp(block, decoder.parallel ? hidden : attended));
  }

  const head = decoder.tied && !layers.has(`${names.head}.weight`) ? names.embedding : names.head;
  const logits = graph.output(
    "logits",
    layers.linear(head, layers.norm(names.finalNorm, hidden, norm), { bias: false }),
  );
  // Unlike ArgMax, this uses every thread. Both take the first of equals.
  graph.output("best", graph.ops("TopK", [logits, graph.ints(1)], {}, 2)[1]!, "int64");
  graph.output(
    "logprobs",
    graph.op("GatherND", [graph.op("LogSoftmax", [logits]), graph.input("targets", "int64", 2)]),
  );
  return layers;
}
