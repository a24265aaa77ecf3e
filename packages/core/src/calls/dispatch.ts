import { setMaxListeners } from "node:events";
import { sentence } from "../base/fault.js";
import type { Clock } from "../contract/services.js";
import { counted } from "../contract/text.js";
import { attempt, type Outcome } from "./attempt.js";
import { dollars, type Spending } from "./budget.js";
import type { Cancellation } from "./cancel.js";
import { RateLimiter } from "./rate-limiter.js";

export type Settled<Item, Value> = { item: Item } & Outcome<Value>;

export interface Work<Item, Value> {
  batches: AsyncIterator<Item[]> | Iterator<Item[]>;
  /** One outcome per item, in order. */
  call(items: Item[], signal: AbortSignal): Promise<Outcome<Value>[]>;
  /**
   * Receives each item once, when nothing more will be tried for it. Throwing stops the work.
   * @param inBackground No call is waiting for it to finish.
   */
  settle(settled: Settled<Item, Value>[], inBackground: boolean): Promise<void> | void;
  /** Whether to stop, asked when several calls in a row have used up their retries. By default the work goes on. */
  shouldGiveUp?(): boolean;
  /**
   * Takes back calls that have yet to start, after a cancel or a stop. Reaching the budget calls it only
   * with a price per token, since otherwise they are paid for.
   */
  withdraw?(): void;
}

export interface DispatchOptions<Item, Value> extends Cancellation {
  perSecond: number;
  concurrency: number | (() => number);
  /** How many answered calls may be settled in the background, while others take their places. Default: 0. */
  backlog?: number;
  /** The deadline of each call, in seconds. */
  timeout: number;
  retries: number;
  spending?: Spending<Item, Value>;
  clock: Clock;
}

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 30_000;
/** The longest `Retry-After` to obey, in seconds. A system that asks for more has cut the user off. */
export const LONGEST_WAIT = 600;
/** How long throttled calls are tried again while none gets through. It outlasts a quota that resets each minute. */
const QUOTA_WAIT_MS = 90_000;
const MAX_EXHAUSTED_CALLS = 3;
/** How often a `concurrency` that can change is read. */
const CONCURRENCY_POLL_MS = 50;
const COMMIT_DELAY_MS = 50;

/**
 * Makes the calls: paced, several at once, each under a deadline, and again after a passing fault.
 * Rejects with the reason if it had to stop, once the calls under way have been settled.
 */
export function dispatch<Item, Value>(
  work: Work<Item, Value>,
  options: DispatchOptions<Item, Value>,
): Promise<void> {
  return new Dispatcher(work, options).run();
}

class Dispatcher<Item, Value> {
  private readonly limiter: RateLimiter;
  /** Once aborted, no new call starts. */
  private readonly halt = new AbortController();
  /** Each call under way, and how many items it has. */
  private readonly underWay = new Map<AbortController, number>();
  private readonly loops = new Set<Promise<void>>();
  /** The answered calls that are being settled in the background. */
  private readonly backlog = new Set<Promise<void>>();
  /** Batches to send again, before any new one. */
  private readonly returned: Item[][] = [];
  /** Items that have been sent, and may be billed, but are not settled. Sending one again does not add to it. */
  private readonly unsettled = new Set<Item>();
  private commitDelay?: Promise<void>;
  private activeLoops = 0;
  private drained = false;
  private successes = 0;
  private exhaustedInARow = 0;
  /** When throttling began, if no call has got through since. */
  private throttledSince?: number;
  /** False from when a wait for the quota was in vain, until a throttled call next gets through. */
  private waitingHelps = true;

  constructor(
    private readonly work: Work<Item, Value>,
    private readonly options: DispatchOptions<Item, Value>,
  ) {
    this.limiter = new RateLimiter(options.clock, options.perSecond);
    setMaxListeners(0, this.halt.signal);
  }

  async run(): Promise<void> {
    const { signal, concurrency } = this.options;
    signal.throwIfAborted();
    const endCancel = this.listenForCancel();
    this.addLoops();
    const timer =
      typeof concurrency === "number" ? undefined : setInterval(() => this.addLoops(), CONCURRENCY_POLL_MS);
    while (this.loops.size) await Promise.all(this.loops);
    clearInterval(timer);
    await Promise.all(this.backlog);
    endCancel();
    signal.throwIfAborted();
    this.halt.signal.throwIfAborted();
  }

