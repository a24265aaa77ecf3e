import { sentence } from "../base/fault.js";
import { AuditError, messageOf } from "../base/problems.js";
import { keyPolicy } from "../collect/task.js";
import { listed, quoted } from "../contract/text.js";
import { openSession, type AuditOptions, type Session } from "../host/session.js";
import { wantedFrom } from "../plan/metrics.js";
import type { Plan } from "../plan/plan.js";
import type { ProviderPool } from "../plan/provider-pool.js";
import type { PlannedProvider } from "../plan/providers.js";
import { RedisConnection } from "../queue/connection.js";
import { createIdentity, type Identity, type QuestionKind } from "../queue/identity.js";
import { ImageIndex } from "../queue/worker/image-index.js";
import { ProviderRunner } from "../queue/worker/provider-runner.js";
import { noProviderError, WorkerService } from "../queue/worker/service.js";
import { identifySystem } from "../store/key.js";
import { withPlan } from "./prepare.js";

export interface WorkerOptions extends Pick<
  AuditOptions,
  "plugins" | "offline" | "mirror" | "env" | "services" | "signal" | "abandon" | "onEvent"
> {
  /** The `redis://` or `rediss://` address that the runs are given. */
  queue: string;
}

/** Answers runs' jobs with this audit file's providers, until `signal` aborts. It opens no store. */
export async function runWorker(target: string, options: WorkerOptions): Promise<void> {
  const session = await openSession(target, options);
  let connection: RedisConnection | undefined;
  try {
    connection = await RedisConnection.open(session, options.queue);
    await withPlan(session, { network: true }, async ({ plan, pool }) => {
      const runners = await startRunners(session, pool, plan);
      const names = runners.flatMap(({ provider, unavailableReason }) =>
        unavailableReason ? [] : quoted(provider.name),
      );
      const message = `Ready to run ${listed(names)} for the queue at ${connection!.address.shown}.`;
      session.emit({ type: "log", level: "info", source: "worker", message });
      await new WorkerService(session, connection!, runners).run();
    });
  } catch (error) {
    if (!session.signal.aborted) throw error;
  } finally {
    connection?.close();
  }
}

/** Starts each provider that a run may ask. A worker may lack the credentials for some of them, but not for all. */
async function startRunners(session: Session, pool: ProviderPool, plan: Plan): Promise<ProviderRunner[]> {
  const { images: policy } = plan.audit;
  const imageIndex = new ImageIndex(session, policy);
  const providers = plan.providers
    .map((provider) => ({ provider, kinds: findKinds(provider, plan, imageIndex) }))
    .filter(({ kinds }) => kinds.length);
  if (providers.length === 0) {
    session.problems.error(
      ["providers"],
      "no live provider is asked about images, text or words, so a worker has nothing to do.",
      "Saved results and files of word vectors are read by the run itself.",
      "key",
    );
    throw new AuditError(session.problems.list());
  }

  const runners: ProviderRunner[] = [];
  const blocked: Pick<ProviderRunner, "provider" | "unavailableReason">[] = [];
  for (const { provider, kinds } of providers) {
    try {
      const opened = await pool.open(provider, wantedFrom(provider, plan.metrics));
      const entry = { ...provider, fingerprint: opened.fingerprint };
      // Entries that share a system share its answers, so one of them serves for all.
      const served = runners.flatMap((runner) =>
        runner.unavailableReason ? [] : runner.identities.map(({ key }) => key),
      );
      const identities: Identity[] = [];
      for (const kind of kinds) {
        if (kind === "text" && !opened.instance.respond) continue;
        const system = await identifySystem(session, entry, keyPolicy(kind, policy));
        if (!served.includes(system.key)) identities.push(createIdentity(system, opened, kind, policy));
      }
      if (identities.length === 0) continue;
      const runner = new ProviderRunner(session, provider, opened, identities, imageIndex);
      await runner.prepare();
      runners.push(runner);
      if (runner.unavailableReason !== undefined) blocked.push(runner);
    } catch (error) {
      session.signal.throwIfAborted();
      blocked.push({ provider, unavailableReason: session.secrets.mask(messageOf(error)) });
    }
  }
  if (runners.every(({ unavailableReason }) => unavailableReason !== undefined))
    throw noProviderError(blocked);
  for (const { provider, unavailableReason } of blocked) {
    const message = `This worker cannot run it: ${sentence(unavailableReason!)}`;
    session.emit({ type: "log", level: "info", source: provider.name, message });
  }
  return runners;
}

/**
 * The kinds of question that a run may ask this provider. What a later stage wants is not known until the metrics
 * that it reads have run, so in an audit with stages, anything that the provider gives may be wanted.
 */
function findKinds(
  provider: PlannedProvider,
  { audit, metrics }: Plan,
  imageIndex: ImageIndex,
): QuestionKind[] {
  if (provider.definition.saved) return [];
  const isStaged = metrics.length < audit.metrics.size;
  const wanted = [...wantedFrom(provider, metrics), ...(isStaged ? provider.capabilities : [])];
  const kinds: QuestionKind[] = [];
  if (wanted.some((capability) => capability !== "vectors")) {
    const withImages = provider.datasets.filter((dataset) => imageIndex.add(dataset));
    if (withImages.length) kinds.push("images");
    if (isStaged || provider.datasets.some((dataset) => dataset.config.text && !withImages.includes(dataset)))
      kinds.push("text");
  }
  return wanted.includes("vectors") ? [...kinds, "words"] : kinds;
}
