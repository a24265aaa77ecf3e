import type { ProgressEvent, RunEvent } from "../base/events.js";
import type { Session } from "./session.js";

const EVERY_MS = 200;
/** The rate is that of about the last half minute. */
const WINDOW = 150;

type Subject<Event> = Event extends ProgressEvent ? Omit<Event, keyof ProgressEvent> : never;

/** Counts finished items, and reports them a few times a second with the rate and the time left. */
export class Progress {
  private done: number;
  private failed = 0;
  private told = false;
  private readonly marks: { time: number; done: number }[];

  /** `quiet` work says nothing unless it turns out to be slow. `stored` items count as done from the start. */
  constructor(
    private readonly session: Pick<Session, "emit">,
    private readonly subject: Subject<RunEvent>,
    private readonly total: number,
    private readonly options: { quiet?: boolean; stored?: number; failed?: number } = {},
  ) {
    this.done = (options.stored ?? 0) + (options.failed ?? 0);
    this.failed = options.failed ?? 0;
    this.marks = [{ time: performance.now(), done: this.done }];
  }

  add(done: number, failed: number): void {
    this.done += done;
    this.failed += failed;
    const wait = this.options.quiet && !this.told ? 2000 : EVERY_MS;
    if (this.done < this.total && performance.now() - this.marks.at(-1)!.time >= wait) this.tell(false);
  }

  end(): void {
    if (this.told || !this.options.quiet) this.tell(true);
  }

  private tell(ended: boolean): void {
    const { done, failed, total, marks } = this;
    const time = performance.now();
    const rate = (1000 * (done - marks[0]!.done)) / Math.max(1, time - marks[0]!.time);
    if (marks.push({ time, done }) > WINDOW) marks.shift();
    this.told = true;
    const secondsLeft = rate > 0 ? (total - done) / rate : undefined;
    this.session.emit({
      ...this.subject,
      done,
      failed,
      total,
      stored: this.options.stored ?? 0,
      rate,
      secondsLeft,
      ended,
    });
  }
}
