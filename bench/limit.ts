/** The least time that a workload's products with the weights can take in float32, on this machine. */
import { commonPrefixLength, compareText, range, sum } from "../src/collections.js";
import type { MetricModel } from "../src/metrics/neural/metric-model.js";
import type { LocalModel } from "../src/models/language-model.js";
import type { Decoder } from "../src/models/onnx/decoders.js";
import { Layers } from "../src/models/onnx/layers.js";
import { floats, openSession } from "../src/models/onnx/session.js";
import { Tokenizer } from "../src/models/tokenizer.js";
import { readTensors } from "../src/models/weights/tensors.js";
import { Windows } from "../src/models/windows.js";
import type { LoggedSample } from "./outputs.js";

const ROWS = 256;
const TRIALS = 20;

const decoderIn = (network: LocalModel["network"]): Decoder => (network as { decoder: Decoder }).decoder;

/** Operations a second: the best that ONNX Runtime does on nothing but the model's MLP products. */
export async function productRate({ network, weights }: LocalModel): Promise<number> {
  const { names, layers: count, inputsFirst } = decoderIn(network);
  const layers = await Layers.over(weights, names.prefix);
  const chain = range(count).flatMap((block) =>
    [names.up, names.down].map((name) => `${names.block}.${block}.${name}`),
  );
  let x = layers.graph.input("x", "float32", 2);
  for (const name of chain) x = layers.linear(name, x, { bias: false, inputsFirst });
  layers.graph.output("y", x);
  const session = await openSession(layers);
  const [outputs, inputs] = layers.weights.get(`${chain[0]}.weight`).shape as [number, number];
  const width = inputsFirst ? outputs : inputs;
  const feeds = { x: floats(new Float32Array(ROWS * width).fill(1), [ROWS, width]) };
  let best = Number.POSITIVE_INFINITY;
  for (const _ of range(TRIALS)) {
    const start = performance.now();
    await session.run(feeds);
    best = Math.min(best, (performance.now() - start) / 1000);
  }
  await session.release();
  return (2 * ROWS * inputs * outputs * chain.length) / best;
}

/** The operations that a token costs in the matrices whose names match. */
async function tokenCost(weights: string[], name: string): Promise<number> {
  const tensors = [...(await readTensors(weights))].filter(([key, { shape }]) => shape.length === 2 && key.match(name));
  return 2 * sum(tensors.map(([, { shape }]) => shape[0]! * shape[1]!));
}

/** How many different prefixes of these lengths and more the texts have. */
function distinctPrefixes(texts: { ids: number[]; from: number }[]): number {
  const sorted = texts.map((text) => ({ ...text, key: text.ids.join(" ") })).sort((a, b) => compareText(a.key, b.key));
  const shared = (at: number): number => commonPrefixLength(sorted[at]!.ids, sorted[at - 1]?.ids ?? []);
  return sum(sorted.map(({ ids, from }, at) => Math.max(0, ids.length - Math.max(from, shared(at)))));
}

/** Every different prefix passes the blocks once, and those that are read pass the output layer. */
export async function modelOperations(model: LocalModel, samples: LoggedSample[]): Promise<number> {
  const { names, layers } = decoderIn(model.network);
  const tokenizer = await Tokenizer.load(model.tokenizer);
  const windows = new Windows(tokenizer, model.tokens.bos_token ?? model.tokens.eos_token, model.maxLength);
  const texts = samples.flatMap(({ arguments: requests, resps }) =>
    Object.values(requests).flatMap(({ arg_0, arg_1 }) => {
      if (typeof arg_1 === "object") {
        const [prompt, answer] = [tokenizer.encode(arg_0, true), tokenizer.encode(resps[0]![0]!, false)];
        return { ids: [...prompt, ...answer].slice(-model.maxLength), read: answer.length + 1 };
      }
      const own =
        typeof arg_1 === "string"
          ? [windows.pair({ type: "loglikelihood", context: arg_0, continuation: arg_1 })]
          : windows.rolling(arg_0);
      return own.map(({ ids, scored }) => ({ ids: ids.slice(0, -1), read: scored }));
    }),
  );
  const block = await tokenCost(model.weights, `\\b${names.block}\\.0\\.`);
  const head = await tokenCost(model.weights, `\\b${names.embedding}\\.`);
  const tokens = distinctPrefixes(texts.map(({ ids }) => ({ ids, from: 0 })));
  const read = distinctPrefixes(texts.map(({ ids, read }) => ({ ids, from: ids.length - read })));
  return tokens * (layers - 1) * block + read * (block + head);
}

export async function bertScoreOperations(
  { encoder, weights, tokenizer: path }: MetricModel,
  samples: LoggedSample[],
): Promise<number> {
  const tokenizer = await Tokenizer.load(path);
  const texts = samples.filter(({ resps }) => resps[0]![0]).flatMap(({ target, resps }) => [target, resps[0]![0]!]);
  const tokens = sum(texts.map((text) => Math.min(encoder.maxLength, tokenizer.encode(text, true).length)));
  return tokens * encoder.layers * (await tokenCost(weights, `\\b${encoder.names.block}\\.0\\.`));
}
