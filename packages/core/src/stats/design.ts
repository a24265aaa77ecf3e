import { dot } from "./cholesky.js";
import { Information, type CrossProduct } from "./information.js";

/** A numeric column, or a categorical one as codes from 0 to `levels` - 1. Nothing may be missing. */
export type Predictor =
  { values: ArrayLike<number> } | { codes: ArrayLike<number>; levels: number; baseline: number };

/** Where a predictor's columns lie. A numeric one is held as (value - centre) / scale, for conditioning. */
interface Block {
  start: number;
  centre: number;
  scale: number;
}

/** A weighted least-squares problem at its solution. */
export interface LeastSquares {
  design: Design;
  /** X'WX. */
  information: Information;
  weights: Float64Array;
  /** Each row's residual times its weight. */
  residuals: Float64Array;
}

/** Rows that fit the processor's cache together. */
const BLOCK = 512;

/**
 * A model matrix with an intercept. A row has one entry per predictor however many levels there are,
 * so a factor with hundreds of levels costs no more than a number. Every level has a column, and
 * the baseline's stays empty. The factor with the most levels comes last, as the diagonal block of a cross product.
 */
export class Design {
  readonly columns: number;
  /** How many columns come before the diagonal block. */
  readonly dense: number;
  readonly width: number;
  readonly index: Int32Array;
  readonly value: Float64Array;
  /** By predictor. */
  readonly blocks: Block[];
  /** The predictors' positions, in the order of a row's entries after the intercept. */
  private readonly order: number[];
  /** For each entry of a row, the only column that it ever fills, or -1 if there are several. */
  private readonly sole = [0];
  /** Directions in which the coefficients can move without changing any fitted value. */
  private readonly undetermined: Float64Array[];
  /** How many columns the data cannot tell from earlier ones, empty columns included. */
  readonly redundant: number;

  constructor(
    readonly predictors: readonly Predictor[],
    readonly rows: number,
  ) {
    const width = (this.width = predictors.length + 1);
    this.index = new Int32Array(rows * width);
    this.value = new Float64Array(rows * width).fill(1);
    const largest = findLargestFactor(predictors);
    this.order = [...predictors.keys()].sort((a, b) => Number(a === largest) - Number(b === largest));
    this.blocks = new Array<Block>(predictors.length);
    let start = 1;
    this.order.forEach((position, place) => {
      const predictor = predictors[position]!;
      const block = {
        start,
        ...("values" in predictor ? findCentreAndScale(predictor.values) : { centre: 0, scale: 1 }),
      };
      if ("values" in predictor) this.setNumbers(place + 1, predictor.values, block);
      else this.setLevels(place + 1, predictor.codes, predictor.baseline, start);
      this.blocks[position] = block;
      const isBinary = "codes" in predictor && predictor.levels === 2 && [0, 1].includes(predictor.baseline);
      this.sole.push("values" in predictor ? start : isBinary ? start + 1 - predictor.baseline : -1);
      start += "values" in predictor ? 1 : predictor.levels;
    });
    const size = (this.columns = start);
    const dense = (this.dense = this.blocks[largest]?.start ?? size);

    const cross = this.crossProduct(new Float64Array(rows).fill(1));
    const crossAt = (row: number, column: number): number => {
      if (row < column) return crossAt(column, row);
      return column < dense || column === row
        ? cross.values[row * (dense + 1) + Math.min(column, dense)]!
        : 0;
    };
    const factor = new Information(cross, 1e-10);
    this.redundant = factor.dependent.length;
    this.undetermined = factor.dependent.map((column) => {
      const direction =
        crossAt(column, column) === 0
          ? new Float64Array(size)
          : factor.solve(Array.from({ length: size }, (_, row) => crossAt(row, column)));
      direction[column] = -1;
      return direction;
    });
    // A dependent column is emptied, so that any later loss of rank means that the fit is diverging.
    const dependent = new Set(factor.dependent);
    if (factor.dependent.some((column) => crossAt(column, column) !== 0))
      for (let at = 0; at < this.index.length; at++) if (dependent.has(this.index[at]!)) this.value[at] = 0;
    this.original = (row, position) => {
      const predictor = predictors[position]!;
      const { centre, scale } = this.blocks[position]!;
      if ("values" in predictor) return (predictor.values[row]! - centre) / scale;
      return predictor.codes[row] === predictor.baseline ? 0 : 1;
    };
  }

  /** A row's entry for a predictor, whether or not its column was emptied. */
  private readonly original: (row: number, position: number) => number;

  private setNumbers(entry: number, values: ArrayLike<number>, { start, centre, scale }: Block): void {
    const { index, value, width, rows } = this;
    for (let row = 0, at = entry; row < rows; row++, at += width) {
      index[at] = start;
      value[at] = (values[row]! - centre) / scale;
    }
  }

