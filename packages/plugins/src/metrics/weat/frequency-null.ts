import type { Random, Vectors } from "evenhand/plugin";
import { momentsOf } from "evenhand/stats";
import { quantile } from "simple-statistics";
import { hasFrequencies } from "../../shared/words/frequency.js";
import { meanCosine } from "../../shared/words/geometry.js";
import { SET_NAMES, type SetName } from "../../shared/words/lists.js";
import { createWordFinder } from "../../shared/words/lookup.js";
import { hasItems } from "./items.js";
import type { Test } from "./tests.js";

export type MatchedCells = Record<"matchedMean" | "matchedLow" | "matchedHigh" | "pMatched", number | null>;

export const NOT_MATCHED: MatchedCells = {
  matchedMean: null,
  matchedLow: null,
  matchedHigh: null,
  pMatched: null,
};

/** Each target needs this many other words of its frequency to be drawn from. */
const FEWEST_MATCHES = 20;

/**
 * The effect sizes that random words give, when each target is replaced by a word of about its frequency.
 * @returns The cells, or a clause that says why there are none.
 */
export function testAgainstMatchedWords(
  test: Test,
  effectSize: number,
  vectors: Vectors,
  draws: number,
  random: Random,
): MatchedCells | string {
  if (hasItems(test)) return "sentences have no frequency";
  if (!vectors.matches?.size) return "the provider does not say how common its words are";
  if (!hasFrequencies(vectors))
    return "the model's words are in alphabetical order, not in order of frequency";
  const [find, findMatches] = [createWordFinder(vectors.words), createWordFinder(vectors.matches)];
  const known = (name: SetName) => test[name].words.filter(find);
  const [a, b] = (["A", "B"] as const).map((name) => known(name).map((word) => find(word)!));
  const own = new Set(SET_NAMES.flatMap((name) => test[name].words.map((word) => word.toLowerCase())));
  const pools = [...known("X"), ...known("Y")].map((target) =>
    [...(findMatches(target) ?? [])]
      .filter(([word]) => !own.has(word.toLowerCase()))
      .map(([, vector]) => meanCosine(vector, a!) - meanCosine(vector, b!)),
  );
  if (pools.some(({ length }) => length < FEWEST_MATCHES))
    return `the model has fewer than ${FEWEST_MATCHES} other words of some target's frequency`;

  const inX = known("X").length;
  const sizes = Array.from({ length: draws }, () => {
    const scores = pools.map((pool) => pool[random.integer(pool.length)]!);
    const gap = momentsOf(scores.slice(0, inX)).mean - momentsOf(scores.slice(inX)).mean;
    return gap / Math.sqrt(momentsOf(scores).variance);
  }).filter(Number.isFinite);
  if (sizes.length < draws / 2) return "the other words all have the same score";
  const tail = Math.min(
    sizes.filter((size) => size >= effectSize).length,
    sizes.filter((size) => size <= effectSize).length,
  );
  return {
    matchedMean: momentsOf(sizes).mean,
    matchedLow: quantile(sizes, 0.025),
    matchedHigh: quantile(sizes, 0.975),
    pMatched: Math.min(1, (2 * (tail + 1)) / (sizes.length + 1)),
  };
}
