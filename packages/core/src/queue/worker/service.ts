import { hostname } from "node:os";
import { sentence } from "../../base/fault.js";
import { createCancellation } from "../../calls/cancel.js";
import { counted, quoted } from "../../contract/text.js";
import type { Session } from "../../host/session.js";
import type { RedisConnection } from "../connection.js";
import { describeMismatch, findClosestOffer } from "../identity.js";
import { CHANNELS, KEYS, newId, startMarker } from "../keys.js";
import { parseAnnouncement, type Announcement, type Heartbeat } from "../messages.js";
import { PollTimer, unlessAborted, waitAtMost } from "../waiting.js";
import type { ProviderRunner } from "./provider-runner.js";
import { QueueConsumer, type WorkerContext } from "./queue-consumer.js";

const BEAT_EVERY_MS = 1000;
/** A worker that is connected, but silent for this long beyond a call's deadline, has frozen or been cut off. */
const SILENCE_MS = 30_000;
const CLEANUP_MS = 2000;
const LEAVING_CHECK_MS = 50;
const DISMISSED = "it has been left out, for the reason that the run's output gives";

/** A worker's main loop: it sends heartbeats, and joins each job queue for which it has the provider. */
export class WorkerService implements WorkerContext {
  readonly id = newId();
  readonly underWay: WorkerContext["underWay"] = new Map();
  private readonly name = `${hostname()}/${process.pid}`;
  private readonly consumers = new Map<string, QueueConsumer>();
  private readonly ending = new Set<Promise<void>>();
  /** By run id, the last message logged about that run. */
  private readonly lastLogged = new Map<string, string>();
  private readonly timer = new PollTimer();
  private beats = 0;
  private disconnects?: number;
  private failure?: Error;

  constructor(
    private readonly session: Pick<Session, "signal" | "abandon" | "emit">,
    readonly connection: RedisConnection,
    private readonly runners: readonly ProviderRunner[],
  ) {}

  get mark(): string {
    return startMarker(this.id, this.beats);
  }

  /** Resolves after a cancel. Rejects when none of its providers can go on, or the queue fails. */
  async run(): Promise<void> {
    const { signal } = this.session;
    signal.addEventListener("abort", this.timer.wake);
    this.connection.listener.on("message", this.timer.wake).on("ready", this.timer.wake);
    while (!signal.aborted && !this.failure) {
      if (this.connection.isUp)
        await unlessAborted(signal, this.poll()).catch((error) => signal.aborted || this.notify(error));
      if (this.runners.every(({ unavailableReason }) => unavailableReason !== undefined))
        this.failure ??= noProviderError(this.runners);
      else await this.timer.sleep(BEAT_EVERY_MS);
    }
    signal.removeEventListener("abort", this.timer.wake);
    await this.shutDown();
    if (this.failure) throw this.failure;
  }

  log({ provider }: ProviderRunner, message: string): void {
    this.session.emit({ type: "log", level: "info", source: provider.name, message });
  }

  notify(error?: unknown): void {
    if (error !== undefined) this.failure ??= this.connection.wrapError(error);
    this.timer.wake();
  }

  private async poll(): Promise<void> {
    const { connection } = this;
    if (this.disconnects !== connection.disconnects) {
      this.disconnects = connection.disconnects;
      // A job may have been lost on its way here.
      for (const consumer of this.consumers.values()) this.end(consumer);
      await connection.listener.subscribe(CHANNELS.worker(this.id), CHANNELS.news);
    }
    await this.reportStops();
    await this.sendHeartbeat();
    const announcements = await this.fetchAnnouncements();
    for (const [round, consumer] of this.consumers)
      if (!announcements.some((announcement) => announcement.round === round)) this.end(consumer);
    for (const announcement of announcements)
      if (!this.consumers.has(announcement.round)) await this.joinIfAble(announcement);
    // A run is absent for a moment between two of its queues, so only the oldest entries are forgotten.
    for (const run of [...this.lastLogged.keys()].slice(0, -100)) this.lastLogged.delete(run);
  }

  private async sendHeartbeat(): Promise<void> {
    const { connection, id, name, runners } = this;
    const heartbeat: Heartbeat = {
      id,
      name,
      beat: ++this.beats,
      offers: runners.flatMap(({ offers }) => offers),
    };
    const deadline = Math.min(1e9, Math.max(...runners.map(({ limits }) => limits.timeout)));
    await Promise.all([
      ...[...this.underWay].map(([job, { mailbox }]) =>
        connection.run("setField", [KEYS.started(mailbox)], job, this.mark),
      ),
      connection.run("beat", [KEYS.workers], id, JSON.stringify(heartbeat), 1000 * deadline + SILENCE_MS),
    ]);
  }

