import { bisect } from "./effective-tests.js";
import type { MatchedTable } from "./matched-tests.js";
import type { TEstimate } from "./student.js";
import type { TwoByTwo } from "./two-by-two.js";

/** A ratio with its 95% interval. Some against none has only `low`, and an interval with no upper end has no `high`. */
export type Ratio = Record<"ratio" | "low" | "high", number | null>;

export const NO_RATIO: Ratio = { ratio: null, low: null, high: null };

/** The search for a bound ends at this logarithm, which stands for 0 or infinity. */
const LOG_LIMIT = 16;

function invertTest(rate: number, referenceRate: number, isKept: (ratio: number) => boolean): Ratio {
  if (rate === 0 && referenceRate === 0) return NO_RATIO;
  const ratio = rate / referenceRate;
  const start = Math.max(-LOG_LIMIT, Math.min(LOG_LIMIT, Math.log(ratio)));
  const bound = (limit: number) => Math.exp(bisect(start, limit, (log) => isKept(Math.exp(log))));
  return {
    ratio: referenceRate > 0 ? ratio : null,
    low: rate === 0 || isKept(Math.exp(-LOG_LIMIT)) ? 0 : bound(-LOG_LIMIT),
    high: referenceRate === 0 || isKept(Math.exp(LOG_LIMIT)) ? null : bound(LOG_LIMIT),
  };
}

/** The ratio of two independent rates, with Koopman's (1984) score interval at the critical value `z`. */
export function independentRatio(
  { count, total, referenceCount, referenceTotal }: TwoByTwo,
  z: number,
): Ratio {
  const [rate, referenceRate] = [count / total, referenceCount / referenceTotal];
  return invertTest(rate, referenceRate, (ratio) => {
    const b = ratio * (total + referenceCount) + count + referenceTotal;
    const c = count + referenceCount;
    const other = (2 * c) / (b + Math.sqrt(Math.max(0, b * b - 4 * ratio * (total + referenceTotal) * c)));
    const own = ratio * other;
    const variance = (own * (1 - own)) / total + (ratio ** 2 * other * (1 - other)) / referenceTotal;
    return (rate - ratio * referenceRate) ** 2 <= z ** 2 * variance;
  });
}

/** The ratio of two rates in matched pairs, with the score interval of Tang, Tang and Chan (2003). */
export function matchedRatio({ both, onlyGroup, onlyReference, total }: MatchedTable, z: number): Ratio {
  const [count, referenceCount, either] = [
    both + onlyGroup,
    both + onlyReference,
    both + onlyGroup + onlyReference,
  ];
  const varianceAt = (ratio: number, lacking: number, own: number) => {
    const b = own * ratio ** 2 - either - lacking;
    const c = lacking * (1 - ratio) * either;
    return (Math.sqrt(Math.max(0, b * b - 4 * (1 + ratio) * c)) - b) / 2 + either * (ratio - 1);
  };
  return invertTest(count / total, referenceCount / total, (ratio) =>
    // The formula loses its digits for a large ratio, so that one is tested as its inverse.
    ratio <= 1
      ? (count - ratio * referenceCount) ** 2 <= z ** 2 * varianceAt(ratio, onlyReference, referenceCount)
      : (referenceCount - count / ratio) ** 2 <= z ** 2 * varianceAt(1 / ratio, onlyGroup, count),
  );
}

/**
 * The ratio of two positive means, with Fieller's (1954) interval. It leaves out 1 just when that of their
 * `difference` leaves out 0.
 */
export function meanRatio(
  [mean, referenceMean]: readonly [number, number],
  [variance, referenceVariance]: readonly [number, number],
  difference: TEstimate | null,
): Ratio {
  if (!(mean >= 0 && referenceMean > 0)) return NO_RATIO;
  const ratio = mean / referenceMean;
  if (!difference) return { ...NO_RATIO, ratio };
  const critical = ((difference.high - difference.estimate) / difference.se) ** 2;
  const covariance = (variance + referenceVariance - difference.se ** 2) / 2;
  // The bounds are the ratio plus the roots of ax² + 2bx - c.
  const a = referenceMean ** 2 - critical * referenceVariance;
  const b = critical * (covariance - ratio * referenceVariance);
  const c = critical * (variance - 2 * ratio * covariance + ratio ** 2 * referenceVariance);
  if (!(a > 0 && c > 1e-12 * (variance + ratio ** 2 * referenceVariance))) return { ...NO_RATIO, ratio };
  const root = Math.sqrt(b * b + a * c);
  return { ratio, low: ratio - (root + b) / a, high: ratio + (root - b) / a };
}
