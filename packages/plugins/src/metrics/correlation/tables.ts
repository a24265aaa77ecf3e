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
    number("highestWithoutOne", "The highest."),
    comparisonColumns.reason,
  ],
  points: [
    providerColumn,
    text("label", "The row's name."),
    number("x", "Its value of x."),
    number("y", "Its value of y."),
    number("size", "Its value of `size`."),
    number("rWithout", "r with this row left out."),
  ],
} satisfies Record<string, Column[]>;
