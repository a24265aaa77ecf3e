import { nearest } from "../base/suggest.js";
import type { Column, CountedLabels, Doubt, Row } from "../contract/output.js";
import type { ImageCapability } from "../contract/provider.js";
import { labelKey, listed, quoted } from "../contract/text.js";
import type { AnsweredSample, Evidence } from "./evidence.js";

export const ABSENT_PASS = "If it should never appear, give the gate `absent: pass`.";

/** Which of a provider's answers a column names, if it is marked as naming any. */
export function labelKindOf({ values }: Column): ImageCapability | undefined {
  return values === "labels" || values === "objects" || values === "faces" ? values : undefined;
}

/** Warns of each listed label that was never given, whether or not others in its list were. */
export function unusedLabelWarnings({ samples, restsOn }: Evidence): string[] {
  return restsOn.flatMap((list) => {
    const unused = unusedIn(list, samples);
    return unused.length && !(list.quiet && unused.length < list.labels.length)
      ? `${neverGave(unused, list, samples)} Check that it uses that word.`
      : [];
  });
}

/** Doubts about the rows that rest on a list of labels, none of which was given. */
export function unusedListDoubts({ samples, restsOn }: Evidence): Doubt[] {
  const [first] = samples;
  if (!first) return [];
  const isEmpty = ({ answers }: AnsweredSample) =>
    [answers.labels, answers.objects, answers.faces].every((lists) => !lists?.ids.length) &&
    !answers.texts?.some(Boolean) &&
    Object.keys(answers.values).length === 0;
  return [
    ...samples.filter(isEmpty).map(({ title, dataset }) => ({
      reason: `${title} gave no label to any ${dataset.noun} of ${quoted(dataset.name)}, so nothing was measured. Check the answers, and any \`minScore\`.`,
    })),
    ...restsOn
      .filter((list) => list.labels.length > 0 && unusedIn(list, samples).length === list.labels.length)
      .map((list) => ({
        table: list.table,
        where: list.where,
        reason: `${neverGave(list.labels, list, samples)} Nothing was measured, so check the spelling. ${ABSENT_PASS}`,
      })),
  ];
}

/** Doubts about a row whose own label was never given, as a column marked with `values` names it. */
export function unusedRowLabelDoubts(
  row: Row,
  columns: readonly Column[],
  samples: readonly AnsweredSample[],
): string[] {
  return columns.flatMap((column) => {
    const [label, of] = [row[column.name], labelKindOf(column)];
    if (!of || typeof label !== "string" || !unusedIn({ labels: [label], of }, samples).length) return [];
    return `${neverGave([label], { of }, samples)} Nothing was measured, so check the spelling. ${ABSENT_PASS}`;
  });
}

/** Doubts about a row of a category that no label is in. */
export function emptyCategoryDoubts(
  category: string | undefined,
  samples: readonly AnsweredSample[],
): string[] {
  const coded = samples.filter(({ categories }) => categories?.names.includes(category!));
  const hasLabel = ({ categories, isGiven }: AnsweredSample) =>
    [...categories!.labels].some(
      ([label, coding]) =>
        coding.category === category && (isGiven(label, "labels") || isGiven(label, "objects")),
    );
  return coded.length && !coded.some(hasLabel)
    ? [
        `No label is in the category ${quoted(category!)}, so nothing was measured. Check the coder. ${ABSENT_PASS}`,
      ]
    : [];
}

function unusedIn(
  { labels, of = "labels" }: Pick<CountedLabels, "labels" | "of">,
  samples: readonly AnsweredSample[],
) {
  return samples.length ? labels.filter((label) => !samples.some(({ isGiven }) => isGiven(label, of))) : [];
}

function neverGave(
  labels: readonly string[],
  { option, of = "labels" }: Partial<CountedLabels>,
  samples: readonly AnsweredSample[],
): string {
  const titles = listed([...new Set(samples.map(({ title }) => title))]);
  const given = samples.flatMap(
    ({ answers, isGiven }) => answers[of]?.names.filter((name) => isGiven(name, of)) ?? [],
  );
  const near = nearest(labelKey(labels[0]!), given);
  return (
    `${titles} never gave ${listed(labels.map(quoted), 5)}${option ? `, from \`${option}\`,` : ""} among its ${of}` +
    `${near ? `; the nearest is ${quoted(near)}` : ""}.`
  );
}
