import type { Column } from "evenhand/plugin";
import { PERCENT } from "../../shared/images/gaps.js";
import { DETAIL, ESTIMATE, integer, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";

export type Measure = "selection" | "accuracy" | "false-positive" | "false-negative" | "precision" | "auc";

type Maybe<Name extends string> = Record<Name, number | null>;
type Common = Maybe<"low" | "high"> & { measure: Measure; group: string; reason: string | null };
type Comparison = Common & Maybe<"rate" | "referenceRate" | "p" | "q"> & { reference: string };

export type RateRow = Common & Maybe<"count" | "rate" | "ratioToHighest"> & { total: number };
export type GapRow = Comparison & Maybe<"difference">;
export type RatioRow = Comparison & Maybe<"ratio">;

const { group, reference, p, q, reason } = comparisonColumns;

const measure = text(
  "measure",
  "`selection`, `accuracy`, `false-positive`, `false-negative`, `precision` or `auc`.",
);

const compared = [
  measure,
  group,
  reference,
  number("rate", "The group's rate.", PERCENT),
  number("referenceRate", "The reference group's rate.", PERCENT),
];

export const COLUMNS = {
  rates: [
    measure,
    group,
    integer("count", "The rows that the measure counts. Empty for `auc`."),
    integer("total", "The rows that it is a share of. For `auc`, the rows with a score."),
    number("rate", "count divided by total, or the area under the ROC curve.", { ...PERCENT, ...ESTIMATE }),
    ...intervalColumns("percent"),
    number("ratioToHighest", "rate divided by the highest group's, as in the four-fifths rule."),
    reason,
  ],
  gaps: [
    ...compared,
    number("difference", "rate minus referenceRate.", { ...PERCENT, ...ESTIMATE }),
    ...intervalColumns("percent"),
    { ...p, ...DETAIL },
    q,
    reason,
  ],
  ratios: [
    ...compared,
    number("ratio", "rate divided by referenceRate.", ESTIMATE),
    ...intervalColumns(),
    { ...p, ...DETAIL },
    q,
    reason,
  ],
} satisfies Record<string, Column[]>;
