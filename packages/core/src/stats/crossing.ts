import type { GridSums, PairedGrid } from "./paired-grid.js";

/** A part of a variance, and its square over its degrees of freedom, which Satterthwaite's formula adds up. */
export interface VariancePart {
  variance: number;
  instability: number;
}

/** The part of a contrast's variance that comes from the clusters that cross the blocks, as names cross templates. */
export class CrossingVariance {
  /** Whether every cluster is in one side only, and in every block with equal weight. */
  readonly isFullGrid: boolean;
  /** At twice the cluster, plus the side. */
  private readonly weights: Float64Array;
  /** By side: its clusters, and how many equal ones they are worth. */
  private readonly counts = [0, 0];
  private readonly effective: number[];
  /** The degrees of freedom if both sides' clusters varied alike. Welch's run higher when a small side happens to vary little. */
  private readonly mostDf: number;
  private readonly spansSides: boolean;
  /** By block: each entry's place in `weights`, and its share of the block. Empty if the block's mean is left in. */
  private readonly shares: { place: number; share: number }[][];
  /** By side and then by place, what one of that side's mean adds through the blocks' means. */
  private readonly carried: Float64Array[];
  /** Makes up for the part of a cluster's own effect that goes with the means of small, incomplete blocks. */
  private readonly inflation: number;

  constructor(private readonly grid: PairedGrid) {
    const { entries, blockCount, clusterCount, blockWeights, sides } = grid;
    const weights = (this.weights = new Float64Array(2 * clusterCount));
    for (const { side, cluster, weight } of entries) weights[2 * cluster + side]! += weight;
    const squares = [0, 0];
    weights.forEach((weight, place) => {
      if (weight > 0) this.counts[place % 2]!++;
      squares[place % 2]! += weight ** 2;
    });
    this.effective = sides.map(({ weight }, side) => weight ** 2 / squares[side]!);
    const sampled = this.effective.filter((_, side) => this.counts[side]! > 1);
    const total = (of: (count: number) => number) => sampled.reduce((sum, count) => sum + of(count), 0);
    this.mostDf =
      total((count) => 1 / count) ** 2 / total((count) => count ** -2 / Math.max(1, count - 1)) || 1;
    const places = this.counts[0]! + this.counts[1]!;
    this.spansSides = places > clusterCount;
    const fill = entries.length / (blockCount * places);
    this.isFullGrid =
      !this.spansSides &&
      fill === 1 &&
      sides.every((side, at) => Math.abs(side.entries - blockCount * this.counts[at]!) < 1e-6);

    this.shares = Array.from({ length: blockCount }, () => []);
    this.carried = [0, 1].map(() => new Float64Array(weights.length));
    // In a full grid a block's mean moves every cluster alike, so there is nothing to take out.
    for (const { side, block, cluster, weight } of this.isFullGrid ? [] : entries) {
      const share = weight / (blockWeights[2 * block]! + blockWeights[2 * block + 1]!);
      if (share === 1) continue;
      const place = 2 * cluster + side;
      this.shares[block]!.push({ place, share });
      this.carried.forEach((own, from) => (own[place]! += share * blockWeights[2 * block + from]!));
    }
    this.inflation = 1 + (1 - fill) / Math.max(1, entries.length / blockCount - 1);
  }

  /** The CR2 variance over clusters, with each block's mean taken out. A side with one cluster adds nothing. */
  byCluster({ byEntry, byBlock, means }: GridSums): VariancePart {
    const { weights, carried, counts, effective, grid } = this;
    const scores = weights.map(
      (weight, place) =>
        means[0] * carried[0]![place]! + means[1] * carried[1]![place]! - weight * means[place % 2]!,
    );
    for (const [at, sum] of byEntry) scores[2 * grid.entries[at]!.cluster + grid.entries[at]!.side]! += sum;
    for (const [at, sum] of byBlock)
      for (const { place, share } of this.shares[at >> 1]!) scores[place]! -= share * sum;

    const [totals, bySide] = [
      [0, 0],
      [0, 0],
    ] as [number[], number[]];
    scores.forEach((score, place) => (totals[place % 2]! += score));
    scores.forEach((score, place) => {
      const side = place % 2;
      const whole = grid.sides[side]?.weight ?? 1;
      const share = weights[place]! / whole;
      const residual = (this.inflation * (score - share * totals[side]!)) / whole;
      scores[place] = counts[side]! < 2 ? 0 : residual / Math.sqrt(1 - share);
      bySide[side]! += scores[place] ** 2;
    });
    if (!this.spansSides) {
      const instability = bySide.reduce(
        (sum, own, side) => sum + (own && own ** 2 / Math.max(1, effective[side]! - 1)),
        0,
      );
      const variance = bySide[0]! + bySide[1]!;
      return { variance, instability: Math.max(instability, variance ** 2 / this.mostDf) };
    }
    let variance = 0;
    for (let place = 0; place < scores.length; place += 2)
      variance += (scores[place]! - scores[place + 1]!) ** 2;
    return { variance, instability: variance ** 2 / Math.max(1, Math.min(...effective) - 1) };
  }

  /** The entries' own noise, which the variances by block and by cluster both hold. It is 0 unless the grid is full. */
  byEntry(sums: GridSums): number {
    if (!this.isFullGrid) return 0;
    const { entries, blockCount, sides } = this.grid;
    const { means } = sums;
    const clusterSums = new Float64Array(this.weights.length);
    for (const [at, sum] of sums.byEntry) clusterSums[2 * entries[at]!.cluster + entries[at]!.side]! += sum;
    // Each side's variance of entries, less that of its blocks' means and that of its clusters' means.
    const left = this.grid.entryVariances(sums).map((variance, side) => variance + 2 * means[side]! ** 2);
    for (const [at, sum] of sums.byBlock) left[at % 2]! -= blockCount * (sum / sides[at % 2]!.weight) ** 2;
    clusterSums.forEach((sum, place) => {
      if (sum !== 0) left[place % 2]! -= this.counts[place % 2]! * (sum / sides[place % 2]!.weight) ** 2;
    });
    return left.reduce(
      (sum, own, side) =>
        this.counts[side]! < 2 ? sum : sum + Math.max(0, own) / ((blockCount - 1) * (this.counts[side]! - 1)),
      0,
    );
  }
}
