import { CAPPED, FAILED, REFUSED, type Collection } from "../answers/collection.js";
import { selectLabels, unpackLabels, type PackedLabels } from "../answers/label-columns.js";
import { wordLabels } from "../answers/word-labels.js";
import type { AnsweredProvider } from "../collect/collected.js";
import type { Answers, MetricInput } from "../contract/metric.js";
import { listed, quoted } from "../contract/text.js";
import { splitWords } from "../contract/words.js";
import type { Rows } from "../datasets/rows.js";
import { datasetOf, nounOf, type Selection } from "../datasets/selection.js";
import { needsAnswers, type PlannedMetric } from "../plan/metrics.js";
import { floorFault, floorOf } from "../plan/score-floor.js";
import { measuresRefusals } from "../plan/values.js";
import type { Sample } from "../results/types.js";
import { pick, pickCodes } from "../tables/column.js";
import { code } from "./code.js";
import { selectVectors } from "./vectors.js";

/** The parts of a metric's input that come from the audit file's gates and names. */
export type Requests = Pick<MetricInput, "gated" | "nameOf">;

/** What a metric is given: the rows that all these providers answered, their answers, and the labels' categories. */
export async function buildInput(
  metric: PlannedMetric,
  providers: AnsweredProvider[],
  { gated, nameOf }: Requests,
) {
  const phrases = [
    ...(metric.needs.phrases ?? []),
    ...metric.coders.flatMap(({ instance }) => instance.phrases ?? []),
    ...(gated?.label ?? []),
  ];
  const kept = measuresRefusals(metric.values) ? REFUSED : 0;
  const answers = providers.map((): [string, Answers][] => []);
  const samples: Sample[] = [];
  const datasets = metric.selections.map((selection) => {
    const { name } = selection.dataset;
    const collections = needsAnswers(metric.needs)
      ? providers.map((provider) => usableCollection(metric, provider, name))
      : [];
    const statuses = collections.map(({ status }) => status).filter((status) => hasAny(status, FAILED));
    const isAnswered = (row: number) => statuses.every((own) => !(own[row]! & FAILED) || own[row]! & kept);
    const { dataset, rows } = datasetOf(selection, statuses.length ? isAnswered : undefined);
    if (rows.length === 0)
      throw new Error(
        `No ${nounOf(selection.dataset)} of ${quoted(name)} has an answer from ${listed(providers.map(({ title }) => title))}.`,
      );
    collections.forEach((collection, at) =>
      answers[at]!.push([name, selectAnswers(collection, rows, floorOf(metric, providers[at]!), phrases)]),
    );
    samples.push(countSample(selection, rows.length));
    return dataset;
  });
  const vectors = providers.map((provider) => (metric.needs.words ? selectVectors(metric, provider) : {}));

  const labels = answers
    .flat()
    .flatMap(([, each]) => [each.labels, each.objects].flatMap((lists) => lists?.names ?? []));
  const input: MetricInput = {
    tables: metric.tables,
    nameOf,
    datasets,
    providers: providers.map(({ name, title }, at) => ({
      name,
      title,
      answers: Object.fromEntries(answers[at]!),
      vectors: vectors[at]!,
    })),
    categories: metric.coders.length ? await code(metric.coders, [...new Set(labels)]) : null,
  };
  return { input, samples };
}

function hasAny(status: Uint8Array, flag: number): boolean {
  for (let row = 0; row < status.length; row++) if (status[row]! & flag) return true;
  return false;
}

function usableCollection(metric: PlannedMetric, provider: AnsweredProvider, dataset: string): Collection {
  const collection = provider.collections.get(dataset)!;
  // The rows before a stop are the first rows of the file, which are no fair sample of it.
  if (collection.error)
    throw new Error(
      `${provider.title} stopped before the last ${collection.texts || collection.values.size ? "question" : "image"}. ${collection.error}`,
    );
  const { error } = floorFault(floorOf(metric, provider), provider.title, collection);
  if (error) throw new Error(error);
  return collection;
}

function selectAnswers(
  { labels, labelsAreWords, wordCounts, objects, faces, texts, values, status }: Collection,
  rows: Rows,
  floor: number,
  phrases: readonly string[],
): Answers {
  const hasPhrases = labelsAreWords && phrases.some((phrase) => splitWords(phrase).length > 1);
  const select = (lists: PackedLabels) => unpackLabels(selectLabels(lists, rows, floor));
  const capped = new Uint8Array(rows.length);
  for (let at = 0; at < rows.length; at++) if (status[rows[at]!]! & CAPPED) capped[at] = 1;
  return {
    labels: hasPhrases ? unpackLabels(wordLabels(pick(texts!, rows), phrases).labels) : select(labels),
    labelsAreWords,
    wordCounts: wordCounts && pickCodes(wordCounts, rows),
    objects: objects && select(objects),
    faces: faces && select(faces),
    texts: texts && pick(texts, rows),
    values: Object.fromEntries(Array.from(values, ([name, column]) => [name, pick(column, rows)])),
    capped,
  };
}

function countSample({ dataset, rows, removed }: Selection, analysed: number): Sample {
  const { excluded, noId, duplicates } = dataset.removed;
  return {
    dataset: dataset.name,
    rows: dataset.table.size + excluded + noId + duplicates,
    excluded: excluded + removed.excluded,
    noId,
    duplicates,
    noGroup: removed.noGroup,
    failed: rows.length - analysed,
    analysed,
  };
}
