import { sentence } from "../../base/fault.js";
import type { Clock } from "../../contract/services.js";
import { counted } from "../../contract/text.js";
import { differenceOf, nearestTo, type Identity } from "../identity.js";
import { CHANNELS, KEYS, newId } from "../keys.js";
import type { Link } from "../link.js";
import { readCard, type Card, type Reply } from "../messages.js";

/** Jobs in Redis for each that a worker can hold, so that none idles while answers are being stored. */
const JOBS_PER_SLOT = 3;
const MOST_JOBS = 4096;
/** How long to wait for another worker, when the last has stopped with an error or been dismissed. */
const PATIENCE_MS = 60_000;
/** A worker is at fault if its calls for this many images fail in a row, while the others answer as many. */
const STREAK = 8;

/** The workers, as one run sees them. It tells the user whenever they are why nothing is happening. */
export class Crew {
  readonly run = newId();
  /** Workers that may not serve this run. */
  readonly dismissed = new Set<string>();
  /** How many jobs to keep in Redis. */
  window = 1;
  private cards = new Map<string, Card>();
  private readonly names = new Map<string, string>();
  private readonly unfit = new Set<string>();
  private readonly streaks = new Map<string, { items: Set<string>; since: number }>();
  private answers = 0;
  private serving?: number;
  private trouble?: string;
  private idleSince?: number;

  constructor(
    private readonly link: Link,
    private readonly identity: Identity,
    private readonly clock: Clock,
    private readonly say: (message: string) => void,
  ) {}

  /** As of the last roll call. */
  isAlive(worker: string): boolean {
    return this.cards.has(worker);
  }

  /** Whether a mark, read after the last roll call, is that of a call under way. A start may cross one beat. */
  isUnderWay(mark = ""): boolean {
    const [worker = "", beat] = mark.split(" ");
    return Number(beat) >= (this.cards.get(worker)?.beat ?? Infinity) - 1;
  }

  async rollCall(): Promise<void> {
    const texts = await this.link.run<string[]>("roster", [KEYS.workers], CHANNELS.worker(""));
    this.cards = new Map(texts.flatMap((text) => readCard(text) ?? []).map((card) => [card.id, card]));
    for (const { id, name } of this.cards.values()) this.names.set(id, name);
    for (const [worker, reason] of Object.entries(await this.link.redis.hgetall(KEYS.stopped(this.run))))
      this.dismiss(worker, reason, "stopped");

    const slots = [...this.cards.values()].map((card) => this.slotsOf(card)).filter(Boolean);
    this.window = Math.min(MOST_JOBS, JOBS_PER_SLOT * slots.reduce((sum, each) => sum + each, 0)) || 1;
    if (slots.length !== this.serving) {
      const { shown, password } = this.link.address;
      this.say(
        slots.length
          ? `${counted(slots.length, "worker")} on the queue.`
          : `Waiting for a worker. Start one beside a copy of the audit file and its images: evenhand worker --queue ${shown}${password ? " (add the password)" : ""}`,
      );
    }
    this.serving = slots.length;
    this.idleSince = slots.length || !this.trouble ? undefined : (this.idleSince ?? this.clock.now());
  }

  /** Why the run should wait no longer, if it should not. */
  get deadEnd(): string | undefined {
    if (this.idleSince === undefined || this.clock.now() - this.idleSince < PATIENCE_MS) return undefined;
    return `No worker is left that can run it. The last one: ${sentence(this.trouble!)}`;
  }

  dismiss(worker: string, reason: string, how = "is left out of this run"): void {
    if (this.dismissed.has(worker)) return;
    this.dismissed.add(worker);
    this.trouble = reason;
    this.tell(worker, `${how}: ${reason}`);
  }

  /** A worker with a broken network fails fast, so it would take most of the jobs, and use up their retries. */
  heard({ worker, tried }: Reply): void {
    const failed = tried.filter(({ fault }) => fault?.kind === "retry" && !fault.throttled);
    if (tried.some(({ fault }) => !fault)) {
      this.answers++;
      this.streaks.delete(worker);
      if (this.isAlive(worker) && !this.dismissed.has(worker)) this.trouble = undefined;
    } else if (failed.length) {
      const streak = this.streaks.get(worker) ?? { items: new Set(), since: this.answers };
      this.streaks.set(worker, streak);
      if (streak.items.size < STREAK) streak.items.add(failed[0]!.row.item);
      if (streak.items.size >= STREAK && this.answers - streak.since >= STREAK)
        this.dismiss(worker, `Its calls fail while others' succeed. ${failed[0]!.fault!.message}`);
    }
  }

  private slotsOf({ id, offers }: Card): number {
    if (this.dismissed.has(id)) return 0;
    const { identity, slots, obstacle } = nearestTo(this.identity, offers)!;
    const unfit = differenceOf(this.identity, identity) ?? obstacle;
    if (unfit === undefined) return slots;
    if (!this.unfit.has(id)) this.tell(id, `cannot take these jobs: ${unfit}`);
    this.unfit.add(id);
    return 0;
  }

  private tell(worker: string, what: string): void {
    const name = this.names.get(worker);
    this.say(`${name ? `The worker ${name}` : "A worker"} ${sentence(what)}`);
  }
}
