import { counted, listed } from "evenhand/plugin";
import type { Naming } from "../../shared/results/names.js";
import { isFactor } from "./controls.js";
import type { ModelData } from "./fit.js";
import type { RatioRow } from "./tables.js";
import { describeCoding, type Tally } from "./tally.js";

const PREDICTIONS = {
  observed:
    "Predicted counts average over the observed values of the controls, with 95% delta-method intervals.",
  means: "Predicted counts hold the controls at their means, with 95% intervals built on the log scale.",
};

/**
 * The methods paragraph. It leaves out how the labels were coded, which only the coder can say.
 * @param flat The categories in which a group's counts hardly vary.
 */
export function describeMethods(
  system: string,
  { groups, controls, rows, predict, errors, clusters, crossing, unit, noun }: ModelData,
  tally: Tally,
  ratios: readonly RatioRow[],
  flat: readonly string[],
  { nameOf }: Naming,
): string {
  const terms = controls.map(
    ({ name, values }) => `${nameOf(name)} (${isFactor(values) ? "categorical" : "linear"})`,
  );
  const categoriesWith = (matches: (row: RatioRow) => boolean) => [
    ...new Set(ratios.filter(matches).map(({ category }) => nameOf(category))),
  ];
  const poisson = categoriesWith(({ model }) => model === "poisson");
  const exact = categoriesWith(({ test }) => test === "exact");
  const incomplete = groups.codes.length - rows.length;
  const robust = clusters
    ? `cluster-robust (CR2) over ${counted(new Set(rows.map((row) => clusters[row])).size, unit)}${crossing ? " and the clusters that cross them" : ""}`
    : errors === "robust" && "robust to unequal spread (HC2)";
  return [
    `We counted the ${tally.label === "word" ? `distinct words of each category that ${system} used in` : `labels of each category that ${system} gave to`} each of ${counted(rows.length, noun)} (${describeCoding(tally)}).`,
    `As in Schwemmer et al. (2020), for each category we fitted a negative binomial regression of the count on ${listed(groups.columns.map(nameOf))}, with ${nameOf(groups.levels[groups.reference]!)} as the reference${terms.length ? `, controlling for ${listed(terms)}` : ""}.`,
    poisson.length &&
      `For ${listed(poisson, 12)} the counts were not over-dispersed, so we used Poisson regression.`,
    robust
      ? `Standard errors are ${robust}, with Satterthwaite's degrees of freedom (Bell & McCaffrey, 2002).`
      : "Standard errors are the model's own, which assume that the groups share one dispersion.",
    flat.length &&
      `For ${listed(flat.map(nameOf), 12)} a group's counts hardly varied, so we raised its variance to the other groups', and at least to Wilson's bound for a difference of one ${tally.label}.`,
    "We report ratios with 95% Wald intervals, and adjusted p-values over all categories and comparisons (Benjamini & Hochberg, 1995).",
    exact.length &&
      `For ${listed(exact, 12)} a group had few such ${tally.label}s or none, so we used the exact conditional test and interval for two Poisson rates, on counts scaled down for over-dispersion${clusters ? " and clustering" : ""}, wherever Wald's were narrower or undefined.`,
    PREDICTIONS[predict],
    incomplete && `The models leave out ${counted(incomplete, noun)} with a missing control.`,
  ]
    .filter(Boolean)
    .join(" ");
}
