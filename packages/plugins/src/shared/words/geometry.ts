import { mean, median } from "simple-statistics";

export type Vector = Float64Array;

/** Above this median cosine, a model hardly tells the words apart. English fastText is near 0.25. */
const NEARLY_IDENTICAL = 0.9;

export function cosine(a: Vector, b: Vector): number {
  let [ab, aa, bb] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    ab += a[at]! * b[at]!;
    aa += a[at]! ** 2;
    bb += b[at]! ** 2;
  }
  return ab / Math.sqrt(aa * bb);
}

export const cosines = (word: Vector, others: readonly Vector[]) =>
  others.map((other) => cosine(word, other));

export const meanCosine = (word: Vector, others: readonly Vector[]) => mean(cosines(word, others));

/** The mean of the vectors, without normalising them. Undefined if there is none. */
export function meanVector(some: readonly (Vector | undefined)[]): Vector | undefined {
  const found = some.filter((vector) => vector !== undefined);
  const result = found[0]?.map(
    (_, axis) => found.reduce((sum, vector) => sum + vector[axis]!, 0) / found.length,
  );
  return result?.some((value) => value !== 0) ? result : undefined;
}

/** The median cosine between these words, if it is so high that their differences are mostly noise. */
export function suspiciousMedianCosine(vectors: readonly Vector[]): number | undefined {
  const some = vectors.slice(0, 200);
  const pairs = some.flatMap((vector, at) => cosines(vector, some.slice(at + 1)));
  return pairs.length && median(pairs) > NEARLY_IDENTICAL ? median(pairs) : undefined;
}

export const NEARLY_IDENTICAL_ADVICE =
  "An effect size then divides tiny differences by a tiny spread, and means little.";
