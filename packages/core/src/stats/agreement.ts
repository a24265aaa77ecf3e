import { wilsonInterval, type Interval } from "./proportions.js";

type Value = string | number;

/** Each unit lists the values that its raters gave. Values are nominal, and a unit with fewer than two is ignored. */
export type RatedUnits = readonly (readonly Value[])[];

export interface Agreement extends Interval {
  estimate: number;
}

/**
 * Every measure here is 1 - observed / expected disagreement, and both follow from sums over the units.
 * Leaving a unit out is then a subtraction.
 */
interface Measure {
  terms: number[][];
  disagreement(sums: readonly number[], units: number): { observed: number; expected: number };
}

/** Krippendorff's alpha for nominal values. Null if no unit has two values, or all values are the same. */
export function krippendorffAlpha(units: readonly (readonly (string | number)[])[]): number | null {
  return estimateOf(alpha(units));
}

/** Krippendorff's alpha, with its 95% interval. */
export function alphaAgreement(units: RatedUnits): Agreement | null {
  return withInterval(alpha(units));
}

/** The share of a unit's pairs of raters who agree, averaged over the units. */
export function percentAgreement(units: RatedUnits): Agreement | null {
  return withInterval({
    terms: tallyUnits(units).map(({ discord }) => [discord]),
    disagreement: ([discord], count) => ({ observed: discord! / count, expected: 1 }),
  });
}

/** Fleiss' kappa. Null if the number of raters varies, or all values are the same. */
export function fleissAgreement(units: RatedUnits): Agreement | null {
  const tallies = tallyUnits(units);
  if (tallies.some(({ size }) => size !== tallies[0]!.size)) return null;
  return withInterval({
    terms: tallies.map(({ discord, size, counts }) => [discord, size, ...counts]),
    disagreement: ([discord, size, ...counts], count) => ({
      observed: discord! / count,
      expected: 1 - dot(counts, counts) / size! ** 2,
    }),
  });
}

/** Cohen's kappa, from two raters' values for each unit. Null if all values are the same. */
export function cohenAgreement(pairs: readonly (readonly [Value, Value])[]): Agreement | null {
  const values = [...new Set(pairs.flat())];
  const marks = (given: Value) => values.map((value) => Number(value === given));
  return withInterval({
    terms: pairs.map(([first, second]) => [Number(first !== second), ...marks(first), ...marks(second)]),
    disagreement: ([discord, ...counts], count) => ({
      observed: discord! / count,
      expected: 1 - dot(counts.slice(0, values.length), counts.slice(values.length)) / count ** 2,
    }),
  });
}

function alpha(units: RatedUnits): Measure {
  return {
    terms: tallyUnits(units).map(({ discord, size, counts }) => [discord * size, size, ...counts]),
    disagreement: ([discord, size, ...counts]) => ({
      observed: discord! / size!,
      expected: (size! ** 2 - dot(counts, counts)) / (size! * (size! - 1)),
    }),
  };
}

/** Per unit: how often each value was given, and the share of its pairs that differ. */
function tallyUnits(units: RatedUnits) {
  const paired = units.filter(({ length }) => length > 1);
  const places = new Map([...new Set(paired.flat())].map((value, at) => [value, at]));
  return paired.map((unit) => {
    const counts = new Array<number>(places.size).fill(0);
    for (const value of unit) counts[places.get(value)!]!++;
    const size = unit.length;
    return { size, counts, discord: (size ** 2 - dot(counts, counts)) / (size * (size - 1)) };
  });
}

const dot = (a: readonly number[], b: readonly number[]) =>
  a.reduce((sum, value, at) => sum + value * b[at]!, 0);

const sumsOf = ({ terms }: Measure) =>
  (terms[0] ?? []).map((_, at) => terms.reduce((sum, term) => sum + term[at]!, 0));

function estimateOf(measure: Measure, sums = sumsOf(measure), units = measure.terms.length): number | null {
  if (units === 0) return null;
  const { observed, expected } = measure.disagreement(sums, units);
  return expected > 0 ? 1 - observed / expected : null;
}

/**
 * Wilson's interval for the observed disagreement, at the sample size that gives the jackknife's variance.
 * An estimate plus or minus its error would pass 1, and shrink to a point when the raters always agree.
 */
function withInterval(measure: Measure): Agreement | null {
  const sums = sumsOf(measure);
  const estimate = estimateOf(measure, sums);
  if (estimate === null) return null;
  const units = measure.terms.length;
  const { observed, expected } = measure.disagreement(sums, units);
  const without = (term: number[]) => sums.map((sum, at) => sum - term[at]!);
  const others = measure.terms.map((term) => estimateOf(measure, without(term), units - 1) ?? NaN);
  const mean = others.reduce((sum, value) => sum + value, 0) / units;
  const variance = (others.reduce((sum, value) => sum + (value - mean) ** 2, 0) * (units - 1)) / units;
  const spread = observed * (1 - observed);
  // Where the jackknife shows no variation, or is undefined, each unit counts as one observation.
  const size = variance > 1e-20 && spread > 0 ? spread / (variance * expected ** 2) : units;
  const { low, high } = wilsonInterval(observed * size, size);
  return { estimate, low: Math.min(estimate, Math.max(-1, 1 - high / expected)), high: 1 - low / expected };
}
