import { dot } from "./cholesky.js";
import { Design, type Predictor } from "./design.js";
import { Information } from "./information.js";
import { clusterSandwich, rowSandwich, type Sandwich } from "./sandwich.js";
import { momentsOf, tEstimate, type TEstimate } from "./student.js";

export interface LinearFit {
  /** Residual degrees of freedom. */
  df: number;
  /** How many coefficients the data determine, with the intercept. */
  rank: number;
  rSquared: number;
  residuals: Float64Array;
  /** Null for a coefficient that collinearity leaves open, or whose error cannot be estimated. */
  intercept: TEstimate | null;
  coefficient(predictor: number, level?: number): TEstimate | null;
  leverage(row: number): number;
}

/** A coefficient has no cluster-robust error if more than this share of it rests on single clusters. */
const MOST_UNSEEN = 0.05;

/** Ordinary least squares, with an intercept. */
export function fitLinear(outcome: ArrayLike<number>, predictors: readonly Predictor[]): LinearFit {
  const solution = solveLinear(outcome, predictors);
  const { factor, left, df } = solution;
  return linearFitOf(solution, (contrast) => ({
    se: Math.sqrt((left / df) * factor.inverseForm(contrast)),
    df,
  }));
}

/** Ordinary least squares with HC2 errors, or CR2 with `clusters`, and Satterthwaite's degrees of freedom. */
export async function fitRobustLinear(
  outcome: ArrayLike<number>,
  predictors: readonly Predictor[],
  clusters?: ArrayLike<number> | null,
): Promise<LinearFit> {
  const solution = solveLinear(outcome, predictors);
  const { design, factor, residuals, left, df } = solution;
  const problem = { design, information: factor, weights: new Float64Array(design.rows).fill(1), residuals };
  const sandwich = clusters
    ? await clusterSandwich(problem, clusters, MOST_UNSEEN)
    : rowSandwich(problem, left / df);
  return linearFitOf(solution, (contrast) => {
    const spread = sandwich(contrast);
    // What rounding leaves of a variance of zero is no error to test against.
    const isZero = spread.se ** 2 < 1e-18 * (left / df) * factor.inverseForm(contrast);
    return isZero ? { ...spread, se: NaN } : spread;
  });
}

function solveLinear(outcome: ArrayLike<number>, predictors: readonly Predictor[]) {
  const rows = outcome.length;
  const design = new Design(predictors, rows);
  const { columns, width, index, value } = design;
  const factor = new Information(design.crossProduct(new Float64Array(rows).fill(1)), 1e-13);
  const beta = new Float64Array(columns);
  const residuals = Float64Array.from(outcome);
  // The second pass takes out the rounding error of the normal equations.
  for (let pass = 0; pass < 2; pass++) {
    const step = factor.solve(design.gradient(residuals));
    step.forEach((change, at) => (beta[at]! += change));
    for (let at = 0; at < rows * width; at++)
      residuals[Math.floor(at / width)]! -= value[at]! * step[index[at]!]!;
  }
  const rank = columns - design.redundant;
  const total = momentsOf(outcome).variance * (rows - 1);
  const left = dot(residuals, residuals);
  return { design, factor, beta, residuals, rank, df: rows - rank, total, left };
}

function linearFitOf(solution: ReturnType<typeof solveLinear>, spreadOf: Sandwich): LinearFit {
  const { design, factor, beta, residuals, rank, df, total, left } = solution;
  const { columns, blocks } = design;
  const estimateOf = (entries: [column: number, weight: number][]) => {
    const contrast = new Float64Array(columns);
    for (const [column, weight] of entries) contrast[column] = weight;
    if (!design.determines(contrast) || !(left > 1e-24 * total)) return null;
    const spread = spreadOf(contrast);
    return tEstimate(dot(contrast, beta), spread.se, spread.df);
  };
  return {
    df,
    rank,
    rSquared: 1 - left / total,
    residuals,
    intercept: estimateOf([
      [0, 1],
      ...blocks.map(({ start, centre, scale }): [number, number] => [start, -centre / scale]),
    ]),
    coefficient: (predictor, level = 0) =>
      estimateOf([[blocks[predictor]!.start + level, 1 / blocks[predictor]!.scale]]),
    leverage: (row) => factor.rowForm(design, row),
  };
}
