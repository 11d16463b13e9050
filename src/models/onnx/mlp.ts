/** The part of a block that follows attention: one MLP, or a mixture of them. */
import { range } from "../../collections.js";
import type { Activation } from "./activations.js";
import type { Value } from "./graph.js";
import type { Layers } from "./layers.js";

/** Where `gate` and `up` are one layer, its outputs are first the one's and then the other's. */
export interface MlpNames {
  gate?: string | undefined;
  up: string;
  down: string;
}

export interface MlpStyle {
  activation: Activation;
  bias: boolean;
  inputsFirst?: boolean;
}

export interface Experts {
  /** The blocks that have them. */
  layers: number[];
  count: number;
  chosen: number;
  /** Whether the chosen ones' probabilities are scaled to add up to 1. */
  sumToOne: boolean;
  names: MlpNames & { block: string };
}

export function addMlp(layers: Layers, block: string, { gate, up, down }: MlpNames, style: MlpStyle, x: Value): Value {
  const { graph } = layers;
  const linear = (name: string, input: Value): Value => layers.linear(block + name, input, style);
  const [first, second] =
    gate === up
      ? graph.ops("Split", [linear(up, x)], { axis: -1, num_outputs: 2 }, 2)
      : [linear(gate ?? up, x), gate && linear(up, x)];
  const active = layers.activate(style.activation, first!);
  return linear(down, second ? graph.op("Mul", [active, second]) : active);
}

/** Each expert meets only the tokens that chose it, and one that none chose is not read. */
export function addExperts(layers: Layers, block: string, experts: Experts, style: MlpStyle, x: Value): Value {
  const { graph } = layers;
  const { count, chosen, sumToOne, names } = experts;
  const shares = graph.op("Softmax", [layers.linear(`${block}${names.block}.gate`, x, { bias: false })]);
  const [best, which] = graph.ops("TopK", [shares, graph.ints(chosen)], {}, 2) as [Value, Value];
  const weights = sumToOne ? graph.op("Div", [best, graph.op("ReduceSum", [best, graph.ints(1)])]) : best;
  const none = graph.op("ConstantOfShape", [graph.op("Shape", [shares])]);
  const byExpert = graph.transpose(graph.op("ScatterElements", [none, which, weights], { axis: 1 }), 1, 0);
  const columns = graph.ops("Split", [byExpert], { num_outputs: count }, count);

  let total = graph.op("ConstantOfShape", [graph.op("Shape", [x])]);
  for (const expert of range(count)) {
    const before = total;
    const column = graph.reshape(columns[expert]!, -1);
    const tokens = graph.reshape(graph.op("NonZero", [column]), -1);
    total = graph.choose(
      graph.cast(graph.op("Size", [tokens]), "bool"),
      (branch) => {
        const prefix = `${block}${names.block}.experts.${expert}.`;
        const y = addMlp(layers.within(branch), prefix, names, style, branch.op("Gather", [x, tokens]));
        // A token that did not choose it gets some other's row, times 0.
        const counted = branch.op("CumSum", [branch.cast(branch.cast(column, "bool"), "int64"), branch.ints(0)]);
        const rows = branch.op("Gather", [
          y,
          branch.op("Max", [branch.op("Sub", [counted, branch.ints(1)]), branch.ints(0)]),
        ]);
        return branch.op("Add", [before, branch.op("Mul", [rows, branch.reshape(column, -1, 1)])]);
      },
      (branch) => branch.op("Identity", [before]),
    );
  }
  return total;
}
