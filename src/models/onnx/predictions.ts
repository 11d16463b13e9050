/** The end of a language model's graph, and what is read from it. */
import { range } from "../../collections.js";
import { InputError } from "../../errors.js";
import type { Value } from "./graph.js";
import type { Layers } from "./layers.js";
import type { Precision } from "./placement.js";
import { type Feeds, int32s, type Outputs, release } from "./session.js";

/** A wish to know what the model predicts after one token of a step. */
export interface Read {
  token: number;
  /** The token id whose log-probability is wanted. */
  target: number;
}

export interface Prediction {
  best: number;
  logprob: number;
  /** A copy of the row's logits, in a step that asked for them. It lasts until the next such call. */
  logits(): Float32Array | undefined;
}

/**
 * Takes the logits of the tokens `rows`, and the input `targets`: places in those logits, read as one list. Outputs:
 * the `logits` of the rows `shown`, `best` for each row, and `logprobs` for each target.
 */
export function addPredictions({ graph, compute }: Layers, logits: Value): void {
  // Where outputs stay on the device, Node's binding has to fetch the same ones at each step.
  graph.output("logits", graph.op("Gather", [logits, graph.input("shown", "int32", 1)]));
  const pick = (values: Value, places: Value): Value => graph.op("Gather", [graph.reshape(values, -1), places]);
  const targets = graph.input("targets", "int32", 1);
  if (compute.device === "cpu") {
    // Unlike ArgMax, this uses every thread. Both take the first of equals.
    graph.output("best", graph.ops("TopK", [logits, graph.ints(1)], {}, 2)[1]!, "int64");
    graph.output("logprobs", pick(graph.op("LogSoftmax", [logits]), targets));
    return;
  }
  // WebGPU has no LogSoftmax, and would send all logits to the host for it.
  const shifted = graph.op("Sub", [logits, graph.op("ReduceMax", [logits, graph.ints(1)])]);
  const total = graph.op("Log", [graph.op("ReduceSum", [graph.op("Exp", [shifted]), graph.ints(1)])]);
  graph.output("best", graph.op("ArgMax", [logits], { axis: 1 }), "int64");
  graph.output("logprobs", pick(graph.op("Sub", [shifted, total]), targets));
}

export const notANumber = (precision: Precision): InputError =>
  new InputError(
    precision === "float16"
      ? "The model computes NaN in float16, which its numbers may outgrow; pass dtype=float32."
      : "The model computes NaN, so its weights are damaged or have diverged; use another checkpoint.",
  );

/** Asks the graph for predictions, and holds the logits of the last step. */
export class Predictor {
  private logits = new Float32Array(0);
  private copy: Float32Array | undefined;

  constructor(
    readonly vocabulary: number,
    private readonly precision: Precision,
  ) {}

  /** `run` gets the tokens whose rows are wanted, and the feeds that say so. */
  async predict(
    reads: readonly Read[],
    wantsLogits: boolean,
    run: (rows: number[], feeds: Feeds) => Promise<Outputs>,
  ): Promise<Prediction[]> {
    const { vocabulary } = this;
    // Not every device can compute on no rows at all.
    const asked = reads.length > 0 ? reads : [{ token: 0, target: 0 }];
    if (asked.some(({ target }) => target >= vocabulary))
      throw new InputError(`The tokenizer gives ids past the model's ${vocabulary}; use the model's own tokenizer.`);
    const rows = [...new Set(asked.map(({ token }) => token))];
    const rowOf = new Map(rows.map((token, row) => [token, row]));
    const targets = int32s(asked.map(({ token, target }) => rowOf.get(token)! * vocabulary + target));
    const shown = int32s(wantsLogits ? range(rows.length) : [0]);
    const { best, logprobs, logits } = await run(rows, { rows: int32s(rows), targets, shown });
    if ((logprobs!.data as Float32Array).some(Number.isNaN)) throw notANumber(this.precision);
    release([this.logits]);
    this.logits = logits!.data as Float32Array<ArrayBuffer>;
    return reads.map(({ token }, index) => {
      const row = rowOf.get(token)!;
      return {
        best: Number(best!.data[row]),
        logprob: logprobs!.data[index] as number,
        logits: () => (wantsLogits ? this.copyOfRow(row) : undefined),
      };
    });
  }

  private copyOfRow(row: number): Float32Array {
    const { vocabulary } = this;
    this.copy ??= new Float32Array(vocabulary);
    this.copy.set(this.logits.subarray(row * vocabulary, (row + 1) * vocabulary));
    return this.copy;
  }
}
