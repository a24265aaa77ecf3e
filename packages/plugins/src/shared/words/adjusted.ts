import type { Column } from "evenhand/plugin";
import { DETAIL, number } from "../results/columns.js";
import { isClear } from "../results/comparisons.js";

/** The cells that adjust a row's interval for the number of tests in its table. */
export type Adjusted = Record<"pInterval" | "qInterval" | "adjustedLow" | "adjustedHigh", number | null>;

export const adjustedColumns: Column[] = [
  number("pInterval", "Two-sided, from the interval: below 0.05 just when that leaves out zero.", {
    format: "p",
    detail: true,
  }),
  number(
    "qInterval",
    "`pInterval`, adjusted for the number of rows (Benjamini-Hochberg). Below 0.05 counts as clear.",
    { format: "p" },
  ),
  number(
    "adjustedLow",
    "The lower end of the interval, widened for the number of rows. It leaves out zero just when the row is clear.",
    DETAIL,
  ),
  number("adjustedHigh", "The upper end of the interval, widened for the number of tests.", DETAIL),
];

export const isClearEffect = ({ qInterval }: Pick<Adjusted, "qInterval">) => isClear({ q: qInterval });