  private setLevels(entry: number, codes: ArrayLike<number>, baseline: number, start: number): void {
    const { index, value, width, rows } = this;
    for (let row = 0, at = entry; row < rows; row++, at += width) {
      index[at] = start + codes[row]!;
      if (codes[row] === baseline) value[at] = 0;
    }
  }

  /** Whether the data pin down this combination of coefficients. */
  determines(contrast: Float64Array): boolean {
    const size = Math.sqrt(dot(contrast, contrast));
    const filled: number[] = [];
    for (let column = 0; column < contrast.length; column++) if (contrast[column] !== 0) filled.push(column);
    return this.undetermined.every(
      (direction) =>
        Math.abs(filled.reduce((sum, at) => sum + contrast[at]! * direction[at]!, 0)) <= 1e-7 * size,
    );
  }

  /** X'w, from the columns as they were given. */
  weightedSum(weights: Float64Array): Float64Array {
    const sums = new Float64Array(this.columns);
    for (let row = 0; row < this.rows; row++) {
      sums[0]! += weights[row]!;
      for (let k = 1; k < this.width; k++) {
        sums[this.index[row * this.width + k]!]! += weights[row]! * this.original(row, this.order[k - 1]!);
      }
    }
    return sums;
  }

  /** X'w, over the columns that are fitted. */
  gradient(weights: Float64Array): Float64Array {
    const sums = new Float64Array(this.columns);
    for (let first = 0; first < this.rows; first += BLOCK) {
      const block = weights.subarray(first, first + BLOCK);
      for (let entry = 0; entry < this.width; entry++) this.addUp(block, first, entry, sums, 0);
    }
    return sums;
  }

  /** X'WX. */
  crossProduct(weights: Float64Array): CrossProduct {
    const { index, value, width, rows, columns, dense, sole } = this;
    const stride = dense + 1;
    const matrix = new Float64Array(columns * stride);
    const room = new Float64Array(BLOCK);
    for (let first = 0; first < rows; first += BLOCK) {
      const weighted = room.subarray(0, Math.min(BLOCK, rows - first));
      for (let a = 0; a < width; a++) {
        for (let row = 0, at = first * width + a; row < weighted.length; row++, at += width)
          weighted[row] = weights[first + row]! * value[at]!;
        if (sole[a]! >= 0) {
          for (let b = 0; b <= a; b++) this.addUp(weighted, first, b, matrix, sole[a]! * stride);
          continue;
        }
        for (let row = 0, at = first * width; row < weighted.length; row++, at += width) {
          const column = index[at + a]!;
          const line = column * stride;
          for (let b = at; b < at + a; b++) matrix[line + index[b]!]! += weighted[row]! * value[b]!;
          matrix[line + Math.min(column, dense)]! += weighted[row]! * value[at + a]!;
        }
      }
    }
    return { size: columns, dense, values: matrix };
  }

  /** Adds one entry of the rows from `first` on, weighted, to its columns in `sums`, which start at `offset`. */
  private addUp(
    weights: Float64Array,
    first: number,
    entry: number,
    sums: Float64Array,
    offset: number,
  ): void {
    const { index, value, width } = this;
    let row = 0;
    let at = first * width + entry;
    if (this.sole[entry]! >= 0) {
      // Two sums, so that an addition need not wait for the one before it.
      let even = 0;
      let odd = 0;
      for (; row + 1 < weights.length; row += 2, at += 2 * width) {
        even += weights[row]! * value[at]!;
        odd += weights[row + 1]! * value[at + width]!;
      }
      sums[offset + this.sole[entry]!]! += even + odd;
    }
    for (; row < weights.length; row++, at += width) sums[offset + index[at]!]! += weights[row]! * value[at]!;
  }

  /** exp(Xβ), into `means`. */
  fillMeans(beta: Float64Array, means: Float64Array): void {
    const { index, value, width, rows } = this;
    for (let row = 0, at = 0; row < rows; row++) {
      let eta = 0;
      for (let k = 0; k < width; k++, at++) eta += value[at]! * beta[index[at]!]!;
      means[row] = Math.exp(eta);
    }
  }
}

/**
 * The position of the factor with the most levels, or -1 if none has more than two. A factor with no row at its
 * baseline is passed over, because its levels would make the intercept redundant.
 */
function findLargestFactor(predictors: readonly Predictor[]): number {
  const sizes = predictors.map((predictor) =>
    "codes" in predictor && Array.prototype.includes.call(predictor.codes, predictor.baseline)
      ? predictor.levels
      : 0,
  );
  return sizes.indexOf(Math.max(3, ...sizes));
}

function findCentreAndScale(values: ArrayLike<number>): { centre: number; scale: number } {
  let sum = 0;
  let least = Infinity;
  let most = -Infinity;
  for (let i = 0; i < values.length; i++) {
    sum += values[i]!;
    least = Math.min(least, values[i]!);
    most = Math.max(most, values[i]!);
  }
  return most > least ? { centre: sum / values.length, scale: most - least } : { centre: least, scale: 1 };
}
