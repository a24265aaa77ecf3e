import { hostname } from "node:os";
import { sentence } from "../../base/fault.js";
import { cancellationOf } from "../../calls/cancel.js";
import { counted, quoted } from "../../contract/text.js";
import type { Session } from "../../host/session.js";
import { differenceOf, nearestTo } from "../identity.js";
import { CHANNELS, KEYS, markOf, newId } from "../keys.js";
import type { Link } from "../link.js";
import { readNotice, type Card, type Notice } from "../messages.js";
import { Alarm, atMost, unlessAborted } from "../waiting.js";
import { Shift, type Employer } from "./shift.js";
import type { Station } from "./station.js";

const BEAT_EVERY_MS = 1000;
/** A worker that is connected, but silent for this long beyond a call's deadline, has frozen or been cut off. */
const SILENCE_MS = 30_000;
const TIDY_MS = 2000;
const LEAVING_CHECK_MS = 50;
const DISMISSED = "it has been left out, for the reason that the run's output gives";

/** A worker's life on the queue: it shows that it is alive, and joins each round that it can answer for. */
export class Service implements Employer {
  readonly id = newId();
  readonly underWay: Employer["underWay"] = new Map();
  private readonly name = `${hostname()}/${process.pid}`;
  private readonly shifts = new Map<string, Shift>();
  private readonly ending = new Set<Promise<void>>();
  /** By run, what it last said of it. */
  private readonly told = new Map<string, string>();
  private readonly alarm = new Alarm();
  private beats = 0;
  private drops?: number;
  private failure?: Error;

  constructor(
    private readonly session: Session,
    readonly link: Link,
    private readonly stations: readonly Station[],
  ) {}

  get mark(): string {
    return markOf(this.id, this.beats);
  }

  /** Resolves after a cancel. Rejects when none of its providers can go on, or the queue fails. */
  async run(): Promise<void> {
    const { signal } = this.session;
    signal.addEventListener("abort", this.alarm.ring);
    this.link.listener.on("message", this.alarm.ring).on("ready", this.alarm.ring);
    while (!signal.aborted && !this.failure) {
      if (this.link.isUp)
        await unlessAborted(signal, this.look()).catch((error) => signal.aborted || this.alert(error));
      if (this.stations.every(({ obstacle }) => obstacle !== undefined))
        this.failure ??= noneLeft(this.stations);
      else await this.alarm.sleep(BEAT_EVERY_MS);
    }
    signal.removeEventListener("abort", this.alarm.ring);
    await this.leave();
    if (this.failure) throw this.failure;
  }

  say({ provider }: Station, message: string): void {
    this.session.emit({ type: "log", level: "info", source: provider.name, message });
  }

  alert(error?: unknown): void {
    if (error !== undefined) this.failure ??= this.link.failure(error);
    this.alarm.ring();
  }

  private async look(): Promise<void> {
    const { link } = this;
    if (this.drops !== link.drops) {
      this.drops = link.drops;
      // A job may have been lost on its way here.
      for (const shift of this.shifts.values()) this.end(shift);
      await link.listener.subscribe(CHANNELS.worker(this.id), CHANNELS.news);
    }
    await this.reportStops();
    await this.beat();
    const notices = await this.notices();
    for (const [round, shift] of this.shifts)
      if (!notices.some((notice) => notice.round === round)) this.end(shift);
    for (const notice of notices) if (!this.shifts.has(notice.round)) await this.consider(notice);
    // Between two rounds a run is absent for a moment, so only the oldest are forgotten.
    for (const run of [...this.told.keys()].slice(0, -100)) this.told.delete(run);
  }

  private async beat(): Promise<void> {
    const { link, id, name, stations } = this;
    const card: Card = { id, name, beat: ++this.beats, offers: stations.map(({ offer }) => offer) };
    const deadline = Math.min(1e9, Math.max(...stations.map(({ limits }) => limits.timeout)));
    await Promise.all([
      ...[...this.underWay].map(([job, { mailbox }]) =>
        link.run("note", [KEYS.started(mailbox)], job, this.mark),
      ),
      link.run("beat", [KEYS.workers], id, JSON.stringify(card), 1000 * deadline + SILENCE_MS),
    ]);
  }

