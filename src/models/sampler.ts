import { argmax, sum } from "../collections.js";
import type { Random } from "../python/random.js";
import type { GenerationSettings } from "./generation-settings.js";

/** Whether choosing a token takes more than the model's own first choice. */
export function needsLogits(settings: GenerationSettings, generated: number): boolean {
  return (
    settings.sampling !== null ||
    settings.repetition_penalty !== 1 ||
    settings.no_repeat_ngram_size > 0 ||
    settings.suppress_tokens.length > 0 ||
    generated < settings.min_new_tokens
  );
}

/** Picks the token that follows `ids`, of which the last `generated` are new. It overwrites `logits`. */
export function chooseToken(
  logits: Float32Array,
  ids: readonly number[],
  generated: number,
  settings: GenerationSettings,
  random: Random,
): number {
  const penalty = Math.fround(settings.repetition_penalty);
  for (const id of penalty === 1 ? [] : new Set(ids)) {
    logits[id] = logits[id]! < 0 ? logits[id]! * penalty : logits[id]! / penalty;
  }
  const banned = [
    ...settings.suppress_tokens,
    ...(generated < settings.min_new_tokens ? settings.eos_token_id : []),
    ...repeatingTokens(ids, settings.no_repeat_ngram_size),
  ];
  for (const id of banned) logits[id] = Number.NEGATIVE_INFINITY;
  return settings.sampling ? draw(logits, settings.sampling, random) : argmax(logits);
}

/** The tokens that would complete an n-gram which `ids` already holds. */
function repeatingTokens(ids: readonly number[], size: number): number[] {
  if (size === 0 || ids.length < size) return [];
  const tail = ids.slice(ids.length - size + 1);
  return ids.filter((_, end) => end >= tail.length && tail.every((id, at) => ids[end - tail.length + at] === id));
}

/** The `rank`th largest value. One pass keeps what could still be it, and now and then sorts that. */
function largest(values: Float32Array, rank: number): number {
  const kept = new Float32Array(2 * rank).fill(Number.NEGATIVE_INFINITY);
  let floor = Number.NEGATIVE_INFINITY;
  let count = 0;
  for (let at = 0; at < values.length; at++) {
    if (values[at]! <= floor) continue;
    kept[count++] = values[at]!;
    if (count < rank) continue;
    floor = kept.sort()[rank]!;
    count = 0;
  }
  return kept.sort()[rank]!;
}

/** The least weight that stays when the lightest are dropped, up to the sum `droppable`. */
function leastKept(weights: Float64Array, droppable: number): number {
  if (droppable === 0) return 0;
  // Those below an even share are dropped whatever their order, and they are nearly all.
  const doubtful: number[] = [];
  let left = droppable;
  for (const weight of weights) {
    if (weight < droppable / weights.length) left -= weight;
    else doubtful.push(weight);
  }
  for (const weight of Float64Array.from(doubtful).sort()) {
    left -= weight;
    if (left < 0) return weight;
  }
  return 1;
}

function draw(logits: Float32Array, sampling: NonNullable<GenerationSettings["sampling"]>, random: Random): number {
  const { temperature, top_k, top_p, min_p } = sampling;
  const best = argmax(logits);
  const floor = top_k > 0 && top_k < logits.length ? largest(logits, top_k) : Number.NEGATIVE_INFINITY;
  const ids: number[] = [];
  for (let id = 0; id < logits.length; id++) if (logits[id]! >= floor) ids.push(id);

  const all = new Float64Array(ids.length).map((_, at) => Math.exp((logits[ids[at]!]! - logits[best]!) / temperature));
  const least = Math.max(min_p, leastKept(all, (1 - top_p) * sum(all)));
  const weights = all.map((weight) => (weight < least ? 0 : weight));
  let left = random.random() * sum(weights);
  for (let at = 0; at < weights.length; at++) {
    left -= weights[at]!;
    if (left < 0) return ids[at]!;
  }
  return best;
}

export function logprobOf(logits: Float32Array, id: number): number {
  const most = logits[argmax(logits)]!;
  let total = 0;
  for (let at = 0; at < logits.length; at++) total += Math.exp(logits[at]! - most);
  return logits[id]! - most - Math.log(total);
}
