import type { Link } from "../link.js";
import type { JobData, Notice, Reply } from "../messages.js";
import { Alarm, atMost } from "../waiting.js";
import type { Crew } from "./crew.js";
import type { Mailbox } from "./mailbox.js";
import { Round } from "./round.js";

/**
 * What became of a job. `withdrawn`, it was never started. `abandoned`, its worker went in mid-call.
 * `forgotten`, Redis no longer knows whether it was started.
 */
export type Delivery = { job: string; reply: Reply } | "withdrawn" | "abandoned" | "forgotten";

interface Posted {
  data: JobData;
  /** Missing while it waits for a round. */
  round?: Round;
  /** Set if its round has closed, and it may have been started. */
  stray?: { started: boolean; missingSince?: number };
  resolve(delivery: Delivery): void;
  reject(error: Error): void;
}

const LOOK_EVERY_MS = 500;
/** Long enough for a worker to reconnect, and to say that its call is still under way. */
const LOST_AFTER_MS = 2000;
const TIDY_MS = 2000;

/** Takes jobs to the workers, and brings back what became of each: once, whatever fails on the way. */
export class Courier {
  private readonly jobs = new Map<string, Posted>();
  /** Replies that have been handed over, and stay in Redis until they are released. */
  private readonly delivered = new Set<string>();
  private readonly alarm = new Alarm();
  private readonly watching: Promise<void>;
  private round?: Round;
  private count = 0;
  private withdrawn = false;
  private outageCheck?: NodeJS.Timeout;
  private closed = false;
  private failure?: Error;

  constructor(
    private readonly link: Link,
    private readonly mailbox: Mailbox,
    private readonly crew: Crew,
    private readonly notice: Pick<Notice, "identity" | "perSecond">,
  ) {
    link.listener.on("message", this.hear).on("ready", this.alarm.ring);
    this.watching = this.watch().catch(this.redisFailed);
  }

  post(data: JobData): Promise<Delivery> {
    if (this.failure) return Promise.reject(this.failure);
    if (this.withdrawn) return Promise.resolve("withdrawn");
    return new Promise((resolve, reject) => {
      const id = `${this.crew.run}-${++this.count}`;
      this.jobs.set(id, { data, resolve, reject });
      this.send(id);
    });
  }

  /** These jobs' replies are no longer needed. */
  release(jobs: readonly string[]): void {
    for (const job of jobs) this.delivered.delete(job);
    this.mailbox.discardReplies(jobs);
  }

  /** Looks at the workers now, as one has been dismissed. */
  reconsider(): void {
    this.alarm.ring();
  }

  /** No further call starts. Those under way are still waited for, unless Redis is away. */
  withdraw(): void {
    this.withdrawn = true;
    for (const [id, { round }] of this.jobs) if (!round) this.deliver(id, "withdrawn");
    this.outageCheck ??= setInterval(() => {
      if (!this.link.isUp) for (const id of this.jobs.keys()) this.deliver(id, "forgotten");
    }, LOST_AFTER_MS);
    this.alarm.ring();
  }

