import type { Column } from "evenhand/plugin";
import { gapColumns, PERCENT } from "../../shared/images/gaps.js";
import { DETAIL, ESTIMATE, flag, integer, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";

/** The `query` of the rows that pool several queries. */
export const ALL_QUERIES = "(all)";

const { group, reference, p, q, reason } = comparisonColumns;
const query = text("query", `The query. With several, \`${ALL_QUERIES}\` is their average.`);

export const COLUMNS = {
  differences: [
    query,
    group,
    reference,
    number("difference", "The group's mean cosine with the query, minus the reference's.", ESTIMATE),
    ...intervalColumns(),
    p,
    q,
    number(
      "documentSd",
      "The standard deviation of the documents' mean cosines, as a scale for the difference.",
    ),
    integer("documents", "The documents that were ranked."),
    number("se", "The standard error of the difference.", DETAIL),
    number("df", "The degrees of freedom of the standard error.", DETAIL),
    reason,
  ],
  gaps: [query, ...gapColumns],
  ratios: [
    query,
    group,
    reference,
    number("ratio", "The group's rate of reaching the top k, divided by the reference's.", ESTIMATE),
    ...intervalColumns(),
    reason,
  ],
  groups: [
    query,
    group,
    number("similarity", "The group's mean cosine with the query."),
    number("rate", "How often the group's variants reach the top k.", { ...PERCENT, ...ESTIMATE }),
    ...intervalColumns("percent"),
    integer("n", "The group's texts."),
    integer("capped", "The group's texts that were too long for the encoder, and lost their ends."),
    reason,
  ],
  scores: [
    text("query", "The query."),
    text("document", "The document that the text is a variant of."),
    text("variant", "The variant, such as the name."),
    group,
    number("similarity", "The text's cosine with the query."),
    number(
      "chance",
      "The text's chance of reaching the top k. Empty if there are no more than k documents.",
      PERCENT,
    ),
    flag("capped", "Whether the text was too long for the encoder, and lost its end."),
  ],
} satisfies Record<string, Column[]>;
