import { type ChildProcess, fork } from "node:child_process";
import { InputError } from "../errors.js";
import { built } from "../package.js";
import type { Fault, FromChild, ItemOf, ResultOf, Served, ToChild } from "./model-protocol.js";

/** How long a process with work to do may stay silent, loading included, before it is taken for hung. */
const STALL_SECONDS = { metric: 120, model: 900 };
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Batch {
  left: number;
  onResult(index: number, result: unknown): void;
  /** The first item that was refused. It is reported once the others are done. */
  refusal?: Error;
  onUnderWay: BatchOptions<unknown>["onUnderWay"];
  labelOf(index: number): string;
  settle(error?: Error): void;
}

export interface BatchOptions<Result> {
  onResult(index: number, result: Result): void;
  /** Hears how much work the process has done on unfinished items, those of other batches included. */
  onUnderWay?: ((items: number) => void) | undefined;
  /** Names an item in an error. */
  labelOf?(index: number): string;
  signal: AbortSignal;
}

const errorOf = ({ message, isInput }: Fault): Error => (isInput ? new InputError(message) : new Error(message));

/** A child process that serves one model. */
class ModelProcess {
  hasEnded = false;
  private readonly child: ChildProcess;
  private readonly batches = new Map<number, Batch>();
  private readonly watchdog: NodeJS.Timeout;
  private sent = 0;

  constructor(readonly model: Served) {
    const role = "metric" in model ? model.metric : "model";
    const seconds = Number(process.env.LM_ASSAY_STALL_SECONDS) || STALL_SECONDS["metric" in model ? "metric" : "model"];
    this.child = fork(built("src/runtime/model-child.js"), [role], {
      execArgv: [],
      // JSON would turn a log-likelihood of minus infinity into null.
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    let lastWords = "";
    this.child.stderr!.setEncoding("utf8").on("data", (text: string) => {
      lastWords = /^.*(error|what\(\)).*$/im.exec(text)?.[0].trim() ?? lastWords;
    });
    this.child.on("message", (message: FromChild) => this.receive(message));
    this.child.on("error", (error) => this.end(error));
    this.child.on("close", (code, signal) => {
      const how = signal
        ? `was killed by ${signal}${signal === "SIGKILL" ? ", perhaps for lack of memory" : ""}`
        : `exited with code ${code}`;
      this.end(new Error(`The ${role} process ${how}${lastWords && ` (${lastWords})`}`));
    });
    const onSilence = (): void => {
      if (this.batches.size > 0) this.end(new Error(`The ${role} process hung: it made no progress for ${seconds} s`));
    };
    this.watchdog = setTimeout(onSilence, Math.min(seconds * 1000, LONGEST_TIMER_MS));
    this.send({ model });
  }

  run(items: unknown[], { onResult, onUnderWay, labelOf = String, signal }: BatchOptions<never>): Promise<void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const id = this.sent++;
      const onAbort = (): void => settle(signal.reason);
      const settle = (error?: Error): void => {
        this.batches.delete(id);
        signal.removeEventListener("abort", onAbort);
        if (error) reject(error);
        else resolve();
      };
      signal.addEventListener("abort", onAbort);
      if (this.batches.size === 0) this.watchdog.refresh();
      this.batches.set(id, {
        left: items.length,
        onResult: onResult as Batch["onResult"],
        onUnderWay,
        labelOf,
        settle,
      });
      this.send({ batch: id, items });
    });
  }

  end(error: Error): void {
    this.hasEnded = true;
    clearTimeout(this.watchdog);
    this.child.kill("SIGKILL");
    for (const batch of this.batches.values()) batch.settle(error);
  }

  /** A failure to send means that the child is gone, which `close` reports with its cause. */
  private send(message: ToChild): void {
    this.child.send(message, () => undefined);
  }

  private receive({ underWay, results = [], refused, fatal }: FromChild): void {
    if (this.hasEnded) return;
    this.watchdog.refresh();
    if (underWay !== undefined) for (const batch of this.batches.values()) batch.onUnderWay?.(underWay);
    for (const [id, index, result] of results) this.account(id, (batch) => batch.onResult(index, result));
    if (refused) {
      this.account(refused.batch, (batch) => {
        batch.refusal ??= errorOf({ ...refused, message: `Task ${batch.labelOf(refused.index)}: ${refused.message}` });
      });
    }
    if (fatal) this.end(errorOf(fatal));
  }

  private account(id: number, record: (batch: Batch) => void): void {
    const batch = this.batches.get(id);
    if (!batch) return;
    record(batch);
    if (--batch.left === 0) batch.settle(batch.refusal);
  }
}

/** Keeps one model loaded at a time, each in a process of its own. One that has died is started anew. */
export class ModelHost {
  private current: ModelProcess | undefined;

  /** Resolves when `onResult` has had every item's result. With no items, no model is loaded. */
  async run<M extends Served>(model: M, items: ItemOf<M>[], options: BatchOptions<ResultOf<M>>): Promise<void> {
    if (items.length === 0) return;
    if (this.current?.model.identity !== model.identity || this.current.hasEnded) {
      this.stop();
      this.current = new ModelProcess(model);
    }
    return this.current.run(items, options);
  }

  /** Starts to load a model ahead of its work, unless some work has come already. */
  preload(model: Served): void {
    this.current ??= new ModelProcess(model);
  }

  stop(): void {
    this.current?.end(new Error("The model's process was stopped"));
    this.current = undefined;
  }
}
