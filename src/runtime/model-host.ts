import { type BatchOptions, ModelProcess } from "./model-process.js";
import type { ItemOf, ResultOf, Served } from "./model-protocol.js";

interface Turn {
  identity: string;
  isAlone: boolean;
}

/** Two runs share a process if all that it is told is the same, but for names and paths. */
function keyOf(model: Served): string {
  if ("metric" in model) return model.identity;
  return JSON.stringify([model.identity, model.kind === "local" ? [model.placement, model.maxBatchSize] : model]);
}

/** Keeps one model loaded at a time, in a process of its own. Work for another waits its turn. */
export class ModelHost {
  private current: ModelProcess | undefined;
  private readonly running = new Set<Turn>();
  private readonly waiting: (Turn & { start(): void })[] = [];

  /** By model: how often its process has run out of memory. */
  private readonly shortages = new Map<string, number>();

  /** `env` is added to that of each process. */
  constructor(private readonly env: Record<string, string> = {}) {}

  /**
   * Resolves when every item has a result or is refused. A process that has died is started anew, and with no items
   * none is. Items that are `isAlone` have the process to themselves.
   */
  async run<M extends Served>(
    model: M,
    items: ItemOf<M>[],
    { isAlone = false, ...options }: BatchOptions<ResultOf<M>> & { isAlone?: boolean },
  ): Promise<void> {
    if (items.length === 0) return;
    const turn = { identity: keyOf(model), isAlone };
    await new Promise<void>((start) => {
      this.waiting.push(Object.assign(turn, { start }));
      this.admit();
    });
    try {
      options.signal.throwIfAborted();
      if (!this.current || keyOf(this.current.model) !== turn.identity || this.current.hasEnded) {
        this.stop();
        this.current = this.start(model);
      }
      await this.current.run(items, options);
    } finally {
      this.running.delete(turn);
      this.admit();
    }
  }

  /** Starts to load a model ahead of its work, unless some work has come already. */
  preload(model: Served): void {
    this.current ??= this.start(model);
  }

  stop(): void {
    this.current?.end(new Error("The model's process was stopped"));
    this.current = undefined;
  }

  private start(model: Served): ModelProcess {
    const shortages = this.shortages.get(model.identity) ?? 0;
    const onShortage = (): void => void this.shortages.set(model.identity, shortages + 1);
    return new ModelProcess(model, { env: this.env, shortages, onShortage });
  }

  private admit(): void {
    const fits = (next: Turn): boolean =>
      [...this.running].every(({ identity, isAlone }) => identity === next.identity && !isAlone && !next.isAlone);
    while (this.waiting[0] && fits(this.waiting[0])) {
      const next = this.waiting.shift()!;
      this.running.add(next);
      next.start();
    }
  }
}
