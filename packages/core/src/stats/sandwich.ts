import { createNumbering } from "./blocks.js";
import { findClusterAxes } from "./cluster-axes.js";
import type { LeastSquares } from "./design.js";
import { locateEntries } from "./information.js";

/** A contrast's robust standard error, with Satterthwaite's degrees of freedom (Bell & McCaffrey, 2002). */
export type Sandwich = (contrast: Float64Array) => { se: number; df: number };

/** A row or cluster with this much leverage is fitted exactly, so its residuals say nothing of its variance. */
const FULL_LEVERAGE = 1 - 1e-10;

/** HC2 and CR2 make up for what a row's own pull on the fit takes from its residual. */
const inflation = (leverage: number) => (leverage < FULL_LEVERAGE ? 1 / Math.sqrt(1 - leverage) : 0);

/**
 * HC2 errors, for independent rows. A contrast costs one pass over the rows.
 * @param dispersion The variance, at a weight of 1, to assume for a row that is fitted exactly.
 */
export function rowSandwich(
  { design, information, weights, residuals }: LeastSquares,
  dispersion: number,
): Sandwich {
  const { index, value, width, columns, rows } = design;
  const rowTimes = (row: number, vector: Float64Array) => {
    let sum = 0;
    for (let at = row * width; at < (row + 1) * width; at++) sum += value[at]! * vector[index[at]!]!;
    return sum;
  };
  const leverages = weights.map((weight, row) => weight * information.rowForm(design, row));
  const squaredInflations = leverages.map((leverage) => inflation(leverage) ** 2);
  const places = locateEntries({ size: columns, dense: design.dense });
  const reweighted = new Float64Array(rows);

  return (contrast) => {
    const direction = information.solve(contrast);
    let [variance, assumed, trace, squares] = [0, 0, 0, 0];
    for (let row = 0; row < rows; row++) {
      const influence = rowTimes(row, direction) ** 2;
      const weight = weights[row]!;
      const leverage = leverages[row]!;
      const adjusted = influence * squaredInflations[row]!;
      if (leverage >= FULL_LEVERAGE) assumed += influence * weight;
      variance += adjusted * residuals[row]! ** 2;
      trace += adjusted * weight * (1 - leverage);
      squares += (adjusted * weight) ** 2 * (1 - 2 * leverage);
      reweighted[row] = adjusted * weight * weight;
    }
    squares += information.traceOfSquare({ ...places, values: design.crossProduct(reweighted).values });
    // The assumed part has the whole model's degrees of freedom.
    squares += assumed ** 2 / (rows - columns + design.redundant);
    return { se: Math.sqrt(variance + assumed * dispersion), df: (trace + assumed) ** 2 / squares };
  };
}

/**
 * CR2 errors, for rows in clusters. A contrast costs one pass over the clusters, each in the columns that it fills.
 * @param mostUnseen The error is NaN if more than this share of a contrast rests on what single clusters alone determine.
 */
export async function clusterSandwich(
  problem: LeastSquares,
  clusters: ArrayLike<number>,
  mostUnseen = Infinity,
): Promise<Sandwich> {
  const { design, information } = problem;
  const turned = await findClusterAxes(problem, clusters);
  const { places, slots } = numberPairs(turned, design.columns);
  const pull = new Float64Array(design.columns);

  return (contrast) => {
    const direction = information.solve(contrast);
    /** The sum of the outer products of the clusters' pulls on the fit. */
    const outer = new Float64Array(places.rows.length);
    let [variance, unseen, trace, squares, slot] = [0, 0, 0, 0, 0];
    for (const { columns, axes } of turned) {
      const size = columns.length;
      let score = 0;
      let own = 0;
      let squaredPull = 0;
      for (let at = 0; at < size; at++) pull[at] = 0;
      for (const { values, residual, leverage } of axes) {
        let influence = 0;
        for (let at = 0; at < size; at++) influence += values[at]! * direction[columns[at]!]!;
        if (leverage >= FULL_LEVERAGE) unseen += influence ** 2;
        const adjusted = influence * inflation(leverage);
        score += adjusted * residual;
        own += adjusted ** 2 * (1 - leverage);
        squaredPull += adjusted ** 2 * leverage;
        for (let at = 0; at < size; at++) pull[at]! += adjusted * values[at]!;
      }
      variance += score ** 2;
      trace += own;
      squares += own ** 2 - squaredPull ** 2;
      for (let a = 0; a < size; a++)
        for (let b = a; b < size; b++) outer[slots[slot++]!]! += pull[a]! * pull[b]!;
    }
    return {
      se: unseen > mostUnseen * information.inverseForm(contrast) ? NaN : Math.sqrt(variance),
      df: trace ** 2 / (squares + information.traceOfSquare({ ...places, values: outer })),
    };
  };
}

/** Numbers the pairs of columns that some cluster fills. `slots` has those numbers, for each cluster's pairs in turn. */
function numberPairs(clusters: readonly { columns: readonly number[] }[], size: number) {
  const numberOf = createNumbering<number>();
  const slots: number[] = [];
  for (const { columns } of clusters)
    for (let a = 0; a < columns.length; a++)
      for (let b = a; b < columns.length; b++) slots.push(numberOf(columns[a]! * size + columns[b]!));
  const keys = [...numberOf.keys.keys()];
  const places = {
    rows: Int32Array.from(keys, (key) => Math.floor(key / size)),
    columns: Int32Array.from(keys, (key) => key % size),
  };
  return { places, slots };
}
