import tCdf from "@stdlib/stats-base-dists-t-cdf";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";

/** An estimate with its 95% interval and two-sided test against zero, from Student's t. */
export interface TEstimate {
  estimate: number;
  se: number;
  df: number;
  low: number;
  high: number;
  t: number;
  p: number;
}

export function tTwoSided(t: number, df: number): number {
  return Number.isFinite(t) ? Math.min(1, 2 * tCdf(-Math.abs(t), df)) : 0;
}

/**
 * Student's interval and test. Null where the data show no variation, which leaves the uncertainty unknown and not
 * zero.
 */
export function tEstimate(estimate: number, se: number, df: number): TEstimate | null {
  if (!(df > 0 && se > 1e-14 * Math.abs(estimate) && Number.isFinite(se))) return null;
  const reach = tQuantile(0.975, df) * se;
  return {
    estimate,
    se,
    df,
    low: estimate - reach,
    high: estimate + reach,
    t: estimate / se,
    p: tTwoSided(estimate / se, df),
  };
}

export interface Moments {
  n: number;
  mean: number;
  /** The sample variance; NaN for fewer than two values. */
  variance: number;
}

export function momentsOf(values: ArrayLike<number>): Moments {
  const n = values.length;
  let sum = 0;
  let squares = 0;
  for (let at = 0; at < n; at++) sum += values[at]!;
  for (let at = 0; at < n; at++) squares += (values[at]! - sum / n) ** 2;
  return { n, mean: sum / n, variance: n > 1 ? squares / (n - 1) : NaN };
}

/** A weighted sum of independent groups' means, with Welch and Satterthwaite's degrees of freedom. [1, -1] is Welch's test. */
export function combineMeans(groups: readonly Moments[], weights: readonly number[]): TEstimate | null {
  const parts = groups.map(({ n, variance }, at) => (weights[at]! ** 2 * variance) / n);
  const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);
  const df = total(parts) ** 2 / total(parts.map((part, at) => part ** 2 / (groups[at]!.n - 1)));
  return tEstimate(total(groups.map(({ mean }, at) => weights[at]! * mean)), Math.sqrt(total(parts)), df);
}

export function meanEstimate(values: ArrayLike<number>): TEstimate | null {
  return combineMeans([momentsOf(values)], [1]);
}
