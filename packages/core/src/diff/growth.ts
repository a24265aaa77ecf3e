import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import type { Interval } from "../stats/proportions.js";

/** Stands for the normal distribution where an interval has no degrees of freedom. */
const NORMAL_DF = 1e6;

/** An estimate with its 95% interval. */
export interface Bounded extends Interval {
  value: number;
  df?: number;
}

/** One gap in both runs, on a scale where zero is no gap. */
export interface ComparedGap {
  /** The audit's metrics that it belongs to. */
  metrics: readonly string[];
  about: string;
  /** A ratio's figures are logarithms. */
  scale: "rate" | "number" | "ratio";
  before: number;
  after: number;
  /** The second gap minus the first, and plus it. Null if their errors are not known. */
  errors: { change: Bounded; sum: Bounded } | null;
}

/** A part of the comparison, with what a gate on growth needs from it. */
export interface GapEvidence {
  gaps: ComparedGap[];
  /** Gaps that should have been compared and were not, each as a sentence. */
  omissions: { metrics: readonly string[]; isRatio: boolean; reason: string }[];
}

/** Widens a 95% interval so that this many of them hold at once (Bonferroni). */
function widen({ value, low, high, df = NORMAL_DF }: Bounded, tests: number): Interval {
  const factor = tests === 1 ? 1 : tQuantile(1 - 0.025 / tests, df) / tQuantile(0.975, df);
  return { low: value - factor * (value - low), high: value + factor * (high - value) };
}

/**
 * Bounds how much a gap's size grew, whatever its signs. With D the change and S the sum of the two gaps, the growth
 * is max(min(D, S), min(-D, -S)). Its lower bound is above zero only if D's interval leaves out zero.
 */
export function boundGrowth(errors: NonNullable<ComparedGap["errors"]>, tests = 1): Interval {
  const [change, sum] = [widen(errors.change, tests), widen(errors.sum, tests)];
  return {
    low: Math.max(Math.min(change.low, sum.low), Math.min(-change.high, -sum.high)),
    high: Math.max(Math.min(change.high, sum.high), Math.min(-change.low, -sum.low)),
  };
}

/**
 * The errors of two estimates' change and sum, from their own intervals (Zou and Donner, 2008). Runs on the same rows
 * err alike, which narrows the change and widens the sum, so each is given its wider case.
 */
export function combineIntervals(before: Bounded, after: Bounded): ComparedGap["errors"] {
  if (![before, after].every(({ value, low, high }) => [value, low, high].every(Number.isFinite)))
    return null;
  const change = after.value - before.value;
  const df = Math.min(before.df ?? NORMAL_DF, after.df ?? NORMAL_DF);
  return {
    change: {
      value: change,
      low: change - Math.hypot(after.value - after.low, before.high - before.value),
      high: change + Math.hypot(after.high - after.value, before.value - before.low),
      df,
    },
    sum: {
      value: before.value + after.value,
      low: before.low + after.low,
      high: before.high + after.high,
      df,
    },
  };
}

/** The change in a gap that both runs measured on the very same answers. */
export const NO_CHANGE: Bounded = { value: 0, low: 0, high: 0 };
