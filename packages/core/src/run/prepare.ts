import { AuditError, type Problems } from "../base/problems.js";
import type { Collected } from "../collect/collected.js";
import { collectSavedRows } from "../collect/saved.js";
import { listed, quoted } from "../contract/text.js";
import type { Session } from "../host/session.js";
import { load } from "../plan/load.js";
import { plan, type Job, type Plan } from "../plan/plan.js";
import { ProviderPool } from "../plan/provider-pool.js";
import { floorFault, floorOf, lacksFloor } from "../plan/score-floor.js";

/** An audit that is ready to run. */
export interface Prepared {
  plan: Plan;
  pool: ProviderPool;
  /** What saved results say of the first stage's rows. */
  saved: Collected;
}

/**
 * Does everything that costs nothing: load, plan, and read the saved results. `use` is called only if no
 * error was found, and the providers are closed after it, however it ends.
 */
export async function withPlan<Value>(
  session: Session,
  { network }: { network: boolean },
  use: (prepared: Prepared) => Promise<Value> | Value,
): Promise<Value> {
  const { problems } = session;
  const pool = new ProviderPool(session);
  try {
    const loaded = await load(session, network);
    const planned = loaded && (await plan(session, pool, loaded));
    const saved = await collectSavedRows(session, pool, planned?.jobs ?? [], new Map());
    checkFloors(planned?.jobs ?? [], saved, problems);
    if (!planned || problems.hasErrors) throw new AuditError(problems.list());
    return await use({ plan: planned, pool, saved });
  } finally {
    await pool.close();
  }
}

/** Reports a `minScore` that saved results need and lack, or cannot take. */
export function checkFloors(jobs: readonly Job[], collected: Collected, problems: Problems): void {
  for (const { provider, dataset, metrics } of jobs) {
    const collection = collected.get(provider.name)?.collections.get(dataset.name);
    if (!collection) continue;
    const unfloored = metrics
      .filter((metric) => lacksFloor(metric, provider))
      .map(({ name }) => quoted(name));
    if (unfloored.length) {
      problems.error(
        provider.path,
        `it scores nearly every label on nearly every image, so without \`minScore\`, ${listed(unfloored, 3)} would count them all as given.`,
        "Set `minScore` on the provider or the metric, such as `minScore: 0.5`. `minScore: 0` counts every score above 0.",
        "key",
      );
    }
    for (const metric of metrics) {
      const { error } = floorFault(floorOf(metric, provider), provider.title, collection);
      const owner = provider.settings.minScore ? provider : metric;
      if (error)
        problems.error(
          [...owner.path, "minScore"],
          error,
          "Remove it, or set it only on the providers that give scores.",
        );
    }
  }
}
