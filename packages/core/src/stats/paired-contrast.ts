import type { PairedLayout } from "./blocks.js";
import { CrossingVariance } from "./crossing.js";
import { PairedGrid, type GridSums } from "./paired-grid.js";
import { Scores, type Part } from "./scores.js";
import { tEstimate, type TEstimate } from "./student.js";

/** An error this small beside the values is rounding, and not variation. */
const ROUNDING = 1e-12;

/**
 * A cell's mean, or its gap to a reference's, where rows are in pairs that clusters may cross. Both are samples:
 *
 *     variance = max(byCluster + byPair - byEntry, byCluster, byPair)
 *
 * with Satterthwaite's degrees of freedom. With no crossing clusters and whole pairs, it is the paired t test.
 */
export class PairedContrast {
  readonly grid: PairedGrid;
  /** Whether each side is in at least two blocks. If not, there is no variance to estimate. */
  readonly isEstimable: boolean;
  private readonly scores: Scores;
  private readonly crossing: CrossingVariance | null;
  private readonly blockDf: number;

  constructor(layout: PairedLayout & { pairs: ArrayLike<number> }, cell: number, reference?: number) {
    this.grid = new PairedGrid(layout, reference === undefined ? [cell] : [cell, reference]);
    const { blockWeights, blockCount, clusterCount, sides } = this.grid;
    this.isEstimable = sides.every(({ blocks }) => blocks > 1 + 1e-9);
    const parts: Part[] = [];
    blockWeights.forEach((size, index) => {
      if (size === 0) return;
      const [side, whole] = [index % 2, sides[index % 2]!.weight];
      const factor = (side ? -1 : 1) / whole / Math.sqrt(1 - size / whole);
      parts.push({ unit: { index, size, squares: size }, side, whole, place: index >> 1, factor });
    });
    this.scores = new Scores(parts, blockCount, blockWeights.length);
    this.crossing = clusterCount ? new CrossingVariance(this.grid) : null;
    this.blockDf = Math.max(1, Math.min(...sides.map(({ blocks }) => blocks)) - 1);
  }

  /** Null where the data show no variation, or there are too few blocks. */
  test(sums: GridSums): TEstimate | null {
    if (!this.isEstimable) return null;
    const [mean, referenceMean] = sums.means;
    const byBlock = this.scores.squares(sums.byBlock, mean, referenceMean);
    const byCluster = this.crossing?.byCluster(sums) ?? { variance: 0, instability: 0 };
    const variance = Math.max(
      byCluster.variance + byBlock - (this.crossing?.byEntry(sums) ?? 0),
      byCluster.variance,
      byBlock,
    );
    const size = Math.abs(mean) + Math.abs(referenceMean) + Math.sqrt(this.grid.entryVariances(sums)[0]!);
    if (!(Math.sqrt(variance) > ROUNDING * size)) return null;
    const df = variance ** 2 / (byCluster.instability + byBlock ** 2 / this.blockDf);
    return tEstimate(mean - referenceMean, Math.sqrt(variance), Math.max(1, df));
  }
}
