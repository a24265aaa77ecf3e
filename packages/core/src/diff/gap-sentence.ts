/** One label's or category's gap between two groups, in both runs. */
export interface GapChange {
  group: string;
  reference: string;
  rateBefore: number;
  referenceRateBefore: number;
  rateAfter: number;
  referenceRateAfter: number;
  change: number;
  low: number | null;
  high: number | null;
}

/** How to write rates and their gaps. */
export interface Units {
  scale: number;
  /** The fewest decimals to show. */
  decimals: number;
  /** What follows a rate. */
  sign: string;
  /** What follows a gap. */
  unit: string;
}

/** A gap that changes sides has reversed if the smaller of its sizes is at least this share of the larger. */
const COMPARABLE = 0.5;
const MOST_DECIMALS = 4;

/** What became of a gap's size, where zero is no gap. Null if it stayed the same. */
export function directionOf(before: number, after: number): "grew" | "shrank" | "reversed" | null {
  const [from, to] = [Math.abs(before), Math.abs(after)];
  if (before * after < 0 && Math.min(from, to) >= COMPARABLE * Math.max(from, to)) return "reversed";
  return Math.abs(to - from) < 1e-12 ? null : to > from ? "grew" : "shrank";
}

/**
 * The row's figures in whole steps of its last decimal. Gaps come from the rounded rates, so that they add up.
 * It takes the fewest decimals that keep the change inside its interval, and show no zero that is not one.
 */
function roundFigures(row: GapChange, { scale, decimals: fewest }: Units) {
  const exact = [row.rateBefore, row.referenceRateBefore, row.rateAfter, row.referenceRateAfter];
  for (let decimals = fewest; ; decimals++) {
    const steps = scale * 10 ** decimals;
    const round = (value: number) => Math.round(value * steps);
    const rates = exact.map(round) as [number, number, number, number];
    const [before, after] = [rates[0] - rates[1], rates[2] - rates[3]];
    const limits = [row.low!, row.high!].map((value) => round(Math.abs(value))).sort((a, b) => a - b);
    const isFaithful =
      Math.abs(after - before) > limits[0]! &&
      Math.abs(after - before) <= limits[1]! &&
      limits[0]! > 0 &&
      exact.every((value, at) => value === 0 || rates[at]! > 0);
    if (isFaithful || decimals >= MOST_DECIMALS) return { decimals, rates, before, after, limits };
  }
}

/** A clear change in words, to follow its subject's name. */
export function gapSentence(row: GapChange, units: Units, noun: string): string {
  const { decimals, rates, before, after, limits } = roundFigures(row, units);
  const size = (steps: number) => (Math.abs(steps) / 10 ** decimals).toFixed(decimals);
  const [a, b, c, d] = rates.map((steps) => size(steps) + units.sign);
  const towards = (gap: number) => (gap === 0 ? "" : ` towards ${gap > 0 ? row.group : row.reference}`);
  const direction = directionOf(
    row.rateBefore - row.referenceRateBefore,
    row.rateAfter - row.referenceRateAfter,
  );
  const gaps =
    before * after < 0
      ? `${size(before)} ${units.unit}${towards(before)} to ${size(after)}${towards(after)}`
      : `${size(before)} to ${size(after)} ${units.unit}${towards(before + after)}`;
  return (
    `went from ${a} and ${b} to ${c} and ${d}, for ${row.group} and ${row.reference} ${noun}s. ` +
    `The gap ${direction} from ${gaps} (95% interval for the change: ${size(limits[0]!)} to ${size(limits[1]!)}).`
  );
}
