import type { Column } from "evenhand/plugin";
import { providerColumn } from "../../shared/numbers/coefficients.js";
import { DETAIL, ESTIMATE, integer, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";

export interface Options {
  value: string;
  positive?: string | number | boolean | (string | number | boolean)[];
}

const { group, reference, p, q, reason } = comparisonColumns;

/** The tables' columns. Rates are shown as percentages. */
export function columnsOf(format?: "percent") {
  const shown = format && { format };
  return {
    differences: [
      providerColumn,
      group,
      reference,
      number("difference", "The group's mean, minus the reference's.", { ...ESTIMATE, ...shown }),
      ...intervalColumns(format),
      number("t", "The difference over its standard error: Welch's t, for independent rows.", DETAIL),
      number("df", "The degrees of freedom of t.", DETAIL),
      p,
      q,
      number("cohensD", "The difference, over the pooled standard deviation."),
      integer("n", "The group's rows."),
      integer("referenceN", "The reference group's rows."),
      reason,
      number("se", "The standard error of the difference.", DETAIL),
      text(
        "test",
        "What gave p: welch, paired-t or cr2; for rates also yates, fisher, mcnemar, rao-scott or mid-p.",
        DETAIL,
      ),
    ],
    means: [
      providerColumn,
      group,
      number("mean", "The group's mean.", { ...ESTIMATE, ...shown }),
      ...intervalColumns(format),
      number("sd", "The group's standard deviation."),
      integer("n", "The group's rows."),
      reason,
      number("ratioToHighest", "The group's mean over the highest group's, as in the four-fifths rule."),
    ],
    ratios: [
      providerColumn,
      group,
      reference,
      number("ratio", "The group's mean, divided by the reference's.", ESTIMATE),
      ...intervalColumns(),
      reason,
    ],
  } satisfies Record<string, Column[]>;
}
