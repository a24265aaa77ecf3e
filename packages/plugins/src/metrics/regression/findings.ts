import { counted, listed, percent, quoted } from "evenhand/plugin";
import { sampleStandardDeviation } from "simple-statistics";
import type { coefficientRows } from "../../shared/numbers/coefficients.js";
import { describeBound, estimatePhrase, SMALL_EFFECT } from "../../shared/numbers/precision.js";
import type { Term } from "../../shared/numbers/rows.js";
import { isClear } from "../../shared/results/comparisons.js";
import { excludesZero } from "../../shared/results/wording.js";

type Coefficient = ReturnType<typeof coefficientRows>[number] & { q: number | null };

interface Model {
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
  const { coefficients, terms, outcome, rows, rSquared, noun } = model;
  const findings = coefficients.map((row) => sentence(row, model));
  if (rSquared === null) return findings;
  const names = listed(terms.map(({ name }) => quoted(name)));
  return [
    `Across ${counted(rows.length, noun)}, ${names} ${terms.length > 1 ? "account" : "accounts"} for ${percent(Math.max(0, rSquared))} of the variation in ${quoted(outcome.name)}.`,
    ...findings,
  ];
}

function sentence(row: Coefficient, { coefficients, terms, outcome, rows, standardized }: Model): string {
  if (row.estimate === null) return `The part of ${quoted(row.term)} could not be estimated. ${row.reason}`;
  const term = terms.find(({ name, values }) =>
    "levels" in values ? values.levels.some((level) => name + level === row.term) : name === row.term,
  )!;
  const change =
    row.baseline === null
      ? `For one ${standardized ? "standard deviation" : "unit"} more of ${quoted(row.term)}`
      : `Where ${quoted(term.name)} is ${row.term.slice(term.name.length)} rather than ${row.baseline}`;
  const unit = standardized ? " standard deviations" : "";
  const others = terms.length > 1 ? ", with the other predictors held constant" : "";
  const lead = `${change}, ${quoted(outcome.name)} differs by ${estimatePhrase(row.estimate, row, unit)}${others}.`;
  if (isClear(row)) return `${lead} It is clearly ${row.estimate > 0 ? "higher" : "lower"}.`;
  if (excludesZero(row))
    return `${lead} Among ${coefficients.filter(({ p }) => p !== null).length} terms, that could be chance.`;
  const spreadOf = ({ values }: Term) =>
    "codes" in values ? 1 : sampleStandardDeviation(rows.map((at) => values[at]!));
  return describeBound(row) * spreadOf(term) <= SMALL_EFFECT * spreadOf(outcome)
    ? `${lead} Any real difference is at most ${describeBound(row)}${unit}.`
    : `${lead} That could be chance, and does not show that there is no link.`;
}
