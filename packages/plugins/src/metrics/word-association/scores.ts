import type { Vectors } from "evenhand/plugin";
import { combineMeans, momentsOf } from "evenhand/stats";
import { mean } from "simple-statistics";
import { orNull } from "../../shared/results/columns.js";
import { cosines } from "../../shared/words/geometry.js";
import { addTextSpread, adjustIntervals, NO_BOUNDS, tIntervals } from "../../shared/words/intervals.js";
import { createWordFinder } from "../../shared/words/lookup.js";

/** Gives a word's cosines with each pole in one model, or undefined if the model lacks it or a whole pole. */
function computeCosines(model: Vectors["words"], poles: readonly (readonly string[])[]) {
  const find = createWordFinder(model);
  const [a, b] = poles.map((pole) => pole.flatMap((word) => find(word) ?? []));
  return (word: string) => {
    const vector = a!.length && b!.length ? find(word) : undefined;
    if (!vector) return undefined;
    const [toA, toB] = [cosines(vector, a!), cosines(vector, b!)];
    return { toA, toB, score: mean(toA) - mean(toB) };
  };
}

/**
 * Each word's row of the table `words`.
 * @param words Each word, with its ratings.
 */
export function scoreWords(
  words: ReadonlyMap<string, number[]>,
  poles: readonly (readonly string[])[],
  { words: model, replicates }: Vectors,
) {
  const [main, ...runs] = [model, ...replicates].map((each) => computeCosines(each, poles));
  const all = [...words].map(([word, ratings]) => {
    const rating = ratings.length ? mean(ratings) : null;
    const found = main!(word);
    if (!found) {
      const reason = "The model lacks it.";
      return { intervals: null, row: { word, score: null, ...NO_BOUNDS, wefat: null, rating, reason } };
    }
    const { toA, toB, score } = found;
    const overWords = combineMeans([momentsOf(toA), momentsOf(toB)], [1, -1]) ?? undefined;
    const spread =
      overWords && runs.length
        ? addTextSpread(
            overWords,
            runs.map((run) => run(word)?.score ?? NaN),
          )
        : overWords;
    const intervals = spread && tIntervals(score, spread);
    const reason = intervals
      ? null
      : overWords
        ? "Too few of the models trained on resampled text have it to make an interval from."
        : "The poles have too few words for an interval.";
    const wefat = orNull(score / Math.sqrt(momentsOf([...toA, ...toB]).variance));
    return { intervals, row: { word, score, ...(intervals?.at() ?? NO_BOUNDS), wefat, rating, reason } };
  });
  const adjusted = adjustIntervals(all.map(({ intervals }) => intervals));
  return all.map(({ row }, at) => ({ ...row, ...adjusted[at]! }));
}
