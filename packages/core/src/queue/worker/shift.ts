import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { Job, Worker } from "bullmq";
import { LONGEST_WAIT } from "../../calls/dispatch.js";
import { CHANNELS, KEYS } from "../keys.js";
import type { Link } from "../link.js";
import { isJobData, type JobData, type Notice, type Reply } from "../messages.js";
import { atMost } from "../waiting.js";
import type { Station } from "./station.js";

/** What a shift needs of its worker. */
export interface Employer {
  id: string;
  link: Link;
  mark: string;
  /** By job, the calls that have been started and not yet replied to. */
  underWay: Map<string, { mailbox: string; images: number; controller: AbortController }>;
  say(station: Station, message: string): void;
  /** A station has stopped; or with an error, the queue has failed. */
  alert(error?: unknown): void;
}

/** A lock never runs out, since the coordinator finds the jobs of a worker that has died. */
const LOCK_MS = 30 * 24 * 3600 * 1000;
const CLOSE_MS = 1000;

/** A worker's part in one round. */
export class Shift {
  /** Images for which it has replied with an answer. */
  answered = 0;
  private readonly worker: Worker;
  private readonly over = new AbortController();
  private readonly working = new Set<Promise<void>>();
  private readonly channel: string;

  constructor(
    private readonly employer: Employer,
    readonly station: Station,
    readonly notice: Notice,
  ) {
    const { bull, bullOptions } = employer.link;
    this.channel = CHANNELS.round(notice.round);
    setMaxListeners(0, this.over.signal);
    this.worker = new bull.Worker(notice.round, (job) => this.take(job), {
      ...bullOptions,
      concurrency: station.offer.slots,
      lockDuration: LOCK_MS,
      skipLockRenewal: true,
      skipStalledCheck: true,
      runRetryDelay: 250,
    });
    // BullMQ complains of each job whose round has been removed. The link reports a lost connection.
    this.worker.on("error", () => undefined);
  }

  /**
   * Starts no further call, and resolves when those under way have been replied to. It closes the round,
   * which is how the coordinator gets back the jobs that this worker held.
   */
  async end(): Promise<void> {
    this.over.abort();
    const closed = this.employer.link.run("close", [KEYS.round(this.notice.round)], this.channel);
    await Promise.all([atMost(CLOSE_MS, closed), atMost(CLOSE_MS, this.worker.close(true)), ...this.working]);
  }

  private async take({ id = "", data }: Job<unknown>): Promise<void> {
    const { employer, station, notice } = this;
    if (!new RegExp(`^${notice.run}-\\d{1,15}$`).test(id) || !isJobData(data))
      return employer.say(station, "Refused a job that is malformed.");
    if (data.system !== station.identity.key)
      return employer.say(station, "Refused a job that is for another system.");
    const work = this.work(id, data).catch((error) => employer.alert(error));
    this.working.add(work);
    await work;
    this.working.delete(work);
  }

  private async work(job: string, data: JobData): Promise<void> {
    const { employer, station, notice } = this;
    const { items, lacking } = await station.load(data);
    // The coordinator may be about to dismiss this worker, so the job is handed back before any call.
    if (lacking.length) return this.reply(job, { tried: [], lacking }, 0);
    await station.calls.use(async () => {
      const startedAt = await station.turns.use(() => this.turn(job, items.length));
      if (startedAt === undefined) return;
      const controller = new AbortController();
      employer.underWay.set(job, { mailbox: notice.mailbox, images: items.length, controller });
      const tried = await station.call(items, controller);
      employer.underWay.delete(job);
      // A call that the worker cut short may have been billed. With no reply, it counts as lost.
      if (controller.signal.aborted && tried[0]!.fault?.kind === "stop") return;
      await this.reply(job, { tried, lacking }, startedAt);
      this.answered += tried.filter(({ fault }) => !fault).length;
      if (station.obstacle !== undefined) employer.alert();
    });
  }

  /** Waits on the rate limit that all workers share. Gives Redis's time, or undefined if the call must not start. */
  private async turn(job: string, images: number): Promise<number | undefined> {
    const { employer, station, notice } = this;
    const { signal } = this.over;
    const spacing = (1000 * images) / Math.min(notice.perSecond ?? Infinity, station.limits.perSecond);
    const keys = [KEYS.round(notice.round), KEYS.started(notice.mailbox), KEYS.pace(station.identity.key)];
    for (let waited = 0; !signal.aborted && station.obstacle === undefined; waited = 1) {
      const values = [this.channel, job, employer.mark, spacing, waited];
      const [verdict, time] = await employer.link.run<[string, number]>("start", keys, ...values);
      if (verdict !== "wait") return verdict === "go" ? time : undefined;
      await setTimeout(Math.min(time, 60_000), undefined, { signal }).catch(() => undefined);
    }
    return undefined;
  }

  private async reply(job: string, reply: Omit<Reply, "worker">, startedAt: number): Promise<void> {
    const { employer, station, notice } = this;
    const faults = reply.tried.map(({ fault }) => fault);
    const again = faults.filter((fault) => fault?.kind === "retry");
    const wait = Math.max(0, ...again.map((fault) => fault!.retryAfter ?? 0));
    await employer.link.run(
      "finish",
      [KEYS.started(notice.mailbox), KEYS.replies(notice.mailbox), KEYS.pace(station.identity.key)],
      ...[this.channel, job, JSON.stringify({ ...reply, worker: employer.id })],
      Number(again.length < faults.length),
      again.some((fault) => fault!.throttled) ? startedAt : 0,
      // A longer wait stops the run, and must not hold up the next.
      wait > LONGEST_WAIT ? 0 : 1000 * wait,
    );
  }
}
