// Tests of a gap between two rates, for effective counts, which need not be whole. Each comes with the
// interval of the gaps that it would not reject, so that interval and p agree.
import { upperMidP } from "./mid-p.js";
import type { Interval } from "./proportions.js";
import { Z95 } from "./tails.js";
import { chiSquareTest, type TwoByTwo } from "./two-by-two.js";

export type GapTest = Interval & { p: number };

/** `rao-scott` is the score test on effective counts, and `paired-t` allows for any clusters that cross the pairs. */
export type NamedTest = GapTest & { test: "cr2" | "rao-scott" | "mid-p" | "mcnemar" | "paired-t" };

const BISECTIONS = 36;
const TAIL = 0.025;

/** Finds by bisection the last value that is kept, between one that is kept and one that is rejected. */
export function bisect(kept: number, rejected: number, isKept: (value: number) => boolean): number {
  if (kept === rejected) return kept;
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (kept + rejected) / 2;
    if (isKept(middle)) kept = middle;
    else rejected = middle;
  }
  return kept;
}

/** The variance of the observed gap, at the likeliest two rates that differ by `gap` (Farrington & Manning, 1990). */
export function varianceAt(gap: number, { count, total, referenceCount, referenceTotal }: TwoByTwo): number {
  const [rate, referenceRate, ratio] = [
    count / total,
    referenceCount / referenceTotal,
    referenceTotal / total,
  ];
  // The group's rate is a root of x³ + bx² + cx + d.
  const b = -(1 + ratio + rate + ratio * referenceRate + gap * (ratio + 2)) / (1 + ratio);
  const c = (gap * gap + gap * (2 * rate + ratio + 1) + rate + ratio * referenceRate) / (1 + ratio);
  const d = (-rate * gap * (1 + gap)) / (1 + ratio);
  const v = (b * b * b) / 27 - (b * c) / 6 + d / 2;
  const u = Math.sqrt(Math.max(0, (b * b) / 9 - c / 3));
  const angle = (Math.PI + Math.acos(Math.max(-1, Math.min(1, v / (u * u * u) || 0)))) / 3;
  const own = 2 * u * Math.cos(angle) - b / 3;
  return (own * (1 - own)) / total + ((own - gap) * (1 - own + gap)) / referenceTotal;
}

/** The pooled score test, with Mee's (1984) interval. */
export function scoreTest(table: TwoByTwo): GapTest {
  const difference = table.count / table.total - table.referenceCount / table.referenceTotal;
  const isKept = (gap: number) => (difference - gap) ** 2 <= Z95 ** 2 * varianceAt(gap, table);
  return {
    low: bisect(difference, -1, isKept),
    high: bisect(difference, 1, isKept),
    p: chiSquareTest(table, { yates: false })?.p ?? 1,
  };
}

/** The binomial mid-p test of how a rare outcome splits between the groups. Its interval takes their sum as given. */
export function conditionalTest({ count, total, referenceCount, referenceTotal }: TwoByTwo): GapTest {
  if (count + referenceCount > (total + referenceTotal) / 2) {
    const lacking = { count: total - count, referenceCount: referenceTotal - referenceCount };
    const { low, high, p } = conditionalTest({ ...lacking, total, referenceTotal });
    return { low: -high, high: -low, p };
  }
  const events = count + referenceCount;
  if (events <= 0) return { low: 0, high: 0, p: 1 };
  // A binomial split varies more than the true, hypergeometric one. Scaling the counts makes the variances equal.
  const scale = 1 / (1 - events / (total + referenceTotal));
  const gapAt = (share: number) => events * (share / total - (1 - share) / referenceTotal);
  const { low, high, p } = splitTest(scale * count, scale * referenceCount, total / (total + referenceTotal));
  return { low: gapAt(low), high: gapAt(high), p };
}

/** The binomial mid-p test that `hits` have the `expected` share, with the interval of that share. */
export function splitTest(hits: number, misses: number, expected: number): GapTest {
  const above = (share: number) => upperMidP(hits, misses, share);
  const below = (share: number) => upperMidP(misses, hits, 1 - share);
  return {
    low: bisect(hits / (hits + misses), 0, (share) => above(share) >= TAIL),
    high: bisect(hits / (hits + misses), 1, (share) => below(share) >= TAIL),
    p: Math.min(1, 2 * above(expected), 2 * below(expected)),
  };
}

/** The largest p, with an interval that spans all the tests'. It misses zero just when every test rejects. */
export function mostCautious(tests: readonly NamedTest[]): NamedTest {
  const { p, test } = tests.reduce((largest, each) => (each.p > largest.p ? each : largest));
  return {
    low: Math.max(-1, Math.min(...tests.map(({ low }) => low))),
    high: Math.min(1, Math.max(...tests.map(({ high }) => high))),
    p,
    test,
  };
}

/** The critical value at which a score interval reaches as far toward zero as the gap's own interval does. */
export function widenedZ(
  { difference, low, high }: Interval & { difference: number },
  varianceOf: (gap: number) => number,
): number {
  const end = difference > 0 ? low : high;
  const z = Math.abs(difference - end) / Math.sqrt(varianceOf(end));
  return z > Z95 ? z : Z95;
}
