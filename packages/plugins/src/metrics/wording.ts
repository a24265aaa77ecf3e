import { grouped } from "evenhand/plugin";

/** A number for a sentence: two decimals, or as many as it takes to show a small one. */
export function figure(value: number, decimals = 2): string {
  const size = Math.abs(value);
  if (size >= 1000) return `${value < 0 ? "-" : ""}${grouped(Math.round(size))}`;
  return size > 0 && size < 0.5 * 10 ** -decimals
    ? String(Number(value.toPrecision(size < 0.0005 ? 2 : 1)))
    : value.toFixed(decimals);
}

export function interval(
  { low, high }: { low: number | null; high: number | null },
  decimals?: number,
): string {
  return low === null || high === null
    ? "no interval can be given"
    : `95% interval ${figure(low, decimals)} to ${figure(high, decimals)}`;
}

export const excludesZero = ({ low, high }: { low: number | null; high: number | null }) =>
  low !== null && high !== null && (low > 0 || high < 0);

/** How far from zero the interval reaches. */
export const largestSize = ({ low, high }: { low: number | null; high: number | null }) =>
  low === null || high === null ? Infinity : Math.max(Math.abs(low), Math.abs(high));

export const NO_CAUSE = "This is an association. It does not show that one causes the other.";

/** A correlation in words, ending in a full stop. */
export function correlationSentence(
  x: string,
  y: string,
  row: { r: number; low: number | null; high: number | null },
  across: string,
  holding = "",
): string {
  const numbers = `r = ${figure(row.r)} (${interval(row)}) across ${across}${holding}`;
  if (!excludesZero(row))
    return `There is no clear link between ${x} and ${y}: ${numbers}. That could be chance, and does not show that there is none.`;
  return `Where ${x} is higher, ${y} tends to be ${row.r > 0 ? "higher" : "lower"}: ${numbers}.`;
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
