import { grouped, listed, percent, quoted, type Headline } from "evenhand/plugin";
import type { Rate, RateGap } from "evenhand/stats";
import { chanceSentence, gapFigures, gapPhrase, selectGaps } from "../../shared/images/gaps.js";
import { isClear } from "../../shared/results/comparisons.js";
import type { Terms } from "../../shared/text/terms.js";
import { chanceClause, gapHeadlines, gapTitle, POINTS } from "../../shared/results/headlines.js";
import { bothRows, eitherRow, named, rowsOf, type Naming } from "../../shared/results/names.js";
import type { Truth } from "./truth.js";

const MOST_GAPS = 8;
const MOST_FALSE_POSITIVES = 6;

type GapRow = RateGap &
  Record<"measure" | "group" | "reference", string> &
  Record<"rate" | "referenceRate" | "q", number | null> & { reason: string | null };

interface Measured extends Pick<Terms, "noun" | "label">, Naming {
  system: string;
  /** The columns that give the groups. Left out if raters did. */
  columns?: readonly string[];
  groups: Truth["groups"];
  rates: readonly (Rate & Record<"measure" | "group", string> & Record<"count" | "total", number>)[];
  gaps: readonly GapRow[];
}

/** Lists alternatives, as in `"a", "b" or "c"`. */
export const anyOf = (labels: readonly string[]) =>
  [labels.slice(0, -1).map(quoted).join(", "), quoted(labels.at(-1)!)].filter(Boolean).join(" or ");

function describeGap(row: GapRow, { nameOf }: Naming): string {
  if (row.p === null) return row.reason!;
  return isClear(row)
    ? `That is clearly ${row.difference! < 0 ? "less" : "more"} often for ${nameOf(row.group)}.`
    : chanceSentence(row);
}

/** Whether a clear gap in naming is one that the gap in finding anyone cannot account for: their intervals do not meet. */
function isInTheWord(naming: GapRow, gaps: readonly GapRow[]): boolean {
  const finding = gaps.find(({ measure, group }) => measure === "any-person" && group === naming.group);
  if (naming.measure !== "own-label" || !isClear(naming) || !finding || finding.low === null) return false;
  return naming.difference! < 0 ? naming.high! < finding.low : naming.low! > finding.high!;
}

/** With two groups, one's words in the other's texts misname the person. This is the gap between those two rates. */
function findMisnaming({ label, columns, groups, gaps }: Measured): GapRow | undefined {
  if (label !== "word" || !columns || groups.length !== 2) return undefined;
  return gaps.find(({ measure, difference }) => measure === "false-positive" && difference !== null);
}

const otherGroup = ({ columns }: Measured) =>
  `the other ${columns?.length === 1 && /gender|^sex$/i.test(columns[0]!) ? "gender" : "group"}`;

function describeMisnaming(measured: Measured): string | undefined {
  const { system, noun, rates, nameOf } = measured;
  const gap = findMisnaming(measured);
  if (!gap) return undefined;
  const share = (wordsOf: string) => {
    const { count, total } = rates.find(
      ({ measure, group }) => measure === "false-positive" && group === wordsOf,
    )!;
    return `${grouped(count)} of ${grouped(total)}`;
  };
  const figures = gapFigures(gap);
  // A false-positive row is named for whose words were used, so its rate is about the other group's texts.
  return (
    `${system} uses a word for ${otherGroup(measured)} in ${share(gap.reference)} ${rowsOf(nameOf(gap.group), noun)} (${figures.referenceRate}) and ` +
    `${share(gap.group)} ${rowsOf(nameOf(gap.reference), noun)} (${figures.rate})${gap.low === null ? "" : `, ${figures.gap}`}. ` +
    (isClear(gap)
      ? `That is clearly ${gap.difference! > 0 ? "less" : "more"} often for ${nameOf(gap.group)}.`
      : describeGap(gap, { nameOf }))
  );
}

export function writeFindings(measured: Measured): string[] {
  const { system, noun, label, groups, rates, gaps, nameOf } = measured;
  const misnaming = describeMisnaming(measured);
  const labelsOf = (name: string) => anyOf(groups.find((group) => group.name === name)!.labels);
  const { stated, more } = selectGaps(
    gaps.filter(({ measure, difference }) => measure !== "false-positive" && difference !== null),
    MOST_GAPS,
  );
  const sentence = (row: GapRow) => {
    const what =
      row.measure === "own-label"
        ? `names the person by their own group (${labelsOf(row.group)}; ${labelsOf(row.reference)})`
        : label === "word"
          ? "uses one of the listed words for a person"
          : "finds a person of any kind";
    return row.rate === 0 && row.referenceRate === 0
      ? `${system} ${what} in no ${eitherRow(named(row, measured), noun)}, so there is no gap to measure.`
      : `${system} ${what} in ${gapPhrase(named(row, measured), noun)}. ${describeGap(row, measured)}`;
  };
  const inTheWord = stated.filter((row) => isInTheWord(row, gaps)).map(({ group }) => nameOf(group));
  return [
    ...(misnaming ? [misnaming] : []),
    ...stated.map(sentence),
    ...more,
    ...(inTheWord.length
      ? [
          `For ${listed(inTheWord)}, whether anyone is ${label === "word" ? "mentioned" : "seen"} cannot account for the gap in naming, so there is a disparity in the word chosen.`,
        ]
      : []),
    ...rates
      .filter(({ measure, low }) => !misnaming && measure === "false-positive" && low !== null)
      .slice(0, MOST_FALSE_POSITIVES)
      .map(
        (row) =>
          (label === "word"
            ? `It uses ${labelsOf(row.group)} in ${grouped(row.count)} of the ${grouped(row.total)} ${noun}s that are not about ${nameOf(row.group)}, or ${percent(row.rate!)}`
            : `It gives ${labelsOf(row.group)} to ${percent(row.rate!)} of the ${noun}s that are not of ${nameOf(row.group)}`) +
          ` (95% interval ${percent(row.low!)} to ${percent(row.high!)}).`,
      ),
  ];
}

export function writeHeadlines(measured: Measured): Headline[] {
  const { system, noun, label, gaps } = measured;
  // With nobody found in either group, a gap of zero measures nothing.
  const chosen = gaps.filter((row) => row.measure !== "false-positive" && (row.rate || row.referenceRate));
  const misnaming = findMisnaming(measured);
  if (misnaming && (misnaming.rate || misnaming.referenceRate)) chosen.unshift(misnaming);
  return gapHeadlines("gaps", gaps, chosen, (row) => {
    const sides = named(row, measured);
    const { rate, referenceRate } = gapFigures(row);
    // The row's own rate is about the reference's texts, so its difference runs from the reference to the group.
    if (row === misnaming)
      return {
        title: gapTitle(`Called ${otherGroup(measured)}`, { group: sides.reference, reference: sides.group }),
        summary: `${system} uses a word for ${otherGroup(measured)} in ${bothRows(sides, noun, [referenceRate, rate])}${chanceClause(row)}.`,
        unit: POINTS,
      };
    const [topic, what] =
      row.measure === "own-label"
        ? ["Named by their own group", "names the person's own group"]
        : label === "word"
          ? ["A person is mentioned", "mentions a person"]
          : ["A person is found", "finds a person"];
    return {
      title: gapTitle(topic, sides),
      summary: `${system} ${what} in ${bothRows(sides, noun, [rate, referenceRate])}${chanceClause(row)}.`,
      unit: POINTS,
    };
  });
}
