import { fitOf, internalsOf, type CountFit } from "./count-model.js";
import { clusterSandwich, rowSandwich, type LeastSquares } from "./sandwich.js";

/** The same fit with HC2 errors and Satterthwaite's degrees of freedom. Theta is held fixed. */
export function robustCounts(fit: CountFit): CountFit {
  const { design, solution, counts } = internalsOf(fit);
  const robust = rowSandwich(leastSquaresOf(fit), Math.max(1, fit.dispersion));
  return fitOf(design, { ...solution, robust }, counts);
}

/** The same fit with CR2 errors and Satterthwaite's degrees of freedom. Theta is held fixed. */
export async function clusterCounts(fit: CountFit, clusters: ArrayLike<number>): Promise<CountFit> {
  const { design, solution, counts } = internalsOf(fit);
  const robust = await clusterSandwich(leastSquaresOf(fit), clusters);
  return fitOf(design, { ...solution, robust }, counts);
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
