import type { Interval } from "./proportions.js";
import { Z95 } from "./tails.js";
import type { TwoByTwo } from "./two-by-two.js";

/** With fewer events than this in a group, the score interval is too short on the side of fewer still. */
const FEW_EVENTS = 5;

/** Koopman's z, at the likeliest two rates that have this ratio. */
function scoreAt(ratio: number, table: TwoByTwo, correction: number): number {
  const { count, total, referenceCount, referenceTotal } = table;
  // The reference's rate is the smaller root of ax² - bx + c.
  const [a, c] = [(total + referenceTotal) * ratio, count + referenceCount];
  const b = (total + referenceCount) * ratio + count + referenceTotal;
  const other = (2 * c) / (b + Math.sqrt(Math.max(0, b * b - 4 * a * c)));
  const own = ratio * other;
  const variance = (own * (1 - own)) / total + (ratio ** 2 * other * (1 - other)) / referenceTotal;
  return ((count - correction) / total - (ratio * referenceCount) / referenceTotal) / Math.sqrt(variance);
}

function lowestRatio(table: TwoByTwo): number {
  const correction = table.count < FEW_EVENTS ? 0.5 : 0;
  if (table.count <= correction) return 0;
  let [rejected, kept] = [-60, 60];
  while (kept - rejected > 1e-11) {
    const middle = (rejected + kept) / 2;
    if (scoreAt(Math.exp(middle), table, correction) > Z95) rejected = middle;
    else kept = middle;
  }
  return Math.exp(kept);
}

/**
 * Koopman's (1984) 95% score interval for the ratio of two rates, with a continuity correction for a count under 5.
 * Counts may be fractions, as effective counts are. `high` is Infinity when the reference's count is 0.
 */
export function scoreRatioInterval(table: TwoByTwo): Interval {
  const { count, total, referenceCount, referenceTotal } = table;
  const inverse = { count: referenceCount, total: referenceTotal, referenceCount: count, referenceTotal: total };
  return { low: lowestRatio(table), high: 1 / lowestRatio(inverse) };
}
