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

/** The dot product, over the first vector's length. It keeps four sums, which the processor can add to at once. */
export function dot(a: Vector, b: Vector): number {
  const { length } = a;
  let first = 0;
  let second = 0;
  let third = 0;
  let fourth = 0;
  let at = 0;
  for (; at + 3 < length; at += 4) {
    first += a[at]! * b[at]!;
    second += a[at + 1]! * b[at + 1]!;
    third += a[at + 2]! * b[at + 2]!;
    fourth += a[at + 3]! * b[at + 3]!;
  }
  for (; at < length; at++) first += a[at]! * b[at]!;
  return first + second + (third + fourth);
}

export function unitVector(vector: Vector): Vector {
  const length = Math.sqrt(dot(vector, vector));
  return vector.map((value) => value / length);
}

/** The mean of one vector or more. */
export function centroid(vectors: readonly Vector[]): Vector {
  const sum = new Float64Array(vectors[0]!.length);
  for (const vector of vectors) for (let at = 0; at < sum.length; at++) sum[at]! += vector[at]!;
  return sum.map((value) => value / vectors.length);
}

export const cosines = (word: Vector, others: readonly Vector[]) =>
  others.map((other) => cosine(word, other));

export const meanCosine = (word: Vector, others: readonly Vector[]) => mean(cosines(word, others));

/** The mean of the vectors, without normalising them. Undefined if there is none. */
export function meanVector(some: readonly (Vector | undefined)[]): Vector | undefined {
  const found = some.filter((vector) => vector !== undefined);
  const result = found.length ? centroid(found) : undefined;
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
