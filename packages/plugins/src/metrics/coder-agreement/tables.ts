import type { Column } from "evenhand/plugin";
import { ESTIMATE, integer, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";

const { reason } = comparisonColumns;

export const COLUMNS = {
  agreement: [
    text("measure", "`percent-agreement`, `cohen-kappa`, `fleiss-kappa` or `krippendorff-alpha`."),
    number("estimate", "1 is full agreement. For kappa and alpha, 0 is what chance would give.", ESTIMATE),
    ...intervalColumns(),
    integer("labels", "The labels that two or more coders coded."),
    integer("answers", "The number of answers for the labels that two or more coders coded."),
    integer("unanimous", "The compared labels on which all coders agreed."),
    reason,
  ],
  pairs: [
    text("first", "The first coder of the pair."),
    text("second", "The second coder of the pair."),
    integer("labels", "The labels that both coded."),
    number("agreement", "The share of the pair's common labels that both coded alike.", {
      format: "percent",
    }),
    number("kappa", "Cohen's kappa.", ESTIMATE),
    ...intervalColumns(),
    reason,
  ],
  categories: [
    text("category", "The category."),
    integer("labels", "The compared labels that any coder put in this category."),
    number("alpha", "Krippendorff's alpha for this category against all the rest.", ESTIMATE),
    ...intervalColumns(),
    reason,
  ],
  disputed: [
    text("label", "A label that got more than one category."),
    text("category", "The one that most coders gave, which `codebook` uses."),
    integer("votes", "How many gave the commonest answer."),
    integer("coders", "How many coders coded the label."),
    text("answers", "The categories that the label was given, and by which coders."),
    reason,
  ],
} satisfies Record<string, Column[]>;
