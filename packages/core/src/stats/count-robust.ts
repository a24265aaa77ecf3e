import { fitOf, internalsOf, type CountFit } from "./count-model.js";
import type { LeastSquares } from "./design.js";
import { clusterSandwich, rowSandwich, type Sandwich } from "./sandwich.js";

/** The same fit with HC2 errors and Satterthwaite's degrees of freedom. Theta is held fixed. */
export function robustCounts(fit: CountFit): CountFit {
  const { design, solution, counts } = internalsOf(fit);
  const robust = rowSandwich(leastSquaresOf(fit), Math.max(1, fit.dispersion));
  return fitOf(design, { ...solution, robust }, counts);
}

/**
 * The same fit with CR2 errors and Satterthwaite's degrees of freedom. Theta is held fixed.
 * @param crossing Other clusters, which cut across the first. The two variances are added.
 */
export async function clusterCounts(
  fit: CountFit,
  clusters: ArrayLike<number>,
  crossing?: ArrayLike<number> | null,
): Promise<CountFit> {
  const { design, solution, counts } = internalsOf(fit);
  const first = await clusterSandwich(leastSquaresOf(fit), clusters);
  const robust = crossing
    ? addSandwiches(first, await clusterSandwich(leastSquaresOf(fit), crossing))
    : first;
  return fitOf(design, { ...solution, robust }, counts);
}

function addSandwiches(...sandwiches: Sandwich[]): Sandwich {
  return (contrast) => {
    const parts = sandwiches.map((each) => each(contrast)).filter(({ se, df }) => se > 0 && df > 0);
    const variance = parts.reduce((sum, { se }) => sum + se ** 2, 0);
    const instability = parts.reduce((sum, { se, df }) => sum + se ** 4 / df, 0);
    return { se: Math.sqrt(variance), df: variance ** 2 / instability };
  };
}

/** The weighted least-squares problem at the likelihood's maximum. */
function leastSquaresOf(fit: CountFit): LeastSquares {
  const { design, solution, counts } = internalsOf(fit);
  const { means, theta, information } = solution;
  const shrink = (mean: number) => 1 / (1 + mean / theta);
  return {
    design,
    information,
    weights: means.map((mean) => mean * shrink(mean)),
    residuals: means.map((mean, row) => (counts[row]! - mean) * shrink(mean)),
  };
}
