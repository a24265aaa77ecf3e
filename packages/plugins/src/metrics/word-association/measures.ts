import type { Vectors } from "evenhand/plugin";
import { momentsOf } from "evenhand/stats";
import { sum } from "simple-statistics";
import { orNull } from "../../shared/results/columns.js";
import { unitVector } from "../../shared/words/geometry.js";
import { addTextSpread, NO_BOUNDS, tIntervals, type Spread } from "../../shared/words/intervals.js";
import { createWordFinder } from "../../shared/words/lookup.js";
import {
  LIST_MEASURES,
  MEASURES,
  WORD_MEASURES,
  type Measure,
  type Poles,
  type WordMeasure,
} from "./definitions.js";

type PoleWords = readonly [A: readonly string[], B: readonly string[]];
type Estimate = Record<"value" | "low" | "high", number | null>;

export type MeasureRow = Estimate & { measure: string; n: number; reason: string | null };
export type WordCells = Record<`${WordMeasure}${"" | "Low" | "High"}`, number | null>;

/** A longer list is left out in this many parts, and not word by word, so that time grows in step with it. */
const MOST_PARTS = { pole: 25, words: 100 };

const NO_ESTIMATE: Estimate = { value: null, ...NO_BOUNDS };

/** The list without each of its words in turn, for the jackknife. */
function leaveOut<Item>(list: readonly Item[], most: number): Item[][] {
  const parts = list.length < 2 ? 0 : Math.min(list.length, most);
  return Array.from({ length: parts }, (_, part) => list.filter((_, at) => at % parts !== part));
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
 */
function estimate(value: number, lists: number[][], runs: number[], scale?: Measure["scale"]): Estimate {
  const to = (each: number) => (scale ? scale.to(each) : each);
  const overWords = jackknifeSpread(lists.map((list) => list.map(to)));
  const spread = overWords && runs.length ? addTextSpread(overWords, runs.map(to)) : overWords;
  const { low = NaN, high = NaN } = (spread && tIntervals(to(value), spread, scale?.from).at()) ?? {};
  return Number.isFinite(low + high + value)
    ? { value, low: Math.min(low, value), high: Math.max(high, value) }
    : { value: orNull(value), ...NO_BOUNDS };
}

/** One model's vectors for the poles and the words. A pair with a missing word is left out whole. */
function lookUp(model: Vectors["words"], [A, B]: PoleWords, words: readonly string[]) {
  const find = createWordFinder(model);
  const known = (list: readonly string[]) => list.flatMap((word) => find(word) ?? []);
  const pairs = (A.length === B.length ? A : []).flatMap((word, at) => {
    const [a, b] = [find(word), find(B[at]!)];
    const difference = b && a?.map((value, axis) => value - b[axis]!);
    return difference?.some((value) => value !== 0) ? [unitVector(difference)] : [];
  });
  return { poles: { A: known(A), B: known(B), pairs } satisfies Poles, vectors: words.map(find) };
}

type Model = ReturnType<typeof lookUp>;

/** Each word's scores; undefined for a word that the model lacks, and for all if it lacks a pole. */
function scoreAll(measure: Measure, { poles: whole, vectors }: Model, poles: Poles = whole) {
  const score = measure.lists.every((list) => poles[list].length) ? measure.scorer(poles, whole) : undefined;
  return vectors.map((vector) => vector && score?.(vector));
}

function applyMeasure(measure: Measure, model: Model, replicates: readonly Model[]) {
  const scores = scoreAll(measure, model);
  const withoutPoleWords = measure.lists.map((list) =>
    leaveOut(model.poles[list], MOST_PARTS.pole).map((rest) =>
      scoreAll(measure, model, { ...model.poles, [list]: rest }),
    ),
  );
  const runs = replicates.map((each) => scoreAll(measure, each));
  const summarise = (some: typeof scores) => {
    const known = some.filter((each) => each !== undefined);
    return known.length ? measure.summarise(known) : NaN;
  };
  return {
    ofList: () =>
      estimate(
        summarise(scores),
        [leaveOut(scores, MOST_PARTS.words), ...withoutPoleWords].map((list) => list.map(summarise)),
        runs.map(summarise),
        measure.scale,
      ),
    ofWord(at: number) {
      const own = (some: typeof scores) => some[at]?.[0] ?? NaN;
      return estimate(
        own(scores),
        withoutPoleWords.map((list) => list.map(own)),
        runs.map(own),
      );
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
