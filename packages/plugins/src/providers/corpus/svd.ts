import { setImmediate } from "node:timers/promises";
import type { Random } from "evenhand/plugin";
import { EigenvalueDecomposition } from "ml-matrix";
import type { Sparse } from "./counts.js";

/** Extra directions that make the last wanted ones accurate (Halko, Martinsson & Tropp, 2011). */
const SPARE = 12;
const ITERATIONS = 3;

/**
 * Randomised truncated SVD. Gives U times the singular values, by rows: each row's projection on the leading
 * right singular vectors.
 */
export async function truncatedSvd(
  [matrix, transposed]: [Sparse, Sparse],
  dimensions: number,
  random: Random,
  signal: AbortSignal,
): Promise<Float32Array> {
  const width = Math.min(matrix.size, dimensions + SPARE);
  let basis: Float32Array = Float32Array.from({ length: matrix.size * width }, () => random.next() - 0.5);
  for (let round = 0; round < ITERATIONS; round++) {
    await setImmediate(undefined, { signal });
    const block = multiply(transposed, multiply(matrix, basis, width), width);
    const { vectors, values } = eigenOfGram(block, width);
    const scales = values.map((value) => (value > 1e-13 * values[0]! ? 1 / Math.sqrt(value) : 0));
    const turn = vectors.map((value, at) => value * scales[at % width]!);
    basis = multiply(asSparse(block, width), turn, width);
  }
  const projected = multiply(matrix, basis, width);
  const { vectors } = eigenOfGram(projected, width);
  const rotated = multiply(asSparse(projected, width), vectors, width);
  const kept = Math.min(dimensions, width);
  return new Float32Array(matrix.size * kept).map(
    (_, at) => rotated[Math.floor(at / kept) * width + (at % kept)]!,
  );
}

/** A sparse matrix times a dense one of this width, both by rows. Training spends most of its time here. */
function multiply(
  { size, offsets, columns, values }: Sparse,
  dense: Float32Array,
  width: number,
): Float32Array {
  const product = new Float32Array(size * width);
  const sums = new Float64Array(width);
  for (let row = 0; row < size; row++) {
    sums.fill(0);
    let at = offsets[row]!;
    const end = offsets[row + 1]!;
    // Four entries at a time: the sums are then read and written a quarter as often.
    for (; at + 3 < end; at += 4) {
      const a = values[at]!;
      const b = values[at + 1]!;
      const c = values[at + 2]!;
      const d = values[at + 3]!;
      const first = columns[at]! * width;
      const second = columns[at + 1]! * width;
      const third = columns[at + 2]! * width;
      const fourth = columns[at + 3]! * width;
      for (let k = 0; k < width; k++)
        sums[k]! +=
          a * dense[first + k]! + b * dense[second + k]! + c * dense[third + k]! + d * dense[fourth + k]!;
    }
    for (; at < end; at++)
      for (let k = 0, from = columns[at]! * width; k < width; k++) sums[k]! += values[at]! * dense[from + k]!;
    product.set(sums, row * width);
  }
  return product;
}

function asSparse(dense: Float32Array, width: number): Sparse {
  const size = dense.length / width;
  return {
    size,
    offsets: new Int32Array(size + 1).map((_, row) => row * width),
    columns: new Int32Array(dense.length).map((_, at) => at % width),
    values: dense,
  };
}

/** The eigenvectors of block' block, as columns, from the largest eigenvalue down. */
function eigenOfGram(block: Float32Array, width: number): { vectors: Float32Array; values: number[] } {
  const gram = Array.from({ length: width }, () => new Float64Array(width));
  for (let row = 0; row < block.length; row += width) {
    for (let i = 0; i < width; i++) {
      const sums = gram[i]!;
      const value = block[row + i]!;
      for (let j = 0; j <= i; j++) sums[j]! += value * block[row + j]!;
    }
  }
  const whole = gram.map((sums, i) => Array.from(sums, (value, j) => (j <= i ? value : gram[j]![i]!)));
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(whole, {
    assumeSymmetric: true,
  });
  const order = [...realEigenvalues.keys()].sort((a, b) => realEigenvalues[b]! - realEigenvalues[a]!);
  return {
    vectors: new Float32Array(width * width).map((_, at) =>
      eigenvectorMatrix.get(Math.floor(at / width), order[at % width]!),
    ),
    values: order.map((axis) => realEigenvalues[axis]!),
  };
}
