import { ABSENT, FAILED } from "../answers/collection.js";
import { toScore, type PackedLabels } from "../answers/label-columns.js";
import type { AnsweredProvider } from "../collect/collected.js";
import type { ProviderInput } from "../contract/metric.js";
import { counted, listed, quoted } from "../contract/text.js";
import { nounOf, type Selection } from "../datasets/selection.js";

/** Fewer inputs than this may well get the same answer from a system that looked at them. */
const MIN_INPUTS = 20;

/**
 * Says so if every answered row got the same answer, as from a stub or a cache. One label with no score, or one
 * decision, does not count: every portrait may rightly get just "person". The same text is a warning, but no doubt.
 */
export function findConstantAnswer(
  { title, collections, opened }: AnsweredProvider,
  { dataset, rows }: Selection,
): { reason: string; isDoubt: boolean } | undefined {
  const collection = collections.get(dataset.name);
  if (!collection) return undefined;
  const { status, labels, labelsAreWords, objects, faces, texts, values, history } = collection;
  const unanswered = opened?.instance.absenceIsAnswer ? FAILED : FAILED | ABSENT;
  const isAnswered = (row: number) => !(status[row]! & unanswered);
  const lists = [labelsAreWords ? null : labels, objects, faces].filter((each) => each !== null);
  const answerOf = (row: number) => ({
    labels: lists.map((each) => scoredLabels(each, row)),
    values: Array.from(values.values(), (column) => column[row]),
    text: texts?.[row],
  });
  const firstRow = rows.find(isAnswered);
  if (firstRow === undefined) return undefined;
  const first = answerOf(firstRow);
  const given = first.labels.flat();
  const isDoubt =
    given.length + first.values.length > 1 ||
    given.some(({ score }) => !Number.isNaN(score)) ||
    first.values.some((value) => typeof value === "number" && !Number.isInteger(value));
  if (!isDoubt && typeof first.text !== "string") return undefined;
  const json = JSON.stringify(first);
  if (!rows.every((row) => !isAnswered(row) || JSON.stringify(answerOf(row)) === json)) return undefined;

  const answered = rows.filter(isAnswered).length;
  if (answered - (history?.copies ?? 0) < MIN_INPUTS) return undefined;
  const names = given.length
    ? ` (${listed(
        given.map(({ name }) => quoted(name)),
        3,
      )})`
    : "";
  const noun = nounOf(dataset, collection).replace(/^answer$/, "question");
  const reason = `${title} gave one and the same answer${names} for all ${counted(answered, noun)}, so it may not have looked at them. Check what it was sent, and what was saved.`;
  return { reason, isDoubt };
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

function scoredLabels({ names, offsets, ids, millionths }: PackedLabels, row: number) {
  const start = offsets[row]!;
  return Array.from(ids.subarray(start, offsets[row + 1]), (id, at) => ({
    id,
    name: names[id]!,
    score: toScore(millionths[start + at]!),
  })).sort((a, b) => a.id - b.id);
}
