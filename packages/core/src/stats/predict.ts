import { estimateOf, internalsOf, waldOf, type CountFit } from "./count-model.js";
import type { Interval } from "./proportions.js";

export interface Prediction extends Interval {
  predicted: number;
}

/**
 * The expected count at each level of a categorical predictor, with a 95% interval; null for a level
 * that the data do not determine.
 *
 * - `observed` gives every row that level, keeps its other values, and averages the predictions. The
 *   interval is the delta method's on the count scale, cut off at zero.
 * - `means` predicts for one row at the means of the other columns. The interval is built on the log scale.
 *
 * @param addedVariances By level, variance to add to the log of its prediction.
 */
export function predictCounts(
  fit: CountFit,
  predictor: number,
  at: "observed" | "means",
  addedVariances: readonly number[] = [],
): (Prediction | null)[] {
  const { design, solution } = internalsOf(fit);
  const factor = design.predictors[predictor];
  if (!factor || "values" in factor) throw new RangeError(`Predictor ${predictor} is not categorical.`);
  const { start } = design.blocks[predictor]!;
  const effect = (level: number) => Math.exp(solution.beta[start + level]!);

  // Under a log link a change of level scales every row alike, so one weighted mean row serves all levels.
  const weights =
    at === "means"
      ? new Float64Array(design.rows).fill(1)
      : solution.means.map((mu, row) => mu / effect(factor.codes[row]!));
  const sums = design.weightedSum(weights);
  const total = sums[0]!;

  return Array.from({ length: factor.levels }, (_, level) => {
    const row = sums.map((sum) => sum / total).fill(0, start, start + factor.levels);
    if (level !== factor.baseline) row[start + level] = 1;
    const log = estimateOf(design, solution, row);
    const reach =
      log && waldOf({ ...log, se: Math.hypot(log.se, Math.sqrt(addedVariances[level] ?? 0)) })?.reach;
    if (!log || typeof reach !== "number") return null;
    if (at === "means") {
      const { estimate } = log;
      return {
        predicted: Math.exp(estimate),
        low: Math.exp(estimate - reach),
        high: Math.exp(estimate + reach),
      };
    }
    const predicted = (total / design.rows) * effect(level);
    const margin = reach * predicted;
    return { predicted, low: Math.max(0, predicted - margin), high: predicted + margin };
  });
}
