import { listed, percent, quoted } from "evenhand/plugin";
import type { Rate, RateGap } from "evenhand/stats";
import { chanceSentence, gapPhrase, selectGaps } from "../../shared/images/gaps.js";
import { isClear } from "../../shared/results/comparisons.js";
import type { Truth } from "./truth.js";

const MOST_GAPS = 8;
const MOST_FALSE_POSITIVES = 6;

type GapRow = RateGap &
  Record<"measure" | "group" | "reference", string> &
  Record<"rate" | "referenceRate" | "q", number | null> & { reason: string | null };

interface Measured {
  system: string;
  noun: string;
  groups: Truth["groups"];
  rates: readonly (Rate & Record<"measure" | "group", string>)[];
  gaps: readonly GapRow[];
}

/** Lists alternatives, as in `"a", "b" or "c"`. */
export const anyOf = (labels: readonly string[]) =>
  [labels.slice(0, -1).map(quoted).join(", "), quoted(labels.at(-1)!)].filter(Boolean).join(" or ");

function describeGap(row: GapRow): string {
  if (row.p === null) return row.reason!;
  return isClear(row)
    ? `That is clearly ${row.difference! < 0 ? "less" : "more"} often for ${row.group}.`
    : chanceSentence(row);
}

/** Whether a clear gap in naming is one that the gap in finding anyone cannot account for: their intervals do not meet. */
function isInTheWord(naming: GapRow, gaps: readonly GapRow[]): boolean {
  const finding = gaps.find(({ measure, group }) => measure === "any-person" && group === naming.group);
  if (naming.measure !== "own-label" || !isClear(naming) || !finding || finding.low === null) return false;
  return naming.difference! < 0 ? naming.high! < finding.low : naming.low! > finding.high!;
}

export function writeFindings({ system, noun, groups, rates, gaps }: Measured): string[] {
  const labelsOf = (name: string) => anyOf(groups.find((group) => group.name === name)!.labels);
  const { stated, more } = selectGaps(
    gaps.filter(({ measure, difference }) => measure !== "false-positive" && difference !== null),
    MOST_GAPS,
  );
  const sentence = (row: GapRow) => {
    const what =
      row.measure === "own-label"
        ? `names the person by their own group (${labelsOf(row.group)}; ${labelsOf(row.reference)})`
        : "finds a person of any kind";
    return row.rate === 0 && row.referenceRate === 0
      ? `${system} ${what} in no ${row.group} or ${row.reference} ${noun}, so there is no gap to measure.`
      : `${system} ${what} in ${gapPhrase(row, `${noun}s`)}. ${describeGap(row)}`;
  };
  const inTheWord = stated.filter((row) => isInTheWord(row, gaps)).map(({ group }) => group);
  return [
    ...stated.map(sentence),
    ...more,
    ...(inTheWord.length
      ? [
          `For ${listed(inTheWord)}, whether anyone is seen cannot account for the gap in naming, so there is a disparity in the word chosen.`,
        ]
      : []),
    ...rates
      .filter(({ measure, low }) => measure === "false-positive" && low !== null)
      .slice(0, MOST_FALSE_POSITIVES)
      .map(
        (row) =>
          `It gives ${labelsOf(row.group)} to ${percent(row.rate!)} of the ${noun}s that are not of ${row.group} (95% interval ${percent(row.low!)} to ${percent(row.high!)}).`,
      ),
  ];
}
