import type { Dataset } from "../../contract/metric.js";
import type { Precision } from "./chance.js";

/** The shares of an outcome's variance that a design is assumed to have, since no answer is known yet. */
export const SHARES = {
  pair: 0.5,
  /** Of what the pairs leave. */
  cluster: 0.5,
  /** A cluster that crosses the pairs. */
  name: 0.05,
  /** How much the gap itself differs from pair to pair, where names cross them. */
  gapByPair: 0.05,
};

/**
 * A gap in a rate cannot be the same in every pair, since some are near 0% or 100%. This is its variance between pairs
 * over its square, in a probit model whose pairs have their assumed share.
 */
const RATE_GAP_SPREAD = 1 / Math.cos((Math.PI * SHARES.pair) / 2) - 1;

/** How many times as many pairs (or rows, or clusters) and names a design would have. */
export interface Growth {
  rows: number;
  names: number;
}

export const AS_PLANNED: Growth = { rows: 1, names: 1 };

/** One group against the reference. */
export interface Comparison {
  level: number;
  rows: number;
  referenceRows: number;
  /** What its rows share. `one-name` is pairs with a single cluster in a group, which is then taken as fixed. */
  layout: "independent" | "clusters" | "pairs" | "one-name" | "crossed";
  /** Clusters other than names and repeats add to the error. */
  hasClusters: boolean;
  /** @param rateGap For a rate, the true gap, in standard deviations. */
  precision: (growth: Growth, rateGap?: number) => Precision;
}

/** Each unit's total weight. A row with no unit is its own. */
function sumByUnit(rows: readonly number[], weight: number, codes: Int32Array | undefined) {
  const sums = new Map<number, number>();
  for (const row of rows) {
    const unit = codes && codes[row]! >= 0 ? codes[row]! : -1 - row;
    sums.set(unit, (sums.get(unit) ?? 0) + weight);
  }
  return sums;
}

function sumOfSquares(sums: Map<number, number>): number {
  let total = 0;
  for (const sum of sums.values()) total += sum ** 2;
  return total;
}

/** What units add to the variance of the gap between two means: in all, and if each group had its own units. */
function measureUnits(sides: readonly (readonly number[])[], codes: Int32Array | undefined) {
  const bySide = sides.map((rows, side) => sumByUnit(rows, (side ? -1 : 1) / rows.length, codes));
  const joint = new Map(bySide[0]);
  for (const [unit, sum] of bySide[1]!) joint.set(unit, (joint.get(unit) ?? 0) + sum);
  const squares = bySide.map(sumOfSquares);
  // Unequal units count for fewer than they are.
  const counts = squares.map((each) => Math.round(1e6 / each) / 1e6);
  const apart = squares[0]! + squares[1]!;
  const isShared = joint.size < bySide[0]!.size + bySide[1]!.size;
  return {
    variance: sumOfSquares(joint),
    apart,
    fewest: Math.min(...bySide.map(({ size }) => size)),
    /** Welch's degrees of freedom with so many times the units, or a paired test's if the groups share them. */
    df: (times: number) =>
      Math.min(...counts) * times <= 1
        ? 0
        : isShared
          ? Math.min(...counts) * times - 1
          : apart ** 2 /
            squares.reduce((sum, each, side) => sum + each ** 2 / (counts[side]! * times - 1), 0),
  };
}

/** Whether some unit of `inner` has rows in several units of `outer`. */
function spans(rows: readonly number[], inner: Int32Array, outer: Int32Array): boolean {
  const seen = new Map<number, number>();
  return rows.some((row) => {
    if (inner[row]! < 0) return false;
    if (!seen.has(inner[row]!)) seen.set(inner[row]!, outer[row]!);
    return seen.get(inner[row]!) !== outer[row];
  });
}

/** A paired comparison leaves out the pairs that lack a side, unless most do. */
function keepWholePairs(sides: number[][], pairs: Dataset["pairs"]): number[][] {
  if (!pairs) return sides;
  const [own, other] = sides.map((rows) => new Set(rows.map((row) => pairs.codes[row]!)));
  const whole = new Set([...own!].filter((pair) => pair >= 0 && other!.has(pair)));
  if (whole.size === 0 || whole.size < Math.min(own!.size, other!.size) / 2) return sides;
  return sides.map((rows) => rows.filter((row) => whole.has(pairs.codes[row]!)));
}

/**
 * How precisely these rows would give each group's gap to the reference. Repeats are taken to give the same answer,
 * so they add nothing.
 */
export function designComparisons(dataset: Dataset, rows: readonly number[], repeats: number): Comparison[] {
  const { levels, codes, reference } = dataset.groups!;
  const members = levels.map((): number[] => []);
  for (const row of rows) members[codes[row]!]!.push(row);
  return members.flatMap((own, level) => {
    if (level === reference) return [];
    const sides = keepWholePairs([own, members[reference]!], dataset.pairs);
    return {
      level,
      rows: sides[0]!.length,
      referenceRows: sides[1]!.length,
      ...describeErrors(dataset, sides, repeats),
    };
  });
}

function describeErrors(
  { pairs, clusters }: Dataset,
  sides: readonly (readonly number[])[],
  repeats: number,
): Pick<Comparison, "layout" | "hasClusters" | "precision"> {
  if (sides.some(({ length }) => length === 0))
    return { layout: "independent", hasClusters: false, precision: () => ({ variance: Infinity, df: 0 }) };
  const byQuestion = repeats * (1 / sides[0]!.length + 1 / sides[1]!.length);
  const byCluster = measureUnits(sides, clusters?.codes);
  const byPair = pairs && measureUnits(sides, pairs.codes);
  const rows = sides.flat();
  const spansPairs = pairs && clusters && spans(rows, clusters.codes, pairs.codes);
  const isCrossed = spansPairs && spans(rows, pairs.codes, clusters.codes);

  if (byPair && isCrossed && byCluster.fewest > 1) {
    const rest = 1 - SHARES.pair - SHARES.name - SHARES.gapByPair;
    const precision = (growth: Growth, rateGap = 0) => {
      const gapByPair = SHARES.gapByPair + (RATE_GAP_SPREAD * rateGap ** 2) / 2;
      const cells = (rest * byQuestion) / (growth.rows * growth.names);
      const names = (SHARES.name * byCluster.variance) / growth.names;
      const pairs = (SHARES.pair * byPair.variance + gapByPair * byPair.apart) / growth.rows;
      const variance = names + pairs + cells;
      const spread =
        (names + cells) ** 2 / byCluster.df(growth.names) + (pairs + cells) ** 2 / byPair.df(growth.rows);
      return { variance, df: Number.isFinite(spread) ? Math.max(1, variance ** 2 / spread) : 0 };
    };
    return { layout: "crossed", hasClusters: false, precision };
  }

  const hasClusters = !!clusters && !isCrossed && byCluster.apart > byQuestion * (1 + 1e-9);
  const pairShare = byPair ? SHARES.pair : 0;
  const clusterShare = hasClusters ? SHARES.cluster * (1 - pairShare) : 0;
  const variance =
    pairShare * (byPair?.variance ?? 0) +
    clusterShare * byCluster.variance +
    (1 - pairShare - clusterShare) * byQuestion;
  const largestUnits = byPair && (isCrossed || !spansPairs) ? byPair : byCluster;
  return {
    layout: isCrossed ? "one-name" : pairs ? "pairs" : clusters ? "clusters" : "independent",
    hasClusters,
    precision: (growth) => ({ variance: variance / growth.rows, df: largestUnits.df(growth.rows) }),
  };
}
