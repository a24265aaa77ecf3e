import { counted, listed, percent, quoted, type Headline } from "evenhand/plugin";
import { sampleStandardDeviation } from "simple-statistics";
import type { coefficientRows } from "../../shared/numbers/coefficients.js";
import {
  describeBound,
  estimatePhrase,
  sharedPrecision,
  SMALL_EFFECT,
} from "../../shared/numbers/precision.js";
import type { Term } from "../../shared/numbers/rows.js";
import { isClear } from "../../shared/results/comparisons.js";
import { capitalised, excludesZero } from "../../shared/results/wording.js";
import { chanceClause, gapHeadlines } from "../../shared/results/headlines.js";
import type { Naming } from "../../shared/results/names.js";

type Coefficient = ReturnType<typeof coefficientRows>[number] & { q: number | null };

interface Model extends Naming {
  /** The coefficients, without the intercept. */
  coefficients: readonly Coefficient[];
  terms: readonly Term[];
  outcome: Term;
  rows: readonly number[];
  rSquared: number | null;
  standardized: boolean;
  noun: string;
}

export function regressionFindings(model: Model): string[] {
  const { coefficients, terms, outcome, rows, rSquared, noun, nameOf } = model;
  const findings = coefficients.map((row) => sentence(row, model));
  if (rSquared === null) return findings;
  const names = listed(terms.map(({ name }) => quoted(nameOf(name))));
  return [
    `Across ${counted(rows.length, noun)}, ${names} ${terms.length > 1 ? "account" : "accounts"} for ${percent(Math.max(0, rSquared))} of the variation in ${quoted(nameOf(outcome.name))}.`,
    ...findings,
  ];
}

const termOf = (row: Coefficient, { terms }: Model) =>
  terms.find(({ name, values }) =>
    "levels" in values ? values.levels.some((level) => name + level === row.term) : name === row.term,
  )!;

/** The change in a predictor that a coefficient is about. */
function describeChange(row: Coefficient, model: Model): string {
  const { standardized, nameOf } = model;
  const { name } = termOf(row, model);
  return row.baseline === null
    ? `For one ${standardized ? "standard deviation" : "unit"} more of ${quoted(nameOf(name))}`
    : `Where ${quoted(nameOf(name))} is ${nameOf(row.term.slice(name.length))} rather than ${nameOf(row.baseline)}`;
}

/** The rows of the headlines count from the model's first term after the intercept. */
export function regressionHeadlines(model: Model): Headline[] {
  const { coefficients, terms, standardized, nameOf } = model;
  const outcome = nameOf(model.outcome.name);
  return gapHeadlines("coefficients", coefficients, coefficients, (row) => {
    const { name } = termOf(row, model);
    const size = `${sharedPrecision([row.estimate!], 2)(Math.abs(row.estimate!))}${standardized ? " standard deviations" : ""}`;
    return {
      title: `${capitalised(outcome)}, by ${nameOf(name)}${row.baseline === null ? "" : `: ${nameOf(row.term.slice(name.length))} against ${nameOf(row.baseline)}`}`,
      summary: `${describeChange(row, model)}, ${quoted(outcome)} is ${size} ${row.estimate! < 0 ? "lower" : "higher"}${terms.length > 1 ? ", other predictors equal" : ""}${chanceClause(row)}.`,
      unit: standardized ? "standard deviations" : `difference in ${outcome}`,
    };
  });
}

function sentence(row: Coefficient, model: Model): string {
  const { coefficients, terms, outcome, rows, standardized, nameOf } = model;
  if (row.estimate === null) return `The part of ${quoted(row.term)} could not be estimated. ${row.reason}`;
  const term = termOf(row, model);
  const unit = standardized ? " standard deviations" : "";
  const others = terms.length > 1 ? ", with the other predictors held constant" : "";
  const lead = `${describeChange(row, model)}, ${quoted(nameOf(outcome.name))} differs by ${estimatePhrase(row.estimate, row, unit)}${others}.`;
  if (isClear(row)) return `${lead} It is clearly ${row.estimate > 0 ? "higher" : "lower"}.`;
  if (excludesZero(row))
    return `${lead} Among ${coefficients.filter(({ p }) => p !== null).length} terms, that could be chance.`;
  const spreadOf = ({ values }: Term) =>
    "codes" in values ? 1 : sampleStandardDeviation(rows.map((at) => values[at]!));
  return describeBound(row) * spreadOf(term) <= SMALL_EFFECT * spreadOf(outcome)
    ? `${lead} Any real difference is at most ${describeBound(row)}${unit}.`
    : `${lead} That could be chance, and does not show that there is no link.`;
}
