/** Holds a model on a GPU against the same on the CPU. */
import { argmax, range, sum } from "../../collections.js";
import { InputError } from "../../errors.js";
import { Completion } from "../completion.js";
import { resolveGeneration } from "../generation-settings.js";
import { logprobOf } from "../sampler.js";
import type { Window } from "../windows.js";
import type { Placement } from "./placement.js";
import type { TokenModel } from "./token-model.js";

const SENTENCES = [
  "The nurse checked the chart before the morning round.",
  "Rain had fallen all night, and the river stood high under the old bridge.",
  "A sample of 48 patients was split into two groups of equal size.",
  "Nobody in the village could say who had left the gate open.",
  "Water boils at a lower temperature on a mountain than by the sea.",
];
/** The text that is read. Its sentences come in an order that does not repeat soon. */
export const CHECKED_TEXT = range(80)
  .map((at) => `${at + 1}. ${SENTENCES[(at * at + (at >> 2)) % SENTENCES.length]}`)
  .join(" ");

const LONGEST = 400;
const SCORED = 4;
/** The mean gap in a token's log-probability that rounding explains. A faulty kernel gives gaps of 1 and more. */
const TOLERANCE = { float32: 0.01, float16: 0.15, bfloat16: 0.25 };

/** Generates given tokens, and adds up what the model thought of them. */
export class Dictation extends Completion {
  logprob = 0;
  isBestRight = true;

  constructor(
    prompt: number[],
    private readonly tokens: number[],
  ) {
    const settings = resolveGeneration(
      { max_gen_toks: tokens.length },
      { generationConfig: {}, maxLength: Infinity },
      "",
    );
    super(prompt, settings, { encode: () => [], decode: () => "" });
  }

  override get needsLogits(): boolean {
    return true;
  }

  override advance(best: number, logits: Float32Array | undefined): number {
    const id = this.tokens[this.generated]!;
    this.logprob += logprobOf(logits!, id);
    this.isBestRight &&= logits![best] === logits![argmax(logits!)];
    this.ids.push(id);
    if (this.generated === this.tokens.length) this.ending = "limit";
    return id;
  }
}

/** `text` is the ids of `CHECKED_TEXT`, as many as the model takes. `start` is set for a model that has an encoder. */
export async function checkDevice(
  device: TokenModel,
  cpu: TokenModel,
  text: number[],
  { device: name, precision }: Placement,
  start?: number,
): Promise<void> {
  const longest = Math.min(LONGEST, text.length);
  const lengths = [0.02, 0.1, 0.3, 0.95, 1].map((share) => Math.max(SCORED + 1, Math.floor(share * longest)));
  const windows = lengths.map((length): Window => ({ ids: text.slice(0, length), scored: SCORED }));
  const expected = await Promise.all(windows.map((window) => cpu.score(window)));

  // One at a time, so that each goes on from the cache; then all together.
  const scored: number[] = [];
  for (const window of windows) scored.push((await device.score(window)).logprob);
  const dictations = windows.map(
    ({ ids }) => new Dictation(start === undefined ? ids.slice(0, -SCORED) : [start], ids.slice(-SCORED)),
  );
  await Promise.all(dictations.map((each, at) => device.generate(each, windows[at]!.ids.slice(0, -SCORED))));

  for (const [work, logprobs] of Object.entries({
    scoring: scored,
    generating: dictations.map(({ logprob }) => logprob),
  })) {
    const gap =
      sum(logprobs.map((logprob, at) => Math.abs(logprob - expected[at]!.logprob))) / (SCORED * windows.length);
    if (gap <= TOLERANCE[precision] && dictations.every(({ isBestRight }) => isBestRight)) continue;
    const fix = precision === "float32" ? "use --device cpu" : "pass dtype=float32, or use --device cpu";
    throw new InputError(
      `The device ${name} disagrees with the CPU on this model: in ${precision}, ${work} is off by ${gap.toPrecision(2)} a token; ${fix}.`,
    );
  }
}
