// Tests of a gap between two rates in matched pairs. The counts may be effective ones, which need not be whole.
import { bisect, splitTest, type GapTest } from "./effective-tests.js";
import { chiSquareTail, Z95 } from "./tails.js";

/** Of `total` pairs, how many have the outcome in both rows, in the group's only, and in the reference's only. */
export interface MatchedTable {
  both: number;
  onlyGroup: number;
  onlyReference: number;
  total: number;
}

/** The variance of the observed gap, at the likeliest shares whose gap is `gap` (Tango, 1998). */
export function matchedVarianceAt(gap: number, { onlyGroup, onlyReference, total }: MatchedTable): number {
  const b = (2 * total - onlyGroup + onlyReference) * gap - onlyGroup - onlyReference;
  const c = -onlyReference * gap * (1 - gap);
  const share = (Math.sqrt(Math.max(0, b * b - 8 * total * c)) - b) / (4 * total);
  return Math.max(0, 2 * share + gap * (1 - gap)) / total;
}

/** McNemar's test, with Tango's (1998) score interval. */
export function mcNemarTest(table: MatchedTable): GapTest {
  const { onlyGroup, onlyReference, total } = table;
  const difference = (onlyGroup - onlyReference) / total;
  const isKept = (gap: number) => (difference - gap) ** 2 <= Z95 ** 2 * matchedVarianceAt(gap, table);
  return {
    low: bisect(difference, -1, isKept),
    high: bisect(difference, 1, isKept),
    p:
      difference === 0 ? 1 : chiSquareTail((onlyGroup - onlyReference) ** 2 / (onlyGroup + onlyReference), 1),
  };
}

/** The binomial mid-p test of which way the pairs disagree. Its interval takes their number as given. */
export function signTest({ onlyGroup, onlyReference, total }: MatchedTable): GapTest {
  if (onlyGroup + onlyReference === 0) return { low: 0, high: 0, p: 1 };
  const { low, high, p } = splitTest(onlyGroup, onlyReference, 0.5);
  const gapAt = (share: number) => ((2 * share - 1) * (onlyGroup + onlyReference)) / total;
  return { low: gapAt(low), high: gapAt(high), p };
}
