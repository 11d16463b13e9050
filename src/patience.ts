import pRetry from "p-retry";

export interface Patience {
  /** Hears of each failure that is followed by another try. */
  onTrouble(error: Error): void;
  signal: AbortSignal;
}

const OUTAGE_SECONDS = 60;

/** Calls a server again and again through an outage. A failure that `isFinal` is thrown at once. */
export function patiently<T>(
  call: () => Promise<T>,
  isFinal: (error: Error) => boolean,
  { onTrouble, signal }: Patience,
): Promise<T> {
  return pRetry(call, {
    retries: Number.POSITIVE_INFINITY,
    maxRetryTime: 1000 * (Number(process.env.LM_ASSAY_OUTAGE_SECONDS) || OUTAGE_SECONDS),
    minTimeout: 100,
    maxTimeout: 2000,
    signal,
    shouldRetry({ error }) {
      if (isFinal(error)) return false;
      onTrouble(error);
      return true;
    },
  });
}
