/** Rotary positions: how configs state them, and the angles that they give. */
import { z } from "zod";
import { range } from "../../collections.js";
import type { Json } from "../checkpoint.js";
import { type ConfigReader, size } from "./architecture.js";

export interface Rotary {
  /** How many numbers of a head turn. */
  size: number;
  base: number;
  /** For scaled positions: what each frequency is divided by, and what cosines and sines are multiplied by. */
  slowing?: number[];
  amplitude?: number;
  /** It holds for texts up to this long. Past that, the model changes all its angles. */
  mostTokens?: number;
}

const { fround } = Math;
const positive = z.number().positive();
const clamp = (value: number): number => Math.min(1, Math.max(0, value));

/** Rounded to fp32 at each stage, as in transformers: at far positions that shows in the scores. */
export function frequenciesOf({ size, base, slowing }: Rotary): number[] {
  return range(size / 2).map((at) =>
    fround(fround(1 / fround(base ** fround((2 * at) / size))) / (slowing?.[at] ?? 1)),
  );
}

/** Cosines and sines, each as [positions, frequencies]. */
export function anglesOf(rotary: Rotary, positions: readonly number[]): [Float32Array, Float32Array] {
  const frequencies = frequenciesOf(rotary);
  const { amplitude = 1 } = rotary;
  const [cos, sin] = [0, 1].map(() => new Float32Array(positions.length * frequencies.length)) as [
    Float32Array,
    Float32Array,
  ];
  for (let at = 0; at < cos.length; at++) {
    const angle = fround(positions[Math.floor(at / frequencies.length)]! * frequencies[at % frequencies.length]!);
    cos[at] = amplitude * Math.cos(angle);
    sin[at] = amplitude * Math.sin(angle);
  }
  return [cos, sin];
}

/** The window that the model was first trained with, and how many times as long its own is. */
interface Lengths {
  original: number;
  stretch: number;
}

type Scaling = (settings: ConfigReader, plain: Rotary, lengths: Lengths) => Omit<Rotary, "size" | "base">;

/** The divisor of a frequency of which the part `share` is slowed by `factor`. */
const blend = (share: number, factor: number): number => 1 / (1 - share + share / factor);

const SCALINGS: Record<string, Scaling> = {
  default: () => ({}),
  linear: (settings, plain) => ({ slowing: Array(plain.size / 2).fill(settings.read({ factor: positive }).factor) }),
  llama3(settings, plain, { original }) {
    const c = settings.read({ factor: positive, low_freq_factor: positive, high_freq_factor: positive });
    const turns = frequenciesOf(plain).map((frequency) => (original * frequency) / (2 * Math.PI));
    const span = c.high_freq_factor - c.low_freq_factor;
    return { slowing: turns.map((count) => blend(clamp((c.high_freq_factor - count) / span), c.factor)) };
  },
  yarn(settings, { size, base }, { original, stretch }) {
    const c = settings.read({
      factor: positive.default(stretch),
      attention_factor: positive.optional(),
      mscale: z.number().optional(),
      mscale_all_dim: z.number().optional(),
      beta_fast: positive.default(32),
      beta_slow: positive.default(1),
      truncate: z.boolean().default(true),
    });
    /** The index of the frequency that turns so often in the original window. */
    const indexOf = (turns: number): number =>
      (size * Math.log(original / (2 * Math.PI * turns))) / (2 * Math.log(base));
    const [fast, slow] = [indexOf(c.beta_fast), indexOf(c.beta_slow)];
    const first = Math.max(0, c.truncate ? Math.floor(fast) : fast);
    const last = Math.min(size - 1, c.truncate ? Math.ceil(slow) : slow);
    const gain = (weight = 1): number => 1 + 0.1 * weight * Math.log(Math.max(1, c.factor));
    return {
      slowing: range(size / 2).map((at) => blend(clamp((at - first) / (last - first || 0.001)), c.factor)),
      amplitude:
        c.attention_factor ?? (c.mscale && c.mscale_all_dim ? gain(c.mscale) / gain(c.mscale_all_dim) : gain()),
    };
  },
  longrope(settings, { size }, { original, stretch }) {
    const c = settings.read({
      short_factor: z.array(positive).length(size / 2),
      factor: positive.default(stretch),
      attention_factor: positive.optional(),
    });
    const amplitude = c.attention_factor ?? Math.sqrt(1 + Math.log(Math.max(1, c.factor)) / Math.log(original));
    return { slowing: c.short_factor, amplitude, mostTokens: original };
  },
};

export interface RopeDefaults {
  base: number;
  /** The part of a head that turns. Without it the architecture turns all. */
  share?: number;
  /** In place of what the config has at its top. */
  settings?: Json;
}

const object = z.record(z.string(), z.unknown()).optional();

/** transformers 4 writes `rope_scaling` beside `rope_theta`; 5 writes both into `rope_parameters`. */
export function readRope(config: ConfigReader, headSize: number, defaults: RopeDefaults): Rotary {
  const own = { rope_theta: positive.optional(), partial_rotary_factor: positive.optional() };
  const outer = config.read({
    ...own,
    rope_parameters: object,
    rope_scaling: object,
    max_position_embeddings: size.default(2048),
    original_max_position_embeddings: size.optional(),
  });
  const { rope_type: _, ...untyped } = outer.rope_parameters ?? {};
  const stated = outer.rope_scaling ? { ...untyped, ...outer.rope_scaling } : outer.rope_parameters;
  const given = defaults.settings ?? { rope_theta: outer.rope_theta, ...stated };
  config.refuse("rope settings that differ by layer", "full_attention" in given);
  const settings = config.nested(given);
  const inner = settings.read({
    ...own,
    rope_type: z.string().optional(),
    type: z.string().default("default"),
    original_max_position_embeddings: size.default(outer.max_position_embeddings),
  });
  const share = inner.partial_rotary_factor ?? outer.partial_rotary_factor ?? defaults.share ?? 1;
  config.refuse("partial_rotary_factor", share !== 1 && defaults.share === undefined);
  const named = inner.rope_type ?? inner.type;
  // The first Phi-3 configs have other names for it.
  const kind = "short_factor" in given && ["su", "yarn"].includes(named) ? "longrope" : named;
  config.refuse(`${kind} rope scaling`, !Object.hasOwn(SCALINGS, kind));

  const plain = { size: Math.floor(headSize * share), base: inner.rope_theta ?? defaults.base };
  const original = outer.original_max_position_embeddings ?? inner.original_max_position_embeddings;
  return {
    ...plain,
    ...SCALINGS[kind]!(settings, plain, { original, stretch: outer.max_position_embeddings / original }),
  };
}
