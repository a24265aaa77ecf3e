import type { Design } from "./design.js";
import { Information } from "./information.js";

/** A maximum of the likelihood. `theta` is Infinity for the Poisson model. */
export interface Solution {
  beta: Float64Array;
  means: Float64Array;
  theta: number;
  /** The expected information, with theta held fixed. */
  information: Information;
  /** The robust variance estimator, which takes the place of the information when it is set. */
  robust?(contrast: Float64Array): { se: number; df: number };
}

const MAX_STEPS = 200;
const TOLERANCE = 1e-10;
/** Beyond this theta the two models agree to more digits than the score can be computed to. */
const POISSON_THETA = 1e8;

/** Maximises the likelihood of a log-linear count model. Null if it has no maximum that can be found. */
export function solveCounts(design: Design, counts: Float64Array): Solution | null {
  const beta = new Float64Array(design.columns);
  const means = new Float64Array(design.rows);
  const scratch = { weights: new Float64Array(design.rows), residuals: new Float64Array(design.rows) };
  const above = countsAbove(counts);
  const settle = (theta: number) => solveCoefficients(design, counts, beta, means, theta, scratch);
  beta[0] = Math.log(above.reduce((sum, rows) => sum + rows, 0) / design.rows);
  means.fill(Math.exp(beta[0]));
  const solution = (theta: number): Solution | null => {
    const information = factorise(design, expectedWeights(means, theta, scratch.weights));
    return information && { beta, means, theta, information };
  };

  if (!settle(Infinity)) return null;

  // Twice the slope of the likelihood in 1 / theta at the Poisson fit. Unless it rises, theta diverges.
  const { excess, squares } = overdispersion(counts, means);
  if (excess <= squares / POISSON_THETA) return solution(Infinity);

  let logTheta = Math.log(squares / excess);
  let low = -Infinity;
  let high = Infinity;
  let previous: { logTheta: number; score: number } | undefined;
  // The root of the profile score, by secant steps kept inside a bracket.
  for (let step = 0; step < MAX_STEPS; step++) {
    const theta = Math.exp(logTheta);
    if (!settle(theta)) return null;
    const { score, curvature } = thetaScore(counts, means, above, theta);
    if (score > 0) low = logTheta;
    else high = logTheta;
    const slope = previous ? (score - previous.score) / (logTheta - previous.logTheta) : curvature;
    const move = slope < 0 ? Math.max(-2, Math.min(2, -score / slope)) : Math.sign(score);
    if (Math.abs(move) < TOLERANCE || high - low < TOLERANCE) return solution(theta);
    if (theta > POISSON_THETA && score > 0) {
      return settle(Infinity) ? solution(Infinity) : null;
    }
    previous = { logTheta, score };
    logTheta = logTheta + move > low && logTheta + move < high ? logTheta + move : (low + high) / 2;
  }
  return null;
}

/** Newton's method for the coefficients at a fixed theta, in place. The likelihood is concave in them. */
function solveCoefficients(
  design: Design,
  counts: Float64Array,
  beta: Float64Array,
  means: Float64Array,
  theta: number,
  { weights, residuals }: Record<"weights" | "residuals", Float64Array>,
): boolean {
  for (let step = 0; step < MAX_STEPS; step++) {
    fillSlopes(counts, means, 1 / theta, residuals, weights);
    const move = factorise(design, weights)?.solve(design.gradient(residuals));
    if (!move) return false;
    const size = move.reduce((most, each) => Math.max(most, Math.abs(each)), 0);
    if (!Number.isFinite(size)) return false;
    // Near the maximum a full step is safe, and the likelihood is too flat to compare.
    const before = size > 0.1 ? partialLogLikelihood(counts, means, theta) : -Infinity;
    const start = beta.slice();
    for (let share = Math.min(1, 10 / size); ; share /= 2) {
      for (let j = 0; j < beta.length; j++) beta[j] = start[j]! + share * move[j]!;
      design.fillMeans(beta, means);
      if (share * size <= 0.1 || partialLogLikelihood(counts, means, theta) >= before) break;
    }
    // Convergence is quadratic, so the error left after this step is about its square.
    if (size < 1e-5) return true;
  }
  return false;
}

/** Each row's first derivative, and minus its second, in the log of its mean. */
function fillSlopes(
  counts: Float64Array,
  means: Float64Array,
  alpha: number,
  residuals: Float64Array,
  weights: Float64Array,
): void {
  for (let i = 0; i < counts.length; i++) {
    const shrink = 1 / (1 + means[i]! * alpha);
    residuals[i] = (counts[i]! - means[i]!) * shrink;
    weights[i] = means[i]! * (1 + counts[i]! * alpha) * shrink * shrink;
  }
}

function expectedWeights(means: Float64Array, theta: number, weights: Float64Array): Float64Array {
  for (let i = 0; i < means.length; i++) weights[i] = means[i]! / (1 + means[i]! / theta);
  return weights;
}

function overdispersion(counts: Float64Array, means: Float64Array): { excess: number; squares: number } {
  let excess = 0;
  let squares = 0;
  for (let i = 0; i < counts.length; i++) {
    const residual = counts[i]! - means[i]!;
    excess += residual * residual - counts[i]!;
    squares += means[i]! * means[i]!;
  }
  return { excess, squares };
}

function factorise(design: Design, weights: Float64Array): Information | null {
  const factor = new Information(design.crossProduct(weights), 1e-12);
  return factor.dependent.length === design.redundant ? factor : null;
}

/** The part of the log likelihood that depends on the means. */
function partialLogLikelihood(counts: Float64Array, means: Float64Array, theta: number): number {
  let sum = 0;
  for (let i = 0; i < counts.length; i++) {
    const y = counts[i]!;
    if (y > 0) sum += y * Math.log(means[i]!);
    sum -= theta === Infinity ? means[i]! : (y + theta) * Math.log1p(means[i]! / theta);
  }
  return sum;
}

/** How many counts exceed 0, 1, 2 and so on. It turns the digamma terms into one short, exact sum. */
function countsAbove(counts: Float64Array): Float64Array {
  let most = 0;
  for (let i = 0; i < counts.length; i++) most = Math.max(most, counts[i]!);
  const above = new Float64Array(most);
  for (let i = 0; i < counts.length; i++) if (counts[i]! > 0) above[counts[i]! - 1]!++;
  for (let j = above.length - 2; j >= 0; j--) above[j]! += above[j + 1]!;
  return above;
}

/** The first and second derivatives of the log likelihood in log theta. */
function thetaScore(counts: Float64Array, means: Float64Array, above: Float64Array, theta: number) {
  let first = 0;
  let second = 0;
  for (let j = 0; j < above.length; j++) {
    first += above[j]! / (theta + j);
    second -= above[j]! / (theta + j) ** 2;
  }
  for (let i = 0; i < counts.length; i++) {
    const mu = means[i]!;
    const gap = (mu - counts[i]!) / (mu + theta);
    first += gap - Math.log1p(mu / theta);
    second += (mu / theta - gap) / (mu + theta);
  }
  return { score: theta * first, curvature: theta * first + theta * theta * second };
}
