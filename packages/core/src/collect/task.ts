import { messageOf } from "../base/problems.js";
import type { Budget } from "../calls/budget.js";
import type { Provider } from "../contract/provider.js";
import { compareText } from "../contract/text.js";
import type { Session } from "../host/session.js";
import type { Found, ImageLibrary, Source } from "../images/library.js";
import { POLICY_VERSION } from "../images/policy.js";
import type { Job } from "../plan/plan.js";
import { createProvider, type PlannedProvider } from "../plan/providers.js";
import { systemOf, type System } from "../store/key.js";
import type { StoredOutcome } from "../store/rows.js";
import type { Store } from "../store/store.js";
import type { Tally } from "./tally.js";

/** What the live providers of one run share. */
export interface Live {
  session: Session;
  store: Store;
  library: ImageLibrary;
  budget: Budget;
  /** What this run has already collected anew, which a second entry for the same system need not. */
  refreshed: Set<string>;
  sayWaiting(provider: PlannedProvider): void;
  /** Missing unless the run has a queue. */
  workers?: Workers;
}

/** Other processes, which make a run's calls. */
export interface Workers {
  ask(live: Live, task: Task, pending: readonly Pending[], tally: Tally): Promise<void>;
  close(): void;
}

/** A live provider and a dataset, with what is known before any call. */
export interface Task extends Job {
  /** Missing if the provider could not be created. */
  instance?: Provider;
  /** Missing too where the dataset names no images, which leaves nothing to key a stored answer by. */
  system?: System;
  /** Row for row. Without images, an id stands in for the checksum. */
  sources: Source[];
  /** Why the provider cannot be asked. */
  obstacle?: string;
}

/** One distinct image, under the first id that has it. */
export interface Pending extends Found {
  id: string;
}

export async function taskOf({ session, library }: Live, job: Job): Promise<Task> {
  const { provider, dataset } = job;
  const sources = dataset.images
    ? await library.identify(dataset.name, dataset.images)
    : dataset.ids.map((id) => ({ file: "", sha256: id }));
  try {
    const instance = await createProvider(session, provider);
    const policy = { version: POLICY_VERSION, ...library.policy };
    return {
      ...job,
      instance,
      sources,
      system: dataset.images ? await systemOf(session, provider, policy) : undefined,
    };
  } catch (error) {
    return { ...job, sources, obstacle: messageOf(error) };
  }
}

/** A worker finds an image by its checksum in its own datasets, and cannot make one that rests on a metric's results. */
export function isQueued({ workers }: Live, { provider, dataset, system }: Task): boolean {
  return Boolean(workers && system) && provider.datasets.some(({ name }) => name === dataset.name);
}

/** Whether a stored outcome saves a call. */
export function stands(outcome: StoredOutcome | undefined, { retryFailed }: Session["options"]): boolean {
  return outcome === "answered" || (!retryFailed && (outcome === "refused" || outcome === "skipped"));
}

/**
 * The images to ask about. They come in order of checksum, which shuffles them: if a vendor changes
 * its model in mid-run, the change does not fall between one group and the next.
 */
export async function pendingOf(
  { library }: Live,
  { dataset, sources }: Task,
  isSettled: (item: string) => boolean,
): Promise<Pending[]> {
  const pending = new Map<string, Pending>();
  sources.forEach((source, row) => {
    if ("fault" in source || pending.has(source.sha256) || isSettled(source.sha256)) return;
    pending.set(source.sha256, { ...source, id: dataset.ids[row]! });
  });
  if (!dataset.images) return [...pending.values()];
  await library.screen([...pending.values()]);
  return [...pending.values()]
    .filter(({ sha256 }) => !library.faultOf(sha256))
    .sort((a, b) => compareText(a.sha256, b.sha256));
}
