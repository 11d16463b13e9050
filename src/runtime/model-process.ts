import { type ChildProcess, fork } from "node:child_process";
import { Crash, InputError } from "../errors.js";
import { built } from "../package.js";
import type { Fault, FromChild, Served, ToChild } from "./model-protocol.js";

/** How long a process with work to do may stay silent, loading included, before it is taken for hung. */
const STALL_SECONDS = { metric: 120, model: 900 };
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface BatchOptions<Result> {
  onResult(index: number, result: Result): void;
  /** Hears of an item that the model cannot take. It spares the others. */
  onRefusal?(index: number, fault: Fault): void;
  onDraft?(index: number, ids: number[]): void;
  /** Hears how much work the process has done on unfinished items, those of other batches included. */
  onUnderWay?(items: number): void;
  signal: AbortSignal;
}

export interface ProcessOptions {
  env: Record<string, string>;
  /** How often this model has run out of memory before, and whom to tell if it does again. */
  shortages: number;
  onShortage(): void;
}

const SHORTAGE = /(out|lack) of (device )?memory|OUT_OF_\w*MEMORY|bad_alloc|failed to allocate|allocation failed/i;

interface Batch extends BatchOptions<never> {
  left: number;
  settle(error?: Error): void;
}

/** A child process that serves one model. */
export class ModelProcess {
  hasEnded = false;
  private readonly child: ChildProcess;
  private readonly batches = new Map<number, Batch>();
  private readonly watchdog: NodeJS.Timeout;
  private sent = 0;
  private hasLoaded = false;

  constructor(
    readonly model: Served,
    private readonly options: ProcessOptions,
  ) {
    const role = "metric" in model ? model.metric : "model";
    const seconds = Number(process.env.LM_ASSAY_STALL_SECONDS) || STALL_SECONDS["metric" in model ? "metric" : "model"];
    this.child = fork(built("src/runtime/model-child.js"), [role], {
      execArgv: [],
      env: { ...process.env, ...options.env },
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
      this.fail({ message: `The ${role} process ${how}${lastWords && ` (${lastWords})`}`, isInput: false });
    });
    const onSilence = (): void => {
      if (this.batches.size > 0)
        this.fail({ message: `The ${role} process hung: it made no progress for ${seconds} s`, isInput: false });
    };
    this.watchdog = setTimeout(onSilence, Math.min(seconds * 1000, LONGEST_TIMER_MS));
    this.send({ model, shortages: options.shortages });
  }

  run(items: unknown[], options: BatchOptions<never>): Promise<void> {
    const { signal } = options;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const id = this.sent++;
      const onAbort = (): void => {
        settle(signal.reason);
        // It would go on with work that nobody wants.
        if (this.batches.size === 0) this.end(signal.reason);
      };
      const settle = (error?: Error): void => {
        this.batches.delete(id);
        signal.removeEventListener("abort", onAbort);
        if (error) reject(error);
        else resolve();
      };
      signal.addEventListener("abort", onAbort);
      if (this.batches.size === 0) this.watchdog.refresh();
      this.batches.set(id, { ...options, left: items.length, settle });
      this.send({ batch: id, items });
    });
  }

  end(error: Error): void {
    this.hasEnded = true;
    clearTimeout(this.watchdog);
    this.child.kill("SIGKILL");
    for (const batch of this.batches.values()) batch.settle(error);
  }

  private fail({ message, isInput }: Fault): void {
    if (!this.hasEnded && SHORTAGE.test(message)) this.options.onShortage();
    if (this.hasLoaded) this.end(new Crash(message, isInput));
    else this.end(isInput ? new InputError(message) : new Error(message));
  }

  /** A failure to send means that the child is gone, which `close` reports with its cause. */
  private send(message: ToChild): void {
    this.child.send(message, () => undefined);
  }

  private receive({ underWay, results = [], drafts = [], refused, fatal }: FromChild): void {
    if (this.hasEnded) return;
    this.watchdog.refresh();
    if (fatal) this.fail(fatal);
    this.hasLoaded = true;
    if (underWay !== undefined) for (const batch of this.batches.values()) batch.onUnderWay?.(underWay);
    for (const [id, index, ids] of drafts) this.batches.get(id)?.onDraft?.(index, ids);
    for (const [id, index, result] of results) this.account(id, (batch) => batch.onResult(index, result as never));
    if (refused) this.account(refused.batch, (batch) => batch.onRefusal?.(refused.index, refused));
  }

  private account(id: number, record: (batch: Batch) => void): void {
    const batch = this.batches.get(id);
    if (!batch) return;
    record(batch);
    if (--batch.left === 0) batch.settle();
  }
}
