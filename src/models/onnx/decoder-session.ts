import type { InferenceSession } from "onnxruntime-node";
import { range } from "../../collections.js";
import { InputError } from "../../errors.js";
import type { Attention, View } from "./attention.js";
import { buildDecoder } from "./decoder-graph.js";
import type { Decoder } from "./decoders.js";
import { type Feeds, floats, int32s, int64s, openSession, release } from "./session.js";

export interface StepToken extends View {
  id: number;
  position: number;
}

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

export interface Step {
  on: "path" | "lanes";
  tokens: StepToken[];
  reads: Read[];
  wantsLogits: boolean;
}

/** Runs steps of one decoder. */
export class DecoderSession {
  private logits = new Float32Array(0);
  private copy: Float32Array | undefined;

  private constructor(
    private readonly decoder: Decoder,
    private readonly session: InferenceSession,
    readonly attention: Attention,
  ) {}

  static async open(decoder: Decoder, weights: string[], attention: Attention): Promise<DecoderSession> {
    return new DecoderSession(decoder, await openSession(await buildDecoder(decoder, weights, attention)), attention);
  }

  /** Returns a prediction for each read. */
  async run({ on, tokens, reads, wantsLogits }: Step): Promise<Prediction[]> {
    const { attention } = this;
    const rows = [...new Set(reads.map(({ token }) => token))];
    const rowOf = new Map(rows.map((token, row) => [token, row]));
    const targets = reads.flatMap(({ token, target }) => [rowOf.get(token)!, target]);
    const feeds = {
      ...(on === "path" ? attention.onPath(tokens, rows) : attention.onLanes(tokens)),
      ...this.positionFeeds(tokens.map(({ position }) => position)),
      ids: int32s(tokens.map(({ id }) => id)),
      rows: int32s(rows),
      targets: int64s(targets, [reads.length, 2]),
    };
    const outputs = await this.session.run(feeds, [
      "best",
      "logprobs",
      ...attention.outputs,
      ...(wantsLogits ? ["logits"] : []),
    ]);
    attention.receive(outputs);

    const { best, logprobs, logits } = outputs;
    if ((logprobs!.data as Float32Array).some(Number.isNaN)) {
      throw new InputError(
        "The model computes NaN, so its weights are damaged or have diverged; use another checkpoint.",
      );
    }
    if (logits) {
      release([this.logits]);
      this.logits = logits.data as Float32Array<ArrayBuffer>;
    }
    return reads.map(({ token }, index) => {
      const row = rowOf.get(token)!;
      return {
        best: Number(best!.data[row]),
        logprob: logprobs!.data[index] as number,
        logits: () => logits && this.copyOfRow(row, logits.dims[1]!),
      };
    });
  }

  private copyOfRow(row: number, width: number): Float32Array {
    this.copy ??= new Float32Array(width);
    this.copy.set(this.logits.subarray(row * width, (row + 1) * width));
    return this.copy;
  }

  /** Angles are rounded to fp32 at each stage, as transformers does: at far positions that shows in the scores. */
  private positionFeeds(positions: number[]): Feeds {
    const { rotary } = this.decoder;
    if (!rotary) return { positions: int32s(positions) };
    const { fround } = Math;
    const frequencies = range(rotary.size / 2).map((at) =>
      fround(1 / fround(rotary.base ** fround((2 * at) / rotary.size))),
    );
    const dims = [1, positions.length, frequencies.length];
    const [cos, sin] = range(2).map(() => new Float32Array(positions.length * frequencies.length)) as [
      Float32Array,
      Float32Array,
    ];
    for (let at = 0; at < cos.length; at++) {
      const angle = fround(positions[Math.floor(at / frequencies.length)]! * frequencies[at % frequencies.length]!);
      cos[at] = Math.cos(angle);
      sin[at] = Math.sin(angle);
    }
    return { cos: floats(cos, dims), sin: floats(sin, dims) };
  }
}
