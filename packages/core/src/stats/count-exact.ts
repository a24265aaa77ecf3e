import betainc from "@stdlib/math-base-special-betainc";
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
  // Near 1, odds / (1 + odds) has lost the digits that its complement keeps.
  return odds < 1
    ? betainc(odds / (1 + odds), hits, misses + 1)
    : betainc(1 / (1 + odds), misses + 1, hits, true, true);
}
