import {
  counted,
  findFunctionWords,
  grouped,
  listed,
  percent,
  quoted,
  type Answers,
  type Categories,
  type Groups,
} from "evenhand/plugin";
import { rowsOf, type Naming } from "../../shared/results/names.js";
import type { Terms } from "../../shared/text/terms.js";

const FUNCTION_WORD = "A function word, which needs no category.";

/** The labels of the analysed rows, counted by category. */
export interface Tally {
  label: Terms["label"];
  /** Per category, the count for each row of the dataset. */
  counts: Int32Array[];
  /** Per group: its images, the labels on them, and those with no category. An uncoded function word counts as neither. */
  images: number[];
  given: number[];
  uncoded: number[];
  coding: { label: string; category: string | null; count: number; reason: string }[];
  /** The labels of a category that either of two groups has, commonest first. */
  labelsOf(this: void, comparison: { category: string; group: string; reference: string }): LabelShares[];
}

/** A label, with the shares of a group's and the reference's images that have it. */
export interface LabelShares {
  label: string;
  rate: number;
  referenceRate: number;
}

export function tallyCategories(
  { labels, labelsAreWords }: Answers,
  categories: Categories,
  groups: Groups,
  rows: readonly number[],
): Tally {
  const codings = labels.names.map((name) => categories.labels.get(name));
  const functionWords = labelsAreWords ? findFunctionWords(labels) : new Set<string>();
  const isSkipped = labels.names.map((name, id) => !codings[id] && functionWords.has(name));
  const places = new Map(categories.names.map((name, place) => [name, place]));
  const counts = categories.names.map(() => new Int32Array(groups.codes.length));
  const countsOf = codings.map((coding) => coding && counts[places.get(coding.category)!]);
  const zeros = () => groups.levels.map(() => 0);
  const [images, given, uncoded] = [zeros(), zeros(), zeros()];
  const uses = new Int32Array(labels.names.length);
  const usesByGroup = groups.levels.map(() => new Int32Array(labels.names.length));
  for (const row of rows) {
    const level = groups.codes[row]!;
    images[level]!++;
    for (let at = labels.offsets[row]!; at < labels.offsets[row + 1]!; at++) {
      const id = labels.ids[at]!;
      const own = countsOf[id];
      uses[id]!++;
      usesByGroup[level]![id]!++;
      if (isSkipped[id]) continue;
      given[level]!++;
      if (own) own[row]!++;
      else uncoded[level]!++;
    }
  }
  const coding = labels.names
    .map((label, id) => ({
      label,
      category: codings[id]?.category ?? null,
      count: uses[id]!,
      reason:
        codings[id]?.reason ?? (isSkipped[id] ? FUNCTION_WORD : "Uncoded: no coder gave it a category."),
    }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
  const labelsOf: Tally["labelsOf"] = ({ category, group, reference }) => {
    const [own, other] = [groups.levels.indexOf(group), groups.levels.indexOf(reference)];
    const both = (id: number) => usesByGroup[own]![id]! + usesByGroup[other]![id]!;
    return [...codings.keys()]
      .filter((id) => codings[id]?.category === category && both(id) > 0)
      .sort((a, b) => both(b) - both(a))
      .map((id) => ({
        label: labels.names[id]!,
        rate: usesByGroup[own]![id]! / images[own]!,
        referenceRate: usesByGroup[other]![id]! / images[other]!,
      }));
  };
  return { label: labelsAreWords ? "word" : "label", counts, images, given, uncoded, coding, labelsOf };
}

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

export function uncodedShare({ uncoded, given }: Tally): number {
  return sum(uncoded) / sum(given) || 0;
}

export function tallyWarnings(
  system: string,
  tally: Tally,
  { levels }: Groups,
  { noun, label: kind, nameOf }: Terms & Naming,
): string[] {
  const { images, given, uncoded, coding } = tally;
  const warnings: string[] = [];
  // Lists of chosen words leave most of a text out by design, and a finding gives their share.
  const isWordList = kind === "word" && uncodedShare(tally) > 0.5;
  if (sum(uncoded) > 0 && !isWordList) {
    const byGroup = levels.flatMap((level, at) =>
      given[at] ? [`${nameOf(level)} ${percent(uncoded[at]! / given[at])}`] : [],
    );
    const commonest = coding
      .filter(({ category, reason }) => category === null && reason !== FUNCTION_WORD)
      .map(({ label, count }) => `${quoted(label)} (${grouped(count)})`);
    warnings.push(
      `${percent(uncodedShare(tally))} of ${system}'s ${kind === "word" ? "content word" : kind}s are uncoded and count in no category: ${grouped(sum(uncoded))} of ` +
        `${grouped(sum(given))} (${listed(byGroup, 8)}). The commonest: ${listed(commonest, 8)}.`,
    );
  }
  const means = levels
    .flatMap((level, at) => (images[at]! >= 10 ? [{ level, mean: given[at]! / images[at]! }] : []))
    .sort((a, b) => a.mean - b.mean);
  const [fewest, most] = [means[0], means.at(-1)];
  // For texts, a finding compares the lengths.
  if (kind === "label" && fewest && most && most.mean > 1.1 * fewest.mean) {
    warnings.push(
      `${system} gives ${rowsOf(nameOf(most.level), noun)} ${most.mean.toFixed(1)} labels on average and ${rowsOf(nameOf(fewest.level), noun)} ` +
        `${fewest.mean.toFixed(1)}. Part of any gap in a category may reflect that, so compare shares as well as counts.`,
    );
  }
  return warnings;
}

export function describeCoding({ coding, counts, label }: Tally): string {
  const coded = coding.filter(({ category }) => category !== null).length;
  const labels =
    coded === coding.length
      ? counted(coded, `distinct ${label}`)
      : `${grouped(coded)} of the ${counted(coding.length, `distinct ${label}`)}`;
  return `${labels}, in ${counted(counts.length, "category", "categories")}`;
}
