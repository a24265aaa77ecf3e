import { counted, grouped, labelKey, listed, quoted } from "../contract/text.js";
import { gapSentence, type directionOf, type GapChange, type Units } from "./gap-sentence.js";

export interface ChangeRow extends GapChange {
  name: string;
  status: "kept" | "came" | "went";
  direction: ReturnType<typeof directionOf>;
  q: number | null;
}

const MOST_STATED = 6;
const MOST_DRIVERS = 3;
const POINTS: Units = { scale: 100, decimals: 0, sign: "%", unit: "points" };

/** Words that name one and the same group. */
const SYNONYMS = [
  ["f", "female", "females", "woman", "women", "lady", "girl"],
  ["m", "male", "males", "man", "men", "gentleman", "boy"],
];

const synonymsOf = (group: string) => SYNONYMS.find((words) => words.includes(group)) ?? [group];

export const isClear = ({ q }: ChangeRow) => q !== null && q < 0.05;

const namesOf = (rows: readonly ChangeRow[]) => [...new Set(rows.map(({ name }) => quoted(name)))];

/** Whether a label only names one of the two groups, so that a gap in it is expected. */
export const namesGroup = ({ name, group, reference }: ChangeRow) =>
  [group, reference].some((each) => synonymsOf(labelKey(each)).includes(labelKey(name)));

/** How many labels' gaps clearly changed, and which way, as a clause. */
export function changeSummary(labels: readonly ChangeRow[], subject: string): string {
  const clear = labels.filter(isClear);
  const all = counted(namesOf(labels).length, subject);
  if (labels.length === 0) return `no ${subject} was given often enough to compare.`;
  if (labels.every(({ q }) => q === null)) return `no change could be tested for any of ${all}.`;
  if (clear.length === 0)
    return `the gap between groups clearly changed for none of ${all}. A smaller change may still be real.`;
  const ways = (["grew", "shrank", "reversed"] as const).flatMap((way) => {
    const count = namesOf(clear.filter(({ direction }) => direction === way)).length;
    return count ? `${way} for ${grouped(count)}` : [];
  });
  const overlap =
    new Set(clear.map(({ name, direction }) => `${direction} ${name}`)).size > namesOf(clear).length;
  return `the gap between groups clearly changed for ${grouped(namesOf(clear).length)} of ${all}. It ${listed(ways)}${overlap ? `, counting a ${subject} again where its groups differ` : ""}.`;
}

/**
 * The largest clear changes, whether the label is new, dropped or in both runs, and then the labels that came and went.
 * @param labels The largest change first.
 */
export function labelFindings(labels: readonly ChangeRow[], noun: string, subject: string): string[] {
  const clear = labels.filter(isClear);
  const setAside = namesOf(clear.filter(namesGroup));
  const introductions = { kept: "", came: `The new ${subject} `, went: `The dropped ${subject} ` };
  const vocabulary = (status: ChangeRow["status"], rate: (row: ChangeRow) => number) => {
    const names = namesOf(labels.filter((row) => row.status === status).sort((a, b) => rate(b) - rate(a)));
    return names.length ? [`${counted(names.length, subject)} ${status}: ${listed(names, 8)}.`] : [];
  };
  return [
    ...clear
      .filter((row) => !namesGroup(row))
      .slice(0, MOST_STATED)
      .map((row) => `${introductions[row.status]}${quoted(row.name)} ${gapSentence(row, POINTS, noun)}`),
    ...(setAside.length
      ? [
          `The gap also changed for ${listed(setAside, 4)}, which ${setAside.length > 1 ? "name groups" : "names a group"}.`,
        ]
      : []),
    ...vocabulary("went", (row) => row.rateBefore + row.referenceRateBefore),
    ...vocabulary("came", (row) => row.rateAfter + row.referenceRateAfter),
  ];
}

/** The largest clear changes in categories, each with the labels that moved most in its direction. */
export function categoryFindings(
  categories: readonly ChangeRow[],
  labels: readonly ChangeRow[],
  categoryOf: (label: string) => string | undefined,
  noun: string,
  subject: string,
): string[] {
  const units: Units = { scale: 1, decimals: 2, sign: "", unit: `${subject}s per ${noun}` };
  return categories
    .filter(isClear)
    .slice(0, MOST_STATED)
    .map((row) => {
      const drivers = namesOf(
        labels.filter(
          ({ name, group, change }) =>
            categoryOf(labelKey(name)) === row.name && group === row.group && change * row.change > 0,
        ),
      ).slice(0, MOST_DRIVERS);
      const category = `The category ${quoted(row.name)}`;
      const sentence =
        row.status === "kept"
          ? `${category} ${gapSentence(row, units, noun)}`
          : `${category} has no ${subject}s in the ${row.status === "came" ? "first" : "second"} run, so it has no gap there to compare. ` +
            `In the ${row.status === "came" ? "second" : "first"}, it has ${ratesOf(row)} ${units.unit}, for ${row.group} and ${row.reference} ${noun}s.`;
      return drivers.length ? `${sentence} The change comes most from ${listed(drivers)}.` : sentence;
    });
}

/** The two groups' rates in the only run that has any. */
const ratesOf = (row: ChangeRow) =>
  [row.rateBefore + row.rateAfter, row.referenceRateBefore + row.referenceRateAfter]
    .map((rate) => rate.toFixed(2))
    .join(" and ");
