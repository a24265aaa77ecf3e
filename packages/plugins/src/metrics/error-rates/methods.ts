import { quoted, type MetricOutput } from "evenhand/plugin";
import { clusterReferences, gapMethods } from "../../shared/images/clusters.js";
import { BENJAMINI_HOCHBERG, NEWCOMBE } from "../../shared/results/references.js";
import type { Design } from "./estimates.js";
import type { Options, Outcomes } from "./outcomes.js";

const KOOPMAN =
  "Koopman, P. A. R. (1984). Confidence intervals for the ratio of two binomial proportions. Biometrics, 40(2), 513-517.";
const DELONG =
  "DeLong, E. R., DeLong, D. M., & Clarke-Pearson, D. L. (1988). Comparing the areas under two or more correlated " +
  "receiver operating characteristic curves: A nonparametric approach. Biometrics, 44(3), 837-845.";
const NEWCOMBE_AUC =
  "Newcombe, R. G. (2006). Confidence intervals for an effect size measure based on the Mann-Whitney statistic. " +
  "Part 2: Asymptotic methods and evaluation. Statistics in Medicine, 25(4), 559-573.";
const OBUCHOWSKI =
  "Obuchowski, N. A. (1997). Nonparametric analysis of clustered ROC curve data. Biometrics, 53(2), 567-578.";

export function describeMethods(
  { truth, prediction, threshold }: Options,
  { positive, predicted, scores }: Outcomes,
  { clusters, pairs }: Design,
): Pick<MetricOutput, "methods" | "references"> {
  const units = [clusters && "clusters", pairs && "pairs"].filter(Boolean).join(" and ");
  const detail = units
    ? ", on the effective sample sizes"
    : ", with a continuity correction for a count under 5";
  const sentences = [
    `We compared ${prediction} with ${truth} in each group${positive === null ? "" : `, with ${quoted(positive)} as the positive class`}${units ? `, allowing for ${units}` : ""}.`,
    threshold !== undefined && `A score of ${threshold} or more was a positive prediction.`,
    predicted &&
      `Rates have Wilson intervals, and their ratios have ${pairs ? "score intervals for matched pairs" : "Koopman's (1984) score intervals"}${detail}. ${gapMethods(units !== "", pairs !== null)}`,
    scores &&
      `The area under the ROC curve has the variance of DeLong et al. (1988)${units ? `, summed within ${units} (Obuchowski, 1997)` : ""}, with a t interval on the logit scale. For small groups, intervals were widened to span Newcombe's (2006).`,
    "We adjusted p-values over all measures and groups (Benjamini & Hochberg, 1995).",
  ];
  return {
    methods: sentences.filter(Boolean).join(" "),
    references: [
      ...(predicted ? [...(pairs ? [] : [KOOPMAN]), ...(units ? clusterReferences(true) : [NEWCOMBE])] : []),
      ...(scores ? [DELONG, NEWCOMBE_AUC, ...(units ? [OBUCHOWSKI] : [])] : []),
      BENJAMINI_HOCHBERG,
    ],
  };
}
