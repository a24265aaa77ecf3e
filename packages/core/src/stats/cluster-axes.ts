import type { LeastSquares } from "./design.js";

/** A combination of a cluster's weighted rows that has no leverage on the others. It acts as one row of weight 1. */
export interface Axis {
  /** Its entries in the cluster's columns. */
  values: number[];
  residual: number;
  leverage: number;
}

export interface ClusterAxes {
  /** The columns that the cluster's rows fill, from last to first. */
  columns: number[];
  axes: Axis[];
}

/** Each cluster's rows, turned to the eigenvectors of its block of the hat matrix. */
export async function findClusterAxes(
  problem: LeastSquares,
  clusters: ArrayLike<number>,
): Promise<ClusterAxes[]> {
  const { EigenvalueDecomposition } = await import("ml-matrix");
  const members = new Map<number, number[]>();
  for (let row = 0; row < problem.design.rows; row++)
    (members.get(clusters[row]!) ?? members.set(clusters[row]!, []).get(clusters[row]!)!).push(row);

  return [...members.values()].map((rows) => {
    const { columns, lines } = condenseRows(problem, rows);
    const hat = problem.information.inverseProducts(columns, lines);
    const toAxis = (line: number[], leverage: number) => ({ residual: line.pop()!, values: line, leverage });
    if (lines.length < 2) return { columns, axes: lines.map((line) => toAxis(line, hat[0]![0]!)) };

    const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(hat, {
      assumeSymmetric: true,
    });
    const axes = realEigenvalues.map((leverage, axis) => {
      const sum = new Array<number>(columns.length + 1).fill(0);
      lines.forEach((line, position) => {
        const share = eigenvectorMatrix.get(position, axis);
        for (let at = 0; at < sum.length; at++) sum[at]! += share * line[at]!;
      });
      return toAxis(sum, leverage);
    });
    return { columns, axes };
  });
}

/**
 * As few lines as have the same X'WX and X'We as some rows: the triangle of their QR decomposition. A line holds its
 * entries in `columns`, and then its residual.
 */
function condenseRows({ design, weights, residuals }: LeastSquares, rows: readonly number[]) {
  const { index, value, width } = design;
  const filled = new Set<number>();
  for (const row of rows)
    for (let at = row * width; at < (row + 1) * width; at++) if (value[at] !== 0) filled.add(index[at]!);
  // With the levels first, a row meets only its own level's line and those of the dense columns.
  const columns = [...filled].sort((a, b) => b - a);
  const places = new Map(columns.map((column, place) => [column, place]));

  const triangle = new Array<number[] | undefined>(columns.length);
  for (const row of rows) {
    const root = Math.sqrt(weights[row]!);
    const line = new Array<number>(columns.length + 1).fill(0);
    for (let at = row * width; at < (row + 1) * width; at++)
      if (value[at] !== 0) line[places.get(index[at]!)!] = root * value[at]!;
    line[columns.length] = residuals[row]! / root;
    rotateInto(triangle, line, ROUNDING * root);
  }
  return { columns, lines: triangle.filter((line) => line !== undefined) };
}

/** A design's entries are at most 1 in size, so one that a rotation leaves below this is rounding error. */
const ROUNDING = 1e-13;

/** Adds a line to a triangle by Givens rotations. Entries no larger than `negligible` count as zero. */
function rotateInto(triangle: (number[] | undefined)[], line: number[], negligible: number): void {
  for (let pivot = 0; pivot < triangle.length; pivot++) {
    if (Math.abs(line[pivot]!) <= negligible) continue;
    const upper = triangle[pivot];
    if (!upper) {
      triangle[pivot] = line;
      return;
    }
    const length = Math.sqrt(upper[pivot]! ** 2 + line[pivot]! ** 2);
    const cosine = upper[pivot]! / length;
    const sine = line[pivot]! / length;
    for (let at = pivot; at < line.length; at++) {
      const above = upper[at]!;
      upper[at] = cosine * above + sine * line[at]!;
      line[at] = cosine * line[at]! - sine * above;
    }
    line[pivot] = 0;
  }
}
