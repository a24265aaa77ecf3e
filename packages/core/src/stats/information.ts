import { Cholesky, dot } from "./cholesky.js";

/**
 * The lower triangle of a symmetric matrix whose columns from `dense` on are one factor's levels. No row of data has
 * two levels, so their block is diagonal. Each row is stored as its `dense` first entries and then that diagonal one.
 */
export interface CrossProduct {
  size: number;
  dense: number;
  values: Float64Array;
}

/** Entries on and below the diagonal of a symmetric matrix. Those that are not listed are zero. */
export interface Entries {
  rows: ArrayLike<number>;
  columns: ArrayLike<number>;
  values: Float64Array;
}

/** Rows of `width` entries each, with their columns in `index`. Only a row's last entry may be in the diagonal block. */
interface SparseRows {
  index: Int32Array;
  value: Float64Array;
  width: number;
}

/** Where each of a cross product's values lies in the matrix. */
export function locateEntries({ size, dense }: Omit<CrossProduct, "values">): Omit<Entries, "values"> {
  const rows = Int32Array.from({ length: size * (dense + 1) }, (_, at) => at / (dense + 1));
  return { rows, columns: rows.map((row, at) => (at % (dense + 1) < dense ? at % (dense + 1) : row)) };
}

/**
 * A cross product M = X'WX, factored so that its cost is linear in the levels of its diagonal block D.
 *
 * Let C centre the dense columns within the levels: XC is each dense column less its level's weighted mean. Then
 * M⁻¹ = D⁻¹ + CS⁻¹C', and only S = C'MC, which has a row for each dense column, needs a Cholesky factor.
 */
export class Information {
  /** Columns that are empty, or linear combinations of the levels and of earlier columns. */
  readonly dependent: number[];
  private readonly size: number;
  private readonly dense: number;
  /** The diagonal of D⁻¹, with zero for a dense or empty column. */
  private readonly reciprocals: Float64Array;
  /** C, row-major. */
  private readonly centring: Float64Array;
  /** The factor of S. */
  private readonly centred: Cholesky;
  private solvedCentring?: Float64Array;

  /** @param tolerance A column is dependent when less than this share of it is left unexplained. */
  constructor({ size, dense, values }: CrossProduct, tolerance: number) {
    this.size = size;
    this.dense = dense;
    const stride = dense + 1;
    const reciprocals = (this.reciprocals = new Float64Array(size));
    const centring = (this.centring = new Float64Array(size * dense));
    const centred = new Float64Array(dense * dense);
    for (let column = 0; column < dense; column++) {
      centring[column * dense + column] = 1;
      addMultiple(centred, column * dense, 1, values, column * stride, dense);
    }
    const empty: number[] = [];
    for (let level = dense; level < size; level++) {
      const weight = values[level * stride + dense]!;
      if (weight > 0) reciprocals[level] = 1 / weight;
      else empty.push(level);
      for (let column = 0; column < dense && weight > 0; column++) {
        const mean = values[level * stride + column]! / weight;
        centring[level * dense + column] = -mean;
        addMultiple(centred, column * dense, -mean, values, level * stride, column + 1);
      }
    }
    const floors = Array.from(
      { length: dense },
      (_, column) => tolerance * values[column * stride + column]!,
    );
    this.centred = new Cholesky(centred, floors);
    this.dependent = [...this.centred.dependent, ...empty];
  }

  /** Solves the system, with zero for every dependent column. */
  solve(right: ArrayLike<number>): Float64Array {
    const { size, dense, centring, reciprocals } = this;
    const slopes = this.centred.solve(this.centre(right));
    const solution = new Float64Array(size);
    for (let column = 0; column < size; column++) {
      let sum = reciprocals[column]! * right[column]!;
      for (let at = 0; at < dense; at++) sum += centring[column * dense + at]! * slopes[at]!;
      solution[column] = sum;
    }
    return solution;
  }

  /** v'M⁻¹v: the variance of a contrast. */
  inverseForm(vector: ArrayLike<number>): number {
    let sum = this.centred.inverseForm(this.centre(vector));
    for (let level = this.dense; level < this.size; level++)
      sum += this.reciprocals[level]! * vector[level]! ** 2;
    return sum;
  }

