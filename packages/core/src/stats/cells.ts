import { Scores, type Part, type Sums } from "./scores.js";
import { tEstimate, type TEstimate } from "./student.js";

/** Rows laid out in cells, such as groups. */
export interface Layout {
  /** Each row's cell, from 0; -1 leaves it out. */
  cells: ArrayLike<number>;
  cellCount: number;
  /** Each row's cluster, from 0. A cluster may span cells. Default: every row is its own. */
  clusters?: ArrayLike<number> | null;
  /** Sampling weights. Default: 1. */
  weights?: ArrayLike<number> | null;
}

/** One cluster's rows in one cell. */
export interface Unit {
  /** The unit's index among all units, and so in `sums`. */
  index: number;
  cluster: number;
  size: number;
  /** The sum of the unit's squared weights. */
  squares: number;
}

/** An estimated correlation is shrunk toward its cautious value as if this many more clusters had shown that value. */
export const PRIOR_CLUSTERS = 2;

/**
 * Cell means, with bias-reduced cluster-robust errors (CR2) and Satterthwaite's degrees of freedom
 * (Bell & McCaffrey, 2002). For means both have a closed form, so a label costs one pass over the clusters.
 */
export class CellMeans {
  /** By cell. */
  readonly units: Unit[][];
  readonly sizes: number[];
  private readonly unitOf: Int32Array;
  private unitCount = 0;
  /** By cell, its units' indices; and by unit, its cell. */
  private readonly members: Int32Array[];
  private readonly cellOf: Int32Array;

  constructor(private readonly layout: Layout) {
    const { cells, cellCount, clusters, weights } = layout;
    const found = Array.from({ length: cellCount }, () => new Map<number, Unit>());
    this.unitOf = new Int32Array(cells.length).map((_, row) => {
      const own = found[cells[row]!];
      if (!own) return -1;
      const [cluster, weight] = [clusters?.[row] ?? row, weights?.[row] ?? 1];
      if (!own.has(cluster)) own.set(cluster, { index: this.unitCount++, cluster, size: 0, squares: 0 });
      const unit = own.get(cluster)!;
      unit.size += weight;
      unit.squares += weight ** 2;
      return unit.index;
    });
    this.units = found.map((own) => [...own.values()]);
    this.sizes = this.units.map((own) => own.reduce((sum, { size }) => sum + size, 0));
    this.members = this.units.map((own) => Int32Array.from(own, ({ index }) => index));
    this.cellOf = new Int32Array(this.unitCount);
    this.members.forEach((own, cell) => own.forEach((index) => (this.cellOf[index] = cell)));
  }

  /** Each unit's weighted sum. With `rows`, only those have a value; with no `values`, it is 1. */
  sums(values: ArrayLike<number> | null, rows?: ArrayLike<number>): Float64Array {
    const { weights } = this.layout;
    const sums = new Float64Array(this.unitCount);
    for (let at = 0; at < (rows ?? this.unitOf).length; at++) {
      const row = rows ? rows[at]! : at;
      if (this.unitOf[row]! >= 0)
        sums[this.unitOf[row]!]! += (weights?.[row] ?? 1) * (values ? values[row]! : 1);
    }
    return sums;
  }

  /** Each unit's weighted count of `rows`, less that of `minus`. */
  sparseSums(rows: readonly number[], minus: readonly number[] = []): Sums {
    const sums = new Map<number, number>();
    for (const [own, sign] of [
      [rows, 1],
      [minus, -1],
    ] as const) {
      for (const row of own) {
        const unit = this.unitOf[row]!;
        if (unit >= 0) sums.set(unit, (sums.get(unit) ?? 0) + sign * (this.layout.weights?.[row] ?? 1));
      }
    }
    return sums;
  }

  mean(sums: Sums, cell: number): number {
    let total = 0;
    if (sums instanceof Float64Array) {
      const members = this.members[cell]!;
      for (let at = 0; at < members.length; at++) total += sums[members[at]!]!;
    } else {
      for (const [unit, sum] of sums) if (this.cellOf[unit] === cell) total += sum;
    }
    return total / this.sizes[cell]!;
  }

