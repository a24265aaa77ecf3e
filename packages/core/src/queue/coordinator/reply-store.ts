import type { RedisConnection } from "../connection.js";
import { KEYS } from "../keys.js";
import { readReply, type Reply } from "../messages.js";

/** Where workers note the calls that they have started, and leave their replies. It outlives a run. */
export class ReplyStore {
  constructor(
    private readonly connection: RedisConnection,
    readonly id: string,
  ) {}

  /** By job id, the start marker of the worker whose call is under way. */
  async started(): Promise<Map<string, string>> {
    return new Map(Object.entries(await this.connection.redis.hgetall(KEYS.started(this.id))));
  }

  repliedJobs(): Promise<string[]> {
    return this.connection.redis.hkeys(KEYS.replies(this.id));
  }

  /** A job's reply, with the time by Redis's clock at which it was saved. `reply` is missing if it is malformed. */
  async read(job: string): Promise<{ time: number; reply?: Reply } | undefined> {
    const text = await this.connection.redis.hget(KEYS.replies(this.id), job);
    if (text === null) return undefined;
    const stamp = /^\d{1,15} /.exec(text)?.[0];
    return { time: Number(stamp), reply: stamp ? readReply(text.slice(stamp.length)) : undefined };
  }

  async now(): Promise<number> {
    const [seconds, microseconds] = await this.connection.redis.time();
    return Number(seconds) * 1000 + Number(microseconds) / 1000;
  }

  /** A reply stays until its answers are in the store, so that a coordinator that is killed between loses nothing. */
  discardReplies(jobs: readonly string[]): void {
    this.discard(KEYS.replies(this.id), jobs);
  }

  discardStarts(jobs: readonly string[]): void {
    this.discard(KEYS.started(this.id), jobs);
  }

  /** Deletes without waiting for Redis. If that fails, the fields expire anyway. */
  private discard(key: string, jobs: readonly string[]): void {
    if (jobs.length) this.connection.redis.hdel(key, ...jobs).catch(() => undefined);
  }
}
