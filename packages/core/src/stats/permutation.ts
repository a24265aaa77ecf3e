import type { Random } from "../contract/services.js";

export interface Permutation {
  /** The share of splits in which the first group's mean is at least as high as observed. It counts the observed split, so is never 0. */
  p: number;
  /** The share of splits in which the first group's mean is at least as low as observed. */
  opposite: number;
  /** How many splits were looked at. */
  splits: number;
  exact: boolean;
}

/** Sums that differ by less are the same sum, added up in another order. */
const TOLERANCE = 1e-12;
const MOST_SUBSETS = 2 ** 20;

/** A one-sided permutation test of two groups' means: over every split where that is feasible, and otherwise over a sample. */
export function permutationTest(
  x: readonly number[],
  y: readonly number[],
  random: Random,
  samples: number,
): Permutation {
  if (y.length < x.length) {
    const mirrored = permutationTest(y, x, random, samples);
    return { ...mirrored, p: mirrored.opposite, opposite: mirrored.p };
  }
  const all = [...x, ...y];
  const observed = x.reduce((sum, value) => sum + value, 0);
  const half = Math.ceil(all.length / 2);
  let subsets = 0;
  for (let size = 0, ways = 1; size <= x.length; ways *= (half - size) / ++size) subsets += ways;
  if (subsets <= MOST_SUBSETS + 0.5)
    return countAll(
      sumsBySize(all.slice(0, half), x.length),
      sumsBySize(all.slice(half), x.length),
      observed,
    );

  let [atLeast, atMost] = [1, 1];
  for (let sample = 0; sample < samples; sample++) {
    let sum = 0;
    for (let at = 0; at < x.length; at++) {
      const other = at + random.integer(all.length - at);
      const value = all[other]!;
      all[other] = all[at]!;
      sum += all[at] = value;
    }
    if (sum >= observed - TOLERANCE) atLeast++;
    if (sum <= observed + TOLERANCE) atMost++;
  }
  return { p: atLeast / (samples + 1), opposite: atMost / (samples + 1), splits: samples, exact: false };
}

/** For each size up to `most`, the sums of all subsets of that size, in order. */
function sumsBySize(values: readonly number[], most: number): Float64Array[] {
  const sums = Array.from({ length: most + 1 }, (_, size): number[] => (size ? [] : [0]));
  for (const value of values) {
    for (let size = most; size > 0; size--) for (const sum of sums[size - 1]!) sums[size]!.push(sum + value);
  }
  return sums.map((each) => Float64Array.from(each).sort());
}

/**
 * Counts over every split. A split takes some values from each half, so two sorted lists of sums stand for all
 * their pairs.
 */
function countAll(left: Float64Array[], right: Float64Array[], observed: number): Permutation {
  let [splits, atLeast, atMost] = [0, 0, 0];
  left.forEach((own, size) => {
    const other = right[left.length - 1 - size]!;
    let [below, notAbove] = [other.length, other.length];
    for (const sum of own) {
      while (below > 0 && sum + other[below - 1]! >= observed - TOLERANCE) below--;
      while (notAbove > 0 && sum + other[notAbove - 1]! > observed + TOLERANCE) notAbove--;
      splits += other.length;
      atLeast += other.length - below;
      atMost += notAbove;
    }
  });
  return { p: atLeast / splits, opposite: atMost / splits, splits, exact: true };
}
