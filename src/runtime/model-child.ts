/** The process in which one model runs, so that a crash or a hang in native code costs an attempt and not the worker. */
import { InputError, messageOf, RequestFailure } from "../errors.js";
import type { TextPair } from "../metrics/definitions.js";
import type { MetricModel } from "../metrics/neural/metric-model.js";
import type { LanguageModel } from "../models/language-model.js";
import { loadModel } from "../models/load-model.js";
import { ask, type Request } from "../models/model.js";
import { withoutSecrets } from "../secrets.js";
import type { Fault, FromChild, Served, ToChild } from "./model-protocol.js";

type Serve = (batch: number, items: unknown[]) => Promise<void>;
type Draft = NonNullable<FromChild["drafts"]>[number];

const DRAFT_EVERY_MS = 500;

const send = (message: FromChild): void => void process.send!(message, () => undefined);
const faultOf = (error: unknown): Fault => ({
  message: withoutSecrets(messageOf(error)),
  isInput: error instanceof InputError,
});

const unsent: NonNullable<FromChild["results"]> = [];

/** Results that come of one step go in one message. */
function deliver(batch: number, index: number, result: unknown): void {
  if (unsent.push([batch, index, result]) === 1) process.nextTick(() => send({ results: unsent.splice(0) }));
}

async function serveLanguageModel(description: LanguageModel, shortages: number): Promise<Serve> {
  const unfinished = new Set<{ batch: number; index: number; draft(): number[] }>();
  let draftedAt = 0;
  let isLoaded = false;
  function onStep(_: number, underWay: number): void {
    // Until the model has loaded, steps are those of its check.
    if (!isLoaded) return;
    send({ underWay });
    if (performance.now() - draftedAt < DRAFT_EVERY_MS) return;
    draftedAt = performance.now();
    const all = [...unfinished].map(({ batch, index, draft }): Draft => [batch, index, draft()]);
    send({ drafts: all.filter(([, , ids]) => ids.length > 0) });
  }
  const onFailure = (error: unknown): void => send({ fatal: faultOf(error) });
  const model = await loadModel(description, { onStep, onFailure, shortages });
  isLoaded = true;

  async function answer(request: Request, batch: number, index: number): Promise<void> {
    const text = { batch, index, draft: (): number[] => [] };
    try {
      deliver(batch, index, await ask(model, request, (draft) => unfinished.add(Object.assign(text, { draft }))));
    } catch (error) {
      if (error instanceof InputError || error instanceof RequestFailure)
        send({ refused: { ...faultOf(error), batch, index } });
      else onFailure(error);
    }
    unfinished.delete(text);
  }
  return async (batch, items) => {
    for (const [index, request] of (items as Request[]).entries()) void answer(request, batch, index);
  };
}

async function serveMetricModel(description: MetricModel): Promise<Serve> {
  const { scorePairs } = await import("../metrics/neural/pair-scorer.js");
  const scorer =
    description.metric === "bleurt"
      ? await (await import("../metrics/neural/bleurt.js")).loadBleurt(description)
      : await (await import("../metrics/neural/bert-score.js")).loadBertScore(description);
  return async (batch, items) => {
    for await (const [index, score] of scorePairs(scorer, items as TextPair[])) {
      if (!Number.isFinite(score))
        throw new InputError(`${description.name} computes ${score}; its weights are damaged.`);
      deliver(batch, index, score);
    }
  };
}

const load = (model: Served, shortages: number): Promise<Serve> =>
  "metric" in model ? serveMetricModel(model) : serveLanguageModel(model, shortages);

let loading: Promise<Serve>;
process.on("message", (message: ToChild) => {
  if ("model" in message) loading = load(message.model, message.shortages);
  loading
    .then((serve) => ("items" in message ? serve(message.batch, message.items) : send({})))
    .catch((error: unknown) => send({ fatal: faultOf(error) }));
});
process.on("disconnect", () => process.exit());
