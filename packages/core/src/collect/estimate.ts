import type { Estimate, JobEstimate } from "../base/estimate.js";
import { messageOf } from "../base/problems.js";
import type { Job } from "../plan/plan.js";
import type { PlannedProvider } from "../plan/providers.js";
import { limitsOf, priceOf } from "./limits.js";
import { isQueued, pendingOf, stands, type Live, type Task } from "./task.js";

/** The price, time and destination of sending so many items. What they are is left for the caller to fill in. */
export function callEstimate(
  { session: { secrets } }: Pick<Live, "session">,
  provider: PlannedProvider,
  { toSend, obstacle, batch: usual }: { toSend: number; obstacle?: string; batch?: number },
): Omit<JobEstimate, "dataset" | "unit" | "items" | "stored"> {
  const { instance, definition } = provider;
  const { batch, perSecond } = limitsOf(provider, instance ?? {}, usual);
  const price = instance && priceOf(provider, instance);
  return {
    provider: provider.name,
    title: provider.title,
    use: definition.id,
    saved: definition.saved === true,
    unusable: [],
    toDownload: 0,
    toSend,
    calls: Math.ceil(toSend / batch),
    destination: instance?.destination === undefined ? null : secrets.mask(instance.destination),
    price: price?.perThousand ?? null,
    priceDate: price?.asOf ?? null,
    cost: price ? (toSend * price.perThousand) / 1000 : toSend ? null : 0,
    seconds: Number.isFinite(perSecond) || toSend === 0 ? toSend / perSecond : null,
    obstacle: obstacle === undefined ? null : secrets.mask(obstacle),
  };
}

export function savedEstimate(live: Live, { provider, dataset }: Job): JobEstimate {
  return {
    ...callEstimate(live, provider, { toSend: 0 }),
    dataset: dataset.name,
    unit: "image",
    items: dataset.ids.length,
    stored: 0,
  };
}

export function totalOf(jobs: JobEstimate[], budget = Infinity): Estimate {
  const sum = (key: "cost" | "seconds") => jobs.reduce((total, job) => total + (job[key] ?? 0), 0);
  return {
    jobs,
    cost: sum("cost"),
    seconds: sum("seconds"),
    budget: Number.isFinite(budget) ? budget : null,
  };
}

/** Also finds each task's `obstacle`. */
export async function estimate(live: Live, tasks: readonly Task[]): Promise<JobEstimate[]> {
  const { options } = live.session;
  const counted = new Set<string>();
  const jobs: JobEstimate[] = [];
  for (const task of tasks) {
    const { provider, system, sources } = task;
    const outcomes = system && !options.refresh ? live.store.outcomes(system) : undefined;
    const isStored = (item: string) => stands(outcomes?.get(item), options);
    const pending = await pendingOf(
      live,
      task,
      (item) => isStored(item) || counted.has(`${system?.key} ${item}`),
    );
    if (system) for (const { sha256 } of pending) counted.add(`${system.key} ${sha256}`);

    const toDownload = options.offline ? 0 : sources.filter((source) => "remote" in source).length;
    const toSend = pending.length + toDownload;
    if (toSend) task.obstacle ??= await obstacleOf(live, provider, isQueued(live, task));
    jobs.push({
      ...savedEstimate(live, task),
      ...callEstimate(live, provider, { toSend, obstacle: task.obstacle }),
      stored: sources.filter((source) => "sha256" in source && isStored(source.sha256)).length,
      unusable: unusableOf(live, task),
      toDownload,
    });
  }
  return jobs;
}

/** A `queued` provider's credentials are its workers' concern. */
export async function obstacleOf(
  { session, budget }: Omit<Live, "library">,
  provider: PlannedProvider,
  queued = false,
): Promise<string | undefined> {
  const { instance } = provider;
  if (session.options.offline && instance!.destination !== undefined) {
    return "The run is offline, and not every answer is in the store. Run once without --offline.";
  }
  if (Number.isFinite(budget.dollars) && !priceOf(provider, instance!)) {
    return "Its price is not known, so `budget` cannot be kept to. Set `price` on the provider.";
  }
  try {
    if (!queued) await instance!.check?.();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function unusableOf({ library, session }: Live, { sources, dataset }: Task): JobEstimate["unusable"] {
  const causes = new Map<string, JobEstimate["unusable"][number]>();
  sources.forEach((source, row) => {
    if ("remote" in source && !session.options.offline) return;
    const cause = "fault" in source ? source.fault : library.faultOf(source.sha256);
    if (cause === undefined) return;
    if (!causes.has(cause))
      causes.set(cause, { cause, images: 0, example: session.secrets.mask(dataset.ids[row]!) });
    causes.get(cause)!.images++;
  });
  return [...causes.values()].sort((a, b) => b.images - a.images);
}
