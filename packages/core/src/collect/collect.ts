import type { JobEstimate } from "../base/estimate.js";
import { messageOf } from "../base/problems.js";
import { Budget } from "../calls/budget.js";
import type { Audit } from "../config/types.js";
import { Progress } from "../host/progress.js";
import type { Session } from "../host/session.js";
import { ImageLibrary } from "../images/library.js";
import type { Stage } from "../plan/plan.js";
import { StoreError } from "../store/errors.js";
import { StoreFile } from "../store/file.js";
import { openStore } from "../store/open.js";
import { discardResumeToken } from "../store/resume-token.js";
import { Store } from "../store/store.js";
import { AnswerWriter } from "./answer-writer.js";
import { ask } from "./ask.js";
import { answersOf, collectionOf } from "./assemble.js";
import { estimate, obstacleOf, totalOf } from "./estimate.js";
import { wordProviders } from "./lexicon.js";
import { Tally } from "./tally.js";
import { isQueued, pendingOf, stands, taskOf, type Live, type Task, type Workers } from "./task.js";
import { collectWords, estimateWords, itemsOf, wordTasksOf, type WordTask } from "./words.js";

/** What a run's stages share. */
export interface Account {
  policy: Audit["images"];
  budget: Budget;
  refreshed: Set<string>;
  workers?: Workers;
}

export function accountOf({ images, budget = Infinity }: Audit): Account {
  return { policy: images, budget: new Budget(budget), refreshed: new Set() };
}

/** Opens the store and finds the images. Only with `collecting` is anything downloaded, or a store created. */
export async function withTasks<Value>(
  session: Session,
  { jobs, metrics }: Stage,
  { collecting, policy, ...account }: Account & { collecting: boolean },
  use: (live: Live, tasks: Task[], wordTasks: WordTask[]) => Promise<Value>,
): Promise<Value> {
  const asked = jobs.filter(({ provider }) => !provider.definition.saved);
  const keeps =
    asked.some(({ dataset }) => dataset.images) ||
    wordProviders(metrics).some(({ definition }) => !definition.saved);
  const store = keeps
    ? await openStore(session, collecting)
    : Store.inMemory(await StoreFile.in(session.files.folder));
  try {
    const library = new ImageLibrary(session, store, policy, collecting && !session.options.offline);
    const sayWaiting: Live["sayWaiting"] = ({ name }) =>
      session.emit({
        type: "log",
        level: "info",
        source: name,
        message: "Another run is asking the same system. Waiting for its answers.",
      });
    const live = { session, store, library, sayWaiting, ...account };
    const tasks: Task[] = [];
    for (const job of asked) tasks.push(await taskOf(live, job));
    return await use(live, tasks, await wordTasksOf(live, metrics));
  } finally {
    store.close();
  }
}

export async function estimateAll(
  live: Live,
  tasks: readonly Task[],
  wordTasks: readonly WordTask[],
): Promise<JobEstimate[]> {
  const jobs = await estimate(live, tasks);
  for (const task of wordTasks) jobs.push(await estimateWords(live, task));
  return jobs;
}

/** Gets every live provider's answers: from the store where it has them, and otherwise by asking. */
export async function collectLive(session: Session, stage: Stage, account: Account): Promise<void> {
  const providers = [...stage.jobs.map(({ provider }) => provider), ...wordProviders(stage.metrics)];
  if (providers.every(({ definition }) => definition.saved)) return;
  const workers = await workersOf(session, stage);
  await withTasks(
    session,
    stage,
    { ...account, workers, collecting: true },
    async (live, tasks, wordTasks) => {
      const total = totalOf(await estimateAll(live, tasks, wordTasks), account.budget.dollars);
      session.emit({ type: "plan", ...total });
      const costs = total.jobs.some(({ cost, obstacle }) => cost !== 0 && obstacle === null);
      if (costs && (await session.options.confirm?.(total)) === false)
        throw new Error("The run was called off. Nothing was sent.");
      for (const task of [...tasks, ...wordTasks]) prepareStore(live, task);
      for (const task of tasks) await collectTask(live, task);
      for (const task of wordTasks) await collectWords(live, task);
    },
  ).finally(() => workers?.close());
}

