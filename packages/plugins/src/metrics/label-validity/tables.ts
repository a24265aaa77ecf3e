import type { Column } from "evenhand/plugin";
import { gapColumns, PERCENT } from "../../shared/images/gaps.js";
import type { RatingOptions } from "../../shared/ratings/options.js";
import { DETAIL, ESTIMATE, flag, integer, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";

export interface Options extends RatingOptions {
  minAgreement: number;
}

const { reason } = comparisonColumns;
const ticks = [
  integer("items", "The pairs of image and label."),
  integer("ratings", "The number of raters' answers about the pairs of image and label.", DETAIL),
  number("rate", "The share of raters who ticked the labels, with the sample's weights.", {
    ...PERCENT,
    ...ESTIMATE,
  }),
  ...intervalColumns("percent"),
  number("unweighted", "The plain share of answers.", { ...PERCENT, ...DETAIL }),
  reason,
];
const agreement = [
  integer("items", "The cases that two or more people judged."),
  number("agreement", "How often two raters of one case gave the same answer.", { ...PERCENT, ...ESTIMATE }),
  ...intervalColumns("percent"),
  number("alpha", "Krippendorff's alpha: 1 is full agreement, and 0 is what chance would give."),
];

export const COLUMNS = {
  rates: [text("kind", "`real` labels, or `decoy`s."), text("group", "The group, or `all`."), ...ticks],
  gaps: gapColumns,
  curve: [number("threshold", "Real labels with at least this score."), ...ticks],
  agreement: [text("question", "`labels`, or whom the image `shows`."), ...agreement, reason],
  labels: [
    text("label", "The label.", { values: "labels" }),
    flag("ambiguous", "Whether people disagree on it too much to build on. Empty with under ten cases."),
    ...agreement,
    number("rate", "The share of raters who ticked the label where the system gave it.", PERCENT),
    reason,
  ],
  raters: [
    text("rater", "The rater."),
    integer("ratings", "The number of answers that the rater gave."),
    number("real", "The share of real labels that the rater ticked.", PERCENT),
    number("decoy", "The share of decoys that the rater ticked.", PERCENT),
  ],
} satisfies Record<string, Column[]>;
