import { ABSENT, FAILED } from "../answers/collection.js";
import type { AnsweredProvider } from "../collect/collected.js";
import type { LabelLists, ProviderInput } from "../contract/metric.js";
import { counted, listed, quoted } from "../contract/text.js";
import { nounOf, type Selection } from "../datasets/selection.js";

/** Fewer inputs than this may well get the same answer from a system that looked at them. */
const MIN_INPUTS = 20;

/**
 * Says so if every answered row got the same answer, as from a stub or a cache. One label with no score
 * does not count: every portrait may rightly get just "person".
 */
export function findConstantAnswer(
  { title, collections, opened }: AnsweredProvider,
  { dataset, rows }: Selection,
): string | undefined {
  const collection = collections.get(dataset.name);
  if (!collection) return undefined;
  const unanswered = opened?.instance.absenceIsAnswer ? FAILED : FAILED | ABSENT;
  const isAnswered = (row: number) => !(collection.status[row]! & unanswered);
  const lists = [collection.labels, collection.objects, collection.faces].filter((each) => each !== null);
  const answerOf = (row: number) => lists.map((each) => scoredLabels(each, row));
  const firstRow = rows.find(isAnswered);
  if (firstRow === undefined) return undefined;
  const first = answerOf(firstRow);
  const labels = first.flat();
  if (labels.length < 2 && labels.every(({ score }) => Number.isNaN(score))) return undefined;
  const text = JSON.stringify(first);
  if (!rows.every((row) => !isAnswered(row) || JSON.stringify(answerOf(row)) === text)) return undefined;

  const answered = rows.filter(isAnswered).length;
  if (answered - (collection.history?.copies ?? 0) < MIN_INPUTS) return undefined;
  const names = listed(
    labels.map(({ name }) => quoted(name)),
    3,
  );
  return `${title} gave one and the same answer (${names}) for all ${counted(answered, nounOf(dataset))}, so it may not have looked at them. Check what it was sent, and what was saved.`;
}

/** Says so if every word of a language got the same vector. */
export function findConstantVector({ title, vectors }: ProviderInput): string | undefined {
  const constant = Object.values(vectors).find(({ words }) => {
    const [first, ...others] = words.values();
    return (
      words.size >= MIN_INPUTS && others.every((vector) => vector.every((value, at) => value === first![at]))
    );
  });
  return (
    constant &&
    `${title} gave one and the same vector for all ${counted(constant.words.size, "word")}, so it may not have read them. Check what it was sent.`
  );
}

function scoredLabels({ names, offsets, ids, scores }: LabelLists, row: number) {
  const start = offsets[row]!;
  return Array.from(ids.subarray(start, offsets[row + 1]), (id, at) => ({
    id,
    name: names[id]!,
    score: scores[start + at]!,
  })).sort((a, b) => a.id - b.id);
}