  /** @returns The function to call once the last call has been settled. */
  private listenForCancel(): () => void {
    const { options, underWay, unsettled } = this;
    const { signal, abandon } = options;
    let waiting = false;
    const cancel = () => {
      this.halt.abort(signal.reason);
      this.work.withdraw?.();
      waiting = underWay.size > 0 && !abandon?.aborted;
      if (waiting)
        options.onCancel?.(
          "waiting",
          [...underWay.values()].reduce((sum, items) => sum + items),
        );
    };
    const abandonCalls = () => {
      if (underWay.size === 0) return;
      waiting = false;
      options.onCancel?.("abandoned", unsettled.size);
      for (const call of underWay.keys()) call.abort(abandon!.reason);
    };
    signal.addEventListener("abort", cancel);
    abandon?.addEventListener("abort", abandonCalls);
    return () => {
      signal.removeEventListener("abort", cancel);
      abandon?.removeEventListener("abort", abandonCalls);
      if (waiting) options.onCancel?.(unsettled.size ? "lost" : "finished", unsettled.size);
    };
  }

  private get concurrency(): number {
    const { concurrency } = this.options;
    return typeof concurrency === "number" ? concurrency : concurrency();
  }

  private addLoops(): void {
    while (this.activeLoops < this.concurrency && !this.drained && !this.halt.signal.aborted) {
      const loop: Promise<void> = this.runLoop().then(() => void this.loops.delete(loop));
      this.loops.add(loop);
    }
  }

  private async runLoop(): Promise<void> {
    this.activeLoops++;
    try {
      while (!this.halt.signal.aborted && (this.activeLoops <= this.concurrency || this.returned.length)) {
        const batch = this.returned.shift() ?? (await this.nextBatch());
        if (!batch) return;
        await this.send(batch);
      }
    } catch (error) {
      this.stop(error);
    } finally {
      this.activeLoops--;
    }
  }

  private async nextBatch(): Promise<Item[] | undefined> {
    const next = await this.work.batches.next();
    this.drained ||= next.done === true;
    return next.done ? undefined : next.value;
  }

  private stop(reason: unknown): void {
    if (this.halt.signal.aborted) return;
    this.halt.abort(reason);
    this.work.withdraw?.();
  }

  private async send(batch: Item[]): Promise<void> {
    const { retries, clock } = this.options;
    let items = batch;
    for (let tries = 1, failures = 0, throttles = 0, successesSeen = this.successes; ; tries++) {
      const startedAt = await this.limiter.acquire(items.length, this.halt.signal);
      this.halt.signal.throwIfAborted();
      items = this.payFor(items);
      const outcomes = await this.attempt(items);
      this.correctCharge(items, outcomes);

      const all = this.requeueUntried(outcomes.map((outcome, at) => ({ item: items[at]!, ...outcome })));
      if (all.length > 1 && all[0]!.whole && all[0]!.fault?.kind === "skip") {
        // One item of the batch is at fault, and the system did not say which, so each half is sent separately.
        const suspects = all.map(({ item }) => item);
        const half = Math.ceil(suspects.length / 2);
        await this.send(suspects.slice(0, half));
        return this.send(suspects.slice(half));
      }
      const again = all.filter(({ fault }) => fault?.kind === "retry");
      const stop = all.find(({ fault }) => fault?.kind === "stop")?.fault;
      const settled = all.filter(({ fault }) => fault?.kind !== "retry" && fault?.kind !== "stop");
      if (stop) this.stop(new Error(sentence(stop.message)));
      if (settled.length) {
        this.successes++;
        this.exhaustedInARow = 0;
        this.throttledSince = undefined;
        this.waitingHelps ||= throttles > 0;
        this.limiter.speedUp();
        if (this.canSettleInBackground(settled)) this.settleInBackground(settled);
        else {
          await this.waitToShareCommit();
          await this.settle(settled);
        }
      }
      if (again.length === 0 || this.halt.signal.aborted) return;

      const throttled = again.some(({ fault }) => fault!.throttled);
      const wait = Math.max(...again.map(({ fault }) => fault!.retryAfter ?? 0));
      if (wait > LONGEST_WAIT) {
        throw new Error(
          `It asks for a wait of ${counted(Math.round(wait / 60), "minute")}. ${sentence(again[0]!.fault!.message)}`,
        );
      }
      if (throttled) this.limiter.slowDown(startedAt);
      this.limiter.pause(wait);
      if (!throttled) failures++;
      // Losing the race for a quota, while other calls get through, says nothing against these items.
      else if (this.successes === successesSeen || tries > 2 * retries) throttles++;
      successesSeen = this.successes;
      const isPatient = throttled && retries > 0 && this.mayQuotaReset(startedAt);
      if (failures > retries || (throttled && throttles > retries && !isPatient)) {
        this.waitingHelps &&= !throttled;
        return this.giveUpOn(again);
      }
      const backoff = Math.min(
        LONGEST_BACKOFF_MS,
        FIRST_BACKOFF_MS * 2 ** Math.max(0, failures + throttles - 1),
      );
      if (!wait || throttles > retries)
        await clock.sleep(backoff * (0.5 + Math.random() / 2), this.halt.signal);
      items = again.map(({ item }) => item);
    }
  }

