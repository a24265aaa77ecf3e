import type { Estimate, JobEstimate, SampleQuestion, Unit } from "../base/estimate.js";
import { messageOf } from "../base/problems.js";
import type { Provider, TokenPrice } from "../contract/provider.js";
import { findPackageError } from "../host/packages.js";
import type { PlannedProvider } from "../plan/providers.js";
import { limitsOf, priceOf } from "./limits.js";
import type { PlannedQuestion } from "./questions.js";
import { faultOfRow, findPending, isReusable, type CollectContext, type Task } from "./task.js";
import { costOfTokens, guessUsage, messagesOf } from "./token-cost.js";

const SAMPLES = 3;

/** What each task would send, where, and at what cost. A question that two tasks share is counted for the first. */
export async function estimateTasks(context: CollectContext, tasks: readonly Task[]): Promise<JobEstimate[]> {
  const { session, store, library } = context;
  const { options, secrets } = session;
  const countedBySystem = new Map<string, Set<string>>();
  const jobs: JobEstimate[] = [];
  for (const task of tasks) {
    const { provider, opened, system, questions, unit } = task;
    const outcomes = system && !options.refresh ? store.outcomes(system) : undefined;
    const isStored = (item: string) => isReusable(outcomes?.get(item), options);
    const counted = (system && countedBySystem.get(system.key)) ?? new Set<string>();
    const pending = await findPending(library, task, (item) => isStored(item) || counted.has(item));
    for (const { item } of pending) counted.add(item);
    if (system) countedBySystem.set(system.key, counted);

    const toDownload = options.offline ? 0 : questions.filter((question) => "remote" in question).length;
    const toSend = pending.length + toDownload;
    const obstacle = task.error ?? (toSend ? await findUnavailableReason(context, task) : undefined);
    const { batch, perSecond } = limitsOf(provider, opened?.instance ?? {}, unit);
    const price = opened && priceOf(provider, opened.instance);
    const destination = opened?.instance.destination;
    const tokens =
      price?.perMillionTokens && guessTokens(opened!.instance, price.perMillionTokens, pending, toDownload);
    const tokenCost = tokens ? costOfTokens(tokens, tokens.price) : 0;
    const samples = opened && unit !== "word" ? pickSamples(task, pending, secrets.mask) : [];
    jobs.push({
      ...freeEstimate(provider, task.subject, unit, questions.length),
      stored: questions.filter((question) => "item" in question && isStored(question.item)).length,
      unusable: listUnusable(context, task),
      toDownload,
      toSend,
      calls: Math.ceil(toSend / batch),
      destination: destination === undefined ? null : secrets.mask(destination),
      price: price?.perThousand ?? null,
      priceDate: price?.asOf ?? null,
      ...(tokens && { tokens }),
      ...(samples.length > 0 && { samples }),
      cost: price ? (toSend * price.perThousand) / 1000 + tokenCost : toSend ? null : 0,
      seconds: Number.isFinite(perSecond) || toSend === 0 ? toSend / perSecond : null,
      obstacle: obstacle === undefined ? null : secrets.mask(obstacle),
    });
  }
  return jobs;
}

function guessTokens(
  instance: Provider,
  price: TokenPrice,
  pending: readonly PlannedQuestion[],
  toDownload: number,
): JobEstimate["tokens"] {
  const remote = guessUsage(instance, { image: true });
  const total = { price, input: toDownload * remote.input, output: toDownload * remote.output };
  for (const question of pending) {
    const { input, output } = guessUsage(instance, question);
    total.input += input;
    total.output += output;
  }
  return total;
}

/** Pending questions that differ in their text, spread evenly over the dataset. */
function pickSamples(
  { opened, questions }: Task,
  pending: readonly PlannedQuestion[],
  mask: (text: string) => string,
): SampleQuestion[] {
  const toSend = new Set<unknown>(pending);
  const byText = new Map<string | undefined, PlannedQuestion>();
  for (const question of questions)
    if ("item" in question && toSend.has(question) && !byText.has(question.text))
      byText.set(question.text, question);
  const distinct = [...byText.values()];
  const count = Math.min(SAMPLES, distinct.length);
  return Array.from({ length: count }, (_, at) => {
    const { id, text, image } = distinct[Math.round((at * (distinct.length - 1)) / Math.max(1, count - 1))]!;
    const messages = messagesOf(opened!.instance, text).map(({ role, content }) => ({
      role,
      content: mask(content),
    }));
    return { id: mask(id), messages, hasImage: image !== undefined };
  }).filter(({ messages }) => messages.length > 0);
}

/** The estimate for questions that need no call, as those of saved results. */
export function freeEstimate(
  { name, title, definition }: PlannedProvider,
  dataset: string,
  unit: Unit,
  items: number,
): JobEstimate {
  return {
    ...{ provider: name, title, use: definition.id, dataset, saved: definition.saved === true, unit, items },
    ...{ stored: 0, unusable: [], toDownload: 0, toSend: 0, calls: 0, destination: null },
    ...{ price: 0, priceDate: null, cost: 0, seconds: 0, obstacle: null },
  };
}

export function totalEstimate(jobs: JobEstimate[], budget = Infinity): Estimate {
  const sum = (key: "cost" | "seconds") => jobs.reduce((total, job) => total + (job[key] ?? 0), 0);
  return {
    jobs,
    cost: sum("cost"),
    seconds: sum("seconds"),
    budget: Number.isFinite(budget) ? budget : null,
  };
}

/** Why a task's calls cannot be made, if they cannot. The credentials for a queued task are its workers' concern. */
export async function findUnavailableReason(
  context: CollectContext,
  task: Task,
): Promise<string | undefined> {
  const { session, budget, workers } = context;
  const { instance } = task.opened!;
  if (session.options.offline && instance.destination !== undefined)
    return "The run is offline, and not every answer is in the store. Run once without --offline.";
  if (Number.isFinite(budget.dollars) && !priceOf(task.provider, instance))
    return "Its price is not known, so `budget` cannot be kept to. Set `price` on the provider.";
  if (workers && (await workers.declineReason(context, task)) === undefined) return undefined;
  const lacking = findPackageError(task.provider.definition, session);
  if (lacking) return messageOf(lacking);
  try {
    await instance.check?.();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function listUnusable({ library, session }: CollectContext, { questions }: Task): JobEstimate["unusable"] {
  const causes = new Map<string, JobEstimate["unusable"][number]>();
  for (const question of questions) {
    const cause =
      "remote" in question && !session.options.offline ? undefined : faultOfRow(question, library);
    if (cause === undefined) continue;
    if (!causes.has(cause))
      causes.set(cause, { cause, images: 0, example: session.secrets.mask(question.id) });
    causes.get(cause)!.images++;
  }
  return [...causes.values()].sort((a, b) => b.images - a.images);
}
