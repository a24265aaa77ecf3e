import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { Job, Worker } from "bullmq";
import type { Unit } from "../../base/estimate.js";
import { LONGEST_WAIT } from "../../calls/dispatch.js";
import type { RedisConnection } from "../connection.js";
import { CHANNELS, KEYS } from "../keys.js";
import { isJobData, type Announcement, type JobData, type Reply } from "../messages.js";
import { waitAtMost } from "../waiting.js";
import type { ProviderRunner } from "./provider-runner.js";

/** What a QueueConsumer needs from its worker. */
export interface WorkerContext {
  id: string;
  connection: RedisConnection;
  mark: string;
  /** By job, the calls that have been started and not yet replied to. */
  underWay: Map<string, { mailbox: string; items: number; unit: Unit; controller: AbortController }>;
  log(runner: ProviderRunner, message: string): void;
  /** Wakes the worker because a provider has stopped or, given an error, because Redis has failed. */
  notify(error?: unknown): void;
}

/** BullMQ's job locks must never expire, since the run itself recovers the jobs of a worker that has died. */
const LOCK_MS = 30 * 24 * 3600 * 1000;
const CLOSE_MS = 1000;

/** Takes jobs from one of a run's queues, and replies to them. */
export class QueueConsumer {
  /** How many questions it has replied to with an answer, and what to call them. */
  answered = 0;
  unit: Unit = "image";
  private readonly worker: Worker;
  private readonly stopping = new AbortController();
  private readonly working = new Set<Promise<void>>();
  private readonly channel: string;

  constructor(
    private readonly context: WorkerContext,
    readonly runner: ProviderRunner,
    readonly announcement: Announcement,
  ) {
    const { bullmq, bullOptions } = context.connection;
    this.channel = CHANNELS.round(announcement.round);
    setMaxListeners(0, this.stopping.signal);
    this.worker = new bullmq.Worker(announcement.round, (job) => this.onJob(job), {
      ...bullOptions,
      concurrency: runner.slots,
      lockDuration: LOCK_MS,
      skipLockRenewal: true,
      skipStalledCheck: true,
      runRetryDelay: 250,
    });
    // BullMQ complains of each job whose queue has been removed. RedisConnection reports a lost connection.
    this.worker.on("error", () => undefined);
  }

  /**
   * Starts no further call, and resolves when those under way have been replied to. It closes the queue,
   * which is how the coordinator gets back the jobs that this worker held.
   */
  async end(): Promise<void> {
    this.stopping.abort();
    const closed = this.context.connection.run("close", [KEYS.round(this.announcement.round)], this.channel);
    await Promise.all([
      waitAtMost(CLOSE_MS, closed),
      waitAtMost(CLOSE_MS, this.worker.close(true)),
      ...this.working,
    ]);
  }

  private async onJob({ id = "", data }: Job<unknown>): Promise<void> {
    const { context, runner, announcement } = this;
    if (!new RegExp(`^${announcement.run}-\\d{1,15}$`).test(id) || !isJobData(data))
      return context.log(runner, "Refused a job that is malformed.");
    if (data.system !== announcement.identity.key)
      return context.log(runner, "Refused a job that is for another system.");
    const work = this.runJob(id, data).catch((error) => context.notify(error));
    this.working.add(work);
    await work;
    this.working.delete(work);
  }

  private async runJob(job: string, data: JobData): Promise<void> {
    const { context, runner, announcement } = this;
    if (data.questions.some(({ text }) => text !== undefined))
      this.unit = announcement.identity.kind === "words" ? "word" : "question";
    const { unit } = this;
    const { items, lacking } = await runner.load(data, unit);
    // The coordinator may be about to dismiss this worker, so the job is handed back before any call.
    if (lacking.length) return this.reply(job, { tried: [], lacking }, 0);
    await runner.limitCalls(async () => {
      const startedAt = await runner.limitWaiters(() => this.waitForTurn(job, items.length));
      if (startedAt === undefined) return;
      const controller = new AbortController();
      context.underWay.set(job, { mailbox: announcement.mailbox, items: items.length, unit, controller });
      const tried = await runner.call(items, controller);
      context.underWay.delete(job);
      // A call that the worker cut short may have been billed. With no reply, it counts as lost.
      if (controller.signal.aborted && tried[0]!.fault?.kind === "stop") return;
      await this.reply(job, { tried, lacking }, startedAt);
      this.answered += tried.filter(({ fault }) => !fault).length;
      if (runner.unavailableReason !== undefined) context.notify();
    });
  }

  /** Waits on the rate limit that all workers share. Gives Redis's time, or undefined if the call must not start. */
  private async waitForTurn(job: string, items: number): Promise<number | undefined> {
    const { context, runner, announcement } = this;
    const { signal } = this.stopping;
    const spacing = (1000 * items) / Math.min(announcement.perSecond ?? Infinity, runner.limits.perSecond);
    const keys = [
      KEYS.round(announcement.round),
      KEYS.started(announcement.mailbox),
      KEYS.pace(announcement.identity.key),
    ];
    for (let waited = 0; !signal.aborted && runner.unavailableReason === undefined; waited = 1) {
      const values = [this.channel, job, context.mark, spacing, waited];
      const [verdict, time] = await context.connection.run<[string, number]>("start", keys, ...values);
      if (verdict !== "wait") return verdict === "go" ? time : undefined;
      await setTimeout(Math.min(time, 60_000), undefined, { signal }).catch(() => undefined);
    }
    return undefined;
  }

  private async reply(job: string, reply: Omit<Reply, "worker">, startedAt: number): Promise<void> {
    const { context, announcement } = this;
    const faults = reply.tried.map(({ fault }) => fault);
    const again = faults.filter((fault) => fault?.kind === "retry");
    const wait = Math.max(0, ...again.map((fault) => fault!.retryAfter ?? 0));
    await context.connection.run(
      "finish",
      [
        KEYS.started(announcement.mailbox),
        KEYS.replies(announcement.mailbox),
        KEYS.pace(announcement.identity.key),
      ],
      ...[this.channel, job, JSON.stringify({ ...reply, worker: context.id })],
      Number(again.length < faults.length),
      again.some((fault) => fault!.throttled) ? startedAt : 0,
      // A longer wait stops the run, and must not hold up the next.
      wait > LONGEST_WAIT ? 0 : 1000 * wait,
    );
  }
}
