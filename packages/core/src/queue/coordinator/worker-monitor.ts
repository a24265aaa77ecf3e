import { sentence } from "../../base/fault.js";
import type { Clock } from "../../contract/services.js";
import { counted } from "../../contract/text.js";
import type { RedisConnection } from "../connection.js";
import { describeMismatch, findClosestOffer, type Identity } from "../identity.js";
import { CHANNELS, KEYS, newId } from "../keys.js";
import { parseHeartbeat, type Heartbeat, type Reply } from "../messages.js";

/** Jobs to keep in Redis for each that a worker can hold, so that no worker idles while answers are being stored. */
const JOBS_PER_SLOT = 3;
const MOST_JOBS = 4096;
/** How long to wait for another worker, when the last has stopped with an error or been dismissed. */
const WAIT_FOR_WORKER_MS = 60_000;
/** How long words wait once their last worker has gone, however it went. The run then asks them itself. */
const WAIT_FOR_WORDS_MS = 5000;
/** A worker is at fault if its calls for this many questions fail in a row, while the others answer as many. */
const MAX_FAILURE_STREAK = 8;

/** The last heartbeat of each living worker. */
export async function fetchHeartbeats(connection: RedisConnection): Promise<Heartbeat[]> {
  const texts = await connection.run<string[]>("liveWorkers", [KEYS.workers], CHANNELS.worker(""));
  return texts.flatMap((text) => parseHeartbeat(text) ?? []);
}

/** Tracks the workers that can serve one run, and logs why the run is waiting when none can. */
export class WorkerMonitor {
  readonly run = newId();
  /** Workers that may not serve this run. */
  readonly dismissed = new Set<string>();
  /** How many jobs to keep in Redis. */
  window = 1;
  private heartbeats = new Map<string, Heartbeat>();
  private readonly names = new Map<string, string>();
  private readonly reportedMismatches = new Set<string>();
  private readonly streaks = new Map<string, { items: Set<string>; since: number }>();
  private answers = 0;
  private activeWorkers?: number;
  private lastError?: string;
  private idleSince?: number;

  constructor(
    private readonly connection: RedisConnection,
    private readonly identity: Identity,
    private readonly clock: Clock,
    private readonly log: (message: string) => void,
  ) {}

  /** Whether the worker had a current heartbeat at the last `refresh`. */
  isAlive(worker: string): boolean {
    return this.heartbeats.has(worker);
  }

  /** Whether a start marker, read since the last `refresh`, is that of a call under way. It may be one heartbeat old. */
  isUnderWay(mark = ""): boolean {
    const [worker = "", beat] = mark.split(" ");
    return Number(beat) >= (this.heartbeats.get(worker)?.beat ?? Infinity) - 1;
  }

  async refresh(): Promise<void> {
    this.heartbeats = new Map((await fetchHeartbeats(this.connection)).map((each) => [each.id, each]));
    for (const { id, name } of this.heartbeats.values()) this.names.set(id, name);
    for (const [worker, reason] of Object.entries(
      await this.connection.redis.hgetall(KEYS.stopped(this.run)),
    ))
      this.dismiss(worker, reason, "stopped");

    const slots = [...this.heartbeats.values()].map((heartbeat) => this.slotsOf(heartbeat)).filter(Boolean);
    this.window = Math.min(MOST_JOBS, JOBS_PER_SLOT * slots.reduce((sum, each) => sum + each, 0)) || 1;
    if (slots.length !== this.activeWorkers) {
      const { shown, password } = this.connection.address;
      this.log(
        slots.length
          ? `${counted(slots.length, "worker")} on the queue.`
          : `Waiting for a worker. Start one beside a copy of the audit file and its images: evenhand worker --queue ${shown}${password ? " (add the password)" : ""}`,
      );
    }
    this.activeWorkers = slots.length;
    const isGivingUp = !slots.length && (this.lastError !== undefined || this.identity.kind === "words");
    this.idleSince = isGivingUp ? (this.idleSince ?? this.clock.now()) : undefined;
  }

  /** Why the run should stop waiting for a worker. Undefined while it should wait. */
  get giveUpReason(): string | undefined {
    const wait = this.identity.kind === "words" ? WAIT_FOR_WORDS_MS : WAIT_FOR_WORKER_MS;
    if (this.idleSince === undefined || this.clock.now() - this.idleSince < wait) return undefined;
    return `No worker is left that can run it. The last one: ${sentence(this.lastError ?? "It has gone")}`;
  }

  dismiss(worker: string, reason: string, how = "is left out of this run"): void {
    if (this.dismissed.has(worker)) return;
    this.dismissed.add(worker);
    this.lastError = reason;
    this.logAbout(worker, `${how}: ${reason}`);
  }

  /**
   * Dismisses a worker whose calls keep failing. With a broken network it fails fast, so it would take most jobs
   * and use up their retries.
   */
  recordReply({ worker, tried }: Reply): void {
    const failed = tried.filter(({ fault }) => fault?.kind === "retry" && !fault.throttled);
    if (tried.some(({ fault }) => !fault)) {
      this.answers++;
      this.streaks.delete(worker);
      if (this.isAlive(worker) && !this.dismissed.has(worker)) this.lastError = undefined;
    } else if (failed.length) {
      const streak = this.streaks.get(worker) ?? { items: new Set(), since: this.answers };
      this.streaks.set(worker, streak);
      if (streak.items.size < MAX_FAILURE_STREAK) streak.items.add(failed[0]!.row.item);
      if (streak.items.size >= MAX_FAILURE_STREAK && this.answers - streak.since >= MAX_FAILURE_STREAK)
        this.dismiss(worker, `Its calls fail while others' succeed. ${failed[0]!.fault!.message}`);
    }
  }

  private slotsOf({ id, offers }: Heartbeat): number {
    if (this.dismissed.has(id)) return 0;
    const { identity, slots, unavailableReason } = findClosestOffer(this.identity, offers)!;
    const mismatch = describeMismatch(this.identity, identity) ?? unavailableReason;
    if (mismatch === undefined) return slots;
    if (!this.reportedMismatches.has(id)) this.logAbout(id, `cannot take these jobs: ${mismatch}`);
    this.reportedMismatches.add(id);
    return 0;
  }

  private logAbout(worker: string, what: string): void {
    const name = this.names.get(worker);
    this.log(`${name ? `The worker ${name}` : "A worker"} ${sentence(what)}`);
  }
}
