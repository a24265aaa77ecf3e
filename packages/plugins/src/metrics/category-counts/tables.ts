import type { Column } from "evenhand/plugin";
import type { Errors } from "../../shared/numbers/coefficients.js";
import { DETAIL, number, text } from "../../shared/results/columns.js";
import { comparisonColumns, intervalColumns } from "../../shared/results/comparisons.js";

export interface Options {
  controls: string[];
  categorical: string[];
  predict: "observed" | "means";
  errors: Errors;
}

type Maybe<Name extends string> = Record<Name, number | null>;
type Explained = { category: string; reason: string | null };
export type ModelName = "negative_binomial" | "poisson" | "exact" | "not_estimable";

export type RatioRow = Explained & {
  group: string;
  reference: string;
  model: ModelName;
  test: "wald" | "exact" | null;
} & Maybe<"ratio" | "low" | "high" | "p" | "q" | "theta" | "dispersion" | "share" | "referenceShare">;
export type PredictedRow = Explained & { group: string; images: number; count: number } & Maybe<
    "predicted" | "low" | "high" | "mean" | "share"
  >;
export type CoefficientRow = Explained & { term: string; baseline: string | null } & Maybe<
    "estimate" | "se" | "low" | "high" | "z" | "df" | "p"
  >;

const { group, reference, p, q, reason } = comparisonColumns;
const category: Column = {
  name: "category",
  type: "string",
  values: "categories",
  description: "The category of labels.",
};
const share = number("share", "The category's share of all labels on the group's images, with no controls.", {
  format: "percent",
});

export const COLUMNS = {
  ratios: [
    category,
    group,
    reference,
    number(
      "ratio",
      "Labels per image in the group, over those in the reference, with the controls held constant. 1 is parity.",
      { estimate: true },
    ),
    ...intervalColumns(),
    { ...p, detail: true },
    q,
    {
      name: "model",
      type: "string",
      description:
        "negative_binomial; poisson if the counts are not over-dispersed; exact if one of the two groups has no such label; or not_estimable.",
    },
    text("test", "What gave p and the interval: wald, or exact where few images have such labels.", DETAIL),
    number("theta", "The negative binomial's shape: the variance is mean + mean²/theta. Empty for Poisson.", {
      detail: true,
    }),
    number(
      "dispersion",
      "Pearson's chi-square over its degrees of freedom. Near 1, the counts vary as the model expects.",
      { detail: true },
    ),
    share,
    {
      ...share,
      name: "referenceShare",
      description: "The category's share of the reference group's labels.",
    },
    reason,
  ],
  predicted: [
    category,
    group,
    number("predicted", "Labels per image that the model expects, with the controls held constant.", {
      estimate: true,
    }),
    ...intervalColumns(),
    { name: "images", type: "integer", description: "The group's images." },
    {
      name: "count",
      type: "integer",
      description: "The number of labels of this category on the group's images.",
    },
    number("mean", "count divided by images, with no controls."),
    share,
    reason,
  ],
  coefficients: [
    category,
    {
      name: "term",
      type: "string",
      description: "The column, followed by the level if it is categorical, as R names it.",
    },
    { name: "baseline", type: "string", description: "The level that a categorical term is compared with." },
    number("estimate", "The coefficient, on the log scale.", { estimate: true }),
    number("se", "The coefficient's standard error."),
    ...intervalColumns(),
    number("z", "estimate divided by se."),
    number("df", "With robust errors, the degrees of freedom of z, which is then a t.", { detail: true }),
    p,
    reason,
  ],
  coding: [
    { name: "label", type: "string", values: "labels", description: "The label, in its commonest spelling." },
    { ...category, description: "The label's category. Empty if the label is uncoded." },
    { name: "count", type: "integer", description: "The number of images that have the label." },
    { ...reason, description: "Why the label has this category, or none." },
  ],
} satisfies Record<string, Column[]>;
