/** `evenhand/stats`: the statistics behind the built-in metrics. */
export { benjaminiHochberg, withQ } from "./adjust.js";
export { Aucs } from "./auc.js";
export { CellMeans } from "./cells.js";
export type { Layout } from "./cells.js";
export type { Sums } from "./scores.js";
export { exactRatio } from "./count-exact.js";
export type { RatioTest } from "./count-exact.js";
export { clusterCounts, robustCounts } from "./count-robust.js";
export { addedVariances, effectiveRows, spreadByGroup } from "./count-spread.js";
export type { GroupSpread } from "./count-spread.js";
export { fitCounts, fittedCounts, waldOf } from "./count-model.js";
export type { CountFit, CountFitFailure, Estimate } from "./count-model.js";
export type { Predictor } from "./design.js";
export { predictCounts } from "./predict.js";
export type { Prediction } from "./predict.js";
export { differenceInterval, wilsonInterval } from "./proportions.js";
export type { Interval } from "./proportions.js";
export { independentRatio } from "./ratios.js";
export { NO_GAP, Rates } from "./rates.js";
export type { Rate, RateGap } from "./rates.js";
export { chiSquareTail, normalTwoSided, Z95 } from "./tails.js";
export { chiSquareTest, fisherTest, smallestExpected } from "./two-by-two.js";
export type { TwoByTwo } from "./two-by-two.js";
export { correlate, ranksOf } from "./correlation.js";
export type { Correlation, CorrelationOptions } from "./correlation.js";
export { fitLinear, fitRobustLinear } from "./linear.js";
export type { LinearFit } from "./linear.js";
export { permutationTest } from "./permutation.js";
export type { Permutation } from "./permutation.js";
export { combineMeans, meanEstimate, momentsOf, tEstimate, tTwoSided } from "./student.js";
export type { Moments, TEstimate } from "./student.js";
export {
  alphaAgreement,
  cohenAgreement,
  fleissAgreement,
  krippendorffAlpha,
  percentAgreement,
} from "./agreement.js";
export type { Agreement, RatedUnits } from "./agreement.js";
export { findBlocks } from "./blocks.js";
export type { Blocks, PairedLayout } from "./blocks.js";
export { compareGroups } from "./group-means.js";
export type { GroupComparison, GroupLayout, GroupMean } from "./group-means.js";
export { PairedContrast } from "./paired-contrast.js";
export type { Ratio } from "./ratios.js";
