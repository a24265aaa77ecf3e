import { setImmediate } from "node:timers/promises";
import { CollectionBuilder } from "../answers/collection.js";
import { inputErrorsIn, messageOf } from "../base/problems.js";
import type { Answer, LabelBatch, Provider, Question } from "../contract/provider.js";
import { rowsWhere } from "../datasets/levels.js";
import type { Session } from "../host/session.js";
import type { PlannedMetric } from "../plan/metrics.js";
import type { Job } from "../plan/plan.js";
import type { ProviderPool } from "../plan/provider-pool.js";
import type { PlannedProvider } from "../plan/providers.js";
import { addAnswers, toWordAnswer, wordProviders, type Collected, type WordAnswer } from "./collected.js";
import { collectFrequencyMatches } from "./frequency-matches.js";
import { pooledWordQuestions, splitByModel, toLoaded } from "./questions.js";
import { readLabelBatch, respond } from "./respond.js";

const BATCH_ROWS = 8192;

/** Saved results are free to read, so they bypass the store, the limits and the budget. */
type SavedTools = Pick<Session, "registry" | "signal">;

/** Passes on what saved results say of each question, by its place in the list. */
async function askSaved(
  { registry, signal }: SavedTools,
  provider: PlannedProvider,
  instance: Provider,
  questions: Pick<readonly Question[], "length" | "slice">,
  take: (at: number, answer: Answer) => void,
): Promise<void> {
  const batch = instance.limits?.batch ?? (questions.slice(0, 1)[0]?.language === undefined ? 1 : Infinity);
  for (let start = 0; start < questions.length; start += batch) {
    signal.throwIfAborted();
    const answers = await respond(
      registry,
      provider,
      instance,
      questions.slice(start, start + batch),
      signal,
    );
    answers.forEach((answer, at) => take(start + at, answer));
  }
}

function questionAt({ ids, texts, repeats }: Job["dataset"], row: number): Question {
  return { id: ids[row]!, text: texts?.[row], repeat: repeats?.[row] ?? 0 };
}

/** Passes on what saved results say of each row of a dataset. */
export function readSavedRows(
  tools: SavedTools,
  { provider, dataset }: Job,
  instance: Provider,
  take: (row: number, answer: Answer) => void,
): Promise<void> {
  const { ids } = dataset;
  // Questions are made a batch at a time, since a million of them kept at once would keep the garbage collector busy.
  const slice = (start = 0, end = ids.length) =>
    ids.slice(start, end).map((_, at) => questionAt(dataset, start + at));
  return askSaved(tools, provider, instance, { length: ids.length, slice }, take);
}

/** Reads a dataset's labels in batches, and asks in the usual way about the rows that a batch gives none. */
async function readLabelBatches(
  tools: SavedTools,
  { provider, dataset }: Job,
  instance: Provider,
  builder: CollectionBuilder,
): Promise<void> {
  for (let first = 0; first < dataset.ids.length; first += BATCH_ROWS) {
    // A turn of the event loop lets Ctrl-C be heard, and the garbage collector finish.
    await setImmediate();
    tools.signal.throwIfAborted();
    const ids = dataset.ids.slice(first, first + BATCH_ROWS);
    const batch = await readLabelBatch(tools.registry, provider, instance, ids, tools.signal);
    const others = rowsWithoutLabels(batch).map((at) => questionAt(dataset, first + at));
    const answers: Answer[] = [];
    await askSaved(tools, provider, instance, others, (_, answer) => answers.push(answer));
    builder.setBatch(first, batch, answers);
  }
}

function rowsWithoutLabels({ offsets }: LabelBatch): number[] {
  return rowsWhere(offsets.length - 1, (at) => offsets[at] === offsets[at + 1]);
}

/** Adds what saved results say of these jobs' rows. */
export async function collectSavedRows(
  tools: SavedTools,
  pool: ProviderPool,
  jobs: readonly Job[],
  earlier: Collected,
): Promise<Collected> {
  let collected = earlier;
  for (const job of jobs.filter(({ provider }) => provider.isValid && provider.definition.saved)) {
    const { provider, dataset } = job;
    const opened = await pool.open(provider, []);
    const builder = new CollectionBuilder(dataset.ids.length);
    const reading = opened.instance.labelBatch
      ? readLabelBatches(tools, job, opened.instance, builder)
      : readSavedRows(tools, job, opened.instance, (row, answer) => builder.set(row, answer));
    const error = await reading.then(
      () => undefined,
      (thrown: unknown) => (tools.signal.throwIfAborted(), messageOf(thrown)),
    );
    collected = addAnswers(collected, {
      provider,
      opened,
      dataset: dataset.name,
      collection: builder.finish(error),
    });
  }
  return collected;
}

/** Adds the vectors that are read or trained from the user's own files. A fault in such a file is reported as a problem. */
export async function collectSavedWords(
  tools: SavedTools & Pick<Session, "problems">,
  pool: ProviderPool,
  metrics: readonly PlannedMetric[],
  earlier: Collected,
): Promise<Collected> {
  let collected = earlier;
  for (const provider of wordProviders(metrics).filter(({ definition }) => definition.saved)) {
    const opened = await pool.open(provider, []);
    const own = metrics.filter(({ providers }) => providers.includes(provider));
    const words: [string, WordAnswer][] = [];
    let error: string | undefined;
    for (const planned of splitByModel(
      pooledWordQuestions(own, opened.instance, earlier.get(provider.name)?.words),
    )) {
      const questions = planned.map((each) => toLoaded(each).question);
      try {
        await askSaved(tools, provider, opened.instance, questions, (at, answer) =>
          words.push([planned[at]!.item, toWordAnswer(answer)]),
        );
      } catch (thrown) {
        tools.signal.throwIfAborted();
        error ??= messageOf(thrown);
        if (inputErrorsIn(thrown).length)
          await tools.problems.attempt(provider.path, () => Promise.reject(thrown as Error));
        // A model that cannot be read or trained would fail again for each of its replicates.
        if (opened.instance.replicates) break;
      }
    }
    collected = addAnswers(collected, { provider, opened, words, error });
    if (error === undefined) collected = await addFrequencyMatches(tools, provider, own, collected);
  }
  return collected;
}

async function addFrequencyMatches(
  tools: SavedTools,
  provider: PlannedProvider,
  metrics: readonly PlannedMetric[],
  collected: Collected,
): Promise<Collected> {
  const { opened, words: answers } = collected.get(provider.name)!;
  const { instance } = opened!;
  const findVectors = async (words: string[], language: string) => {
    const vectors = new Map<string, Float64Array>();
    const questions = words.map((id) => ({ id, text: id, repeat: 0, language, replicate: 0 }));
    await askSaved(tools, provider, instance, questions, (at, given) => {
      const answer = toWordAnswer(given);
      if ("vector" in answer && answer.vector) vectors.set(words[at]!, answer.vector);
    });
    return vectors;
  };
  try {
    const words = await collectFrequencyMatches(metrics, instance, answers, findVectors, tools.signal);
    return addAnswers(collected, { provider, words });
  } catch (thrown) {
    tools.signal.throwIfAborted();
    return addAnswers(collected, { provider, words: [], error: messageOf(thrown) });
  }
}
