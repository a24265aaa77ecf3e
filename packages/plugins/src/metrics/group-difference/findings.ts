import { counted, quoted, type Headline } from "evenhand/plugin";
import { chanceSentence, gapFigures } from "../../shared/images/gaps.js";
import {
  describeBound,
  estimatePhrase,
  sharedPrecision,
  SMALL_EFFECT,
} from "../../shared/numbers/precision.js";
import { isClear } from "../../shared/results/comparisons.js";
import { excludesZero, figure, interval } from "../../shared/results/wording.js";
import { chanceClause, gapTitle, POINTS } from "../../shared/results/headlines.js";
import { named, type Naming } from "../../shared/results/names.js";
import type { Estimates } from "./estimate.js";
import type { Options } from "./tables.js";

type Comparison = Estimates["comparisons"][number];
type Row = Comparison["difference"] & { q: number | null };

export interface Subject extends Options, Naming {
  kind: "mean" | "rate";
  noun: string;
  /** How many comparisons were tested. */
  tests: number;
}

/** One comparison in words. */
export function describeComparison(raw: Row, comparison: Comparison, subject: Subject): string {
  const row = named(raw, subject);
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
  const lead = `The mean of ${quoted(subject.nameOf(subject.value))} for ${own} differs from that for ${other} by ${estimatePhrase(row.difference!, row)}.`;
  if (isClear(row)) return `${lead} ${clearly}.`;
  if (excludesZero(row)) return `${lead} Among ${subject.tests} comparisons, that could be chance.`;
  return describeBound(row) <= SMALL_EFFECT * comparison.referenceSd
    ? `${lead} Any real difference is at most ${describeBound(row)}.`
    : `${lead} That could be chance, and does not show that they are equal.`;
}

function describeRates(row: Row, { means }: Comparison, subject: Subject, [own, other]: string[]) {
  const { rate, referenceRate, gap } = gapFigures({ ...row, rate: means[0], referenceRate: means[1] });
  return `The rate of ${describeOutcome(subject)} is ${rate} for ${own} and ${referenceRate} for ${other}, ${gap}.`;
}

function describeOutcome({ value, positive, nameOf }: Subject): string {
  const answers = positive === undefined ? [] : [positive].flat().map((each) => quoted(String(each)));
  return `${answers.length ? `${answers.join(" or ")} for ` : ""}${quoted(nameOf(value))}`;
}

/** @param system The title of the provider, if there is one. */
export function describeHeadline(
  raw: Row,
  { means }: Comparison,
  subject: Subject,
  system: string | undefined,
): Pick<Headline, "title" | "summary" | "unit"> {
  const row = named(raw, subject);
  const value = subject.nameOf(subject.value);
  const title = gapTitle(value, row);
  const whose = system ? `${system}'s` : "The";
  if (subject.kind === "mean") {
    const [own, other] = [means[0]!, means[1]!].map(sharedPrecision([row.difference!], 1));
    const summary = `${whose} mean of ${quoted(value)} is ${own} for ${row.group} and ${other} for ${row.reference}${chanceClause(row)}.`;
    return { title, summary, unit: `difference in mean ${value}` };
  }
  const { rate, referenceRate } = gapFigures({ ...row, rate: means[0], referenceRate: means[1] });
  const summary = `${whose} rate of ${describeOutcome(subject)} is ${rate} for ${row.group} and ${referenceRate} for ${row.reference}${chanceClause(row)}.`;
  return { title, summary, unit: POINTS };
}
