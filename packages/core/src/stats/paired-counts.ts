import { PRIOR_CLUSTERS } from "./cells.js";
import type { GridSums, PairedGrid } from "./paired-grid.js";
import type { MatchedTable } from "./matched-tests.js";

/**
 * Turns two paired rates into a table of independent matched pairs that is as informative. For plain pairs it is
 * their own table. Where few answers disagree, they cannot show how they vary, so each block counts as one pair.
 */
export class PairedCounts {
  /** The sum over the blocks of one side's weight times the other's, and its largest possible value. */
  private readonly overlap: number;
  private readonly mostOverlap: number;
  /** The smaller side's effective numbers. */
  private readonly fewest: Record<"rows" | "entries" | "blocks", number>;

  constructor(private readonly grid: PairedGrid) {
    const { blockWeights, sides } = grid;
    this.overlap = blockWeights.reduce((sum, weight, at) => sum + (weight * blockWeights[at ^ 1]!) / 2, 0);
    this.mostOverlap = sides.reduce(
      (product, { weight, blocks }) => (product * weight) / Math.sqrt(blocks),
      1,
    );
    const least = (key: "rows" | "entries" | "blocks") => Math.min(...sides.map((side) => side[key]));
    this.fewest = { rows: least("rows"), entries: least("entries"), blocks: least("blocks") };
  }

  /** @param variance That of the gap between the rates, or 0 if the data show none. */
  table(sums: GridSums, variance: number): MatchedTable {
    const [rate, referenceRate] = sums.means.map((mean) => Math.min(1, mean)) as [number, number];
    const covariance = this.covariance(sums);
    const both = Math.max(
      0,
      rate + referenceRate - 1,
      Math.min(rate, referenceRate, rate * referenceRate + covariance),
    );
    const [onlyGroup, onlyReference] = [rate - both, referenceRate - both].map((share) =>
      share < 1e-12 ? 0 : share,
    ) as [number, number];
    const disagreeing = onlyGroup + onlyReference;
    const { rows, entries, blocks } = this.fewest;

    // A gap with no variation is a run of blocks, and of clusters, that all fall the same way.
    let total = disagreeing > 0 ? Math.min(blocks, this.grid.clusterCount || Infinity) : blocks;
    if (variance > 0) {
      const [own, other] = this.grid.entryVariances(sums) as [number, number];
      const least = Math.max((variance * (blocks - 1)) / blocks, (own + other - 2 * covariance) / entries);
      const estimated = Math.max(1, Math.min(rows, (disagreeing - (rate - referenceRate) ** 2) / least));
      const informative = disagreeing * entries;
      const shrunk = (informative + PRIOR_CLUSTERS) / (informative / estimated + PRIOR_CLUSTERS / blocks);
      total = Math.min(estimated, shrunk);
    }
    return { both: both * total, onlyGroup: onlyGroup * total, onlyReference: onlyReference * total, total };
  }

  /** The covariance of the two sides' rates over the blocks. */
  private covariance({ byBlock, means }: GridSums): number {
    let products = means[0] * means[1] * this.overlap;
    for (const [at, sum] of byBlock) {
      products -= sum * means[1 - (at % 2)]! * this.grid.blockWeights[at ^ 1]!;
      if (at % 2 === 0) products += sum * (byBlock.get(at + 1) ?? 0);
    }
    return products / this.mostOverlap;
  }
}
