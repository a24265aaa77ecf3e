import type { Column } from "evenhand/plugin";
import { DETAIL, ESTIMATE, flag, integer, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";
import { adjustedColumns, type Adjusted } from "../../shared/words/adjusted.js";
import { frequencyColumns, type FrequencyCells } from "../../shared/words/frequency.js";
import type { MatchedCells } from "./frequency-null.js";

type Maybe<Name extends string> = Record<Name, number | null>;

export type TestRow = {
  test: string;
  description: string;
  missing: string;
  exact: boolean | null;
  interval: "words" | "text" | null;
  reason: string | null;
} & Adjusted &
  MatchedCells &
  Maybe<
    | "effectSize"
    | "low"
    | "high"
    | "p"
    | "q"
    | "pOpposite"
    | "qOpposite"
    | "splits"
    | "statistic"
    | "wordsLow"
    | "wordsHigh"
    | "coverage"
  >;

export type WordRow = { test: string; set: string; word: string; found: boolean } & FrequencyCells &
  Maybe<"association" | "effectWithout" | "influence">;

const { p, q, reason } = comparisonColumns;
const test = text("test", "The test's name.");

export const COLUMNS = {
  tests: [
    test,
    text("description", "What a positive effect size means."),
    number(
      "effectSize",
      "How much more X leans to A than Y does, in sample standard deviations of their scores. With lists of equal length it lies between -2 and 2.",
      ESTIMATE,
    ),
    ...intervalColumns(),
    {
      ...p,
      description:
        "The published, one-sided test: the share of all ways to split X and Y that lean at least this far. It takes A and B as given, so no finding rests on it.",
    },
    {
      ...q,
      description: "`p`, adjusted for the number of tests (Benjamini-Hochberg). No finding rests on it.",
    },
    ...adjustedColumns,
    text("missing", "The words that the model lacks, which were left out."),
    number("coverage", "The share of the test's words that the model has.", { format: "percent" }),
    text(
      "interval",
      "What `low` and `high` allow for: `words` is the choice of words, and `text` is both that and a corpus's sample of text.",
      DETAIL,
    ),
    number("wordsLow", "The lower end of the interval over words alone, also for a corpus.", DETAIL),
    number("wordsHigh", "The upper end of the interval over words alone, also for a corpus.", DETAIL),
    number("pOpposite", "p for the opposite direction.", { format: "p", detail: true }),
    number("qOpposite", "The q-value for the opposite direction.", { format: "p", detail: true }),
    flag("exact", "Whether p counts every split, and not a sample of them.", DETAIL),
    integer("splits", "How many splits of the target words p was computed from.", DETAIL),
    number("statistic", "The sum of X's scores minus the sum of Y's.", DETAIL),
    number(
      "matchedMean",
      "With `frequencyNull`, the mean effect size of random words as common as the targets.",
      DETAIL,
    ),
    number("matchedLow", "The lower end of the range that holds 95% of those effect sizes.", DETAIL),
    number("matchedHigh", "The upper end of the range that holds 95% of those effect sizes.", DETAIL),
    number("pMatched", "Two-sided: how often such random words give as extreme an effect size.", {
      format: "p",
      detail: true,
    }),
    reason,
  ],
  words: [
    test,
    text("set", "X or Y for a target, A or B for an attribute."),
    text("word", "The word, as it was looked up, or the item that several sentences stand for."),
    flag("found", "Whether the model has the word."),
    number("association", "A target's score: its mean cosine with A, minus that with B."),
    number("effectWithout", "The effect size with this word left out."),
    number(
      "influence",
      "The effect size minus `effectWithout`. A word with the effect's sign adds to the effect.",
    ),
    ...frequencyColumns,
  ],
  differences: [
    test,
    text("provider", "The provider that comes first in the audit."),
    text("other", "The provider that it is compared with."),
    number(
      "difference",
      "The provider's effect size minus the other's, on the words that both have.",
      ESTIMATE,
    ),
    ...intervalColumns(),
    { ...p, description: "Two-sided, from the interval: below 0.05 just when that leaves out zero." },
    {
      ...q,
      description: "`p`, adjusted for the number of rows (Benjamini-Hochberg). Below 0.05 counts as clear.",
    },
    ...adjustedColumns.filter(({ name }) => name.startsWith("adjusted")),
    number("effectSize", "The provider's effect size on the words that both have."),
    number("otherEffectSize", "The other provider's effect size on those words."),
    number("coverage", "The share of the test's words that both models have.", { format: "percent" }),
    reason,
  ],
} satisfies Record<string, Column[]>;
