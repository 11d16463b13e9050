import type { Tensor } from "onnxruntime-node";
import { range, sum } from "../../collections.js";
import type { Completion } from "../completion.js";
import { batcher } from "./batcher.js";
import { Layers } from "./layers.js";
import { type Prediction, Predictor, type Read } from "./predictions.js";
import { type Feeds, floats, HIDDEN, int32s, openSession, zeros } from "./session.js";
import { bucketOf, type T5 } from "./t5.js";
import { buildT5Decoder, buildT5Encoder } from "./t5-graph.js";
import type { Loaded, Score, StepWatch } from "./token-model.js";

type Job = { source: number[] } & ({ targets: number[]; score: Score } | { completion: Completion });

/** A text for the encoder, and the jobs on it: one that generates, or some that score. */
interface Row {
  source: number[];
  jobs: Job[];
}

/** A token of a row. It sees the keys from `first` to `last`, counted through the cached ones and then the step's. */
interface Token {
  id: number;
  first: number;
  last: number;
}

/** With padding, a batch has at most this many tokens for the encoder, and a row this many for the decoder. */
const SOURCE_TOKENS = 2048;
const TARGET_TOKENS = 128;

const lengthOf = (job: Job): number => ("targets" in job ? job.targets.length : 1);

function nextBatch(waiting: readonly Job[], mostTexts: number): Row[] {
  const rows: Row[] = [];
  let longest = 0;
  for (const job of waiting.slice(0, mostTexts)) {
    if ("targets" in job !== "targets" in waiting[0]!) break;
    const last = rows.at(-1);
    const isShared = last && "targets" in job && String(last.source) === String(job.source);
    if (isShared && sum([...last.jobs, job].map(lengthOf)) <= TARGET_TOKENS) {
      last.jobs.push(job);
      continue;
    }
    longest = Math.max(longest, job.source.length, lengthOf(job));
    if (last && (rows.length + 1) * longest > SOURCE_TOKENS) break;
    rows.push({ source: job.source, jobs: [job] });
  }
  return rows;
}

/** Rows are padded to one length with tokens that see the first key. */
function stackFeeds(model: T5, rows: Token[][], cached: number, isEncoder: boolean): Feeds {
  const length = Math.max(...rows.map((row) => row.length));
  const keys = cached + length;
  const ids = new Int32Array(rows.length * length);
  const mask = new Float32Array(ids.length * keys).fill(HIDDEN);
  for (const at of ids.keys()) {
    const { id, first, last } = rows[Math.floor(at / length)]![at % length] ?? { id: 0, first: 0, last: 0 };
    ids[at] = id;
    mask.fill(0, at * keys + first, at * keys + last + 1);
  }
  const byDistance = Int32Array.from(range(keys + length - 1, 1 - keys), (ahead) => bucketOf(model, ahead, isEncoder));
  const buckets = new Int32Array(length * keys);
  for (const token of range(length))
    buckets.set(byDistance.subarray(length - 1 - token, length - 1 - token + keys), token * keys);
  return {
    ids: int32s(ids, [rows.length, length]),
    mask: floats(mask, [rows.length, 1, length, keys]),
    buckets: int32s(buckets, [1, length, keys]),
  };
}

