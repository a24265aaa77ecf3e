import { faultOf, type Fault } from "../base/fault.js";

export interface Outcome<Value> {
  value?: Value;
  fault?: Fault;
  /** Whether the fault is that of the whole call, and not of this item alone. */
  whole?: boolean;
  /**
   * Set if the item was not asked about, which counts as no failure. A `returned` item is sent again. So is a
   * `lost` one, which may have been billed. A `dropped` one is not.
   */
  untried?: "returned" | "lost" | "dropped";
}

/** Makes one call, under a deadline in seconds. It never rejects. Aborting `controller` ends it early. */
export async function attempt<Item, Value>(
  items: Item[],
  call: (items: Item[], signal: AbortSignal) => Promise<Outcome<Value>[]>,
  timeout: number,
  controller: AbortController,
): Promise<Outcome<Value>[]> {
  const { signal } = controller;
  const expire = () =>
    controller.abort(new DOMException(`No answer came within ${timeout} s`, "TimeoutError"));
  const timer = setTimeout(expire, Math.min(1000 * timeout, 2 ** 31 - 1));
  // Not every SDK heeds a signal, so the deadline does not rely on it.
  const aborted = new Promise<never>((_, reject) =>
    signal.addEventListener("abort", () => reject(signal.reason as Error)),
  );
  try {
    return await Promise.race([aborted, call(items, signal)]);
  } catch (error) {
    const fault = faultOf(error, "stop");
    return items.map(() => ({ fault, whole: true }));
  } finally {
    clearTimeout(timer);
  }
}
