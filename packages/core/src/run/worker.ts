import { sentence } from "../base/fault.js";
import { AuditError, messageOf } from "../base/problems.js";
import { listed, quoted } from "../contract/text.js";
import { openSession, type AuditOptions, type Session } from "../host/session.js";
import type { Plan } from "../plan/plan.js";
import { capabilitiesOf, type PlannedProvider } from "../plan/providers.js";
import { RedisConnection } from "../queue/connection.js";
import { ImageIndex } from "../queue/worker/image-index.js";
import { ProviderRunner } from "../queue/worker/provider-runner.js";
import { noProviderError, WorkerService } from "../queue/worker/service.js";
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
    await withPlan(session, { network: true }, async (plan) => {
      const runners = await startRunners(session, plan);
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

/** A worker may lack the credentials for some of the providers, but not for all. */
async function startRunners(session: Session, plan: Plan): Promise<ProviderRunner[]> {
  const { images: policy } = plan.audit;
  const imageIndex = new ImageIndex(session, policy);
  const providers = plan.providers.filter(
    (provider) =>
      mayBeAsked(provider, plan) && provider.datasets.filter((each) => imageIndex.add(each)).length,
  );
  if (providers.length === 0) {
    session.problems.error(
      ["providers"],
      "no live provider is asked about images, so a worker has nothing to do.",
      "Saved results and word vectors are read by the run itself.",
      "key",
    );
    throw new AuditError(session.problems.list());
  }

  const runners: ProviderRunner[] = [];
  const blocked: Pick<ProviderRunner, "provider" | "unavailableReason">[] = [];
  for (const provider of providers) {
    try {
      const runner = await ProviderRunner.open(session, provider, policy, imageIndex);
      // Entries that share a system share its answers, so one of them serves for all.
      if (
        runners.some(
          ({ identity, unavailableReason }) => identity.key === runner.identity.key && !unavailableReason,
        )
      )
        continue;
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

/** What a metric wants is not known until those that it reads have run, so then any tagger may be asked. */
function mayBeAsked(provider: PlannedProvider, { audit, metrics }: Plan): boolean {
  if (provider.definition.saved) return false;
  const isStaged = metrics.length < audit.metrics.size;
  const asked = provider.wanted.length || !isStaged ? provider.wanted : capabilitiesOf(provider);
  return asked.some((capability) => capability !== "vectors");
}
