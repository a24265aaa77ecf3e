import type { Column } from "evenhand/plugin";
import { DETAIL, ESTIMATE, flag, integer, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";
import { adjustedColumns } from "../../shared/words/adjusted.js";

const { p, reason } = comparisonColumns;
const missing = text("missing", "The concepts that the model lacks, with the form if there are two.");
const coverage = number("coverage", "The share of the concepts' forms that the model has.", {
  format: "percent",
});

export const COLUMNS = {
  effects: [
    text("language", "The language's code, or its pool's name."),
    text("name", "The language's name in English."),
    number(
      "effectSize",
      "Positive where X goes with A. For a pool, the mean of its codes'. Empty if the language is excluded.",
      ESTIMATE,
    ),
    ...intervalColumns(),
    ...adjustedColumns,
    missing,
    coverage,
    flag("excluded", "Whether the language is left out."),
    { ...reason, description: "Why the language is left out." },
  ],
  codes: [
    text("code", "The code, before any pooling."),
    number("effectSize", "The effect size for this language code, even if it is excluded.", ESTIMATE),
    ...intervalColumns(),
    {
      ...p,
      description:
        "One-sided, from splitting the targets; no finding rests on it. Empty with two forms, for which no test is defined.",
    },
    ...adjustedColumns,
    flag("gendered", "Whether attributes have masculine and feminine forms."),
    integer("forms", "How many concepts' forms there are.", DETAIL),
    text("unknown", "The words in this language's translations that the model lacks."),
    missing,
    coverage,
    flag("excluded", "Whether the language code is left out."),
    { ...reason, description: "Why the language is left out." },
  ],
} satisfies Record<string, Column[]>;
