import type { JobEstimate } from "../base/estimate.js";
import { sentence } from "../base/fault.js";
import { messageOf } from "../base/problems.js";
import { batchesOf } from "../calls/batches.js";
import { cancellationOf } from "../calls/cancel.js";
import { dispatch } from "../calls/dispatch.js";
import { Clock } from "../contract/services.js";
import { quoted } from "../contract/text.js";
import { withPluginErrors } from "../host/plugin-errors.js";
import { Progress } from "../host/progress.js";
import type { PlannedMetric } from "../plan/metrics.js";
import { createProvider, type PlannedProvider } from "../plan/providers.js";
import { StoreError } from "../store/errors.js";
import { systemOf, type System } from "../store/key.js";
import { callEstimate, obstacleOf } from "./estimate.js";
import { embed, wordProviders, wordRequests, type WordRequest } from "./lexicon.js";
import { limitsOf, priceOf } from "./limits.js";
import type { Live } from "./task.js";

/** A live provider, and the words that a stage wants from it. */
export interface WordTask {
  provider: PlannedProvider;
  /** Missing if the provider could not be created. */
  system?: System;
  requests: WordRequest[];
  obstacle?: string;
}

interface StoredVector {
  vector: number[] | null;
  model?: string;
}

/** What plans and progress call the words, where they would name a dataset. */
const WORDS = "words";

const itemOf = ({ model, replicate }: WordRequest, word: string) => JSON.stringify([model, replicate, word]);

export const itemsOf = ({ requests }: WordTask) =>
  requests.flatMap((request) => request.words.map((word) => itemOf(request, word)));

export async function wordTasksOf({ session }: Live, metrics: readonly PlannedMetric[]): Promise<WordTask[]> {
  const tasks: WordTask[] = [];
  for (const provider of wordProviders(metrics).filter(({ definition }) => !definition.saved)) {
    try {
      await createProvider(session, provider);
      tasks.push({
        provider,
        system: await systemOf(session, provider, { words: 1 }),
        requests: wordRequests(provider, metrics),
      });
    } catch (error) {
      provider.instance = undefined;
      provider.lexicons.set("", { runs: [], models: new Set(), days: new Set(), error: messageOf(error) });
      tasks.push({ provider, requests: [], obstacle: messageOf(error) });
    }
  }
  return tasks;
}

export async function estimateWords(live: Live, task: WordTask): Promise<JobEstimate> {
  const { provider, system } = task;
  const outcomes = system && !live.session.options.refresh ? live.store.outcomes(system) : undefined;
  const items = itemsOf(task);
  const toSend = items.filter((item) => !outcomes?.has(item)).length;
  if (toSend) task.obstacle ??= await obstacleOf(live, provider);
  return {
    ...callEstimate(live, provider, { toSend, obstacle: task.obstacle, batch: toSend || 1 }),
    ...{ dataset: WORDS, unit: "word", items: items.length, stored: items.length - toSend },
  };
}

/** Fills the lexicons from the store, and gives what it lacks. With `asOf`, as it stood then. */
export function readStoredWords(
  { store }: Live,
  { system, requests }: WordTask,
  asOf?: string,
): WordRequest[] {
  const lacking = requests.map((request) => {
    const { lexicon, replicate } = request;
    const items = request.words.map((word) => itemOf(request, word));
    const rowAt = system && store.answers(system, items, asOf);
    const words = request.words.filter((word, at) => {
      const row = rowAt?.(at);
      if (!row) return true;
      const { vector, model } = store.parse<StoredVector>(row.answer);
      lexicon.runs[replicate]!.set(word, vector && Float64Array.from(vector));
      lexicon.days.add(row.collected.slice(0, 10));
      if (model) lexicon.models.add(model);
      return false;
    });
    return { ...request, words };
  });
  return lacking.filter(({ words }) => words.length > 0);
}

export async function collectWords(live: Live, task: WordTask): Promise<void> {
  const { session, store, refreshed } = live;
  const { provider, system } = task;
  if (!system) return;
  const release = await store.lock(system, session.signal, () => live.sayWaiting(provider));
  try {
    const outcomes = store.outcomes(system);
    const isStored = (item: string) =>
      outcomes.has(item) && (!session.options.refresh || refreshed.has(`${system.key} ${item}`));
    const pending = task.requests.map((request) => ({
      ...request,
      words: request.words.filter((word) => !isStored(itemOf(request, word))),
    }));
    const items = itemsOf({ ...task, requests: pending });
    const total = itemsOf(task).length;
    const progress = new Progress(
      session,
      { type: "progress", provider: provider.name, dataset: WORDS, unit: "word" },
      total,
      { stored: total - items.length },
    );
    try {
      const obstacle = items.length ? (task.obstacle ?? (await obstacleOf(live, provider))) : undefined;
      if (obstacle !== undefined) throw new Error(obstacle);
      if (items.length) await askWords(live, { ...task, requests: pending }, progress);
      for (const item of session.options.refresh ? items : []) refreshed.add(`${system.key} ${item}`);
    } catch (error) {
      session.signal.throwIfAborted();
      if (error instanceof StoreError) throw error;
      for (const { lexicon } of task.requests) lexicon.error = messageOf(error);
    } finally {
      progress.end();
    }
    for (const { lexicon, words } of readStoredWords(live, task))
      lexicon.error ??= `It has no answer for ${quoted(words[0]!)}.`;
  } finally {
    release();
  }
}

async function askWords({ session, store, budget }: Live, task: WordTask, progress: Progress): Promise<void> {
  const { provider, system } = task;
  const { signal, container, secrets } = session;
  const instance = provider.instance!;
  const clock = container.resolve<Clock>(Clock);
  const limits = limitsOf(provider, instance, itemsOf(task).length);
  const destination = instance.destination === undefined ? null : secrets.mask(instance.destination);
  store.checkWritable();
  await withPluginErrors(session.registry, provider.definition, signal, () => instance.ready?.({ signal }));
  for (const request of task.requests) {
    await dispatch<string, StoredVector>(
      {
        batches: batchesOf(request.words, limits, (word) => Buffer.byteLength(word)),
        async call(words, callSignal) {
          const { vectors, version } = await embed(session, provider, { ...request, words }, callSignal);
          return vectors.map((vector) => ({
            value: { vector: vector && [...vector], model: version && secrets.mask(version) },
          }));
        },
        async settle(settled) {
          const failed = settled.find(({ fault }) => fault);
          if (failed)
            throw new Error(`It failed on ${quoted(failed.item)}: ${sentence(failed.fault!.message)}`);
          const known = {
            collected: new Date(clock.now()).toISOString(),
            outcome: "answered",
            destination,
            sent: null,
            raw: null,
          } as const;
          const rows = settled.map(({ item, value }) => ({
            ...known,
            item: itemOf(request, item),
            answer: JSON.stringify(value),
          }));
          await store.save(system!, rows);
          progress.add(rows.length, 0);
        },
      },
      {
        ...limits,
        spending: { budget, perThousand: priceOf(provider, instance)?.perThousand ?? 0 },
        clock,
        ...cancellationOf(session, provider.name, "word"),
      },
    );
  }
}
