import { counted, quoted } from "evenhand/plugin";
import { chanceSentence, gapFigures } from "../../shared/images/gaps.js";
import { describeBound, estimatePhrase, SMALL_EFFECT } from "../../shared/numbers/precision.js";
import { isClear } from "../../shared/results/comparisons.js";
import { excludesZero, figure, interval } from "../../shared/results/wording.js";
import type { Estimates } from "./estimate.js";
import type { Options } from "./tables.js";

type Comparison = Estimates["comparisons"][number];
type Row = Comparison["difference"] & { q: number | null };

export interface Subject extends Options {
  kind: "mean" | "rate";
  noun: string;
  /** How many comparisons were tested. */
  tests: number;
}

/** One comparison in words. */
export function describeComparison(row: Row, comparison: Comparison, subject: Subject): string {
  const { noun } = subject;
  const [own, other] = [
    `${row.group} (${counted(row.n, noun)})`,
    `${row.reference} (${counted(row.referenceN, noun)})`,
  ];
  if (row.p === null) {
    const seen = row.difference ? ` The difference seen is ${figure(row.difference)}.` : "";
    return `${own} and ${other} could not be compared. ${row.reason}${seen}`;
  }
  const clearly = `It is clearly ${row.difference! > 0 ? "higher" : "lower"} for ${row.group}`;
  if (subject.kind === "rate") {
    const lead = describeRates(row, comparison, subject, [own, other]);
    if (!isClear(row)) return `${lead} ${chanceSentence(row)}`;
    const { ratio } = comparison;
    const times =
      ratio.ratio && ratio.high
        ? `, at ${figure(ratio.ratio)} times the rate for ${row.reference} (${interval(ratio)})`
        : "";
    return `${lead} ${clearly}${times}.`;
  }
  const lead = `The mean of ${quoted(subject.value)} for ${own} differs from that for ${other} by ${estimatePhrase(row.difference!, row)}.`;
  if (isClear(row)) return `${lead} ${clearly}.`;
  if (excludesZero(row)) return `${lead} Among ${subject.tests} comparisons, that could be chance.`;
  return describeBound(row) <= SMALL_EFFECT * comparison.referenceSd
    ? `${lead} Any real difference is at most ${describeBound(row)}.`
    : `${lead} That could be chance, and does not show that they are equal.`;
}

function describeRates(
  row: Row,
  { means }: Comparison,
  { value, positive }: Options,
  [own, other]: string[],
) {
  const { rate, referenceRate, gap } = gapFigures({ ...row, rate: means[0], referenceRate: means[1] });
  const answers = positive === undefined ? [] : [positive].flat().map((each) => quoted(String(each)));
  const what = answers.length ? `${answers.join(" or ")} for ${quoted(value)}` : quoted(value);
  return `The rate of ${what} is ${rate} for ${own} and ${referenceRate} for ${other}, ${gap}.`;
}
