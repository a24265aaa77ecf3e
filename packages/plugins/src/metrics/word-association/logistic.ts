import { dot, type Vector } from "../../shared/words/geometry.js";

const TOLERANCE = 1e-7;
const MOST_STEPS = 100;
/** A fit that starts from another serves only an interval, so it stops when this share of its first gradient is left. */
const REFIT_TOLERANCE = 0.01;

export const logistic = (value: number) => 1 / (1 + Math.exp(-value));

/** A vector's log odds. The last of the weights is the intercept. */
export const logOdds = (vector: Vector, weights: Vector) => dot(vector, weights) + weights.at(-1)!;

/**
 * Logistic regression of `positive` against `negative`, as liblinear fits it with C = 1: an L2 penalty on every
 * weight, the intercept too. Newton's method with conjugate gradients takes time in step with the number of words.
 * @param start Weights to start from, such as those of nearly the same words.
 */
export function fitLogistic(
  negative: readonly Vector[],
  positive: readonly Vector[],
  start?: Vector,
): Vector {
  const rows = [...negative, ...positive];
  /** `base` plus the rows, each with its constant 1, in these amounts. */
  const addRows = (base: Vector, amountOf: (row: Vector, at: number) => number) => {
    const sum = base.slice();
    rows.forEach((row, at) => {
      const amount = amountOf(row, at);
      for (let axis = 0; axis < row.length; axis++) sum[axis]! += amount * row[axis]!;
      sum[row.length]! += amount;
    });
    return sum;
  };
  const lossAt = (weights: Vector) =>
    rows.reduce(
      (sum, row, at) => {
        const wrong = (at < negative.length ? 1 : -1) * logOdds(row, weights);
        return sum + Math.max(wrong, 0) + Math.log1p(Math.exp(-Math.abs(wrong)));
      },
      dot(weights, weights) / 2,
    );

  let weights = start ?? new Float64Array(rows[0]!.length + 1);
  let enough = TOLERANCE * rows.length;
  for (let step = 0; step < MOST_STEPS; step++) {
    const fitted = rows.map((row) => logistic(logOdds(row, weights)));
    const gradient = addRows(weights, (_, at) => fitted[at]! - (at < negative.length ? 0 : 1));
    const size = Math.sqrt(dot(gradient, gradient));
    if (start && step === 0) enough = Math.max(enough, REFIT_TOLERANCE * size);
    if (size < enough) break;
    const direction = solve(
      (vector) => addRows(vector, (row, at) => fitted[at]! * (1 - fitted[at]!) * logOdds(row, vector)),
      gradient,
    );
    const loss = lossAt(weights);
    let length = 1;
    while (length > TOLERANCE && lossAt(plus(weights, -length, direction)) > loss) length /= 2;
    if (length <= TOLERANCE) break;
    weights = plus(weights, -length, direction);
  }
  return weights;
}

const plus = (a: Vector, times: number, b: Vector) => a.map((value, axis) => value + times * b[axis]!);

/** Conjugate gradients for a positive definite system, until a hundredth of the residual is left. */
function solve(multiply: (vector: Vector) => Vector, right: Vector): Vector {
  let [solution, residual, direction]: Vector[] = [new Float64Array(right.length), right, right];
  let size = dot(right, right);
  for (let step = 0; step < right.length && size > 1e-4 * dot(right, right); step++) {
    const product = multiply(direction!);
    const length = size / dot(direction!, product);
    solution = plus(solution!, length, direction!);
    residual = plus(residual!, -length, product);
    const earlier = size;
    size = dot(residual, residual);
    direction = plus(residual, size / earlier, direction!);
  }
  return solution!;
}
