import { createNumbering, findBlocks, type PairedLayout } from "./blocks.js";

/** The rows of one side that share a block and a crossing cluster, such as the repeats of one question. */
export interface Entry {
  /** 0 for the group, and 1 for the reference. */
  side: number;
  block: number;
  cluster: number;
  weight: number;
}

/** Weighted sums of a value. The maps leave out what is 0, so that a rare label costs as little as its rows. */
export interface GridSums {
  byEntry: Map<number, number>;
  /** At twice the block, plus the side. */
  byBlock: Map<number, number>;
  /** By side. A side with no rows has a mean of 0. */
  means: [number, number];
}

const add = (sums: Map<number, number>, key: number, value: number) =>
  sums.set(key, (sums.get(key) ?? 0) + value);

/** One or two cells of a paired layout, as a grid of blocks by crossing clusters. */
export class PairedGrid {
  readonly entries: Entry[] = [];
  readonly blockCount: number;
  /** 0 if no clusters cross the blocks. */
  readonly clusterCount: number;
  /** At twice the block, plus the side. */
  readonly blockWeights: Float64Array;
  /** By side: the total weight, and how many equal rows, entries and blocks that is worth (Kish). */
  readonly sides: { weight: number; rows: number; entries: number; blocks: number }[];
  private readonly entryOf: Int32Array;

  constructor(
    private readonly layout: PairedLayout & { pairs: ArrayLike<number> },
    compared: readonly number[],
  ) {
    const { cells, weights } = layout;
    const rows: number[] = [];
    for (let row = 0; row < cells.length; row++) if (compared.includes(cells[row]!)) rows.push(row);
    const { blocks, crossing } = findBlocks(layout, rows);
    const [blockOf, clusterOf, entryOf] = [createNumbering(), createNumbering(), createNumbering()];
    const rowSquares = [0, 0];
    this.entryOf = new Int32Array(cells.length).fill(-1);
    for (const row of rows) {
      const [side, block] = [compared.indexOf(cells[row]!), blockOf(blocks[row])];
      const cluster = crossing ? clusterOf(crossing[row]) : 0;
      const at = (this.entryOf[row] = entryOf(2 * (cluster * rows.length + block) + side));
      const weight = weights?.[row] ?? 1;
      (this.entries[at] ??= { side, block, cluster, weight: 0 }).weight += weight;
      rowSquares[side]! += weight ** 2;
    }
    [this.blockCount, this.clusterCount] = [blockOf.keys.size, clusterOf.keys.size];
    this.blockWeights = new Float64Array(2 * this.blockCount);
    for (const { side, block, weight } of this.entries) this.blockWeights[2 * block + side]! += weight;
    this.sides = compared.map((_, side) => {
      const own = this.entries.filter((entry) => entry.side === side);
      const weight = own.reduce((sum, entry) => sum + entry.weight, 0);
      const blockSquares = this.blockWeights.reduce(
        (sum, each, at) => sum + (at % 2 === side ? each ** 2 : 0),
        0,
      );
      return {
        weight,
        rows: weight ** 2 / rowSquares[side]!,
        entries: weight ** 2 / own.reduce((sum, entry) => sum + entry.weight ** 2, 0),
        blocks: weight ** 2 / blockSquares,
      };
    });
  }

  /** With `rows`, only those have a value; with no `values`, it is 1. */
  sums(values: ArrayLike<number> | null, rows?: ArrayLike<number>): GridSums {
    const sums: GridSums = { byEntry: new Map(), byBlock: new Map(), means: [0, 0] };
    for (let at = 0; at < (rows ?? this.entryOf).length; at++) {
      const row = rows ? rows[at]! : at;
      const entry = this.entryOf[row]!;
      const value = (this.layout.weights?.[row] ?? 1) * (values ? values[row]! : 1);
      if (entry < 0 || value === 0) continue;
      const { side, block } = this.entries[entry]!;
      add(sums.byEntry, entry, value);
      add(sums.byBlock, 2 * block + side, value);
      sums.means[side]! += value;
    }
    this.sides.forEach(({ weight }, side) => (sums.means[side]! /= weight));
    return sums;
  }

  /** By side, the variance of the entries' means. */
  entryVariances({ byEntry, means }: GridSums): number[] {
    const squares = [0, 0];
    for (const [at, sum] of byEntry) squares[this.entries[at]!.side]! += sum ** 2 / this.entries[at]!.weight;
    return this.sides.map(({ weight }, side) => Math.max(0, squares[side]! / weight - means[side]! ** 2));
  }
}
