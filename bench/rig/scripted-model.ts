import { appendFileSync } from "node:fs";
import { setImmediate, setTimeout } from "node:timers/promises";
import { InputError } from "../../src/errors.js";
import { sha256 } from "../../src/hash.js";
import { type Likelihood, type Model, type Request, textOf } from "../../src/models/model.js";
import type { StepWatch } from "../../src/models/onnx/token-model.js";

/** Comes as JSON in the variable `SCRIPT`. */
export interface Script {
  /** How long each request takes. They are answered one after the other. */
  waitMs?: number;
  /** A request whose text holds this is refused, or kills the process. */
  refuses?: string;
  diesOf?: string;
  /** A file that gets a line for each answer: the time and the request's hash. */
  log?: string;
}

const ANSWERS_IN_STEP = 256;

/** A model whose answers are hashes of its requests. */
export async function loadOnnxModel(_model: unknown, { onStep }: StepWatch): Promise<Model> {
  const { waitMs, refuses, diesOf, log }: Script = JSON.parse(process.env.SCRIPT!);
  let last: Promise<unknown> = Promise.resolve();
  let count = 0;
  async function answer(text: string): Promise<string> {
    if (waitMs || count++ % ANSWERS_IN_STEP === 0) {
      await (waitMs ? setTimeout(waitMs) : setImmediate());
      onStep?.(1, 0);
    }
    if (refuses && text.includes(refuses)) throw new InputError("the script refuses it.");
    if (diesOf && text.includes(diesOf)) process.kill(process.pid, "SIGSEGV");
    const hash = sha256(text).slice(0, 12);
    if (log) appendFileSync(log, `${Date.now()} ${hash}\n`);
    return hash;
  }
  function inTurn(request: Request): Promise<string> {
    const own = last.then(() => answer(textOf(request)));
    last = own.catch(() => undefined);
    return own;
  }
  async function score(request: Request): Promise<Likelihood> {
    return {
      logprob: -Number.parseInt(await inTurn(request), 16) / 2 ** 44,
      greedy: false,
      tokens: 1,
      truncated: false,
    };
  }
  return {
    loglikelihood: score,
    rolling: score,
    generate: async (request) => ({ text: await inTurn(request), truncated: false, limited: false }),
  };
}
