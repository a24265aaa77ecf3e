import { dot, type Cholesky } from "./cholesky.js";
import type { Design } from "./design.js";

/** A weighted least-squares problem at its solution. */
export interface LeastSquares {
  design: Design;
  /** The factor of X'WX. */
  information: Cholesky;
  weights: Float64Array;
  /** Each row's residual times its weight. */
  residuals: Float64Array;
}

/** A contrast's robust standard error, with Satterthwaite's degrees of freedom (Bell & McCaffrey, 2002). */
export type Sandwich = (contrast: Float64Array) => { se: number; df: number };

/** A row or cluster with this much leverage is fitted exactly, so its residuals say nothing of its variance. */
const FULL_LEVERAGE = 1 - 1e-10;

/**
 * HC2 errors, for independent rows. A contrast costs one pass over the rows.
 * @param dispersion The variance, at a weight of 1, to assume for a row that is fitted exactly.
 */
export function rowSandwich(
  { design, information, weights, residuals }: LeastSquares,
  dispersion: number,
): Sandwich {
  const { index, value, width, columns, rows } = design;
  const inverse = Array.from({ length: columns }, (_, column) =>
    information.solve(new Float64Array(columns).fill(1, column, column + 1)),
  );
  const rowTimes = (row: number, vector: Float64Array) => {
    let sum = 0;
    for (let at = row * width; at < (row + 1) * width; at++) sum += value[at]! * vector[index[at]!]!;
    return sum;
  };
  const leverages = weights.map((weight, row) => {
    let sum = 0;
    for (let at = row * width; at < (row + 1) * width; at++)
      sum += value[at]! * rowTimes(row, inverse[index[at]!]!);
    return weight * sum;
  });
  const reweighted = new Float64Array(rows);

  return (contrast) => {
    const direction = information.solve(contrast);
    let [variance, assumed, trace, squares] = [0, 0, 0, 0];
    for (let row = 0; row < rows; row++) {
      const influence = rowTimes(row, direction) ** 2;
      const weight = weights[row]!;
      const leverage = leverages[row]!;
      const adjusted = influence * inflation(leverage) ** 2;
      if (leverage >= FULL_LEVERAGE) assumed += influence * weight;
      variance += adjusted * residuals[row]! ** 2;
      trace += adjusted * weight * (1 - leverage);
      squares += (adjusted * weight) ** 2 * (1 - 2 * leverage);
      reweighted[row] = adjusted * weight * weight;
    }
    squares += traceOfSquare(design.crossProduct(reweighted), inverse);
    // The assumed part has the whole model's degrees of freedom.
    squares += assumed ** 2 / (rows - columns + design.redundant);
    return { se: Math.sqrt(variance + assumed * dispersion), df: (trace + assumed) ** 2 / squares };
  };
}

/** The trace of (AB)², for symmetric matrices. A comes as its lower triangle, and its many zeros are skipped. */
function traceOfSquare(lower: Float64Array, other: readonly Float64Array[]): number {
  const size = other.length;
  const product = new Float64Array(size * size);
  const add = (row: number, factor: number, line: Float64Array) => {
    for (let at = 0; at < size; at++) product[row * size + at]! += factor * line[at]!;
  };
  for (let a = 0; a < size; a++) {
    for (let b = 0; b <= a; b++) {
      const entry = lower[a * size + b]!;
      if (entry === 0) continue;
      add(a, entry, other[b]!);
      if (b < a) add(b, entry, other[a]!);
    }
  }
  let trace = 0;
  for (let a = 0; a < size; a++)
    for (let b = 0; b < size; b++) trace += product[a * size + b]! * product[b * size + a]!;
  return trace;
}

/** One cluster, in coordinates in which the information is the identity. */
interface ClusterLeverage {
  score: Float64Array;
  /** The directions in which it has leverage, and how much. */
  axes: { direction: Float64Array; leverage: number }[];
}

