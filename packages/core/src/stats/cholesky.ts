/** The Cholesky factor of a cross-product matrix, leaving out columns that earlier ones explain. */
export class Cholesky {
  /** Columns that are linear combinations of earlier ones. */
  readonly dependent: number[] = [];
  private readonly lower: Float64Array;
  private readonly size: number;

  /**
   * @param matrix Row-major; only the lower triangle is read.
   * @param floors By column: it is dependent unless more than this much of its diagonal entry is left unexplained.
   */
  constructor(matrix: Float64Array, floors: readonly number[]) {
    const size = (this.size = floors.length);
    const lower = (this.lower = new Float64Array(size * size));
    for (let i = 0; i < size; i++) {
      for (let j = 0; j <= i; j++) {
        let rest = matrix[i * size + j]!;
        for (let k = 0; k < j; k++) rest -= lower[i * size + k]! * lower[j * size + k]!;
        if (j < i) {
          const pivot = lower[j * size + j]!;
          lower[i * size + j] = pivot === 0 ? 0 : rest / pivot;
        } else if (rest > floors[i]!) {
          lower[i * size + i] = Math.sqrt(rest);
        } else {
          this.dependent.push(i);
        }
      }
    }
  }

  /** Solves the system, with zero for every dependent column. */
  solve(right: ArrayLike<number>): Float64Array {
    const { lower, size } = this;
    const x = this.forward(right);
    for (let i = size - 1; i >= 0; i--) {
      const pivot = lower[i * size + i]!;
      if (pivot === 0) continue;
      let rest = x[i]!;
      for (let k = i + 1; k < size; k++) rest -= lower[k * size + i]! * x[k]!;
      x[i] = rest / pivot;
    }
    return x;
  }

  /** v' A⁻¹ v. */
  inverseForm(vector: ArrayLike<number>): number {
    const half = this.forward(vector);
    return dot(half, half);
  }

  /** L⁻¹v, where the matrix is LL'. */
  private forward(right: ArrayLike<number>): Float64Array {
    const { lower, size } = this;
    const x = new Float64Array(size);
    for (let i = 0; i < size; i++) {
      const pivot = lower[i * size + i]!;
      if (pivot === 0) continue;
      let rest = right[i]!;
      for (let k = 0; k < i; k++) rest -= lower[i * size + k]! * x[k]!;
      x[i] = rest / pivot;
    }
    return x;
  }
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i]! * b[i]!;
  return sum;
}
