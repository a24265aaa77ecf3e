import type { Column } from "evenhand/plugin";
import { providerColumn } from "../../shared/numbers/coefficients.js";
import { DETAIL, integer, number, text } from "../../shared/results/columns.js";
import { comparisonColumns } from "../../shared/results/comparisons.js";
import { correlationColumns } from "../../shared/results/correlation-table.js";

export const COLUMNS = {
  correlation: [
    providerColumn,
    ...correlationColumns("The correlation, from -1 to 1.", "The rows with every value."),
    integer("df", "The degrees of freedom of p.", DETAIL),
    number("lowestWithoutOne", "The lowest r that leaving out one row gives."),
    number("highestWithoutOne", "The highest r that leaving out one row gives."),
    comparisonColumns.reason,
  ],
  points: [
    providerColumn,
    text("label", "The row's name."),
    number("x", "The row's value of x."),
    number("y", "The row's value of y."),
    number("xAdjusted", "With controls, x less what they predict of it.", DETAIL),
    number("yAdjusted", "With controls, y less what they predict of it.", DETAIL),
    number("size", "The row's value in the `size` column."),
    number("rWithout", "r with this row left out."),
  ],
} satisfies Record<string, Column[]>;