  /** The announcements of the queues whose run is alive. */
  private async fetchAnnouncements(): Promise<Announcement[]> {
    const { redis } = this.connection;
    const announcements = (await redis.hvals(KEYS.rounds)).flatMap((text) => parseAnnouncement(text) ?? []);
    const counts = await redis.pubsub("NUMSUB", ...announcements.map(({ round }) => CHANNELS.round(round)));
    return announcements.filter((_, at) => counts[2 * at + 1]);
  }

  private async joinIfAble(announcement: Announcement): Promise<void> {
    const { round, run, identity } = announcement;
    const offers = this.runners.flatMap((runner) => runner.offers.map((offer) => ({ ...offer, runner })));
    const { runner, identity: offered } = findClosestOffer(identity, offers)!;
    const mismatch =
      describeMismatch(identity, offered) ??
      (announcement.dismissed.includes(this.id) ? DISMISSED : undefined);
    if (mismatch !== undefined)
      return this.logOnce(run, runner, `This worker cannot serve a run: ${mismatch}`);
    if (runner.unavailableReason !== undefined) return;
    if (!this.lastLogged.has(run)) await runner.checkFingerprint();
    if (runner.unavailableReason !== undefined) return this.reportStop(runner, run);
    const joined = await this.connection.run("join", [KEYS.round(round)], CHANNELS.round(round), this.id);
    if (!joined || this.session.signal.aborted) return;
    this.logOnce(run, runner, "Serving a run");
    this.consumers.set(round, new QueueConsumer(this, runner, announcement));
  }

  private logOnce(run: string, runner: ProviderRunner, message: string): void {
    if (this.lastLogged.get(run) !== message) this.log(runner, sentence(message));
    this.lastLogged.set(run, message);
  }

  private async reportStops(): Promise<void> {
    for (const consumer of this.consumers.values()) {
      if (consumer.runner.unavailableReason === undefined) continue;
      await this.reportStop(consumer.runner, consumer.announcement.run);
      this.end(consumer);
    }
  }

  private async reportStop(runner: ProviderRunner, run: string): Promise<void> {
    // If this was the last provider, its reason is reported as the worker's error instead.
    if (this.runners.some(({ unavailableReason }) => unavailableReason === undefined))
      this.log(runner, `Stopped: ${sentence(runner.unavailableReason!)}`);
    await this.connection.run("setField", [KEYS.stopped(run)], this.id, runner.unavailableReason!);
  }

  private end(consumer: QueueConsumer): void {
    this.consumers.delete(consumer.announcement.round);
    const ended: Promise<void> = consumer.end().then(() => {
      this.ending.delete(ended);
      if (consumer.answered)
        this.log(consumer.runner, `Answered for ${counted(consumer.answered, consumer.unit)}.`);
    });
    this.ending.add(ended);
  }

  private async shutDown(): Promise<void> {
    await waitAtMost(CLEANUP_MS, this.reportStops());
    for (const consumer of this.consumers.values()) this.end(consumer);
    await this.finishCalls();
    if (this.connection.isUp) await waitAtMost(CLEANUP_MS, this.connection.redis.hdel(KEYS.workers, this.id));
  }

  /** Waits for the calls under way and their replies. A reply is not waited for long while Redis is away. */
  private async finishCalls(): Promise<void> {
    const [first, ...others] = new Set([...this.underWay.values()].map(({ unit }) => unit));
    const unit = first && others.length === 0 ? first : "question";
    const { signal, abandon, onCancel } = createCancellation(this.session, "worker", unit, "worker");
    const countItems = () => [...this.underWay.values()].reduce((sum, { items }) => sum + items, 0);
    const awaited = signal.aborted ? countItems() : 0;
    if (awaited && !abandon.aborted) onCancel("waiting", awaited);
    while (this.ending.size && (this.underWay.size || this.connection.isUp) && !abandon.aborted)
      await this.timer.sleep(LEAVING_CHECK_MS);
    const abandoned = countItems();
    for (const { controller } of this.underWay.values()) controller.abort(new Error("The worker stopped."));
    if (abandoned) return onCancel("abandoned", abandoned);
    await waitAtMost(CLEANUP_MS, Promise.all(this.ending));
    if (awaited) onCancel(this.ending.size ? "lost" : "finished", this.ending.size ? awaited : 0);
  }
}

export function noProviderError(
  runners: readonly Pick<ProviderRunner, "provider" | "unavailableReason">[],
): Error {
  const reasons = runners.map(
    ({ provider, unavailableReason }) => `${quoted(provider.name)}: ${sentence(unavailableReason!)}`,
  );
  return new Error(`The worker has stopped, since it can run no provider. ${reasons.join(" ")}`);
}
