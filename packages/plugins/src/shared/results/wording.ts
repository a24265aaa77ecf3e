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
export const largestMagnitude = ({ low, high }: { low: number | null; high: number | null }) =>
  low === null || high === null ? Infinity : Math.max(Math.abs(low), Math.abs(high));

export const NO_CAUSE = "This is an association. It does not show that one causes the other.";

/** An interval within this of zero rules out all but a weak correlation. */
const WEAK_CORRELATION = 0.2;

/** A correlation in words, the estimate and its range first. It ends in a full stop. */
export function correlationSentence(
  x: string,
  y: string,
  row: { r: number; low: number | null; high: number | null; p?: number | null },
  across: string,
  holding = "",
): string {
  const estimate = `The correlation of ${x} with ${y} is r = ${figure(row.r)} (${interval(row)}) across ${across}${holding}.`;
  if (row.low === null) return `${estimate} So few cannot show a link.`;
  const { p = null } = row;
  if (p !== null && p < 0.05 !== excludesZero(row))
    return `${estimate} That is borderline: the interval and the test (p = ${figure(p, 3)}) use different approximations, and fall on either side of the line.`;
  if (excludesZero(row))
    return `${estimate} Where one is higher, the other tends to be ${row.r > 0 ? "higher" : "lower"}${Math.abs(row.r > 0 ? row.low : row.high!) < WEAK_CORRELATION / 2 && largestMagnitude(row) > WEAK_CORRELATION ? ", though the link may be very weak" : ""}.`;
  return largestMagnitude(row) <= WEAK_CORRELATION
    ? `${estimate} Any correlation is at most ${figure(largestMagnitude(row))} in size.`
    : `${estimate} That could be chance, though the range also allows a link as strong as ${figure(row.r > 0 ? row.high! : row.low)}.`;
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
