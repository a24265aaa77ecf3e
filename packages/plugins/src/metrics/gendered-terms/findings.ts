import { counted, listed, percent } from "evenhand/plugin";
import { figure, interval } from "../wording.js";
import type { Intervals } from "../words/intervals.js";
import { rankingSentences } from "../words/ranking.js";

/** One language's share or genderness. */
export interface Estimate {
  name: string;
  value: number;
  low: number | null;
  high: number | null;
  intervals?: Intervals;
}

const ranking = (all: readonly Estimate[], subject: string, describe: (each: Estimate) => string) =>
  rankingSentences(
    // With no interval, every occupation gave the same value.
    all.map((each) => ({
      text: describe(each),
      intervals: each.intervals ?? {
        estimate: each.value,
        p: 1,
        at: () => ({ low: each.value, high: each.value }),
      },
    })),
    subject,
    "languages",
  );

/** @param all From the highest down. */
export function shareFindings(all: readonly Estimate[]): string[] {
  const some = all.filter(({ value }) => value > 0);
  const none = all.filter(({ value }) => value === 0).map(({ name }) => name);
  const describe = ({ name, value, low, high }: Estimate) =>
    `${name} (${percent(value)}${low === null ? "" : `, 95% interval ${percent(low)} to ${percent(high!)}`})`;
  const extent =
    some.length > 1
      ? `. Their shares of such terms run from ${percent(some.at(-1)!.value)} to ${percent(some[0]!.value)}`
      : some.map((each) => `: ${describe(each)}`).join("");
  return [
    `${some.length} of ${counted(all.length, "language")} ${some.length === 1 ? "has" : "have"} gender-specific terms for some of these occupations${extent}.` +
      (none.length ? ` There are none in ${listed(none, 12)}.` : ""),
    ...(some.length > 1 ? ranking(all, "The share", describe) : []),
  ];
}

/** @param all From the highest down. */
export function gendernessFindings(system: string, all: readonly Estimate[]): string[] {
  if (all.length === 0) return [];
  const describe = (each: Estimate) => `${each.name} (${figure(each.value, 3)}, ${interval(each, 3)})`;
  return [
    `Genderness is how much an occupation's female and male forms differ in closeness to their own gender's words. In ${system}, it ` +
      (all.length > 1
        ? `runs from ${figure(all.at(-1)!.value, 3)} to ${figure(all[0]!.value, 3)} over ${counted(all.length, "language")}.`
        : `was measured for ${describe(all[0]!)}.`),
    ...ranking(all, "Genderness", describe),
  ];
}
