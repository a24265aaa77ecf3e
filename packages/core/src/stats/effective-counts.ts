import { PRIOR_CLUSTERS, type CellMeans, type Unit } from "./cells.js";
import type { TwoByTwo } from "./two-by-two.js";

/** How many of these clusters hold the outcome, or lack it, whichever is fewer. */
function countInformative(units: readonly Pick<Unit, "size">[], sumOf: (at: number) => number): number {
  let [holding, lacking] = [0, 0];
  units.forEach(({ size }, at) => {
    if (sumOf(at) > 0) holding++;
    if (sumOf(at) < size * (1 - 1e-9)) lacking++;
  });
  return Math.min(holding, lacking);
}

/**
 * Turns two cells' clustered or weighted rates into counts of independent rows that are as informative. It uses one
 * correlation within clusters for both, since a group with hardly any of a label cannot show its own.
 */
export class EffectiveCounts {
  /** The units of several rows. */
  private readonly multiple: Unit[];
  /** The two units of each cluster that spans both cells. */
  private readonly pairs: { own: Unit; other: Unit; size: number }[];

  constructor(
    private readonly means: CellMeans,
    private readonly sides: readonly [cell: number, reference: number],
  ) {
    const [owns, others] = [means.units[sides[0]]!, means.units[sides[1]]!];
    this.multiple = [...owns, ...others].filter(({ size, squares }) => size ** 2 > squares);
    const byCluster = new Map(others.map((unit) => [unit.cluster, unit]));
    this.pairs = owns.flatMap((own) => {
      const other = byCluster.get(own.cluster);
      return other ? { own, other, size: own.size + other.size } : [];
    });
  }

  table(sums: Float64Array, rates: readonly [number, number]): TwoByTwo {
    const { means, sides, multiple } = this;
    const informative = countInformative(multiple, (at) => sums[multiple[at]!.index]!);
    const variances = rates.map((rate) => rate * (1 - rate));
    const within = means.correlation(sums, sides, variances, informative);
    const sizes = sides.map((side) => means.effectiveSize(side, within));
    // Clusters that span both cells move the two rates together, which takes that much from the gap's variance.
    const apart = 1 / sizes[0]! + 1 / sizes[1]!;
    const gain = apart / (apart - 2 * this.covariance(sums, rates, within));
    const [total, referenceTotal] = [gain * sizes[0]!, gain * sizes[1]!];
    return { count: rates[0] * total, total, referenceCount: rates[1] * referenceTotal, referenceTotal };
  }

  /** The two rates' covariance, for rows of unit variance. The correlation across cells is at most that `within` them, and is shrunk toward 0. */
  private covariance(
    sums: Float64Array,
    [rate, referenceRate]: readonly [number, number],
    within: number,
  ): number {
    const { means, sides, pairs } = this;
    let [products, overlap] = [0, 0];
    for (const { own, other } of pairs) {
      products += (sums[own.index]! - rate * own.size) * (sums[other.index]! - referenceRate * other.size);
      overlap += own.size * other.size;
    }
    const most = overlap * Math.sqrt(rate * (1 - rate) * referenceRate * (1 - referenceRate));
    if (!(most > 0 && products > 0)) return 0;
    const informative = countInformative(
      pairs,
      (at) => sums[pairs[at]!.own.index]! + sums[pairs[at]!.other.index]!,
    );
    const across = (Math.min(within, products / most) * informative) / (informative + PRIOR_CLUSTERS);
    return (across * overlap) / (means.sizes[sides[0]]! * means.sizes[sides[1]]!);
  }
}
