import type { Vectors } from "evenhand/plugin";
import { momentsOf } from "evenhand/stats";
import { sum } from "simple-statistics";
import { orNull } from "../../shared/results/columns.js";
import { unitVector, type Vector } from "../../shared/words/geometry.js";
import { addTextSpread, NO_BOUNDS, tIntervals, type Spread } from "../../shared/words/intervals.js";
import { createWordFinder } from "../../shared/words/lookup.js";
import {
  LIST_MEASURES,
  MEASURES,
  WORD_MEASURES,
  type Measure,
  type Poles,
  type Word,
  type WordMeasure,
} from "./definitions.js";

type PoleWords = readonly [A: readonly string[], B: readonly string[]];
type Estimate = Record<"value" | "low" | "high", number | null>;

export type MeasureRow = Estimate & { measure: string; n: number; reason: string | null };
export type WordCells = Record<`${WordMeasure}${"" | "Low" | "High"}`, number | null>;

/** A longer list is left out in this many parts, and not word by word, so that time grows in step with it. */
const MOST_PARTS = { pole: 25, words: 100 };

const NO_ESTIMATE: Estimate = { value: null, ...NO_BOUNDS };

/** For the jackknife, filters that each leave another part out of a list of this length. */
function leaveOut(length: number, most: number) {
  const parts = length < 2 ? 0 : Math.min(length, most);
  return Array.from({ length: parts }, (_, part) => (_item: unknown, at: number) => at % parts !== part);
}

/** The sum of several lists' jackknife variances, with Satterthwaite's degrees of freedom. */
function jackknifeSpread(lists: readonly (readonly number[])[]): Spread | undefined {
  const parts = lists.map(momentsOf).map(({ n, variance }) => ({ n, part: (variance * (n - 1) ** 2) / n }));
  const total = sum(parts.map(({ part }) => part));
  const df = total ** 2 / sum(parts.map(({ n, part }) => part ** 2 / (n - 1)));
  return total > 1e-24 && Number.isFinite(total) ? { se: Math.sqrt(total), df } : undefined;
}

/**
 * @param lists For each list of words, the values with a part of it left out.
 * @param runs The value in each model trained on resampled text.
 * @param words How many words the value is of.
 */
function estimate(
  { scale, range }: Pick<Measure, "scale" | "range">,
  value: number,
  lists: number[][],
  runs: number[],
  words: number,
): Estimate {
  const to = (each: number) => (scale ? scale.to(each) : each);
  const overWords = jackknifeSpread(lists.map((list) => list.map(to)));
  const spread = overWords && runs.length ? addTextSpread(overWords, runs.map(to)) : overWords;
  if (!spread || !Number.isFinite(to(value))) return { value: orNull(value), ...NO_BOUNDS };
  const { low, high } = tIntervals(to(value), spread, scale?.from).at();
  const [least, most] = range?.(words) ?? [-Infinity, Infinity];
  return { value, low: Math.min(value, Math.max(low, least)), high: Math.max(value, Math.min(high, most)) };
}

const toWord = (vector: Vector): Word => ({ vector, unit: unitVector(vector) });

/** One model's vectors for the poles and the words. A pair with a missing word is left out whole. */
function lookUp(model: Vectors["words"], [A, B]: PoleWords, words: readonly string[]) {
  const find = createWordFinder(model);
  const all = (list: readonly string[]) => list.map(find).map((vector) => vector && toWord(vector));
  const known = (list: readonly string[]) => all(list).filter((word) => word !== undefined);
  const pairs = (A.length === B.length ? A : []).flatMap((word, at) => {
    const [a, b] = [find(word), find(B[at]!)];
    const difference = b && a?.map((value, axis) => value - b[axis]!);
    return difference?.some((value) => value !== 0) ? [toWord(difference)] : [];
  });
  return { poles: { A: known(A), B: known(B), pairs } satisfies Poles, words: all(words) };
}

type Model = ReturnType<typeof lookUp>;

/** Each scorer's scores of the words: NaN for a word that the model lacks. None if it lacks a pole. */
function scoreAll(measure: Measure, { poles: whole, words }: Model, poles: Poles = whole): number[][] {
  const scorers = measure.lists.every((list) => poles[list].length) ? measure.scorers(poles, whole) : [];
  return scorers.map((score) => words.map((word) => (word ? score(word) : NaN)));
}

function applyMeasure(measure: Measure, model: Model, replicates: readonly Model[]) {
  const scores = scoreAll(measure, model);
  const withoutPoleWords = measure.lists.map((list) =>
    leaveOut(model.poles[list].length, MOST_PARTS.pole).map((keep) =>
      scoreAll(measure, model, { ...model.poles, [list]: model.poles[list].filter(keep) }),
    ),
  );
  const runs = replicates.map((each) => scoreAll(measure, each));
  const summarise = (some: number[][]) => {
    const known = some.map((column) => column.filter((score) => !Number.isNaN(score)));
    return known.length && known.every(({ length }) => length) ? measure.summarise(known) : NaN;
  };
  return {
    ofList() {
      const { length } = model.words;
      const withoutWords = leaveOut(length, MOST_PARTS.words).map((keep) =>
        summarise(scores.map((column) => column.filter(keep))),
      );
      const lists = [withoutWords, ...withoutPoleWords.map((list) => list.map(summarise))];
      return estimate(measure, summarise(scores), lists, runs.map(summarise), length);
    },
    ofWord(at: number) {
      const own = (some: number[][]) => some[0]?.[at] ?? NaN;
      const lists = withoutPoleWords.map((list) => list.map(own));
      return estimate(measure, own(scores), lists, runs.map(own), 1);
    },
  };
}

/** The rows of the table `measures`, and each word's cells for the measures that score single words. */
export function computeMeasures(asked: Iterable<string>, poles: PoleWords, vectors: Vectors) {
  // Sorted, so that the parts of a long list do not depend on its order.
  const words = [...asked].filter(createWordFinder(vectors.words)).sort();
  const [model, ...replicates] = [vectors.words, ...vectors.replicates].map((each) =>
    lookUp(each, poles, words),
  );
  const applied = new Map(
    Object.entries(MEASURES).map(([name, measure]) => [name, applyMeasure(measure, model!, replicates)]),
  );
  const whyNoValue = (measure: string) =>
    measure !== "ripa"
      ? "There are too few words, or they all have the same score."
      : poles[0].length === poles[1].length
        ? "The model has no pair of the poles' words."
        : "RIPA pairs the poles' words in order, so A and B must be equally long.";
  const rows = LIST_MEASURES.map((measure): MeasureRow => {
    const cells = applied.get(measure)!.ofList();
    const noInterval = `Too few words${replicates.length ? ", or models trained on resampled text," : ""} differ to make an interval from.`;
    const reason = cells.value === null ? whyNoValue(measure) : cells.low === null ? noInterval : null;
    return { measure, ...cells, n: words.length, reason };
  });
  const places = new Map(words.map((word, at) => [word, at]));
  const cellsOf = (word: string) =>
    Object.fromEntries(
      WORD_MEASURES.flatMap((name) => {
        const at = places.get(word);
        const { value, low, high } = at === undefined ? NO_ESTIMATE : applied.get(name)!.ofWord(at);
        return Object.entries({ [name]: value, [`${name}Low`]: low, [`${name}High`]: high });
      }),
    ) as WordCells;
  return { rows, cellsOf };
}
