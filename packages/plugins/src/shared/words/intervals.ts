import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { benjaminiHochberg, momentsOf, tTwoSided } from "evenhand/stats";
import { mean } from "simple-statistics";
import { CLEAR } from "../results/comparisons.js";

export type Bounds = Record<"low" | "high", number>;

export const NO_BOUNDS = { low: null, high: null };

/** A standard error, with its degrees of freedom. */
export interface Spread {
  se: number;
  df: number;
}

/** An estimate's two-sided intervals at every level, and the test of zero that agrees with them. */
export interface Intervals {
  estimate: number;
  /** The least `alpha` at which the interval leaves out zero. */
  p: number;
  /** The interval at the level 1 - `alpha`. Default: 95%. */
  at(alpha?: number): Bounds;
}

/** Fewer models than this say nothing useful about the spread over text. */
const FEWEST_RUNS = 3;

const criticalT = (alpha: number, df: number) => -tQuantile(alpha / 2, df);

/** @param restore Takes a value from the scale on which `centre` has this spread to the estimate's own. It keeps order, and zero. */
export function tIntervals(
  centre: number,
  { se, df }: Spread,
  restore = (value: number) => value,
): Intervals {
  return {
    estimate: restore(centre),
    p: tTwoSided(centre / se, df),
    at(alpha = CLEAR) {
      const reach = criticalT(alpha, df) * se;
      return { low: restore(centre - reach), high: restore(centre + reach) };
    },
  };
}

/** A row as its table holds it. */
export function withoutIntervals<Row extends object>(
  row: Row & { intervals?: Intervals },
): Omit<Row, "intervals"> {
  const { intervals: _intervals, ...cells } = row;
  return cells;
}

/**
 * Adds the spread over text to the spread over words. Undefined if too few models gave an estimate.
 * Satterthwaite's degrees of freedom are capped at the words' own, so that no interval narrows at any level.
 * @param runs The estimate in each model trained on resampled text. Their spread is the standard error itself: more runs make it surer, not smaller.
 */
export function addTextSpread(words: Spread, runs: readonly number[]): Spread | undefined {
  const { n, variance } = momentsOf(runs.filter(Number.isFinite));
  if (n < FEWEST_RUNS) return undefined;
  const total = words.se ** 2 + variance;
  const df = total ** 2 / (words.se ** 4 / words.df + variance ** 2 / (n - 1));
  return { se: Math.sqrt(total), df: Math.min(words.df, df) };
}

/** The intervals that span several methods' intervals for one estimate. */
export function widestIntervals(estimate: number, methods: readonly Intervals[]): Intervals {
  return {
    estimate,
    p: Math.max(...methods.map(({ p }) => p)),
    at(alpha) {
      const all = methods.map((method) => method.at(alpha));
      return {
        low: Math.min(estimate, ...all.map(({ low }) => low)),
        high: Math.max(estimate, ...all.map(({ high }) => high)),
      };
    },
  };
}

/** The mean of estimates that may be wholly dependent, so that its limits are the means of theirs. */
export function averageIntervals(parts: readonly Intervals[]): Intervals {
  if (parts.length === 1) return parts[0]!;
  const at = (alpha?: number) => {
    const all = parts.map((part) => part.at(alpha));
    return { low: mean(all.map(({ low }) => low)), high: mean(all.map(({ high }) => high)) };
  };
  // Bisects for p, on the log scale.
  let [includesZero, excludesZero] = [Math.log(1e-16), 0];
  for (let step = 0; step < 40; step++) {
    const middle = (includesZero + excludesZero) / 2;
    const { low, high } = at(Math.exp(middle));
    if (low > 0 || high < 0) excludesZero = middle;
    else includesZero = middle;
  }
  return { estimate: mean(parts.map(({ estimate }) => estimate)), p: Math.exp(excludesZero), at };
}

/**
 * Adjusts a table's tests for their number. With R of m clear by Benjamini and Hochberg's method, the
 * adjusted intervals are at the level 1 - 0.05 R / m (Benjamini and Yekutieli, 2005), and so leave out
 * zero in just those rows. An estimate with no intervals still counts, so that losing one helps no other.
 * @param tests Null for a row with no estimate, and undefined for an estimate with no intervals.
 */
export function adjustIntervals(tests: readonly (Intervals | undefined | null)[]) {
  const qs = benjaminiHochberg(tests.map((test) => (test === null ? null : (test?.p ?? 1))));
  const tested = qs.filter((q) => q !== null);
  const alpha = (CLEAR * Math.max(1, tested.filter((q) => q < CLEAR).length)) / tested.length;
  return tests.map((test, at) => {
    const { low, high } = test?.at(alpha) ?? NO_BOUNDS;
    return {
      pInterval: test?.p ?? null,
      qInterval: test ? qs[at]! : null,
      adjustedLow: low,
      adjustedHigh: high,
    };
  });
}