/** Runs a T5 batch by batch. The choices of a question share its encoding. */
export async function openT5(model: T5, layers: Layers, mostTexts: number, watch: StepWatch): Promise<Loaded> {
  const second = new Layers(layers.weights, layers.compute);
  buildT5Encoder(model, layers);
  buildT5Decoder(model, second);
  const parts = range(2 * model.decoderLayers);
  const resident = (name: string): string[] => (layers.compute.device === "webgpu" ? parts.map((at) => name + at) : []);
  const encoder = await openSession(layers, resident("source"));
  const decoder = await openSession(second, resident("cache"));
  const predictor = new Predictor(layers.weights.get("lm_head.weight").shape[0]!, layers.compute.precision);
  const discard = (tensors: Tensor[]): void => {
    for (const tensor of tensors) tensor.dispose();
  };

  async function work(waiting: readonly Job[]): Promise<number> {
    const rows = nextBatch(waiting, mostTexts);
    const texts = rows.map(({ source }) => source.map((id) => ({ id, first: 0, last: source.length - 1 })));
    const sources = await encoder.run(stackFeeds(model, texts, 0, true));
    const width = Math.max(...rows.map(({ source }) => source.length));
    const hiding = new Float32Array(rows.length * width).fill(HIDDEN);
    for (const [at, { source }] of rows.entries()) hiding.fill(0, at * width, at * width + source.length);
    // The cache begins with a key that nothing sees, since not every device takes an empty tensor.
    let cache = parts.map(() => zeros("float32", [rows.length, model.heads, 1, model.headSize]));

    function step(tokens: Token[][], reads: Read[], wantsLogits: boolean): Promise<Prediction[]> {
      return predictor.predict(reads, wantsLogits, async (_, own) => {
        const feeds = {
          ...sources,
          ...Object.fromEntries(cache.map((tensor, at) => [`past${at}`, tensor])),
          ...stackFeeds(model, tokens, cache[0]!.dims[2]!, false),
          ...own,
          source_mask: floats(hiding, [rows.length, 1, 1, width]),
        };
        const outputs = await decoder.run(feeds);
        discard(cache);
        cache = parts.map((at) => outputs[`cache${at}`]!);
        watch.onStep?.(tokens.flat().length, 0);
        return outputs;
      });
    }

    const jobs = rows.flatMap((row) => row.jobs);
    if ("targets" in jobs[0]!) await scoreRows(rows, model.start, step);
    else
      await generateRows(
        jobs.flatMap((job) => ("completion" in job ? job.completion : [])),
        step,
      );
    discard([...cache, ...Object.values(sources)]);
    return jobs.length;
  }

  const submit = batcher(work, watch);
  return {
    async score({ ids, scored }) {
      const score = { logprob: 0, greedy: true };
      await submit({ source: ids.slice(0, -scored), targets: ids.slice(-scored), score });
      return score;
    },
    generate: (completion, source) => submit({ source: source!, completion }),
    close: async () => void (await Promise.all([encoder.release(), decoder.release()])),
  };
}

type Step = (tokens: Token[][], reads: Read[], wantsLogits: boolean) => Promise<Prediction[]>;

/** A row's texts lie end to end, and each sees only itself. */
async function scoreRows(rows: Row[], start: number, step: Step): Promise<void> {
  const length = Math.max(...rows.map(({ jobs }) => sum(jobs.map(lengthOf))));
  const reads: (Read & { score: Score })[] = [];
  const tokens = rows.map(({ jobs }, row) => {
    const own: Token[] = [];
    for (const { targets, score } of jobs.filter((job) => "targets" in job)) {
      const first = own.length + 1;
      for (const [at, target] of targets.entries()) {
        reads.push({ token: row * length + own.length, target, score });
        own.push({ id: targets[at - 1] ?? start, first, last: first + at });
      }
    }
    return own;
  });
  for (const [at, { best, logprob }] of (await step(tokens, reads, false)).entries()) {
    const { score, target } = reads[at]!;
    score.logprob += logprob;
    score.greedy &&= best === target;
  }
}

/** Texts that have ended stay in the batch, unread. One that has tokens of a draft catches up on those. */
async function generateRows(completions: Completion[], step: Step): Promise<void> {
  for (let position = 0; completions.some(({ ending }) => !ending); position++) {
    const tokens = completions.map(({ ids }) => [{ id: ids[position] ?? 0, first: 1, last: position + 1 }]);
    const due = [...completions.entries()].filter(([, { ids, ending }]) => !ending && position === ids.length - 1);
    const reads = due.map(([token]) => ({ token, target: 0 }));
    const predictions = await step(
      tokens,
      reads,
      due.some(([, { needsLogits }]) => needsLogits),
    );
    for (const [at, { best, logits }] of predictions.entries()) due[at]![1].advance(best, logits());
  }
}
