import type { Column } from "evenhand/plugin";
import { ESTIMATE, integer, number } from "./columns.js";
import { comparisonColumns, intervalColumns } from "./comparisons.js";

export const correlationColumns = (what: string, rows: string): Column[] => [
  integer("n", rows),
  number("r", what, ESTIMATE),
  ...intervalColumns(),
  {
    ...comparisonColumns.p,
    description: "How often chance alone would give a correlation this far from zero.",
  },
];

export function correlationCells(
  n: number,
  result: { r: number; low: number | null; high: number | null; p: number } | null,
) {
  const reason = !result
    ? "There are too few rows, or one side does not vary."
    : result.low === null
      ? "There are too few rows for an interval."
      : null;
  return {
    n,
    r: result?.r ?? null,
    low: result?.low ?? null,
    high: result?.high ?? null,
    p: result?.p ?? null,
    reason,
  };
}