  /** Those of the rounds whose coordinator is alive. */
  private async notices(): Promise<Notice[]> {
    const { redis } = this.link;
    const notices = (await redis.hvals(KEYS.rounds)).flatMap((text) => readNotice(text) ?? []);
    const counts = await redis.pubsub("NUMSUB", ...notices.map(({ round }) => CHANNELS.round(round)));
    return notices.filter((_, at) => counts[2 * at + 1]);
  }

  private async consider(notice: Notice): Promise<void> {
    const { round, run, identity } = notice;
    const station = nearestTo(identity, this.stations)!;
    const unfit =
      differenceOf(identity, station.identity) ??
      (notice.dismissed.includes(this.id) ? DISMISSED : undefined);
    if (unfit !== undefined) return this.tell(run, station, `This worker cannot serve a run: ${unfit}`);
    if (station.obstacle !== undefined) return;
    if (!this.told.has(run)) await station.checkFingerprint();
    if (station.obstacle !== undefined) return this.reportStop(station, run);
    const joined = await this.link.run("join", [KEYS.round(round)], CHANNELS.round(round), this.id);
    if (!joined || this.session.signal.aborted) return;
    this.tell(run, station, "Serving a run");
    this.shifts.set(round, new Shift(this, station, notice));
  }

  private tell(run: string, station: Station, message: string): void {
    if (this.told.get(run) !== message) this.say(station, sentence(message));
    this.told.set(run, message);
  }

  private async reportStops(): Promise<void> {
    for (const shift of this.shifts.values()) {
      if (shift.station.obstacle === undefined) continue;
      await this.reportStop(shift.station, shift.notice.run);
      this.end(shift);
    }
  }

  private async reportStop(station: Station, run: string): Promise<void> {
    // The last one's reason is the error that the worker ends with.
    if (this.stations.some(({ obstacle }) => obstacle === undefined))
      this.say(station, `Stopped: ${sentence(station.obstacle!)}`);
    await this.link.run("note", [KEYS.stopped(run)], this.id, station.obstacle!);
  }

  private end(shift: Shift): void {
    this.shifts.delete(shift.notice.round);
    const ended: Promise<void> = shift.end().then(() => {
      this.ending.delete(ended);
      if (shift.answered) this.say(shift.station, `Answered for ${counted(shift.answered, "image")}.`);
    });
    this.ending.add(ended);
  }

  private async leave(): Promise<void> {
    await atMost(TIDY_MS, this.reportStops());
    for (const shift of this.shifts.values()) this.end(shift);
    await this.finishCalls();
    if (this.link.isUp) await atMost(TIDY_MS, this.link.redis.hdel(KEYS.workers, this.id));
  }

  /** Waits for the calls under way and their replies. A reply is not waited for long while Redis is away. */
  private async finishCalls(): Promise<void> {
    const { signal, abandon, onCancel } = cancellationOf(this.session, "worker", "image", "worker");
    const countImages = () => [...this.underWay.values()].reduce((sum, { images }) => sum + images, 0);
    const awaited = signal.aborted ? countImages() : 0;
    if (awaited && !abandon.aborted) onCancel("waiting", awaited);
    while (this.ending.size && (this.underWay.size || this.link.isUp) && !abandon.aborted)
      await this.alarm.sleep(LEAVING_CHECK_MS);
    const abandoned = countImages();
    for (const { controller } of this.underWay.values()) controller.abort(new Error("The worker stopped."));
    if (abandoned) return onCancel("abandoned", abandoned);
    await atMost(TIDY_MS, Promise.all(this.ending));
    if (awaited) onCancel(this.ending.size ? "lost" : "finished", this.ending.size ? awaited : 0);
  }
}

export function noneLeft(stations: readonly Pick<Station, "provider" | "obstacle">[]): Error {
  const reasons = stations.map(
    ({ provider, obstacle }) => `${quoted(provider.name)}: ${sentence(obstacle!)}`,
  );
  return new Error(`The worker has stopped, since it can run no provider. ${reasons.join(" ")}`);
}
