import { grouped } from "evenhand/plugin";

const MOST_DECIMALS = 12;

/** An interval within this many standard deviations of zero is tight: Cohen's "small" effect. */
export const SMALL_EFFECT = 0.2;

/** A format for the numbers of one sentence: at least `decimals`, and enough for two digits of the smallest of `values`. */
export function sharedPrecision(values: readonly number[], decimals: number): (value: number) => string {
  const smallest = Math.min(...values.map(Math.abs).filter((size) => size > 0));
  const needed = smallest === Infinity ? 0 : 1 - Math.floor(Math.log10(Number(smallest.toPrecision(2))));
  const places = Math.min(MOST_DECIMALS, Math.max(decimals, needed));
  const isLarge = smallest >= 1000 && smallest < Infinity;
  return (value) =>
    isLarge ? `${value < 0 ? "-" : ""}${grouped(Math.round(Math.abs(value)))}` : value.toFixed(places);
}

/** "0.43 (95% interval 0.05 to 0.70)", at one precision, fine enough to tell the ends apart and to show which side of zero each is on. */
export function estimatePhrase(
  estimate: number,
  { low, high }: { low: number | null; high: number | null },
  unit = "",
): string {
  const nearest = Math.min(Math.abs(low!), Math.abs(high!));
  const shown = sharedPrecision([high! - low!, Math.max(10 * nearest, (high! - low!) / 100)], 2);
  return `${shown(estimate)}${unit} (95% interval ${shown(low!)} to ${shown(high!)})`;
}

/** The end of an interval that is further from zero, rounded away from zero, for "at most". */
export function describeBound({ low, high }: { low: number | null; high: number | null }): number {
  const bound = Math.max(-low!, high!);
  const step = 10 ** (Math.floor(Math.log10(bound)) - 1);
  return bound > 0 ? Number((Math.ceil(bound / step - 1e-9) * step).toPrecision(2)) : 0;
}
