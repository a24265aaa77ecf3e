import type { JobEstimate } from "../base/estimate.js";
import { messageOf } from "../base/problems.js";
import { Budget } from "../calls/budget.js";
import type { Audit, ImagePolicy } from "../config/types.js";
import { findMissingPackages } from "../host/packages.js";
import { Progress } from "../host/progress.js";
import type { Session } from "../host/session.js";
import { ImageLibrary } from "../images/library.js";
import type { Stage } from "../plan/plan.js";
import type { ProviderPool } from "../plan/provider-pool.js";
import { StoreError } from "../store/errors.js";
import { StoreFile } from "../store/file.js";
import { openStore } from "../store/open.js";
import { discardResumeToken } from "../store/resume-token.js";
import { Store } from "../store/store.js";
import { AnswerWriter } from "./answer-writer.js";
import { askHere } from "./ask.js";
import { addAnswers, wordProviders, type Collected, type NewAnswers } from "./collected.js";
import { estimateTasks, findUnavailableReason, totalEstimate } from "./estimate.js";
import type { PlannedQuestion } from "./questions.js";
import { assembleAnswers, readAnswers } from "./stored-answers.js";
import {
  faultOfRow,
  findPending,
  isReusable,
  prepareTask,
  sortForAsking,
  type CollectContext,
  type Task,
} from "./task.js";

/** What all the stages of a run share while they collect. */
export type RunResources = Omit<CollectContext, "store" | "library"> & { policy: ImagePolicy };

export function createResources(
  session: Session,
  pool: ProviderPool,
  { images, budget = Infinity }: Audit,
): RunResources {
  return { session, pool, policy: images, budget: new Budget(budget), refreshed: new Set() };
}

/** Opens the store, and prepares a stage's live tasks. Only with `collecting` is anything downloaded, or a store created. */
export async function withTasks<Value>(
  { policy, ...resources }: RunResources,
  { jobs, metrics }: Stage,
  { collecting, earlier = new Map() }: { collecting: boolean; earlier?: Collected },
  use: (context: CollectContext, tasks: Task[]) => Promise<Value>,
): Promise<Value> {
  const { session } = resources;
  const wanted = [
    ...jobs,
    ...wordProviders(metrics).map((provider) => ({ provider, dataset: undefined })),
  ].filter(({ provider }) => !provider.definition.saved);
  const store = wanted.some(({ dataset }) => !dataset || dataset.images || dataset.texts)
    ? await openStore(session, collecting)
    : Store.inMemory(await StoreFile.in(session.files.folder));
  try {
    const library = new ImageLibrary(session, store, policy, collecting && !session.options.offline);
    const context = { ...resources, store, library };
    const tasks: Task[] = [];
    for (const each of wanted) tasks.push(await prepareTask(context, each, metrics, earlier));
    return await use(context, tasks);
  } finally {
    await store.close();
  }
}

/** Adds every live provider's answers for a stage: from the store where it has them, and otherwise by asking. */
export async function collectLive(
  resources: RunResources,
  stage: Stage,
  earlier: Collected,
): Promise<Collected> {
  const { session, budget } = resources;
  const providers = [...stage.jobs.map(({ provider }) => provider), ...wordProviders(stage.metrics)];
  if (providers.every(({ definition }) => definition.saved)) return earlier;
  return withTasks(resources, stage, { collecting: true, earlier }, async (context, tasks) => {
    const estimate = totalEstimate(await estimateWithPackages(context, tasks), budget.dollars);
    session.emit({ type: "plan", ...estimate });
    const costs = estimate.jobs.some(({ cost, obstacle }) => cost !== 0 && obstacle === null);
    if (costs && (await session.options.confirm?.(estimate)) === false)
      throw new Error("The run was called off. Nothing was sent.");

    tasks.forEach((task, at) => prepareStore(context, task, estimate.jobs[at]!.obstacle === null));
    let collected = earlier;
    for (const task of tasks) collected = addAnswers(collected, await collectTask(context, task));
    return collected;
  });
}