  /** x'M⁻¹x for one row of a design: its leverage at a weight of 1. */
  rowForm({ index, value, width }: SparseRows, row: number): number {
    const { dense, centring, solved, reciprocals } = this;
    const end = (row + 1) * width;
    let sum = reciprocals[index[end - 1]!]! * value[end - 1]! ** 2;
    for (let column = 0; column < dense; column++) {
      let centred = 0;
      let slope = 0;
      for (let at = row * width; at < end; at++) {
        centred += value[at]! * centring[index[at]! * dense + column]!;
        slope += value[at]! * solved[index[at]! * dense + column]!;
      }
      sum += centred * slope;
    }
    return sum;
  }

  /** u'M⁻¹v for each two of some vectors, which are zero outside `columns` and list only those entries. */
  inverseProducts(columns: ArrayLike<number>, vectors: readonly ArrayLike<number>[]): number[][] {
    const { dense, centring, solved, reciprocals } = this;
    const times = (matrix: Float64Array, vector: ArrayLike<number>) => {
      const product = new Array<number>(dense).fill(0);
      for (let at = 0; at < columns.length; at++)
        addMultiple(product, 0, vector[at]!, matrix, columns[at]! * dense, dense);
      return product;
    };
    const centred = vectors.map((vector) => times(centring, vector));
    return vectors.map((first) => {
      const slopes = times(solved, first);
      const products = centred.map((second) => dot(slopes, second));
      for (let at = 0; at < columns.length; at++) {
        const share = first[at]! * reciprocals[columns[at]!]!;
        if (share !== 0) vectors.forEach((second, other) => (products[other]! += share * second[at]!));
      }
      return products;
    });
  }

  /** The trace of (BM⁻¹)², for a symmetric B: that of (BD⁻¹)², twice that of D⁻¹BCS⁻¹C'B, and that of (C'BCS⁻¹)². */
  traceOfSquare({ rows, columns, values }: Entries): number {
    const { size, dense, centring, solved, reciprocals } = this;
    const timesSolved = new Float64Array(size * dense);
    const timesCentring = new Float64Array(size * dense);
    let trace = 0;
    const addEntry = (row: number, column: number, value: number) => {
      addMultiple(timesSolved, row * dense, value, solved, column * dense, dense);
      if (row < dense) return;
      if (column < dense) timesCentring[row * dense + column]! += value;
      else addMultiple(timesCentring, row * dense, value, centring, column * dense, dense);
    };
    for (let at = 0; at < values.length; at++) {
      const value = values[at]!;
      if (value === 0) continue;
      const row = rows[at]!;
      const column = columns[at]!;
      addEntry(row, column, value);
      if (column !== row) addEntry(column, row, value);
      trace += (column === row ? 1 : 2) * value * value * reciprocals[row]! * reciprocals[column]!;
    }
    const inner = new Float64Array(dense * dense);
    for (let row = 0, at = 0; row < size; row++) {
      for (let column = 0; column < dense; column++, at++) {
        trace += 2 * reciprocals[row]! * timesSolved[at]! * timesCentring[at]!;
        addMultiple(inner, column * dense, centring[at]!, timesSolved, row * dense, dense);
      }
    }
    for (let a = 0; a < dense; a++)
      for (let b = 0; b < dense; b++) trace += inner[a * dense + b]! * inner[b * dense + a]!;
    return trace;
  }

  /** C'v. */
  private centre(vector: ArrayLike<number>): Float64Array {
    const { size, dense, centring } = this;
    const centred = new Float64Array(dense);
    for (let column = 0; column < size; column++)
      addMultiple(centred, 0, vector[column]!, centring, column * dense, dense);
    return centred;
  }

  /** CS⁻¹, row-major. Only robust errors and leverages need it. */
  private get solved(): Float64Array {
    if (this.solvedCentring) return this.solvedCentring;
    const { size, dense, centring } = this;
    const solved = new Float64Array(size * dense);
    for (let at = 0; at < size * dense; at += dense)
      solved.set(this.centred.solve(centring.subarray(at, at + dense)), at);
    return (this.solvedCentring = solved);
  }
}

/** Adds `factor` times `length` values of `source` to `target`. */
function addMultiple(
  target: Float64Array | number[],
  targetStart: number,
  factor: number,
  source: Float64Array,
  sourceStart: number,
  length: number,
): void {
  if (factor === 0) return;
  for (let at = 0; at < length; at++) target[targetStart + at]! += factor * source[sourceStart + at]!;
}
