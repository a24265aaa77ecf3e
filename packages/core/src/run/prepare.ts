import { existsSync } from "node:fs";
import { AuditError, messageOf, type Problem } from "../base/problems.js";
import { collectSaved } from "../collect/saved.js";
import { counted, listed, quoted } from "../contract/text.js";
import { openSession, type AuditOptions, type Session } from "../host/session.js";
import { isUrl } from "../images/locate.js";
import { hostWarnings } from "../measure/measure.js";
import { load } from "../plan/load.js";
import { plan, type Plan, type Stage } from "../plan/plan.js";
import { floorFault, floorOf, lacksFloor } from "../plan/score-floor.js";

/**
 * Everything that costs nothing: load, plan, and read the saved results. `use` is called only if no
 * error was found, and the providers are closed after it, however it ends.
 */
export async function withPlan<Value>(
  session: Session,
  { network }: { network: boolean },
  use: (plan: Plan) => Promise<Value> | Value,
): Promise<Value> {
  const loaded = await load(session, network);
  const planned = loaded && (await plan(session, loaded));
  try {
    if (planned) await readSavedResults(session, planned);
    if (!planned || session.problems.hasErrors) throw new AuditError(session.problems.list());
    return await use(planned);
  } finally {
    for (const { name, instance } of planned?.providers ?? []) {
      try {
        await instance?.close?.();
      } catch (error) {
        session.emit({
          type: "log",
          level: "info",
          source: `provider ${name}`,
          message: `Failed to close: ${messageOf(error)}`,
        });
      }
    }
  }
}

export async function readSavedResults(session: Session, { jobs }: Stage): Promise<void> {
  for (const job of jobs.filter(({ provider }) => provider.isValid && provider.definition.saved)) {
    const { provider, dataset, metrics } = job;
    await collectSaved(session, job);
    const unfloored = metrics
      .filter((metric) => lacksFloor(metric, provider))
      .map(({ name }) => quoted(name));
    if (unfloored.length) {
      session.problems.error(
        provider.path,
        `it scores nearly every label on nearly every image, so without \`minScore\`, ${listed(unfloored, 3)} would count them all as given.`,
        "Set `minScore` on the provider or the metric, such as `minScore: 0.5`. `minScore: 0` counts every score above 0.",
        "key",
      );
    }
    for (const metric of metrics) {
      const { error } = floorFault(
        floorOf(metric, provider),
        provider.title,
        provider.collections.get(dataset.name)!,
      );
      const owner = provider.settings.minScore ? provider : metric;
      if (error)
        session.problems.error(
          [...owner.path, "minScore"],
          error,
          "Remove it, or set it only on the providers that give scores.",
        );
    }
  }
}

export interface CheckResult {
  /** No problem is an error. */
  ok: boolean;
  problems: Problem[];
}

/** Finds every problem that can be found without the network, and without asking a live provider. */
export function checkAudit(target: string, options: AuditOptions): Promise<CheckResult> {
  return checkSession(openSession(target, options));
}

export async function checkSession(opening: Promise<Session>): Promise<CheckResult> {
  try {
    const session = await opening;
    return await withPlan(session, { network: false }, ({ metrics, jobs }) => {
      for (const { dataset } of jobs.filter(({ provider }) => !provider.definition.saved)) {
        const missing = (dataset.images ?? []).filter(
          (place): place is string =>
            place !== null && !isUrl(place) && !existsSync(session.files.resolve(place)),
        );
        if (missing.length === 0) continue;
        session.problems.warning(
          ["datasets", dataset.name],
          `${counted(missing.length, "image file")} of ${quoted(dataset.name)} cannot be found, and will count as failed: ${listed(missing, 3)}.`,
        );
      }
      for (const metric of metrics) {
        for (const warning of hostWarnings(metric, metric.providers))
          session.problems.warning(metric.path, warning);
      }
      return { ok: true, problems: session.problems.list() };
    });
  } catch (error) {
    if (error instanceof AuditError) return { ok: false, problems: [...error.problems] };
    throw error;
  }
}