  /** Notes that a call was throttled, and says whether it started too soon to tell that waiting is of no use. */
  private mayQuotaReset(startedAt: number): boolean {
    this.throttledSince ??= this.options.clock.now();
    return this.waitingHelps && startedAt - this.throttledSince < QUOTA_WAIT_MS;
  }

  /**
   * Delays answers briefly so that they share a commit, since hundreds of commits a second would block the calls.
   * It does so only while other calls are waiting on the rate limit.
   */
  private waitToShareCommit(): Promise<void> | undefined {
    const { clock, perSecond } = this.options;
    if (!this.limiter.isWaiting || perSecond * COMMIT_DELAY_MS <= 1000) return;
    return (this.commitDelay ??= clock.sleep(COMMIT_DELAY_MS).then(() => (this.commitDelay = undefined)));
  }

  /** Charges the budget, and returns the items that it covers. If that is not all of them, this is the last call. */
  private payFor(items: Item[]): Item[] {
    if (!this.options.spending) return items;
    const { spending } = this.options;
    const { budget, perThousand } = spending;
    // Tokens are charged after a call, so only the calls under way can take a run past its budget.
    const paid = spending.tokenCost && budget.isSpent ? 0 : budget.take(items.length, perThousand);
    if (paid === items.length) return items;
    this.halt.abort(
      new Error(
        `It reached the budget of ${dollars(budget.dollars)}. Run again to spend that much more, or raise \`budget\`.`,
      ),
    );
    if (spending.tokenCost) this.work.withdraw?.();
    if (paid === 0) this.halt.signal.throwIfAborted();
    return items.slice(0, paid);
  }

  /** Refunds the items of a call that were not billed, and charges for the tokens of the others. */
  private correctCharge(items: Item[], outcomes: Outcome<Value>[]): void {
    const { spending } = this.options;
    if (!spending) return;
    for (const [at, outcome] of outcomes.entries()) {
      if (isUnbilled(outcome)) spending.budget.refund(1, spending.perThousand);
      else spending.budget.charge(spending.tokenCost?.(items[at]!, outcome.value) ?? 0);
    }
  }

  private async attempt(items: Item[]): Promise<Outcome<Value>[]> {
    const controller = new AbortController();
    const call = (asked: Item[], signal: AbortSignal) => this.work.call(asked, signal);
    this.underWay.set(controller, items.length);
    for (const item of items) this.unsettled.add(item);
    const outcomes = await attempt(items, call, this.options.timeout, controller);
    this.underWay.delete(controller);
    outcomes.forEach((outcome, at) => isUnbilled(outcome) && this.unsettled.delete(items[at]!));
    return outcomes;
  }

  private async settle(settled: Settled<Item, Value>[]): Promise<void> {
    await this.work.settle(settled, false);
    for (const { item } of settled) this.unsettled.delete(item);
  }

  /** Not after a fault, which may be a reason to stop, nor if the next call could not start yet anyway. */
  private canSettleInBackground(settled: Settled<Item, Value>[]): boolean {
    return (
      this.backlog.size < (this.options.backlog ?? 0) &&
      !this.limiter.isWaiting &&
      !this.halt.signal.aborted &&
      settled.every(({ fault }) => !fault)
    );
  }

  private settleInBackground(settled: Settled<Item, Value>[]): void {
    const settling: Promise<void> = Promise.resolve(this.work.settle(settled, true))
      .catch((error: unknown) => {
        for (const { item } of settled) this.unsettled.add(item);
        this.stop(error);
      })
      .then(() => void this.backlog.delete(settling));
    this.backlog.add(settling);
    // Even a cancel that abandons the calls under way waits for the backlog.
    for (const { item } of settled) this.unsettled.delete(item);
  }

  /** Puts back the items that are to be sent again, and gives those that the system was asked about. */
  private requeueUntried(all: Settled<Item, Value>[]): typeof all {
    const back = all.filter(({ untried }) => untried === "returned" || untried === "lost");
    if (back.length) this.returned.push(back.map(({ item }) => item));
    return all.filter(({ untried }) => !untried);
  }

  private async giveUpOn(failed: Settled<Item, Value>[]): Promise<void> {
    await this.settle(failed);
    if (++this.exhaustedInARow < MAX_EXHAUSTED_CALLS || !this.work.shouldGiveUp?.()) return;
    throw new Error(
      `${this.exhaustedInARow} calls in a row failed on every try. The last error: ${sentence(failed[0]!.fault!.message)}`,
    );
  }
}

function isUnbilled({ fault, whole, untried }: Outcome<unknown>): boolean {
  if (untried) return untried !== "lost";
  return (whole === true || fault?.kind === "retry") && !fault?.billed;
}
