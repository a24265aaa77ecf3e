import { messageOf } from "../../base/problems.js";
import { batchesOf, mapAhead } from "../../calls/ahead.js";
import { attempt } from "../../calls/attempt.js";
import { limitsOf } from "../../collect/limits.js";
import type { LoadedQuestion } from "../../collect/questions.js";
import { respond, toOutcome } from "../../collect/respond.js";
import { LONGEST_ERROR, toStoredRow } from "../../collect/stored-row.js";
import { keyPolicy } from "../../collect/task.js";
import type { ImagePolicy } from "../../config/types.js";
import { withPluginErrors } from "../../host/plugin-errors.js";
import type { Session } from "../../host/session.js";
import type { OpenProvider } from "../../plan/provider-pool.js";
import type { PlannedProvider } from "../../plan/providers.js";
import { systemOf } from "../../store/key.js";
import { identityOf, type Identity } from "../identity.js";
import type { Card, JobData, Reply } from "../messages.js";
import type { Lack, Shelf } from "./shelf.js";
import { Slots } from "./slots.js";

/** JSON has no infinity. */
const LONGEST_RETRY_AFTER = 1e9;

/** One provider of a worker's audit file. Every run that the worker serves shares its `concurrency`. */
export class Station {
  /** Why it takes no jobs, with no secret in it. */
  obstacle?: string;
  readonly limits: ReturnType<typeof limitsOf>;
  readonly calls: Slots;
  /** Only one of its calls at a time waits on the rate limit, so that they do not all ask Redis at once. */
  readonly turns = new Slots(1);

  private constructor(
    private readonly session: Session,
    readonly provider: PlannedProvider,
    private readonly opened: OpenProvider,
    readonly identity: Identity,
    private readonly shelf: Shelf,
  ) {
    this.limits = limitsOf(provider, opened.instance, "image");
    this.calls = new Slots(this.limits.concurrency);
  }

  static async open(
    session: Session,
    provider: PlannedProvider,
    opened: OpenProvider,
    policy: ImagePolicy,
    shelf: Shelf,
  ): Promise<Station> {
    const system = await systemOf(
      session,
      { ...provider, fingerprint: opened.fingerprint },
      keyPolicy("images", policy),
    );
    return new Station(session, provider, opened, identityOf(system, opened, policy), shelf);
  }

  /** One job more than it has calls, so that the next images are read while the model works. */
  get offer(): Card["offers"][number] {
    return { identity: this.identity, slots: this.limits.concurrency + 1, obstacle: this.obstacle };
  }

  /** Checks the credentials and loads the model, so that a worker that cannot work says so at its start. */
  async prepare(): Promise<void> {
    const { registry, signal, options } = this.session;
    const instance = this.opened.instance;
    try {
      if (options.offline && instance.destination !== undefined)
        throw new Error("The worker is offline, and this provider sends images away.");
      await instance.check?.();
      await withPluginErrors(registry, this.provider.definition, signal, () => instance.ready?.({ signal }));
    } catch (error) {
      signal.throwIfAborted();
      this.block(error);
    }
  }

  /** A worker may wait for days, and a script that was edited meanwhile must not answer under its old key. */
  async checkFingerprint(): Promise<void> {
    try {
      if ((await this.opened.instance.fingerprint?.()) !== this.opened.fingerprint)
        throw new Error("Its model or script has changed since the worker started. Start the worker again.");
    } catch (error) {
      this.block(error);
    }
  }

  /** As many of a job's images as fit in one call, and those met on the way that it lacks. */
  async load({ images }: JobData): Promise<{ items: LoadedQuestion[]; lacking: Lack[] }> {
    const { shelf, session } = this;
    const lacking: Lack[] = [];
    async function* held(): AsyncGenerator<LoadedQuestion> {
      for await (const each of mapAhead(images, 4, (image) => shelf.load(image))) {
        if ("question" in each) yield each;
        else lacking.push({ ...each, cause: session.secrets.mask(each.cause) });
      }
    }
    for await (const items of batchesOf(held(), this.limits, ({ size }) => size)) return { items, lacking };
    return { items: [], lacking };
  }

  /** Makes one call. A fault that would stop a run in one process stops this station. */
  async call(items: LoadedQuestion[], controller: AbortController): Promise<Reply["tried"]> {
    const { session, provider } = this;
    const outcomes = await attempt(
      items,
      async (asked, signal) =>
        (
          await respond(
            session.registry,
            provider,
            this.opened.instance,
            asked.map(({ question }) => question),
            signal,
          )
        ).map(toOutcome),
      this.limits.timeout,
      controller,
    );
    return outcomes.map((outcome, at) => {
      const { fault, whole } = outcome;
      if (fault?.kind === "stop" && !session.signal.aborted) this.block(fault);
      return {
        row: toStoredRow(session.secrets, this.opened.instance, { item: items[at]!, ...outcome }),
        whole,
        fault: fault && {
          ...fault,
          message: session.secrets.mask(fault.message).slice(0, LONGEST_ERROR),
          retryAfter: fault.retryAfter && Math.min(fault.retryAfter, LONGEST_RETRY_AFTER),
        },
      };
    });
  }

  private block(error: unknown): void {
    this.obstacle ??= this.session.secrets.mask(messageOf(error));
  }
}
