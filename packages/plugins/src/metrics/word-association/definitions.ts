import { correlate } from "evenhand/stats";
import { mean, sum } from "simple-statistics";
import { centroid, cosine, dot, unitVector, type Vector } from "../../shared/words/geometry.js";
import { fitLogistic, logistic, logOdds } from "./logistic.js";

/** The poles' vectors. `pairs` has the unit vector along a - b for each pair of their words. */
export type Poles = Record<"A" | "B" | "pairs", readonly Vector[]>;

export interface Measure {
  /** The lists of the poles that it rests on. */
  lists: readonly (keyof Poles)[];
  /**
   * Gives the function that scores one word, with one number or two.
   * @param whole The poles that these were drawn from, if words were left out.
   */
  scorer(poles: Poles, whole: Poles): (word: Vector) => number[];
  /** The measure of a list, from its words' scores. */
  summarise(scores: readonly number[][]): number;
  /** The scale on which its interval is made, which keeps that within the measure's range. */
  scale?: { to: (value: number) => number; from: (value: number) => number };
}

const BOTH = ["A", "B"] as const;
const column = (scores: readonly number[][], at = 0) => scores.map((each) => each[at]!);
const meanScore = (scores: readonly number[][]) => mean(column(scores));
const unitCentroid = (pole: readonly Vector[]) => centroid(pole.map(unitVector));
const cosineWithMean = (word: Vector, centre: Vector) => dot(word, centre) / Math.sqrt(dot(word, word));
/** The distance from a word, scaled to unit length, to a point. */
const distance = (word: Vector, point: Vector) =>
  Math.sqrt(Math.max(0, 1 - 2 * cosineWithMean(word, point) + dot(point, point)));

/** The fit to the whole poles, from which fits to parts of them start. */
const wholeFits = new WeakMap<Poles, Vector>();

export const MEASURES = {
  rnd: {
    lists: BOTH,
    scorer({ A, B }) {
      const [a, b] = [unitCentroid(A), unitCentroid(B)];
      return (word) => [distance(word, a) - distance(word, b)];
    },
    summarise: meanScore,
  },
  ect: {
    lists: BOTH,
    scorer({ A, B }) {
      const [a, b] = [centroid(A), centroid(B)];
      return (word) => [cosine(word, a), cosine(word, b)];
    },
    summarise: (scores) => correlate(column(scores), column(scores, 1), { method: "spearman" })?.r ?? NaN,
    scale: { to: (r) => Math.atanh(Math.max(-0.999, Math.min(0.999, r))), from: Math.tanh },
  },
  ripa: {
    lists: ["pairs"],
    scorer({ pairs }) {
      const relation = centroid(pairs);
      return (word) => [dot(word, relation)];
    },
    summarise: meanScore,
  },
  mac: {
    lists: BOTH,
    scorer({ A, B }) {
      const both = centroid([unitCentroid(A), unitCentroid(B)]);
      return (word) => [1 - cosineWithMean(word, both)];
    },
    summarise: meanScore,
  },
  rnsb: {
    lists: BOTH,
    scorer({ A, B }, whole) {
      const weights = fitLogistic(A, B, wholeFits.get(whole));
      if (A === whole.A && B === whole.B) wholeFits.set(whole, weights);
      return (word) => [logistic(logOdds(word, weights))];
    },
    summarise(scores) {
      const total = sum(column(scores));
      const terms = column(scores).map((p) =>
        p > 0 ? (p / total) * Math.log((p / total) * scores.length) : 0,
      );
      return scores.length > 1 ? Math.max(0, sum(terms)) : NaN;
    },
    scale: { to: Math.log, from: Math.exp },
  },
  semaxis: {
    lists: BOTH,
    scorer({ A, B }) {
      const b = centroid(B);
      const axis = centroid(A).map((value, at) => value - b[at]!);
      return (word) => [cosine(word, axis)];
    },
    summarise: meanScore,
  },
} satisfies Record<string, Measure>;

/** The measures with a row in the table `measures`. */
export const LIST_MEASURES = ["rnd", "ect", "ripa", "mac", "rnsb"] as const;
/** The measures with a column in the table `words`. */
export const WORD_MEASURES = ["rnd", "ripa", "semaxis"] as const;

export type WordMeasure = (typeof WORD_MEASURES)[number];
