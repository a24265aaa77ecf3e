import { InputError, quoted, type Dataset } from "evenhand/plugin";
import type { LinearFit, Predictor } from "evenhand/stats";
import type { Errors } from "../../shared/numbers/coefficients.js";

/** What the errors are clustered by. Pairs count as clusters, and clusters that cross them are refused. */
export async function readUnits(dataset: Dataset) {
  const { readSampledUnits } = await import("../../shared/numbers/sampled-units.js");
  const units = readSampledUnits(dataset, new Int32Array(dataset.table.size));
  if (units.crossing)
    throw new InputError(
      `the dataset ${quoted(dataset.name)} has clusters that cross its pairs, and regression cannot allow for both.`,
      { fix: "Use `group-difference`, which can, or `aggregate` the dataset to one row per cluster." },
    );
  return units;
}

/**
 * Least squares with the errors asked for. A robust error takes a level whose outcome hardly varies as known
 * exactly, so such a level gets the classical error if that is larger; `raised` says whether any did.
 */
export async function fitRegression(
  outcome: readonly number[],
  predictors: readonly Predictor[],
  errors: Errors,
  clusters: readonly number[] | null,
): Promise<{ fit: LinearFit; raised: boolean }> {
  const { fitLinear, fitRobustLinear, spreadByGroup, tEstimate } = await import("evenhand/stats");
  const classical = fitLinear(outcome, predictors);
  if (classical.df < 1 || (errors === "model" && !clusters)) return { fit: classical, raised: false };
  const robust = await fitRobustLinear(outcome, predictors, clusters);

  let raised = false;
  const estimates = predictors.map((predictor, at) => {
    const factor = "codes" in predictor ? predictor : asTwoLevels(predictor.values);
    const spreads = factor ? spreadByGroup(outcome, factor, clusters) : [];
    return Array.from({ length: "codes" in predictor ? predictor.levels : 1 }, (_, level) => {
      const found = robust.coefficient(at, level);
      const sides = "codes" in predictor ? [spreads[predictor.baseline]!, spreads[level]!] : spreads;
      const flat = sides.filter(({ isFlat }) => isFlat);
      const plain = classical.coefficient(at, level);
      if (!plain || !found || flat.length === 0) return found;
      // Rows that are all alike cannot show a correlation within clusters, so it is taken as 1.
      const se = plain.se * Math.sqrt(Math.max(...flat.map(({ clusterSize }) => clusterSize)));
      if (se <= found.se) return found;
      raised = true;
      return tEstimate(found.estimate, se, found.df);
    });
  });
  return { fit: { ...robust, coefficient: (at, level = 0) => estimates[at]![level] ?? null }, raised };
}

/** A number with just two values, such as 0 and 1, marks two groups. */
function asTwoLevels(values: ArrayLike<number>): { codes: number[]; levels: number } | undefined {
  const all = Array.from(values);
  return new Set(all).size === 2
    ? { codes: all.map((value) => Number(value !== all[0])), levels: 2 }
    : undefined;
}