  /** How many equal, independent rows a cell is worth, given the correlation of rows within a cluster. */
  effectiveSize(cell: number, correlation: number): number {
    let variance = 0;
    for (const { size, squares } of this.units[cell]!)
      variance += squares + correlation * (size ** 2 - squares);
    return this.sizes[cell]! ** 2 / variance;
  }

  /**
   * One correlation within the clusters of these cells, by moments around each cell's own mean, given each cell's
   * variance of rows. It is shrunk toward 1, the more so the fewer clusters are `informative` about it.
   */
  correlation(
    sums: Float64Array,
    cells: readonly number[],
    variances: readonly number[],
    informative: number,
  ): number {
    let [excess, most] = [0, 0];
    cells.forEach((cell, at) => {
      const [mean, variance] = [this.mean(sums, cell), variances[at]!];
      for (const { index, size, squares } of this.units[cell]!) {
        if (size ** 2 <= squares) continue;
        excess += (sums[index]! - mean * size) ** 2 - variance * squares;
        most += variance * (size ** 2 - squares);
      }
    });
    const estimate = most > 0 ? Math.max(0, Math.min(1, excess / most)) : 1;
    return (informative * estimate + PRIOR_CLUSTERS) / (informative + PRIOR_CLUSTERS);
  }

  /** Estimates a cell's mean, or with a `reference`, the gap to its mean. Null if a cell has under two clusters, or nothing varies. */
  contrast(cell: number, reference?: number): (sums: Sums) => TEstimate | null {
    const sides = reference === undefined ? [cell] : [cell, reference];
    if (sides.some((side) => this.units[side]!.length < 2)) return () => null;
    const places = new Map<number, number>();
    const parts = sides.flatMap((own, side) =>
      this.units[own]!.map((unit) => {
        const whole = this.sizes[own]!;
        if (!places.has(unit.cluster)) places.set(unit.cluster, places.size);
        return {
          unit,
          side,
          whole,
          place: places.get(unit.cluster)!,
          factor: (side ? -1 : 1) / whole / Math.sqrt(1 - unit.size / whole),
        };
      }),
    );
    const df = this.freedom(parts, places.size);
    const scores = new Scores(parts, places.size, this.unitCount);
    return (sums) => {
      const means = sides.map((side) => this.mean(sums, side));
      const se = Math.sqrt(scores.squares(sums, means[0]!, means[1] ?? 0));
      return se > 1e-12 * Math.max(...means.map(Math.abs))
        ? tEstimate(means[0]! - (means[1] ?? 0), se, df)
        : null;
    };
  }

  /** The squared trace of the scores' covariance, over the sum of its squares, if rows were independent. */
  private freedom(parts: readonly Part[], clusters: number): number {
    // Each side adds a diagonal, and two vectors that carry what its mean takes out of every cluster.
    const diagonal = new Float64Array(clusters);
    const vectors = [0, 1, 2, 3].map(() => new Float64Array(clusters));
    const squares = [0, 0];
    for (const { unit, side } of parts) squares[side]! += unit.squares;
    for (const { unit, side, whole, place, factor } of parts) {
      const share = (factor * unit.size) / whole;
      diagonal[place]! += factor ** 2 * unit.squares;
      vectors[2 * side]![place] = share;
      vectors[2 * side + 1]![place] = (share * squares[side]!) / 2 - factor * unit.squares;
    }
    const dot = (a: number, b: number) =>
      vectors[a]!.reduce((sum, value, at) => sum + value * vectors[b]![at]!, 0);
    let [trace, total] = [0, 0];
    diagonal.forEach((own, at) => {
      const rest = 2 * (vectors[0]![at]! * vectors[1]![at]! + vectors[2]![at]! * vectors[3]![at]!);
      trace += own + rest;
      total += own * (own + 2 * rest);
    });
    for (let a = 0; a < 4; a++) for (let b = 0; b < 4; b++) total += dot(a, b) * dot(a ^ 1, b ^ 1);
    return trace ** 2 / total;
  }
}
