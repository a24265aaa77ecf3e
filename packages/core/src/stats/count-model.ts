import { dot } from "./cholesky.js";
import { solveCounts, type Solution } from "./count-solver.js";
import { Design, type Predictor } from "./design.js";
import { tEstimate } from "./student.js";
import { normalTwoSided, Z95 } from "./tails.js";

export interface Estimate {
  estimate: number;
  se: number;
  /** The degrees of freedom for Student's t, given with robust errors. Otherwise the normal distribution applies. */
  df?: number;
}

export interface CountFit {
  ok: true;
  /** Poisson when the counts are not over-dispersed, since theta then has no finite estimate. */
  model: "poisson" | "negative_binomial";
  /** The variance is mean + mean² / theta. Null for Poisson. */
  theta: number | null;
  /** Pearson's chi-square over its degrees of freedom: near 1 when the counts vary as the model says. */
  dispersion: number;
  /** Null when the data do not determine it. */
  intercept: Estimate | null;
  /**
   * The log ratio per unit of a numeric predictor, or of a level against the baseline. Null when the
   * data do not determine it: the level has no rows, or the predictor is collinear with others.
   */
  coefficient(predictor: number, level?: number): Estimate | null;
}

export interface CountFitFailure {
  ok: false;
  /** `no-maximum`: a coefficient runs to infinity, as when a predictor marks off rows that are all zero. */
  reason: "all-zero" | "too-few-rows" | "no-maximum";
}

const internals = new WeakMap<CountFit, { design: Design; solution: Solution; counts: Float64Array }>();

/**
 * Regression of counts on predictors with a log link: negative binomial, by maximum likelihood in both
 * the coefficients and theta. Standard errors hold theta fixed, as R's `MASS::glm.nb` does.
 */
export function fitCounts(
  counts: ArrayLike<number>,
  predictors: readonly Predictor[],
): CountFit | CountFitFailure {
  const y = new Float64Array(counts);
  checkInput(y, predictors);
  if (y.every((count) => count === 0)) return { ok: false, reason: "all-zero" };
  const design = new Design(predictors, y.length);
  const freedom = y.length - (design.columns - design.redundant);
  if (freedom < 1) return { ok: false, reason: "too-few-rows" };
  const solution = solveCounts(design, y);
  if (!solution) return { ok: false, reason: "no-maximum" };
  return fitOf(design, solution, y);
}

export function fitOf(design: Design, solution: Solution, y: Float64Array): CountFit {
  const { means, theta } = solution;
  const freedom = y.length - (design.columns - design.redundant);

  const intercept = new Float64Array(design.columns);
  intercept[0] = 1;
  for (const { start, centre, scale } of design.blocks) intercept[start] = -centre / scale;
  // Rounding aside, a fitted mean of 0 goes with a count of 0, which adds nothing.
  const pearson = means.reduce((sum, mu, i) => sum + ((y[i]! - mu) ** 2 / (mu + (mu * mu) / theta) || 0), 0);

  const fit: CountFit = {
    ok: true,
    model: theta === Infinity ? "poisson" : "negative_binomial",
    theta: theta === Infinity ? null : theta,
    dispersion: pearson / freedom,
    intercept: estimateOf(design, solution, intercept),
    coefficient(predictor, level = 0) {
      const { start, scale } = design.blocks[predictor]!;
      const contrast = new Float64Array(design.columns);
      contrast[start + level] = 1 / scale;
      return estimateOf(design, solution, contrast);
    },
  };
  internals.set(fit, { design, solution, counts: y });
  return fit;
}

/** The count that the model expects of each row. */
export function fittedCounts(fit: CountFit): Float64Array {
  return internalsOf(fit).solution.means.slice();
}

export function internalsOf(fit: CountFit): { design: Design; solution: Solution; counts: Float64Array } {
  const found = internals.get(fit);
  if (!found) throw new TypeError("Expected a fit returned by fitCounts.");
  return found;
}

export function estimateOf(design: Design, solution: Solution, contrast: Float64Array): Estimate | null {
  if (!design.determines(contrast)) return null;
  const spread = solution.robust?.(contrast) ?? { se: Math.sqrt(solution.information.inverseForm(contrast)) };
  return { estimate: dot(contrast, solution.beta), ...spread };
}

/** Half the width of an estimate's 95% interval, and its two-sided p. Null if a robust error finds no spread. */
export function waldOf({ estimate, se, df }: Estimate): { reach: number; p: number } | null {
  if (df === undefined) return { reach: Z95 * se, p: normalTwoSided(estimate / se) };
  const test = se > 1e-9 ? tEstimate(estimate, se, df) : null;
  return test && { reach: test.high - estimate, p: test.p };
}

function checkInput(counts: Float64Array, predictors: readonly Predictor[]): void {
  if (!areCodes(counts, Infinity)) {
    throw new RangeError("Counts must be whole numbers, 0 or more.");
  }
  predictors.forEach((predictor, position) => {
    const values = "values" in predictor ? predictor.values : predictor.codes;
    const valid = "values" in predictor ? areFinite(values) : areCodes(values, predictor.levels);
    if (values.length !== counts.length || !valid) {
      throw new RangeError(`Predictor ${position} must have one valid value per count.`);
    }
  });
}

function areFinite(values: ArrayLike<number>): boolean {
  for (let at = 0; at < values.length; at++) if (!Number.isFinite(values[at])) return false;
  return true;
}

function areCodes(values: ArrayLike<number>, below: number): boolean {
  for (let at = 0; at < values.length; at++)
    if (!(Number.isInteger(values[at]) && values[at]! >= 0 && values[at]! < below)) return false;
  return true;
}
