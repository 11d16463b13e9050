import type { InferenceSession, Tensor } from "onnxruntime-node";
import { argmax, range } from "../../collections.js";
import { InputError, messageOf } from "../../errors.js";
import { logprobOf } from "../sampler.js";
import { batcher } from "./batcher.js";
import type { Compute } from "./placement.js";
import { notANumber } from "./predictions.js";
import { bool, type Feeds, int64s, openModel, zeros } from "./session.js";
import type { Loaded, StepWatch } from "./token-model.js";

/** An export gives logits for every token, so a long text is read this many tokens at a time. */
const STEP_TOKENS = 256;
const PAST = "past_key_values";
const PLAIN_INPUTS = ["input_ids", "attention_mask", "position_ids", "use_cache_branch"];

/** Tokens that have been read, and the keys and values of them. */
interface Past {
  ids: number[];
  feeds: Feeds;
}

function emptyPast({ inputMetadata, outputMetadata }: InferenceSession, path: string): Past {
  const refuse = (what: string): never => {
    throw new InputError(`${path} ${what}; export it with Optimum for text-generation-with-past, in float32.`);
  };
  if (!outputMetadata.some((output) => output.name === "logits" && output.isTensor && output.type === "float32"))
    refuse("gives no logits in float32");
  const feeds: Feeds = {};
  for (const input of inputMetadata.filter(({ name }) => !PLAIN_INPUTS.includes(name))) {
    if (
      !input.name.startsWith(PAST) ||
      !input.isTensor ||
      input.shape.filter((size) => typeof size === "string").length !== 2
    )
      return refuse(`needs the input ${input.name}`);
    const dims = input.shape.map((size, axis) => (typeof size === "number" ? size : Number(axis === 0)));
    feeds[input.name] = zeros(input.type as "float32", dims);
  }
  return { ids: [], feeds };
}

/** Runs a decoder that Optimum has exported, one text at a time. The choices of a question share its reading. */
export async function openExport(path: string, compute: Compute, watch: StepWatch): Promise<Loaded> {
  const session = await openModel(path, compute).catch((error: unknown) => {
    throw new InputError(`${path} cannot be loaded (${messageOf(error)}); export it again.`);
  });
  const nothing = emptyPast(session, path);
  const hasCache = Object.keys(nothing.feeds).length > 0;

  /** Goes on from `past` to the end of `ids`. `use` gets the logits after each token from there on. */
  async function read(
    from: Past,
    ids: number[],
    use?: (logits: Float32Array, position: number) => void,
  ): Promise<Past> {
    let past = from;
    while (past.ids.length < ids.length) {
      const start = hasCache ? past.ids.length : 0;
      const end = hasCache ? Math.min(ids.length, start + STEP_TOKENS) : ids.length;
      const row = (values: number[]): Tensor => int64s(values, [1, values.length]);
      const offered: Feeds = {
        ...past.feeds,
        input_ids: row(ids.slice(start, end)),
        attention_mask: row(Array(end).fill(1)),
        position_ids: row(range(end - start, start)),
        use_cache_branch: bool(start > 0, [1]),
      };
      const outputs = await session.run(Object.fromEntries(session.inputNames.map((name) => [name, offered[name]!])));
      const logits = outputs.logits!.data as Float32Array;
      const width = logits.length / (end - start);
      if (Number.isNaN(logits.at(-1))) throw notANumber("float32");
      for (let at = past.ids.length; at < end; at++)
        use?.(logits.subarray((at - start) * width, (at - start + 1) * width), at);
      const feeds = Object.keys(past.feeds).map((name) => [name, outputs[name.replace(PAST, "present")]!]);
      past = { ids: ids.slice(0, end), feeds: Object.fromEntries(feeds) };
      watch.onStep?.(end - start, 0);
    }
    return past;
  }

  let last = nothing;
  /** Reads all of a context but its last token. */
  async function lead(context: number[]): Promise<Past> {
    const ids = context.slice(0, -1);
    if (!hasCache) return { ids, feeds: {} };
    last = await read(last.ids.every((id, at) => id === ids[at]) ? last : nothing, ids);
    return last;
  }

  const submit = batcher<() => Promise<void>>(([job]) => job!().then(() => 1), watch);
  return {
    async score({ ids, scored }) {
      const score = { logprob: 0, greedy: true };
      await submit(async () => {
        await read(await lead(ids.slice(0, -scored)), ids.slice(0, -1), (logits, position) => {
          const target = ids[position + 1]!;
          score.logprob += logprobOf(logits, target);
          score.greedy &&= argmax(logits) === target;
        });
      });
      return score;
    },
    generate: (completion) =>
      submit(async () => {
        let past = await lead(completion.ids);
        while (!completion.ending)
          past = await read(past, [...completion.ids], (logits) => completion.advance(argmax(logits), logits));
      }),
    close: () => session.release(),
  };
}
