import { PairedContrast, tEstimate, type CellMeans, type PairedLayout, type TEstimate } from "evenhand/stats";

/** With fewer effective clusters than this, the smaller group's own variance is not reliable. */
const FEW_EFFECTIVE_CLUSTERS = 20;
/** Groups whose numbers of clusters and of rows are within this ratio are balanced enough for CR2 errors alone. */
const BALANCED_SIZE_RATIO = 1.5;

/** A value for each row, and their sums by cluster and group. */
export interface Measured {
  values: Float64Array;
  sums: Float64Array;
}

/** Kish's count of the clusters that carry the variation: among all, and among those of several rows. */
function countEffectiveClusters(means: CellMeans, sums: Float64Array, sides: readonly number[]) {
  const [all, multiple] = [
    { squares: 0, fourths: 0 },
    { squares: 0, fourths: 0 },
  ];
  for (const side of sides) {
    const mean = means.mean(sums, side);
    for (const { index, size } of means.units[side]!) {
      const square = (sums[index]! - size * mean) ** 2;
      all.squares += square;
      all.fourths += square * square;
      if (size === 1) continue;
      multiple.squares += square;
      multiple.fourths += square * square;
    }
  }
  const count = ({ squares, fourths }: typeof all) => squares ** 2 / fourths || 0;
  return { all: count(all), multiple: count(multiple) };
}

/**
 * The CR2 contrast of two groups. A small group may lack a rare label by chance, and so seem not to vary. So where few
 * clusters carry the variation, the error is at least what it would be if the rows of both groups varied alike.
 */
export function guardedContrast(means: CellMeans, codes: Int32Array, level: number, reference: number) {
  const sides = [level, reference];
  const test = means.contrast(level, reference);
  const counts = sides.map((side) => means.units[side]!.length);
  const smallerShare = Math.min(...counts) / (counts[0]! + counts[1]!);
  const areAlike = [counts, sides.map((side) => means.sizes[side]!)].every(
    (both) => Math.max(...both) < BALANCED_SIZE_RATIO * Math.min(...both),
  );
  return ({ values, sums }: Measured): TEstimate | null => {
    const robust = test(sums);
    if (!robust || areAlike) return robust;
    const carriers = countEffectiveClusters(means, sums, sides);
    if (carriers.all * smallerShare >= FEW_EFFECTIVE_CLUSTERS) return robust;

    const variances = sides.map((side) => {
      const mean = means.mean(sums, side);
      let squares = 0;
      for (let row = 0; row < values.length; row++)
        if (codes[row] === side) squares += (values[row]! - mean) ** 2;
      return squares / means.sizes[side]!;
    });
    const correlation = means.correlation(sums, sides, variances, carriers.multiple);
    const [own, other] = sides.map((side) => means.effectiveSize(side, correlation)) as [number, number];
    const pooled = Math.sqrt(variances[0]! / other + variances[1]! / own);
    return pooled > robust.se ? tEstimate(robust.estimate, pooled, robust.df) : robust;
  };
}

/** The contrast of two groups whose rows are in pairs. */
export function pairedContrast(
  layout: PairedLayout & { pairs: Int32Array },
  level: number,
  reference: number,
) {
  const contrast = new PairedContrast(layout, level, reference);
  return ({ values }: Measured): TEstimate | null => contrast.test(contrast.grid.sums(values));
}
