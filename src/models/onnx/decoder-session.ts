import type { InferenceSession } from "onnxruntime-node";
import type { Attention, View } from "./attention.js";
import { buildDecoder, rotariesOf } from "./decoder-graph.js";
import type { Decoder } from "./decoders.js";
import type { Layers } from "./layers.js";
import { type Prediction, Predictor, type Read } from "./predictions.js";
import { anglesOf } from "./rope.js";
import { type Feeds, floats, int32s, openSession } from "./session.js";

export interface StepToken extends View {
  id: number;
  position: number;
}

export interface Step {
  on: "path" | "lanes";
  tokens: StepToken[];
  reads: Read[];
  wantsLogits: boolean;
}

/** Runs steps of one decoder. */
export class DecoderSession {
  private constructor(
    private readonly decoder: Decoder,
    private readonly session: InferenceSession,
    readonly attention: Attention,
    readonly predictor: Predictor,
  ) {}

  static async open(decoder: Decoder, layers: Layers, attention: Attention): Promise<DecoderSession> {
    buildDecoder(decoder, layers, attention);
    const [vocabulary] = layers.weights.get(`${decoder.names.head}.weight`).shape;
    const predictor = new Predictor(vocabulary!, layers.compute.precision);
    return new DecoderSession(decoder, await openSession(layers, attention.resident), attention, predictor);
  }

  /** Returns a prediction for each read. */
  run({ on, tokens, reads, wantsLogits }: Step): Promise<Prediction[]> {
    const { attention } = this;
    return this.predictor.predict(reads, wantsLogits, async (rows, own) => {
      const feeds = {
        ...(on === "path" ? attention.onPath(tokens, rows) : attention.onLanes(tokens)),
        ...this.positionFeeds(tokens.map(({ position }) => position)),
        ...own,
        ids: int32s(tokens.map(({ id }) => id)),
      };
      const outputs = await this.session.run(feeds);
      attention.receive(outputs);
      return outputs;
    });
  }

  close(): Promise<void> {
    return this.session.release();
  }

  private positionFeeds(positions: number[]): Feeds {
    if (!this.decoder.rotary) return { positions: int32s(positions) };
    const feeds: Feeds = {};
    for (const [at, rotary] of rotariesOf(this.decoder).entries()) {
      const dims = [1, positions.length, rotary.size / 2];
      const [cos, sin] = anglesOf(rotary, positions);
      feeds[`cos${at}`] = floats(cos, dims);
      feeds[`sin${at}`] = floats(sin, dims);
    }
    return feeds;
  }
}
