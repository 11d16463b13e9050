import { DamagedError, messageOf, StoreError } from "../errors.js";
import { patiently } from "../patience.js";
import { isRefusal } from "./refusal.js";
import type { Store } from "./store.js";

export interface Watch {
  note(text: string): void;
  signal: AbortSignal;
}

/** These come from the stream that is being written, which reads another store. */
const isFromSource = (error: unknown): boolean => error instanceof StoreError || error instanceof DamagedError;

/** A store that waits out an outage or a full disk. What it cannot wait out, it throws as a `StoreError`. */
export function patientStore(store: Store, { note, signal }: Watch): Store {
  const where = store.locate("");
  const patience = {
    signal,
    onTrouble: (error: Error) => note(`${where} fails (${messageOf(error).split(",")[0]}); trying again.`),
  };
  function patient<Args extends unknown[], T>(call: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
    return (...args) =>
      patiently(
        () => call.apply(store, args),
        (error) => isRefusal(error) || isFromSource(error),
        patience,
      ).catch((error: unknown) => {
        throw isFromSource(error) ? error : new StoreError(`${where} cannot be used: ${messageOf(error)}`);
      });
  }
  return {
    locate: (key) => store.locate(key),
    checkWritable: () => store.checkWritable(),
    put: patient(store.put),
    get: patient(store.get),
    download: patient(store.download),
    list: patient(store.list),
    inventory: patient(store.inventory),
    remove: patient(store.remove),
  };
}
