import type { Clock } from "../contract/services.js";

export const SLOW_DOWN = 0.7;
export const SPEED_UP = 1.05;
export const SLOWEST = 1 / 8;
/** With no rate to lower, throttling pauses every call for this many seconds. */
const UNLIMITED_PAUSE = 0.5;
/** How much lost time the limiter makes up after a late timer, as during a commit or garbage collection. */
const CATCH_UP_MS = 100;
/** Calls do not arrive as evenly as they leave, so a second's worth is given a little more than a second. */
export const MARGIN_MS = 20;

/** Spaces calls evenly. When the system pushes back it slows, and then creeps back up to the limit. */
export class RateLimiter {
  /** Whether a call is ready, and waits only for its turn. */
  isWaiting = false;
  private share = 1;
  private next = 0;
  private slowedAt = -Infinity;
  /** The latest calls, back to the first that makes them a second's worth, and their items in all. */
  private readonly recent: { startedAt: number; items: number }[] = [];
  private recentItems = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly clock: Clock,
    private readonly perSecond: number,
  ) {}

  /** Waits until a call for this many items may start, and gives the time at which it does. */
  acquire(items: number, signal: AbortSignal): Promise<number> {
    const turn = this.queue.then(async () => {
      for (let wait; (wait = this.earliest() - this.clock.now()) > 0;) {
        this.isWaiting = true;
        await this.clock.sleep(Math.ceil(wait), signal);
      }
      this.isWaiting = false;
      const now = this.clock.now();
      const due = this.recent.length ? Math.max(this.next, now - CATCH_UP_MS) : now;
      this.next = due + (1000 * items) / (this.perSecond * this.share);
      this.remember(now, items);
      return now;
    });
    this.queue = turn.catch(() => undefined);
    return turn;
  }

  speedUp(): void {
    this.share = Math.min(1, this.share * SPEED_UP);
  }

  /**
   * Slows down after throttling, unless the call started before the last slow-down, and so says nothing of the new
   * rate.
   */
  slowDown(startedAt: number): void {
    if (startedAt <= this.slowedAt) return;
    this.slowedAt = this.clock.now();
    this.share = Math.max(SLOWEST, this.share * SLOW_DOWN);
    if (this.perSecond === Infinity) this.pause(UNLIMITED_PAUSE);
  }

  /** Delays every call by this many seconds, as `Retry-After` asks. */
  pause(seconds: number): void {
    this.next = Math.max(this.next, this.clock.now() + 1000 * seconds);
  }

  /** The earliest time for the next call. Making up lost time must not put more than the limit into any second. */
  private earliest(): number {
    if (this.recentItems < this.perSecond) return this.next;
    return Math.max(
      this.next,
      this.recent[0]!.startedAt + (1000 * this.recentItems) / this.perSecond + MARGIN_MS,
    );
  }

  private remember(startedAt: number, items: number): void {
    if (this.perSecond === Infinity) return;
    this.recent.push({ startedAt, items });
    this.recentItems += items;
    while (this.recentItems - this.recent[0]!.items >= this.perSecond)
      this.recentItems -= this.recent.shift()!.items;
  }
}