/** CR2 makes up for what a cluster's own pull on the fit takes from its residuals. */
const inflation = (leverage: number) => (leverage < FULL_LEVERAGE ? 1 / Math.sqrt(1 - leverage) : 0);

function scaled(
  { axes }: ClusterLeverage,
  vector: Float64Array,
  by: (leverage: number) => number,
  rest: number,
): Float64Array {
  const result = vector.map((value) => rest * value);
  for (const { direction, leverage } of axes) {
    const along = (by(leverage) - rest) * dot(direction, vector);
    direction.forEach((value, at) => (result[at]! += along * value));
  }
  return result;
}

/**
 * CR2 errors, for rows in clusters.
 * @param mostUnseen The error is NaN if more than this share of a contrast rests on what single clusters alone determine.
 */
export async function clusterSandwich(
  { design, information, weights, residuals }: LeastSquares,
  clusters: ArrayLike<number>,
  mostUnseen = Infinity,
): Promise<Sandwich> {
  const { EigenvalueDecomposition, Matrix } = await import("ml-matrix");
  const { index, value, width, columns } = design;

  // Rows of a cluster with the same predictors act as one.
  const patterns = new Map<number, Map<string, { row: number; weight: number; residual: number }>>();
  for (let row = 0; row < design.rows; row++) {
    const own = patterns.get(clusters[row]!) ?? patterns.set(clusters[row]!, new Map()).get(clusters[row]!)!;
    const key = `${index.subarray(row * width, (row + 1) * width).join()} ${value.subarray(row * width, (row + 1) * width).join()}`;
    const pattern = own.get(key) ?? own.set(key, { row, weight: 0, residual: 0 }).get(key)!;
    pattern.weight += weights[row]!;
    pattern.residual += residuals[row]!;
  }

  const shares = [...patterns.values()].map((own): ClusterLeverage => {
    const score = new Float64Array(columns);
    const rows = [...own.values()].map(({ row, weight, residual }) => {
      const dense = new Float64Array(columns);
      for (let at = row * width; at < (row + 1) * width; at++) dense[index[at]!] = value[at]!;
      const whitened = information.forward(dense);
      whitened.forEach((each, at) => (score[at]! += residual * each));
      return whitened.map((each) => each * Math.sqrt(weight));
    });
    // The smaller of the two Gram matrices has the same eigenvalues.
    const matrix = new Matrix(rows);
    const isWide = rows.length < columns;
    const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(
      isWide ? matrix.mmul(matrix.transpose()) : matrix.transpose().mmul(matrix),
      { assumeSymmetric: true },
    );
    const directions = isWide ? matrix.transpose().mmul(eigenvectorMatrix) : eigenvectorMatrix;
    const axes = realEigenvalues.flatMap((leverage, at) =>
      leverage > 1e-13
        ? {
            leverage,
            direction: Float64Array.from(directions.getColumn(at), (each) =>
              isWide ? each / Math.sqrt(leverage) : each,
            ),
          }
        : [],
    );
    return { score, axes };
  });

  return (contrast) => {
    const whitened = information.forward(contrast);
    const outer = new Float64Array(columns * columns);
    let [variance, unseen, trace, squares] = [0, 0, 0, 0];
    for (const share of shares) {
      const adjusted = scaled(share, whitened, inflation, 1);
      const pull = scaled(share, adjusted, (leverage) => leverage, 0);
      const own = dot(adjusted, pull) - dot(pull, pull);
      variance += dot(adjusted, share.score) ** 2;
      trace += own;
      squares += own ** 2 - dot(pull, pull) ** 2;
      for (const { direction, leverage } of share.axes)
        if (leverage >= FULL_LEVERAGE) unseen += dot(direction, whitened) ** 2;
      for (let a = 0; a < columns; a++)
        for (let b = 0; b < columns; b++) outer[a * columns + b]! += pull[a]! * pull[b]!;
    }
    return {
      se: unseen > mostUnseen * dot(whitened, whitened) ? NaN : Math.sqrt(variance),
      df: trace ** 2 / (squares + dot(outer, outer)),
    };
  };
}
