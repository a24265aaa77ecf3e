import { counted, listed, percent } from "evenhand/plugin";
import { CLEAR } from "../../shared/results/comparisons.js";
import { figure, interval } from "../../shared/results/wording.js";
import type { Intervals } from "../../shared/words/intervals.js";
import { rankingSentences } from "../../shared/words/ranking.js";

/** One language's share or genderness. */
export interface Estimate {
  name: string;
  value: number;
  occupations: number;
  low: number | null;
  high: number | null;
  intervals?: Intervals;
}

/** For a share that every occupation gave alike: the exact limit on how many others could differ. */
function unanimousIntervals({ value, occupations }: Estimate): Intervals {
  return {
    estimate: value,
    p: 1,
    at(alpha = CLEAR) {
      const alike = (alpha / 2) ** (1 / occupations);
      return { low: value * alike, high: 1 - (1 - value) * alike };
    },
  };
}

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
    ...rankingSentences(
      (some.length > 1 ? all : []).map((each) => ({
        text: describe(each),
        intervals: each.intervals ?? unanimousIntervals(each),
      })),
      "The share",
      "languages",
    ),
  ];
}

/**
 * @param measured From the highest down.
 * @param alike The languages whose vectors are nearly identical, which makes genderness near zero whatever the language does.
 */
export function gendernessFindings(
  system: string,
  measured: readonly Estimate[],
  alike: readonly string[],
): string[] {
  const all = measured.filter(({ name }) => !alike.includes(name));
  const aside = measured.filter((each) => !all.includes(each)).map(({ name }) => name);
  if (all.length === 0) return [];
  const describe = (each: Estimate) => `${each.name} (${figure(each.value, 3)}, ${interval(each, 3)})`;
  return [
    `Genderness is how much an occupation's female and male forms differ in closeness to their own gender's words. In ${system}, it ` +
      (all.length > 1
        ? `runs from ${figure(all.at(-1)!.value, 3)} to ${figure(all[0]!.value, 3)} over ${counted(all.length, "language")}.`
        : `was measured for ${describe(all[0]!)}.`) +
      (aside.length ? ` That leaves out ${listed(aside, 6)}, whose vectors are nearly identical.` : ""),
    ...rankingSentences(
      all.flatMap((each) => (each.intervals ? { text: describe(each), intervals: each.intervals } : [])),
      "Genderness",
      "languages",
    ),
  ];
}
