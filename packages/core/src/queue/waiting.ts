/** Waits for a promise until a time limit, and never rejects. It is for cleaning up while Redis may be down. */
export async function waitAtMost(milliseconds: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, milliseconds)));
  await Promise.race([work.catch(() => undefined), late]);
  clearTimeout(timer);
}

/** Rejects as soon as the signal aborts. A Redis command would otherwise wait for as long as Redis is down. */
export function unlessAborted<Value>(signal: AbortSignal, work: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** The delay between two polls of Redis. `wake` ends the current delay, or else skips the next one. */
export class PollTimer {
  private isWoken = false;
  private endSleep?: () => void;

  readonly wake = (): void => {
    this.isWoken = true;
    this.endSleep?.();
  };

  async sleep(milliseconds: number): Promise<void> {
    if (!this.isWoken)
      await waitAtMost(milliseconds, new Promise<void>((resolve) => (this.endSleep = resolve)));
    this.isWoken = false;
  }
}
