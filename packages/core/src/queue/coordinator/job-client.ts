import type { RedisConnection } from "../connection.js";
import { itemOf, type Announcement, type JobData, type Reply } from "../messages.js";
import { PollTimer, waitAtMost } from "../waiting.js";
import { JobQueue } from "./job-queue.js";
import type { ReplyStore } from "./reply-store.js";
import type { WorkerMonitor } from "./worker-monitor.js";

/**
 * How a job ended. Without a reply, it was `withdrawn` before it started, `abandoned` by a worker that died in
 * mid-call, or `forgotten` by Redis, which no longer knows whether it started.
 */
export type JobResult = { job: string; reply: Reply } | "withdrawn" | "abandoned" | "forgotten";

interface SubmittedJob {
  data: JobData;
  /** The queue that holds the job. Missing while none is open. */
  queue?: JobQueue;
  /** Set if the job's queue has closed, and its call may have started. */
  orphan?: { started: boolean; missingSince?: number };
  resolve(result: JobResult): void;
  reject(error: Error): void;
}

const POLL_MS = 500;
/** Long enough for a worker to reconnect, and to say that its call is still under way. */
const LOST_AFTER_MS = 2000;
const CLEANUP_MS = 2000;

/** Submits jobs to the workers, and resolves each exactly once, even if a worker or Redis fails. */
export class JobClient {
  private readonly jobs = new Map<string, SubmittedJob>();
  /** Jobs whose replies have been returned. The replies stay in Redis until `release`. */
  private readonly delivered = new Set<string>();
  private readonly timer = new PollTimer();
  private readonly polling: Promise<void>;
  private queue?: JobQueue;
  private count = 0;
  private withdrawn = false;
  private outageCheck?: NodeJS.Timeout;
  private closed = false;
  private failure?: Error;

  constructor(
    private readonly connection: RedisConnection,
    private readonly replies: ReplyStore,
    private readonly monitor: WorkerMonitor,
    private readonly announcement: Pick<Announcement, "identity" | "perSecond">,
  ) {
    connection.listener.on("message", this.onMessage).on("ready", this.timer.wake);
    this.polling = this.poll().catch(this.onRedisError);
  }

  submit(data: JobData): Promise<JobResult> {
    if (this.failure) return Promise.reject(this.failure);
    if (this.withdrawn) return Promise.resolve("withdrawn");
    return new Promise((resolve, reject) => {
      const id = `${this.monitor.run}-${++this.count}`;
      this.jobs.set(id, { data, resolve, reject });
      this.send(id);
    });
  }

  /** Deletes these jobs' replies, once they are stored or no longer needed. */
  release(jobs: readonly string[]): void {
    for (const job of jobs) this.delivered.delete(job);
    this.replies.discardReplies(jobs);
  }

  /** Polls without waiting for the timer, as after a worker has been dismissed. */
  pollNow(): void {
    this.timer.wake();
  }

  /** Takes back the jobs that have not started. Calls under way are still waited for, unless Redis is down. */
  withdraw(): void {
    this.withdrawn = true;
    for (const [id, { queue }] of this.jobs) if (!queue) this.resolveJob(id, "withdrawn");
    this.outageCheck ??= setInterval(() => {
      if (!this.connection.isUp) for (const id of this.jobs.keys()) this.resolveJob(id, "forgotten");
    }, LOST_AFTER_MS);
    this.timer.wake();
  }