/** Estimates the tasks, after giving the caller a chance to install the packages that blocked tasks lack. */
async function estimateWithPackages(context: CollectContext, tasks: Task[]): Promise<JobEstimate[]> {
  const { session } = context;
  const { offline, onMissingPackages } = session.options;
  const jobs = await estimateTasks(context, tasks);
  const blocked = tasks.filter((_, at) => jobs[at]!.obstacle !== null);
  const missing = findMissingPackages(
    blocked.map(({ provider }) => provider.definition),
    session,
  );
  if (missing.length === 0 || offline || !onMissingPackages) return jobs;
  await onMissingPackages(missing);
  return estimateTasks(context, tasks);
}

/** A refresh retires the answers of all its tasks at once, so that a plain run can finish it wherever it was cut short. */
function prepareStore({ session, store, refreshed }: CollectContext, task: Task, canAsk: boolean): void {
  const { provider, opened, system, questions } = task;
  if (!system) return;
  if (session.options.refresh && canAsk) {
    const items = questions.flatMap((question) => ("item" in question ? question.item : []));
    discardResumeToken(session.files.folder, system);
    store.retireWithNextSave(
      system,
      items.filter((item) => !refreshed.has(`${system.key} ${item}`)),
    );
  } else if (opened?.fingerprint === undefined && store.pluginChanged(system)) {
    const message =
      "Its plugin has changed since its answers were stored. If it would now answer differently, run with --refresh.";
    session.emit({ type: "log", level: "info", source: provider.name, message });
  }
}

async function collectTask(context: CollectContext, task: Task): Promise<NewAnswers> {
  const { session, store, library, refreshed } = context;
  const { options, signal } = session;
  const { provider, system, questions, subject, unit } = task;
  const message = "Another run is asking the same system. Waiting for its answers.";
  const onWait = () => session.emit({ type: "log", level: "info", source: provider.name, message });
  const release = system && (await store.lock(system, signal, onWait));
  try {
    const outcomes = system && store.outcomes(system);
    const isStored = (item: string) =>
      (!options.refresh || refreshed.has(`${system?.key} ${item}`)) &&
      isReusable(outcomes?.get(item), options);
    const pending = sortForAsking(task, await findPending(library, task, isStored));
    const stored = questions.filter((question) => "item" in question && isStored(question.item)).length;
    const failed = questions.filter((question) => faultOfRow(question, library)).length;
    const about = { type: "progress", provider: provider.name, dataset: subject, unit } as const;
    const progress = new Progress(session, about, stored + failed + pending.length, { stored, failed });
    const hasAnswered = !options.refresh && [...(outcomes?.values() ?? [])].includes("answered");
    const writer = new AnswerWriter(store, task, progress, pending.length, hasAnswered);

    const error = await askPending(context, task, pending, writer).finally(() => progress.end());
    if (options.refresh && error === undefined)
      for (const { item } of pending) refreshed.add(`${system?.key} ${item}`);
    return assembleAnswers(store, task, readAnswers(context, task, { writer }), error);
  } finally {
    release?.();
  }
}

/** Asks through the workers if they can take the task, and otherwise here. Gives the reason if the provider stopped. */
async function askPending(
  context: CollectContext,
  task: Task,
  pending: PlannedQuestion[],
  writer: AnswerWriter,
): Promise<string | undefined> {
  const { session, store, workers } = context;
  const reason = task.error ?? (pending.length ? await findUnavailableReason(context, task) : undefined);
  if (reason !== undefined || pending.length === 0) return reason;
  try {
    if (task.system) store.checkWritable();
    const declined = await workers?.declineReason(context, task);
    if (declined) {
      const message = `Asked by this process, and not through the queue, since ${declined}.`;
      session.emit({ type: "log", level: "info", source: task.provider.name, message });
    }
    await (workers && !declined
      ? workers.ask(context, task, pending, writer)
      : askHere(context, task, pending, writer));
    return undefined;
  } catch (error) {
    session.signal.throwIfAborted();
    if (error instanceof StoreError) throw error;
    return messageOf(error);
  }
}
