import type { Column, OptionSchema } from "evenhand/plugin";
import type { LinearFit, TEstimate } from "evenhand/stats";
import { ESTIMATE, number, text } from "../results/columns.js";
import { comparisonColumns, intervalColumns } from "../results/comparisons.js";
import type { toPredictor, Term } from "./rows.js";

export const providerColumn = text(
  "provider",
  "Whose rows these are, where the table has several providers'.",
);

export type Errors = "robust" | "model";

export const errorsOption: OptionSchema = {
  enum: ["robust", "model"],
  default: "robust",
  description:
    "Standard errors that allow for unequal spread (HC2), or those that the model itself implies, as most papers report. With a dataset's `cluster`, both are cluster-robust (CR2).",
};

export const COEFFICIENTS: Column[] = [
  text("term", "The column, followed by the level if it is categorical, as R names it."),
  text("baseline", "The level that a categorical term is compared with."),
  number(
    "estimate",
    "The change in the outcome per unit of the term, with the others held constant.",
    ESTIMATE,
  ),
  ...intervalColumns(),
  number("se", "The coefficient's standard error."),
  number("t", "estimate divided by se."),
  {
    ...comparisonColumns.p,
    description: "How often chance alone would give an estimate this far from zero.",
  },
  comparisonColumns.reason,
];

export function coefficientRows(
  fit: LinearFit,
  terms: readonly Term[],
  predictors: readonly ReturnType<typeof toPredictor>[],
  { withDf = false, hasClusters = false } = {},
) {
  const cause =
    fit.df < 1
      ? "There are too few rows."
      : fit.rSquared < 1 - 1e-12
        ? `It is constant, or collinear with other terms${hasClusters ? ", or it rests on a single cluster" : ""}.`
        : "The outcome is constant, or is fitted exactly.";
  const row = (term: string, baseline: string | null, found: TEstimate | null) => {
    const { estimate = null, low = null, high = null, se = null, t = null, p = null } = found ?? {};
    return {
      term,
      baseline,
      estimate,
      low,
      high,
      se,
      t,
      p,
      reason: found ? null : cause,
      ...(withDf && { df: found?.df ?? null }),
    };
  };
  return [
    row("(Intercept)", null, fit.intercept),
    ...terms.flatMap(({ name }, at) => {
      const { names } = predictors[at]!;
      if (!names) return [row(name, null, fit.coefficient(at))];
      return names.length < 2
        ? [row(name, null, null)]
        : names.slice(1).map((level, index) => row(name + level, names[0]!, fit.coefficient(at, index + 1)));
    }),
  ];
}
