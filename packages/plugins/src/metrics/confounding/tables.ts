import type { Column, Table } from "evenhand/plugin";
import { PERCENT } from "../../shared/images/gaps.js";
import { providerColumn } from "../../shared/numbers/coefficients.js";
import { DETAIL, ESTIMATE, flag, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";

export interface Options {
  control: string;
  found: string;
  group?: string | string[];
  margin: number;
  minCount: number;
}

export const NUMBERS = ["rate", "referenceRate", "difference", "low", "high", "q"] as const;
/** The groups' sizes, which a table of labels need not have. */
export const TOTALS = ["total", "referenceTotal"] as const;

/** Whether a table is one of tested labels, and not of images. */
export const isTested = (table: Table) =>
  ["label", "group", "reference", ...NUMBERS].every((name) => table.has(name));

const { group, reference, q, reason } = comparisonColumns;

const withInterval = (name: string, description: string, more: Partial<Column> = {}) => [
  number(name, description, more),
  number(`${name}Low`, `The lower end of the 95% interval of ${name}.`, { ...more, ...DETAIL }),
  number(`${name}High`, `The upper end of the 95% interval of ${name}.`, { ...more, ...DETAIL }),
];

export const COLUMNS = {
  labels: [
    { ...providerColumn, ...DETAIL },
    text("label", "The label.", { values: "labels" }),
    group,
    { ...reference, ...DETAIL },
    text(
      "verdict",
      "`suspect`: biased in the control set. `real`: biased there, but the found gap is far beyond it. `clear`: its bias is within the margin, and cannot account for a found gap. Otherwise `untested`.",
    ),
    flag("differs", "Whether the found set shows a clear difference."),
    flag("beyond", "Whether that difference is real: more than the control set's bias can account for."),
    number("rate", "The group's rate in the found set.", { ...PERCENT, ...DETAIL }),
    number("referenceRate", "The reference group's rate in the found set.", { ...PERCENT, ...DETAIL }),
    number("difference", "The gap in the found set.", { ...PERCENT, ...ESTIMATE }),
    ...intervalColumns("percent"),
    { ...q, ...DETAIL },
    number("controlDifference", "The gap in the control set.", PERCENT),
    number("controlLow", "The lower end of the control gap's 95% interval.", { ...PERCENT, ...DETAIL }),
    number("controlHigh", "The upper end of the control gap's 95% interval.", { ...PERCENT, ...DETAIL }),
    number("controlQ", "The q-value of the gap in the control set.", { format: "p", ...DETAIL }),
    ...withInterval("excess", "The found gap minus the control gap.", PERCENT),
    ...withInterval("ratio", "The group's rate over the reference's, in the found set.", DETAIL),
    ...withInterval("controlRatio", "The group's rate over the reference's, in the control set.", DETAIL),
    ...withInterval("relativeRatio", "The found set's ratio over the control set's. At 1 they are the same."),
    text("advice", "What to do with this label."),
    { ...reason, ...DETAIL },
  ],
} satisfies Record<string, Column[]>;