  /** Stops polling and removes the queue. Replies that arrive later are left for the next run. */
  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.outageCheck);
    this.timer.wake();
    this.connection.listener.off("message", this.onMessage).off("ready", this.timer.wake);
    await waitAtMost(
      CLEANUP_MS,
      this.polling.then(() => this.queue?.remove()),
    );
  }

  private readonly onMessage = (channel: string, job: string): void => {
    if (channel !== this.queue?.channel) return;
    if (job) this.fetch(job).catch(this.onRedisError);
    else this.timer.wake();
  };

  private readonly onRedisError = (error: unknown): void => this.fail(this.connection.wrapError(error));

  private fail(error: Error): void {
    this.failure ??= error;
    for (const job of this.jobs.values()) job.reject(this.failure);
    this.jobs.clear();
  }

  private send(id: string): void {
    const job = this.jobs.get(id)!;
    job.queue = this.queue;
    this.queue?.add(id, job.data).catch(this.onRedisError);
  }

  private resolveJob(id: string, result: JobResult): void {
    this.jobs.get(id)?.resolve(result);
    this.jobs.delete(id);
  }

  private async fetch(id: string): Promise<void> {
    const found = this.jobs.has(id) ? await this.replies.read(id) : undefined;
    const job = this.jobs.get(id);
    if (!found || !job) return;
    const { reply } = found;
    if (!reply || !matchesJob(reply, job.data)) {
      this.replies.discardReplies([id]);
      return this.fail(new Error("A reply on the queue was malformed, and has not been stored."));
    }
    this.delivered.add(id);
    this.monitor.recordReply(reply);
    this.resolveJob(id, { job: id, reply });
  }

  /** Fetches the replies whose notification was missed, and discards any to a job that has been given up. */
  private async fetchAll(): Promise<void> {
    const own = (await this.replies.repliedJobs()).filter((id) => id.startsWith(this.monitor.run));
    this.replies.discardReplies(own.filter((id) => !this.jobs.has(id) && !this.delivered.has(id)));
    await Promise.all(own.map((id) => this.fetch(id)));
  }

  private async poll(): Promise<void> {
    let dismissed = 0;
    while (!this.closed && !this.failure) {
      if (this.connection.isUp) {
        const isValid = await this.checkQueue();
        if (this.queue && (!isValid || this.withdrawn || dismissed < this.monitor.dismissed.size))
          await this.closeQueue(this.queue);
        if (!this.queue && !this.withdrawn && !this.closed) {
          dismissed = this.monitor.dismissed.size;
          await this.openQueue();
        }
        await this.resolveOrphans();
        if (this.monitor.giveUpReason) this.fail(new Error(this.monitor.giveUpReason));
      }
      await this.timer.sleep(POLL_MS);
    }
  }

  /** Whether each job in the queue is sure to be waiting, or held by a living worker. */
  private async checkQueue(): Promise<boolean> {
    const { queue, monitor } = this;
    const sent = [...this.jobs].filter(([, job]) => job.queue === queue).map(([id]) => id);
    // The order matters: a worker sends a heartbeat before it joins, and replies before its job leaves the queue.
    const members = await queue?.members();
    const empty = await queue?.isEmpty();
    await monitor.refresh();
    await this.fetchAll();
    if (!queue?.isIntact || !members?.every((worker) => monitor.isAlive(worker))) return false;
    return !(empty && sent.some((id) => this.jobs.has(id)));
  }

  private async openQueue(): Promise<void> {
    const queue = new JobQueue(this.connection);
    const { run, dismissed } = this.monitor;
    await queue.open({
      ...this.announcement,
      run,
      mailbox: this.replies.id,
      dismissed: [...dismissed],
    });
    this.queue = queue;
    for (const [id, job] of this.jobs) if (!job.queue) this.send(id);
  }

  private async closeQueue(queue: JobQueue): Promise<void> {
    this.queue = undefined;
    const kept = await queue.close();
    const started = await this.replies.started();
    await this.fetchAll();
    for (const [id, job] of this.jobs) {
      if (job.queue !== queue) continue;
      if (started.has(id) || !kept || !queue.isIntact) job.orphan = { started: started.has(id) };
      else if (this.withdrawn) this.resolveJob(id, "withdrawn");
      else job.queue = undefined;
    }
    await queue.remove();
  }

  /** Gives up on each job of a closed queue, unless a living worker says that its call is under way. */
  private async resolveOrphans(): Promise<void> {
    if (![...this.jobs.values()].some(({ orphan }) => orphan)) return;
    const { disconnects } = this.connection;
    const now = performance.now();
    const started = await this.replies.started();
    await this.fetchAll();
    for (const [id, { orphan }] of this.jobs) {
      if (!orphan) continue;
      const held = this.monitor.isUnderWay(started.get(id)) || disconnects !== this.connection.disconnects;
      orphan.missingSince = held ? undefined : (orphan.missingSince ?? now);
      if (now - (orphan.missingSince ?? now) < LOST_AFTER_MS) continue;
      this.replies.discardStarts([id]);
      this.resolveJob(id, orphan.started ? "abandoned" : "forgotten");
    }
  }
}

/** Whether a reply speaks of the job's questions only, and of none twice. */
function matchesJob({ tried, lacking }: Reply, { questions }: JobData): boolean {
  const asked = new Set(questions.map(itemOf));
  return [...tried.map(({ row }) => row), ...lacking].every(({ item }) => asked.delete(item));
}
