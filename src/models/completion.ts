import { Random } from "../python/random.js";
import type { GenerationSettings } from "./generation-settings.js";
import { chooseToken, needsLogits } from "./sampler.js";
import type { Tokenizer } from "./tokenizer.js";

/** A stop can start inside one token and end inside another, so the search looks this many tokens further back. */
const LOOKBACK_MARGIN = 2;

/** In tokens of prompt. */
const GENERATED_TOKEN_COST = 4;

/** One text being generated: its tokens so far, and the rules for the next one and for stopping. */
export class Completion {
  /** The prompt, then the new tokens. */
  readonly ids: number[];
  ending: "stop" | "limit" | undefined;
  private readonly promptLength: number;
  private readonly stops: { text: string; lookback: number }[];
  private readonly random: Random;

  constructor(
    prompt: readonly number[],
    readonly settings: GenerationSettings,
    private readonly tokenizer: Pick<Tokenizer, "encode" | "decode">,
    seed = 0,
  ) {
    this.ids = [...prompt];
    this.promptLength = prompt.length;
    this.random = new Random(seed);
    this.stops = settings.until.map((text) => ({
      text,
      lookback: tokenizer.encode(text, false).length + LOOKBACK_MARGIN,
    }));
  }

  get needsLogits(): boolean {
    return needsLogits(this.settings, this.generated);
  }

  /** Roughly what share of its work is done, once its prompt has been read and if it uses its whole budget. */
  get progress(): number {
    const cost = (generated: number): number => this.promptLength + GENERATED_TOKEN_COST * generated;
    return cost(this.generated) / cost(this.settings.max_gen_toks);
  }

  /** The new tokens from which it could be taken up again. */
  get draft(): number[] {
    return this.ending ? [] : this.ids.slice(this.promptLength);
  }

  /** Goes on from a `draft`, as if it had just been generated. */
  takeUp(draft: readonly number[]): void {
    for (const id of draft) {
      this.ids.push(id);
      // Each sampled token has used one number.
      this.random.random();
    }
  }

  /** Adds the next token, given the model's first choice and, if `needsLogits`, its logits. */
  advance(best: number, logits: Float32Array | undefined): number {
    const { ids, settings } = this;
    const id = this.needsLogits ? chooseToken(logits!, ids, this.generated, settings, this.random) : best;
    ids.push(id);
    const isStop = this.stops.some(({ text, lookback }) =>
      this.tokenizer.decode(ids.slice(-Math.min(lookback, this.generated)), true).includes(text),
    );
    if (isStop || settings.eos_token_id.includes(id)) this.ending = "stop";
    else if (this.generated >= settings.max_gen_toks) this.ending = "limit";
    return id;
  }

  text(): string {
    const whole = this.tokenizer.decode(this.ids.slice(this.promptLength), false);
    return this.stops.reduce((text, stop) => (stop.text ? text.split(stop.text, 1)[0]! : text), whole);
  }

  get generated(): number {
    return this.ids.length - this.promptLength;
  }
}
