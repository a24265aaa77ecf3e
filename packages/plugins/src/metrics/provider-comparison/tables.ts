import type { Column } from "evenhand/plugin";
import { DETAIL, ESTIMATE, integer, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";

export interface Options {
  by: "category" | "label";
  top: number;
  floors: number[];
  caps: number[];
}

type Maybe<Name extends string> = Record<Name, number | null>;

export type Disparity = Record<"category" | "measure" | "group" | "reference" | "provider", string> &
  Maybe<"floor" | "cap" | "disparity" | "low" | "high"> & { reason: string | null };
export type Paired = Disparity & { other: string } & Maybe<"otherDisparity" | "difference" | "p">;

const { group, reference, p, q, reason } = comparisonColumns;
const subject = [
  text("category", "The category, or with `by: label`, the label."),
  text("measure", "`count`: labels per image. `share`: their share of all the system's labels."),
  group,
  { ...reference, ...DETAIL },
  text("provider", "The system."),
];
const setting = [
  number("floor", "The score floor, if one was applied."),
  integer("cap", "The most labels per image, if that was limited."),
];
const paired = [
  text("other", "The system that `provider` is compared with."),
  number("disparity", "The system's gap: the group minus the reference."),
  number("otherDisparity", "The other system's gap: the group minus the reference."),
  number("difference", "disparity minus otherDisparity.", ESTIMATE),
  ...intervalColumns(),
  { ...p, ...DETAIL },
];

export const COLUMNS = {
  differences: [...subject, ...paired, q, reason],
  sensitivity: [...subject, ...setting, ...paired, reason],
  disparities: [
    ...subject,
    ...setting,
    number("disparity", "The group minus the reference.", ESTIMATE),
    ...intervalColumns(),
    reason,
  ],
} satisfies Record<string, Column[]>;
