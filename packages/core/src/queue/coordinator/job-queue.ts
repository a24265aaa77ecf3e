import type { Queue } from "bullmq";
import type { RedisConnection } from "../connection.js";
import { CHANNELS, KEYS, newId } from "../keys.js";
import type { Announcement, JobData } from "../messages.js";

/**
 * One BullMQ queue of a run. When a worker or Redis fails, it is unclear who holds which job, so the queue is
 * closed, and the jobs that had not started go into a new one.
 */
export class JobQueue {
  readonly id = newId();
  readonly channel = CHANNELS.round(this.id);
  private readonly disconnects: number;
  private readonly queue: Queue<JobData>;
  private readonly adding = new Set<Promise<unknown>>();

  constructor(private readonly connection: RedisConnection) {
    this.disconnects = connection.disconnects;
    this.queue = createQueue(connection, this.id);
  }

  /** Removes the queues of runs that were killed. */
  static async removeAbandoned(connection: RedisConnection): Promise<void> {
    for (const id of await connection.redis.hkeys(KEYS.rounds)) {
      const [, subscribers] = await connection.redis.pubsub("NUMSUB", CHANNELS.round(id));
      if (!subscribers && /^\w+$/.test(id)) await remove(connection, id, createQueue(connection, id));
    }
  }

  /** Whether the connection has held since this queue was created, so that Redis has everything written to it. */
  get isIntact(): boolean {
    return this.connection.disconnects === this.disconnects;
  }

  async open(announcement: Omit<Announcement, "round">): Promise<void> {
    const { redis, listener } = this.connection;
    await listener.subscribe(this.channel);
    await redis.hset(KEYS.rounds, this.id, JSON.stringify({ ...announcement, round: this.id }));
    await redis.hset(KEYS.round(this.id), "open", 1);
    await redis.publish(CHANNELS.news, "");
  }

  async add(jobId: string, data: JobData): Promise<void> {
    const added = this.queue.add("ask", data, { jobId, removeOnComplete: true, removeOnFail: true });
    this.adding.add(added);
    await added.finally(() => this.adding.delete(added));
  }

  /** The workers that have joined. Undefined if the queue has been closed or lost. */
  async members(): Promise<string[] | undefined> {
    const { open, ...members } = await this.connection.redis.hgetall(KEYS.round(this.id));
    const listed = await this.connection.redis.hexists(KEYS.rounds, this.id);
    return open === "1" && listed ? Object.keys(members) : undefined;
  }

  /** Whether no job is waiting, or in a worker's hands. */
  async isEmpty(): Promise<boolean> {
    return (await this.queue.getJobCountByTypes("waiting", "active")) === 0;
  }

  /** Closes the queue, so that none of its calls starts. False if Redis had lost it. */
  async close(): Promise<boolean> {
    return (await this.connection.run("close", [KEYS.round(this.id)], this.channel)) === 1;
  }

  async remove(): Promise<void> {
    await Promise.allSettled(this.adding);
    await remove(this.connection, this.id, this.queue);
    await this.connection.listener.unsubscribe(this.channel);
  }
}

function createQueue(connection: RedisConnection, id: string): Queue<JobData> {
  const queue = new connection.bullmq.Queue<JobData>(id, {
    ...connection.bullOptions,
    streams: { events: { maxLen: 1 } },
  });
  // RedisConnection reports a lost connection, and any other error rejects the command that met it.
  return queue.on("error", () => undefined);
}

async function remove({ redis }: RedisConnection, id: string, queue: Queue<JobData>): Promise<void> {
  await redis.del(KEYS.round(id));
  await queue.obliterate({ force: true });
  await queue.close();
  await redis.hdel(KEYS.rounds, id);
  await redis.publish(CHANNELS.news, "");
}
