import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { normalTwoSided, Z95 } from "../../stats/tails.js";

export const POWER = 0.8;
/** The rate at which a gap in points is hardest to detect. */
export const BASE_RATE = 0.5;

const STEPS = 200;
/** With more degrees of freedom than this, Student's t is taken as normal. */
const NORMAL_DF = 1e5;

/** The sampling error of a gap, for an outcome whose variance is 1. */
export interface Precision {
  variance: number;
  df: number;
}

const normalCdf = (z: number) =>
  Math.abs(z) > 9 ? Number(z > 0) : z < 0 ? normalTwoSided(z) / 2 : 1 - normalTwoSided(z) / 2;

/** The mean of a chance over the half-widths, in true standard errors, that a 95% t interval may turn out to have. */
function averageOverWidths(df: number, chanceAt: (halfWidth: number) => number): number {
  if (df > NORMAL_DF) return chanceAt(Z95);
  const critical = tQuantile(0.975, df);
  const reach = 6 / Math.sqrt(df);
  const [from, to] = [Math.max(0, 1 - reach), 1 + reach];
  let [sum, weights] = [0, 0];
  for (let step = 0.5; step < STEPS; step++) {
    // The estimated standard error over the true one has a scaled chi distribution.
    const ratio = from + ((to - from) * step) / STEPS;
    const weight = Math.exp((df - 1) * Math.log(ratio) - (df * (ratio ** 2 - 1)) / 2);
    sum += weight * chanceAt(critical * ratio);
    weights += weight;
  }
  return sum / weights;
}

/** Where a rising chance reaches 80%, between two positive bounds. Null if it never does. */
export function solveForPower(chanceAt: (value: number) => number, low: number, high: number): number | null {
  if (!(chanceAt(high) >= POWER)) return null;
  while (high / low > 1 + 1e-6) {
    const middle = Math.sqrt(low * high);
    if (chanceAt(middle) >= POWER) high = middle;
    else low = middle;
  }
  return high;
}

/** The smallest detectable gap in standard deviations, from the noncentral t, as in R's `power.t.test`. */
export function detectableNumberGap({ variance, df }: Precision): number | null {
  if (!(df >= 1)) return null;
  const errors = solveForPower((gap) => averageOverWidths(df, (width) => normalCdf(gap - width)), 1, 100);
  return errors && errors * Math.sqrt(variance);
}

/**
 * The smallest detectable gap from a reference rate of 50%. With endless `df`, it is that of R's `power.prop.test`.
 * @param precisionAt The precision if the gap is this many standard deviations.
 * @param groupShare The group's share of the two groups' rows.
 */
export function detectableRateGap(
  precisionAt: (gap: number) => Precision,
  groupShare: number,
): number | null {
  if (!(precisionAt(0).df >= 1)) return null;
  const chanceAt = (gap: number) => {
    const { variance, df } = precisionAt(gap / Math.sqrt(BASE_RATE * (1 - BASE_RATE)));
    const varianceAt = (rate: number) => rate * (1 - rate) * variance;
    const pooled = Math.sqrt(varianceAt(BASE_RATE + gap * groupShare));
    // The smaller group adds the more to the error.
    const actual = Math.sqrt(
      (1 - groupShare) * varianceAt(BASE_RATE + gap) + groupShare * varianceAt(BASE_RATE),
    );
    return averageOverWidths(df, (width) => normalCdf((gap - width * pooled) / actual));
  };
  return solveForPower(chanceAt, 1e-6, 1 - BASE_RATE);
}

/** How often the 95% interval of a gap that is truly zero lies within these bounds, given in standard deviations. */
export function chanceWithin({ variance, df }: Precision, [least, most]: readonly [number, number]): number {
  if (!(df >= 1)) return 0;
  const error = Math.sqrt(variance);
  return averageOverWidths(df, (width) =>
    Math.max(0, normalCdf(most / error - width) - normalCdf(least / error + width)),
  );
}
