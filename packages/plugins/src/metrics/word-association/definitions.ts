import { correlate } from "evenhand/stats";
import { mean, sum } from "simple-statistics";
import { centroid, dot, unitVector, type Vector } from "../../shared/words/geometry.js";
import { fitLogistic, logistic, logOdds } from "./logistic.js";

/** A word's vector as the model has it, and scaled to unit length. */
export type Word = Record<"vector" | "unit", Vector>;

/** The poles' words. `pairs` has a - b for each pair of them. */
export type Poles = Record<"A" | "B" | "pairs", readonly Word[]>;

export interface Measure {
  /** The lists of the poles that it rests on. */
  lists: readonly (keyof Poles)[];
  /**
   * Gives the functions that score a word: one, or for ECT one for each pole.
   * @param whole The poles that these were drawn from, if words were left out.
   */
  scorers(poles: Poles, whole: Poles): ((word: Word) => number)[];
  /** The measure of a list, from each scorer's scores of its words. */
  summarise(scores: readonly number[][]): number;
  /** The scale on which its interval is made. */
  scale?: { to: (value: number) => number; from: (value: number) => number };
  /** The least and the most that it can be, for this many words. */
  range?(words: number): readonly [number, number];
}

const BOTH = ["A", "B"] as const;
const meanScore = ([scores]: readonly number[][]) => mean(scores!);
const vectorsOf = (pole: readonly Word[]) => pole.map(({ vector }) => vector);
const meanOfUnits = (pole: readonly Word[]) => centroid(pole.map(({ unit }) => unit));

function cosineWith(direction: Vector) {
  const scaled = unitVector(direction);
  return ({ unit }: Word) => dot(unit, scaled);
}

/** The distance from a word, scaled to unit length, to a point. */
function distanceTo(point: Vector) {
  const squared = dot(point, point);
  return ({ unit }: Word) => Math.sqrt(Math.max(0, 1 - 2 * dot(unit, point) + squared));
}

/** The fit to the whole poles, from which fits to parts of them start. */
const wholeFits = new WeakMap<Poles, Vector>();

export const MEASURES = {
  rnd: {
    lists: BOTH,
    scorers({ A, B }) {
      const [toA, toB] = [distanceTo(meanOfUnits(A)), distanceTo(meanOfUnits(B))];
      return [(word) => toA(word) - toB(word)];
    },
    summarise: meanScore,
    range: () => [-2, 2],
  },
  ect: {
    lists: BOTH,
    scorers: ({ A, B }) => [A, B].map((pole) => cosineWith(centroid(vectorsOf(pole)))),
    summarise: ([withA, withB]) => correlate(withA!, withB!, { method: "spearman" })?.r ?? NaN,
    scale: { to: (r) => Math.atanh(Math.max(-0.999, Math.min(0.999, r))), from: Math.tanh },
  },
  ripa: {
    lists: ["pairs"],
    scorers({ pairs }) {
      const relation = meanOfUnits(pairs);
      return [({ vector }) => dot(vector, relation)];
    },
    summarise: meanScore,
  },
  mac: {
    lists: BOTH,
    scorers({ A, B }) {
      const both = centroid([meanOfUnits(A), meanOfUnits(B)]);
      return [({ unit }) => 1 - dot(unit, both)];
    },
    summarise: meanScore,
    range: () => [0, 2],
  },
  rnsb: {
    lists: BOTH,
    scorers(poles, whole) {
      const weights = fitLogistic(vectorsOf(poles.A), vectorsOf(poles.B), wholeFits.get(whole));
      if (poles === whole) wholeFits.set(whole, weights);
      return [({ vector }) => logistic(logOdds(vector, weights))];
    },
    summarise([chances]) {
      const [total, n] = [sum(chances!), chances!.length];
      const terms = chances!.map((p) => (p > 0 ? (p / total) * Math.log((p / total) * n) : 0));
      return n > 1 ? Math.max(0, sum(terms)) : NaN;
    },
    scale: { to: Math.log, from: Math.exp },
    range: (words) => [0, Math.log(words)],
  },
  semaxis: {
    lists: BOTH,
    scorers({ A, B }) {
      const b = centroid(vectorsOf(B));
      return [cosineWith(centroid(vectorsOf(A)).map((value, at) => value - b[at]!))];
    },
    summarise: meanScore,
    range: () => [-1, 1],
  },
} satisfies Record<string, Measure>;

/** The measures with a row in the table `measures`. */
export const LIST_MEASURES = ["rnd", "ect", "ripa", "mac", "rnsb"] as const;
/** The measures with a column in the table `words`. */
export const WORD_MEASURES = ["rnd", "ripa", "semaxis"] as const;

export type WordMeasure = (typeof WORD_MEASURES)[number];
