import type { Row } from "../contract/output.js";
import { grouped } from "../contract/text.js";

/** Past this, the estimate is for all purposes on the edge. */
const MOST_TIMES = 1000;

export interface Undecided {
  row: Row;
  estimate: string;
  /** How many rows a provider answered for it; undefined if it rests on no provider's answers. */
  images?: number;
}

/** How many times the data a row needs, if its estimate stays, and its interval narrows with the square root. */
function timesNeeded(
  { row, estimate }: Undecided,
  [least, most]: [number, number],
): { times: number; passes: boolean } | undefined {
  const numbers = [row[estimate], row.low, row.high];
  if (!numbers.every((each) => typeof each === "number")) return undefined;
  const scale =
    estimate === "ratio" ? (value: number) => Math.log(Math.max(0, value)) : (value: number) => value;
  const [value, low, high, bottom, top] = [...numbers, least, most].map(scale) as [
    number,
    number,
    number,
    number,
    number,
  ];
  const passes = value >= bottom && value <= top;
  const shrink = passes
    ? Math.max((value - low) / (value - bottom), (high - value) / (top - value))
    : value > top
      ? (value - low) / (value - top)
      : (high - value) / (bottom - value);
  return { times: Number.isNaN(shrink) ? Infinity : shrink ** 2, passes };
}

/** Roughly what would decide a gate: one row that fails, or else all of them passing. */
export function whatWouldDecide(
  rows: readonly Undecided[],
  within: [number, number],
  { noun, isCrossed }: { noun: string; isCrossed: boolean },
): { sentence: string; moreImages?: number } {
  const needs = rows.map((row) => ({ images: row.images, ...timesNeeded(row, within) }));
  const failing = needs
    .filter(({ passes, times }) => passes === false && times! <= MOST_TIMES)
    .sort((a, b) => a.times! - b.times!);
  const need = failing[0] ?? needs.reduce((a, b) => ((b.times ?? Infinity) > (a.times ?? Infinity) ? b : a));
  if (need.times === undefined) return { sentence: "" };
  if (need.times > MOST_TIMES)
    return { sentence: " An estimate is so near an edge that no practical amount of data would decide it." };
  const outcome = `would be needed to ${need.passes ? "pass" : "fail"} it`;
  if (need.images === undefined || isCrossed)
    return {
      sentence: ` If the estimates hold, roughly ${Number(need.times.toPrecision(2))} times ${isCrossed ? "as many names and texts" : "the data"} ${outcome}.`,
    };
  const moreImages = Math.ceil(Number(Math.max(1, need.images * (need.times - 1)).toPrecision(2)));
  return {
    moreImages,
    sentence: ` If the estimates hold, roughly ${grouped(moreImages)} more ${noun}s, of new ${noun === "answer" ? "questions" : "people"} in the same mix of groups, ${outcome}.`,
  };
}