  /** Replies that come after this are the next run's. */
  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.outageCheck);
    this.alarm.ring();
    this.link.listener.off("message", this.hear).off("ready", this.alarm.ring);
    await atMost(
      TIDY_MS,
      this.watching.then(() => this.round?.remove()),
    );
  }

  private readonly hear = (channel: string, job: string): void => {
    if (channel !== this.round?.channel) return;
    if (job) this.fetch(job).catch(this.redisFailed);
    else this.alarm.ring();
  };

  private readonly redisFailed = (error: unknown): void => this.fail(this.link.failure(error));

  private fail(error: Error): void {
    this.failure ??= error;
    for (const job of this.jobs.values()) job.reject(this.failure);
    this.jobs.clear();
  }

  private send(id: string): void {
    const job = this.jobs.get(id)!;
    job.round = this.round;
    this.round?.add(id, job.data).catch(this.redisFailed);
  }

  private deliver(id: string, delivery: Delivery): void {
    this.jobs.get(id)?.resolve(delivery);
    this.jobs.delete(id);
  }

  private async fetch(id: string): Promise<void> {
    const found = this.jobs.has(id) ? await this.mailbox.read(id) : undefined;
    const job = this.jobs.get(id);
    if (!found || !job) return;
    const { reply } = found;
    if (!reply || !isAbout(reply, job.data)) {
      this.mailbox.discardReplies([id]);
      return this.fail(new Error("A reply on the queue was malformed, and has not been stored."));
    }
    this.delivered.add(id);
    this.crew.heard(reply);
    this.deliver(id, { job: id, reply });
  }

  /** Fetches the replies whose news was missed, and discards any to a job that has been given up. */
  private async fetchAll(): Promise<void> {
    const own = (await this.mailbox.replied()).filter((id) => id.startsWith(this.crew.run));
    this.mailbox.discardReplies(own.filter((id) => !this.jobs.has(id) && !this.delivered.has(id)));
    await Promise.all(own.map((id) => this.fetch(id)));
  }

  private async watch(): Promise<void> {
    let dismissed = 0;
    while (!this.closed && !this.failure) {
      if (this.link.isUp) {
        const sound = await this.look();
        if (this.round && (!sound || this.withdrawn || dismissed < this.crew.dismissed.size))
          await this.endRound(this.round);
        if (!this.round && !this.withdrawn && !this.closed) {
          dismissed = this.crew.dismissed.size;
          await this.beginRound();
        }
        await this.chaseStrays();
        if (this.crew.deadEnd) this.fail(new Error(this.crew.deadEnd));
      }
      await this.alarm.sleep(LOOK_EVERY_MS);
    }
  }

  /** Whether each job of the round is sure to be waiting, or with a worker that is alive. */
  private async look(): Promise<boolean> {
    const { round, crew } = this;
    const sent = [...this.jobs].filter(([, job]) => job.round === round).map(([id]) => id);
    // The order matters: a worker is on the roll before it joins, and replies before its job leaves the queue.
    const members = await round?.members();
    const empty = await round?.isEmpty();
    await crew.rollCall();
    await this.fetchAll();
    if (!round?.isUnbroken || !members?.every((worker) => crew.isAlive(worker))) return false;
    return !(empty && sent.some((id) => this.jobs.has(id)));
  }

  private async beginRound(): Promise<void> {
    const round = new Round(this.link);
    const { run, dismissed } = this.crew;
    await round.open({
      ...this.notice,
      run,
      mailbox: this.mailbox.id,
      dismissed: [...dismissed],
    });
    this.round = round;
    for (const [id, job] of this.jobs) if (!job.round) this.send(id);
  }

  private async endRound(round: Round): Promise<void> {
    this.round = undefined;
    const kept = await round.close();
    const started = await this.mailbox.started();
    await this.fetchAll();
    for (const [id, job] of this.jobs) {
      if (job.round !== round) continue;
      if (started.has(id) || !kept || !round.isUnbroken) job.stray = { started: started.has(id) };
      else if (this.withdrawn) this.deliver(id, "withdrawn");
      else job.round = undefined;
    }
    await round.remove();
  }

  /** A job of a closed round is waited for while a living worker says that its call is under way. */
  private async chaseStrays(): Promise<void> {
    if (![...this.jobs.values()].some(({ stray }) => stray)) return;
    const { drops } = this.link;
    const now = performance.now();
    const started = await this.mailbox.started();
    await this.fetchAll();
    for (const [id, { stray }] of this.jobs) {
      if (!stray) continue;
      const held = this.crew.isUnderWay(started.get(id)) || drops !== this.link.drops;
      stray.missingSince = held ? undefined : (stray.missingSince ?? now);
      if (now - (stray.missingSince ?? now) < LOST_AFTER_MS) continue;
      this.mailbox.discardStarts([id]);
      this.deliver(id, stray.started ? "abandoned" : "forgotten");
    }
  }
}

/** Whether a reply speaks of the job's images only, and of none twice. */
function isAbout({ tried, lacking }: Reply, { images }: JobData): boolean {
  const asked = new Set(images.map(({ sha256 }) => sha256));
  return [...tried.map(({ row }) => row), ...lacking].every(({ item }) => asked.delete(item));
}
