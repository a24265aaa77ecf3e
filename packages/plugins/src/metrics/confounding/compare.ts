import { differenceInterval, wilsonInterval, type Interval } from "evenhand/stats";
import type { Tested } from "./sets.js";

/** An estimate with its 95% interval. A ratio may be 0 or Infinity, or NaN where both of its terms are. */
export interface Bounded extends Interval {
  estimate: number;
}

/** A label's gap in the found set, against its gap in the control set. */
export interface Comparison {
  /** The found gap minus the control gap. */
  excess: Bounded;
  ratio: Bounded;
  controlRatio: Bounded;
  /** The found ratio over the control ratio. */
  relativeRatio: Bounded;
}

/** The sets are independent, so their intervals combine by recovering the variances from them (MOVER). */
export function compareSets(found: Tested, control: Tested | undefined): Comparison | undefined {
  if (!control || control.low === null || found.low === null) return undefined;
  const gapOf = ({ difference, low, high }: Tested) => ({ estimate: difference!, low: low!, high: high! });
  const [ratio, controlRatio] = [estimateRatio(found), estimateRatio(control)];
  return {
    excess: subtract(gapOf(found), gapOf(control)),
    ratio,
    controlRatio,
    relativeRatio: divide(ratio, controlRatio),
  };
}

function subtract(a: Bounded, b: Bounded): Bounded {
  const estimate = a.estimate - b.estimate;
  return {
    estimate,
    low: estimate - Math.hypot(a.estimate - a.low, b.high - b.estimate),
    high: estimate + Math.hypot(a.high - a.estimate, b.estimate - b.low),
  };
}

function divide(a: Bounded, b: Bounded): Bounded {
  const map = ({ estimate, low, high }: Bounded, to: (value: number) => number) => ({
    estimate: to(estimate),
    low: to(low),
    high: to(high),
  });
  const logs = subtract(map(a, Math.log), map(b, Math.log));
  // A ratio of 0 or Infinity has no logarithm, so there the far ends of the two intervals bound the quotient.
  return Number.isFinite(logs.estimate)
    ? map(logs, Math.exp)
    : { estimate: a.estimate / b.estimate, low: a.low / b.high, high: a.high / b.low };
}

/** The ratio of the two rates, with the MOVER interval from their Wilson intervals. */
function estimateRatio(row: Tested): Bounded {
  const [total, referenceTotal] = effectiveTotals(row);
  const rateOf = (estimate: number, size: number) => ({ estimate, ...wilsonInterval(estimate * size, size) });
  const [own, other] = [rateOf(row.rate!, total), rateOf(row.referenceRate!, referenceTotal)];
  const lowest = (top: Bounded, bottom: Bounded) => {
    if (top.estimate === 0) return 0;
    const product = top.estimate * bottom.estimate;
    const above = top.low * (2 * top.estimate - top.low);
    const below = bottom.high * (2 * bottom.estimate - bottom.high);
    return above / (product + Math.sqrt(product ** 2 - above * below));
  };
  return { estimate: own.estimate / other.estimate, low: lowest(own, other), high: 1 / lowest(other, own) };
}

/** The upper bound on a group's size, for a table that does not give its groups' sizes. */
const LARGEST_GROUP = 1e9;

/** The groups' sizes, scaled down until independent rows would give as wide an interval as the gap has. That allows for clusters. */
function effectiveTotals(row: Tested): [number, number] {
  const totalsAt = (scale: number): [number, number] => [
    scale * (row.total ?? LARGEST_GROUP),
    scale * (row.referenceTotal ?? LARGEST_GROUP),
  ];
  const isWideEnough = (scale: number) => {
    const [total, referenceTotal] = totalsAt(scale);
    const { low, high } = differenceInterval({
      count: row.rate! * total,
      total,
      referenceCount: row.referenceRate! * referenceTotal,
      referenceTotal,
    });
    return high - low >= row.high! - row.low! - 1e-12;
  };
  if (isWideEnough(1)) return totalsAt(1);
  let [least, most] = [1 / LARGEST_GROUP, 1];
  while (most / least > 1 + 1e-9) {
    const middle = Math.sqrt(least * most);
    if (isWideEnough(middle)) least = middle;
    else most = middle;
  }
  return totalsAt(least);
}
