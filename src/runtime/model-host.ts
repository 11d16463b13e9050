import { type BatchOptions, ModelProcess } from "./model-process.js";
import type { ItemOf, ResultOf, Served } from "./model-protocol.js";

interface Turn {
  identity: string;
  isAlone: boolean;
}

/** Keeps one model loaded at a time, in a process of its own. Work for another waits its turn. */
export class ModelHost {
  private current: ModelProcess | undefined;
  private readonly running = new Set<Turn>();
  private readonly waiting: (Turn & { start(): void })[] = [];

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
    const turn = { identity: model.identity, isAlone };
    await new Promise<void>((start) => {
      this.waiting.push(Object.assign(turn, { start }));
      this.admit();
    });
    try {
      options.signal.throwIfAborted();
      if (this.current?.model.identity !== model.identity || this.current.hasEnded) {
        this.stop();
        this.current = new ModelProcess(model);
      }
      await this.current.run(items, options);
    } finally {
      this.running.delete(turn);
      this.admit();
    }
  }

  /** Starts to load a model ahead of its work, unless some work has come already. */
  preload(model: Served): void {
    this.current ??= new ModelProcess(model);
  }

  stop(): void {
    this.current?.end(new Error("The model's process was stopped"));
    this.current = undefined;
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
