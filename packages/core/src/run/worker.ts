import { sentence } from "../base/fault.js";
import { AuditError, messageOf } from "../base/problems.js";
import { listed, quoted } from "../contract/text.js";
import { openSession, type AuditOptions, type Session } from "../host/session.js";
import { wantedFrom } from "../plan/metrics.js";
import type { Plan } from "../plan/plan.js";
import type { ProviderPool } from "../plan/provider-pool.js";
import type { PlannedProvider } from "../plan/providers.js";
import { Link } from "../queue/link.js";
import { noneLeft, Service } from "../queue/worker/service.js";
import { Shelf } from "../queue/worker/shelf.js";
import { Station } from "../queue/worker/station.js";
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
  let link: Link | undefined;
  try {
    link = await Link.open(session, options.queue);
    await withPlan(session, { network: true }, async ({ plan, pool }) => {
      const stations = await stationsOf(session, pool, plan);
      const names = stations.flatMap(({ provider, obstacle }) => (obstacle ? [] : quoted(provider.name)));
      const message = `Ready to run ${listed(names)} for the queue at ${link!.address.shown}.`;
      session.emit({ type: "log", level: "info", source: "worker", message });
      await new Service(session, link!, stations).run();
    });
  } catch (error) {
    if (!session.signal.aborted) throw error;
  } finally {
    link?.close();
  }
}

/** A worker may lack the credentials for some of the providers, but not for all. */
async function stationsOf(session: Session, pool: ProviderPool, plan: Plan): Promise<Station[]> {
  const { images: policy } = plan.audit;
  const shelf = new Shelf(session, policy);
  const providers = plan.providers.filter(
    (provider) => mayTag(provider, plan) && provider.datasets.filter((each) => shelf.add(each)).length,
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

  const stations: Station[] = [];
  const blocked: Pick<Station, "provider" | "obstacle">[] = [];
  for (const provider of providers) {
    try {
      const station = await Station.open(
        session,
        provider,
        await pool.open(provider, wantedFrom(provider, plan.metrics)),
        policy,
        shelf,
      );
      // Entries that share a system share its answers, so one of them serves for all.
      if (stations.some(({ identity, obstacle }) => identity.key === station.identity.key && !obstacle))
        continue;
      await station.prepare();
      stations.push(station);
      if (station.obstacle !== undefined) blocked.push(station);
    } catch (error) {
      session.signal.throwIfAborted();
      blocked.push({ provider, obstacle: session.secrets.mask(messageOf(error)) });
    }
  }
  if (stations.every(({ obstacle }) => obstacle !== undefined)) throw noneLeft(blocked);
  for (const { provider, obstacle } of blocked) {
    const message = `This worker cannot run it: ${sentence(obstacle!)}`;
    session.emit({ type: "log", level: "info", source: provider.name, message });
  }
  return stations;
}

/** What a metric wants is not known until those that it reads have run, so then any tagger may be asked. */
function mayTag(provider: PlannedProvider, { audit, metrics }: Plan): boolean {
  if (provider.definition.saved) return false;
  const isStaged = metrics.length < audit.metrics.size;
  const wanted = wantedFrom(provider, metrics);
  const asked = wanted.length || !isStaged ? wanted : provider.capabilities;
  return asked.some((capability) => capability !== "vectors");
}
