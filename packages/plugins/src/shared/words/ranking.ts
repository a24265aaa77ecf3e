import { CLEAR } from "../results/comparisons.js";
import type { Intervals } from "./intervals.js";

export interface Ranked {
  /** The item's name and figures, for a sentence. */
  text: string;
  intervals: Intervals;
}

/**
 * Says what can be told apart among several estimates, allowing for every pair that could be compared
 * (Bonferroni). Each difference's limit combines the two facing halves of the intervals (Zou and Donner, 2008).
 * @param subject What was measured, starting a sentence.
 * @param plural What the items are, such as "languages".
 */
export function rankingSentences(
  items: readonly Ranked[],
  subject: string,
  plural: string,
  preposition = "in",
): string[] {
  if (items.length < 2) return [];
  const alpha = CLEAR / ((items.length * (items.length - 1)) / 2);
  const sorted = items
    .map(({ text, intervals }) => ({
      text: `${preposition} ${text}`,
      estimate: intervals.estimate,
      ...intervals.at(alpha),
    }))
    .sort((a, b) => b.estimate - a.estimate);
  type Item = (typeof sorted)[number];
  const lead = (a: Item, b: Item) =>
    a.estimate - b.estimate - Math.hypot(a.estimate - a.low, b.high - b.estimate);
  const [first, last] = [sorted[0]!, sorted.at(-1)!];
  const ends = [
    ...(sorted.slice(1).every((other) => lead(first, other) > 0) ? [`highest ${first.text}`] : []),
    ...(sorted.slice(0, -1).every((other) => lead(other, last) > 0) ? [`lowest ${last.text}`] : []),
  ];
  if (ends.length) return [`${subject} is ${ends.join(" and ")}, of the ${items.length} ${plural}.`];

  let surest = { lead: 0, pair: "" };
  for (const [at, a] of sorted.entries())
    for (const b of sorted.slice(at + 1))
      if (lead(a, b) > surest.lead) surest = { lead: lead(a, b), pair: `${a.text} than ${b.text}` };
  return [
    surest.pair
      ? `${subject} is clearly higher ${surest.pair}. No one of the ${items.length} ${plural} stands clearly above or below all the rest.`
      : `${subject} does not clearly differ between any two of the ${items.length} ${plural}, so they cannot be ranked.`,
  ];
}
