import pLimit, { type LimitFunction } from "p-limit";
import { pMapIterable } from "p-map";
import { messageOf } from "../../base/problems.js";
import { attempt } from "../../calls/attempt.js";
import { batchesOf } from "../../calls/batches.js";
import { limitsOf } from "../../collect/limits.js";
import { annotate, LONGEST_ERROR, rowOf, type Loaded } from "../../collect/respond.js";
import type { ImagePolicy } from "../../config/types.js";
import { withPluginErrors } from "../../host/plugin-errors.js";
import type { Session } from "../../host/session.js";
import { POLICY_VERSION } from "../../images/policy.js";
import { createProvider, type PlannedProvider } from "../../plan/providers.js";
import { systemOf } from "../../store/key.js";
import { identityOf, type Identity } from "../identity.js";
import type { Heartbeat, JobData, Reply } from "../messages.js";
import type { ImageIndex, MissingItem } from "./image-index.js";

/** The cap on `retryAfter` in a reply, since JSON has no infinity. */
const LONGEST_RETRY_AFTER = 1e9;

/** Runs one provider of a worker's audit file. Every run that the worker serves shares its `concurrency`. */
export class ProviderRunner {
  /** Why the provider takes no jobs, with secrets masked. */
  unavailableReason?: string;
  readonly limits: ReturnType<typeof limitsOf>;
  readonly limitCalls: LimitFunction;
  /** Lets one call at a time wait on the rate limit, so that they do not all poll Redis at once. */
  readonly limitWaiters = pLimit(1);

  private constructor(
    private readonly session: Session,
    readonly provider: PlannedProvider,
    readonly identity: Identity,
    private readonly imageIndex: ImageIndex,
  ) {
    this.limits = limitsOf(provider, provider.instance!);
    this.limitCalls = pLimit(this.limits.concurrency);
  }

  static async open(
    session: Session,
    provider: PlannedProvider,
    policy: ImagePolicy,
    imageIndex: ImageIndex,
  ): Promise<ProviderRunner> {
    await createProvider(session, provider);
    const system = await systemOf(session, provider, { version: POLICY_VERSION, ...policy });
    return new ProviderRunner(session, provider, identityOf(system, provider, policy), imageIndex);
  }

  /** One job more than it has calls, so that the next images are read while the model works. */
  get offer(): Heartbeat["offers"][number] {
    return {
      identity: this.identity,
      slots: this.limits.concurrency + 1,
      unavailableReason: this.unavailableReason,
    };
  }

  /** Checks the credentials and loads the model, so that a worker that cannot work says so at its start. */
  async prepare(): Promise<void> {
    const { registry, signal, options } = this.session;
    const instance = this.provider.instance!;
    try {
      if (options.offline && instance.destination !== undefined)
        throw new Error("The worker is offline, and this provider sends images away.");
      await instance.check?.();
      await withPluginErrors(registry, this.provider.definition, signal, () => instance.ready?.({ signal }));
    } catch (error) {
      signal.throwIfAborted();
      this.markUnavailable(error);
    }
  }

  /**
   * Stops the provider if its fingerprint has changed. A worker may wait for days, and an edited script must not
   * answer under its old key.
   */
  async checkFingerprint(): Promise<void> {
    try {
      if ((await this.provider.instance!.fingerprint?.()) !== this.provider.fingerprint)
        throw new Error("Its model or script has changed since the worker started. Start the worker again.");
    } catch (error) {
      this.markUnavailable(error);
    }
  }

  /** As many of a job's images as fit in one call, and those met on the way that it lacks. */
  async load({ images }: JobData): Promise<{ items: Loaded[]; lacking: MissingItem[] }> {
    const { imageIndex, session } = this;
    const lacking: MissingItem[] = [];
    async function* held(): AsyncGenerator<Loaded> {
      for await (const each of pMapIterable(images, (image) => imageIndex.load(image), { concurrency: 4 })) {
        if ("image" in each) yield each;
        else lacking.push({ ...each, cause: session.secrets.mask(each.cause) });
      }
    }
    for await (const items of batchesOf(held(), this.limits, ({ size }) => size)) return { items, lacking };
    return { items: [], lacking };
  }

  /** Makes one call. A fault that would stop a run in one process stops this runner. */
  async call(items: Loaded[], controller: AbortController): Promise<Reply["tried"]> {
    const { session, provider } = this;
    const outcomes = await attempt(
      items,
      (asked, signal) => annotate(session, provider, asked, signal),
      this.limits.timeout,
      controller,
    );
    return outcomes.map((outcome, at) => {
      const { fault, whole } = outcome;
      if (fault?.kind === "stop" && !session.signal.aborted) this.markUnavailable(fault);
      return {
        row: rowOf(session, provider, { item: items[at]!, ...outcome }),
        whole,
        fault: fault && {
          ...fault,
          message: session.secrets.mask(fault.message).slice(0, LONGEST_ERROR),
          retryAfter: fault.retryAfter && Math.min(fault.retryAfter, LONGEST_RETRY_AFTER),
        },
      };
    });
  }

  private markUnavailable(error: unknown): void {
    this.unavailableReason ??= this.session.secrets.mask(messageOf(error));
  }
}