async function workersOf(session: Session, { jobs }: Stage): Promise<Workers | undefined> {
  const { queue } = session.options;
  if (queue === undefined || jobs.every(({ provider }) => provider.definition.saved)) return undefined;
  const { connectWorkers } = await import("../queue/coordinator/index.js");
  return connectWorkers(session, queue);
}

/** A refresh retires the answers of all its tasks at once, so that a plain run can finish it wherever it was cut short. */
function prepareStore({ session, store, refreshed }: Live, task: Task | WordTask): void {
  const { provider, system, obstacle } = task;
  if (!system) return;
  if (session.options.refresh && obstacle === undefined) {
    const items =
      "sources" in task
        ? task.sources.flatMap((source) => ("sha256" in source ? source.sha256 : []))
        : itemsOf(task);
    discardResumeToken(session.files.folder, system);
    store.retireWithNextSave(
      system,
      items.filter((item) => !refreshed.has(`${system.key} ${item}`)),
    );
  } else if (provider.fingerprint === undefined && store.pluginChanged(system)) {
    const message =
      "Its plugin has changed since its answers were stored. If it would now answer differently, run with --refresh.";
    session.emit({ type: "log", level: "info", source: provider.name, message });
  }
}

function askHere(...[live, task, ...rest]: Parameters<typeof ask>): Promise<void> {
  if (live.workers) {
    const why = task.system ? "rests on a metric's results" : "names no images";
    const message = `Asked by this process, and not through the queue, since ${task.dataset.name} ${why}.`;
    live.session.emit({ type: "log", level: "info", source: task.provider.name, message });
  }
  return ask(live, task, ...rest);
}

async function collectTask(live: Live, task: Task): Promise<void> {
  const { session, store, refreshed } = live;
  const { options, signal } = session;
  const { provider, dataset, system, sources } = task;
  const release = system && (await store.lock(system, signal, () => live.sayWaiting(provider)));
  try {
    const outcomes = system && store.outcomes(system);
    const isStored = (item: string) =>
      (!options.refresh || refreshed.has(`${system?.key} ${item}`)) && stands(outcomes?.get(item), options);
    const pending = await pendingOf(live, task, isStored);
    const items = pending.map(({ sha256 }) => sha256);
    const proven = !options.refresh && [...(outcomes?.values() ?? [])].includes("answered");
    const writer = new AnswerWriter(store, system, proven);

    let error = task.instance ? undefined : task.obstacle;
    if (pending.length) error ??= task.obstacle ?? (await obstacleOf(live, provider, isQueued(live, task)));
    const stored = sources.filter((source) => "sha256" in source && isStored(source.sha256)).length;
    const failed = sources.filter(
      (source) => "fault" in source || live.library.faultOf(source.sha256),
    ).length;
    const subject = {
      type: "progress",
      provider: provider.name,
      dataset: dataset.name,
      unit: "image",
    } as const;
    const progress = new Progress(session, subject, stored + failed + pending.length, { stored, failed });
    const tally = new Tally(task, writer, progress, pending.length);
    try {
      if (pending.length && error === undefined) {
        if (system) store.checkWritable();
        if (isQueued(live, task)) await live.workers!.ask(live, task, pending, tally);
        else await askHere(live, task, pending, tally);
      }
    } catch (thrown) {
      signal.throwIfAborted();
      if (thrown instanceof StoreError) throw thrown;
      error = messageOf(thrown);
    } finally {
      progress.end();
    }
    if (options.refresh && error === undefined)
      for (const item of items) refreshed.add(`${system?.key} ${item}`);

    const answers = answersOf(live, task, { unsaved: writer.unsaved, faults: tally.faults });
    provider.collections.set(dataset.name, collectionOf(task, answers, error));
  } finally {
    release?.();
  }
}
