import gammaln from "@stdlib/math-base-special-gammaln";
import type { Interval } from "./proportions.js";

/** A ratio's 95% interval, and its two-sided p against 1. */
export interface RatioTest extends Interval {
  p: number;
}

/**
 * The exact conditional test of two Poisson rates, with Clopper and Pearson's interval, as in R's
 * `poisson.test`; p is twice the smaller tail. Counts may be fractions, as effective counts are.
 * `high` is Infinity when the reference's count is 0.
 * @param exposure The group's exposure, over the reference's.
 */
export function exactRatio(count: number, referenceCount: number, exposure: number): RatioTest {
  return {
    low: lowestOdds(count, referenceCount) / exposure,
    high: 1 / lowestOdds(referenceCount, count) / exposure,
    p: Math.min(
      1,
      2 * upperTail(count, referenceCount, exposure),
      2 * upperTail(referenceCount, count, 1 / exposure),
    ),
  };
}

/** The odds at which so many hits have a chance of 2.5%, by bisection on the log scale. */
function lowestOdds(hits: number, misses: number): number {
  if (hits === 0) return 0;
  let [low, high] = [-200, 200];
  while (high - low > 1e-11) {
    const middle = (low + high) / 2;
    if (upperTail(hits, misses, Math.exp(middle)) < 0.025) low = middle;
    else high = middle;
  }
  return Math.exp(low);
}

/** The binomial chance of at least so many hits, at these odds. */
function upperTail(hits: number, misses: number, odds: number): number {
  if (hits === 0) return 1;
  return odds < (hits + 1) / (misses + 2)
    ? betaTail(odds, hits, misses + 1)
    : 1 - betaTail(1 / odds, misses + 1, hits);
}

/** The incomplete beta function at odds / (1 + odds), by Lentz's continued fraction. It converges fast below the mean. */
function betaTail(odds: number, a: number, b: number): number {
  const x = odds / (1 + odds);
  let [fraction, upper, lower] = [1, 1, 0];
  for (let step = 1; step < 1e5; step++) {
    const m = Math.floor(step / 2);
    const term = (x * (step % 2 ? -(a + m) * (a + b + m) : m * (b - m))) / ((a + step - 1) * (a + step));
    lower = 1 / (1 + term * lower);
    upper = 1 + term / upper;
    fraction *= upper * lower;
    if (Math.abs(upper * lower - 1) < 1e-14) break;
  }
  const logBeta = gammaln(a) + gammaln(b) - gammaln(a + b);
  return Math.exp(a * Math.log(odds) - (a + b) * Math.log1p(odds) - logBeta) / (a * fraction);
}
