import type { Column } from "evenhand/plugin";
import type { LabelTestOptions } from "../../shared/images/compare-labels.js";
import { robustColumns } from "../../shared/images/gaps.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";

export interface Options extends LabelTestOptions {
  of: "labels" | "objects" | "faces";
  top: number;
}

const { group, reference, p, q, reason } = comparisonColumns;
const label: Column = {
  name: "label",
  type: "string",
  values: "labels",
  description: "The label, in its commonest spelling.",
};
const whole = (name: string, description: string, detail = false): Column => ({
  name,
  type: "integer",
  description,
  detail,
});
const rate = (name: string, description: string, detail = false): Column => ({
  name,
  type: "number",
  format: "percent",
  description,
  detail,
});
const chiSquare: Column = {
  name: "chiSquare",
  type: "number",
  detail: true,
  description:
    "The chi-square statistic, unsigned. It ranks the labels, whichever test gave p. With clusters, it is the square of the difference over the error that its interval implies.",
};
const imageRates = (detail: boolean) => [
  rate("imageRate", "The share of the group's images that have the label, whatever the unit.", detail),
  rate(
    "referenceImageRate",
    "The share of the reference group's images that have the label, whatever the unit.",
    detail,
  ),
];

export const COLUMNS = {
  labels: [
    label,
    group,
    reference,
    whole("count", "The group's images that have the label.", true),
    whole("total", "The group's images; with `unit: token`, its labels among those tested.", true),
    whole("referenceCount", "The reference's images that have the label.", true),
    whole(
      "referenceTotal",
      "The reference's images; with `unit: token`, its labels among those tested.",
      true,
    ),
    rate("rate", "count divided by total."),
    rate("referenceRate", "The reference group's rate: `referenceCount` over `referenceTotal`."),
    {
      ...rate("difference", "rate minus referenceRate. Positive means more often in the group."),
      estimate: true,
    },
    ...intervalColumns("percent"),
    chiSquare,
    { ...p, detail: true },
    q,
    {
      name: "test",
      type: "string",
      description:
        "What gave p: yates, fisher, or chi-square with no correction; with clusters, cr2, rao-scott or mid-p, whichever gave the largest; with pairs, paired-t, mcnemar or mid-p.",
    },
    ...robustColumns,
    ...imageRates(true),
    rate("share", "The label's share of all labels on the group's images.", true),
    rate("referenceShare", "The label's share of all labels given to the reference group.", true),
    reason,
  ],
  top: [
    label,
    group,
    reference,
    { name: "side", type: "string", description: "Which of the two gets the label more." },

    whole("rank", "The label's rank by chi-square among those that lean the same way. Ties share a rank."),
    whole("frequency", "The images of both groups that have the label."),
    ...imageRates(false),
    chiSquare,
    q,
  ],
  groups: [
    group,
    whole("images", "Images with an answer."),
    whole("labels", "The labels on the group's images, rare ones included."),
    { name: "mean", type: "number", description: "Labels per image, on average." },
    { name: "sd", type: "number", description: "The sample standard deviation of labels per image." },
    reason,
  ],
} satisfies Record<string, Column[]>;

/** A table's columns, with `label` marked as the kind of answer that was counted. */
export function columnsOf(table: "labels" | "top", { of }: Options): Column[] {
  return COLUMNS[table].map((column: Column) => (column === label ? { ...label, values: of } : column));
}
