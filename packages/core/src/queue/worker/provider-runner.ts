import pLimit, { type LimitFunction } from "p-limit";
import { pMapIterable } from "p-map";
import type { Unit } from "../../base/estimate.js";
import { messageOf } from "../../base/problems.js";
import { attempt } from "../../calls/attempt.js";
import { packBatches } from "../../calls/batches.js";
import { limitsOf } from "../../collect/limits.js";
import type { LoadedQuestion } from "../../collect/questions.js";
import { respond, toOutcome } from "../../collect/respond.js";
import { LONGEST_ERROR, toStoredRow } from "../../collect/stored-row.js";
import type { Question } from "../../contract/provider.js";
import { findPackageError } from "../../host/packages.js";
import { withPluginErrors } from "../../host/plugin-errors.js";
import type { Session } from "../../host/session.js";
import type { OpenProvider } from "../../plan/provider-pool.js";
import type { PlannedProvider } from "../../plan/providers.js";
import type { Identity } from "../identity.js";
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

  /** @param identities One for each kind of question that the provider may be asked. */
  constructor(
    private readonly session: Pick<Session, "registry" | "files" | "secrets" | "signal" | "options">,
    readonly provider: PlannedProvider,
    private readonly opened: OpenProvider,
    readonly identities: readonly Identity[],
    private readonly imageIndex: ImageIndex,
  ) {
    const unit = identities.every(({ kind }) => kind === "words") ? "word" : "question";
    this.limits = limitsOf(provider, opened.instance, unit);
    this.limitCalls = pLimit(this.limits.concurrency);
  }

  /** How many jobs it holds: one more than it has calls, so that the next images are read while the model works. */
  get slots(): number {
    return this.limits.concurrency + 1;
  }

  get offers(): Heartbeat["offers"] {
    const { identities, slots, unavailableReason } = this;
    return identities.map((identity) => ({ identity, slots, unavailableReason }));
  }

  /** Checks the credentials and loads the model, so that a worker that cannot work says so at its start. */
  async prepare(): Promise<void> {
    const { registry, signal, options } = this.session;
    const { instance } = this.opened;
    try {
      if (options.offline && instance.destination !== undefined)
        throw new Error("The worker is offline, and this provider sends its questions away.");
      const lacking = findPackageError(this.provider.definition, this.session);
      if (lacking) throw lacking;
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
      if ((await this.opened.instance.fingerprint?.()) !== this.opened.fingerprint)
        throw new Error("Its model or script has changed since the worker started. Start the worker again.");
    } catch (error) {
      this.markUnavailable(error);
    }
  }

  /** As many of a job's questions as fit in one call, and those met on the way whose images are missing. */
  async load(
    { questions }: JobData,
    unit: Unit,
  ): Promise<{ items: LoadedQuestion[]; lacking: MissingItem[] }> {
    const { imageIndex, session } = this;
    const lacking: MissingItem[] = [];
    async function* held(): AsyncGenerator<LoadedQuestion> {
      for await (const each of pMapIterable(questions, (question) => imageIndex.load(question), {
        concurrency: 4,
      })) {
        if ("question" in each) yield each;
        else lacking.push({ ...each, cause: session.secrets.mask(each.cause) });
      }
    }
    const limits = limitsOf(this.provider, this.opened.instance, unit);
    for await (const items of packBatches(held(), limits, ({ size }) => size)) return { items, lacking };
    return { items: [], lacking };
  }

  /** Makes one call. A fault that would stop a run in one process stops this runner. */
  async call(items: LoadedQuestion[], controller: AbortController): Promise<Reply["tried"]> {
    const { session, provider } = this;
    const { instance } = this.opened;
    const ask = async (questions: Question[], signal: AbortSignal) =>
      (await respond(session.registry, provider, instance, questions, signal)).map(toOutcome);
    const questions = items.map(({ question }) => question);
    const outcomes = await attempt(questions, ask, this.limits.timeout, controller);
    return outcomes.map((outcome, at) => {
      const { fault, whole } = outcome;
      if (fault?.kind === "stop" && !session.signal.aborted) this.markUnavailable(fault);
      return {
        row: toStoredRow(session.secrets, instance, { item: items[at]!, ...outcome }),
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
