import {
  effectiveRows,
  exactRatio,
  fittedCounts,
  spreadByGroup,
  waldOf,
  type Estimate,
  type GroupSpread,
  type Prediction,
  type RatioTest,
} from "evenhand/stats";
import { fitRows, pick, type ModelData, type OrReason } from "./fit.js";

/** A group against the reference. `ratio` and `high` are Infinity when the reference has no such label. */
export interface Ratio extends RatioTest {
  ratio: number;
  test: "wald" | "exact";
}

type Pair = readonly [GroupSpread, GroupSpread];

/** Wald's interval and p. If the category is rare in either of `spreads`, the exact ones where they are wider. */
export function modelRatio(effect: Estimate, spreads?: Pair): Ratio {
  const { reach, p } = waldOf(effect)!;
  const { estimate } = effect;
  const wald = {
    ratio: Math.exp(estimate),
    low: Math.exp(estimate - reach),
    high: Math.exp(estimate + reach),
    p,
  };
  if (!spreads?.some(({ isRare }) => isRare)) return { ...wald, test: "wald" };
  const rows = effectiveRows(spreads);
  const [count, referenceCount] = [rows[0] * spreads[0].mean, rows[1] * spreads[1].mean];
  // This exposure centres the test on the model's ratio, which holds the controls constant.
  const exact = exactRatio(count, referenceCount, count / referenceCount / wald.ratio);
  return {
    ratio: wald.ratio,
    low: Math.min(wald.low, exact.low),
    high: Math.max(wald.high, exact.high),
    p: Math.max(p, exact.p),
    test: exact.p > p || exact.low < wald.low || exact.high > wald.high ? "exact" : "wald",
  };
}

/** A reference count so large that it has no error, which makes the exact interval that of one Poisson count. */
const EXACT_REFERENCE_COUNT = 1e6;

/** A rare category's prediction, with its interval widened to the exact one. */
export function widenIfRare(prediction: Prediction, spread?: GroupSpread): Prediction {
  if (!spread?.isRare) return prediction;
  const { predicted, low, high } = prediction;
  const count = effectiveRows([spread, spread])[0] * spread.mean;
  const exact = exactRatio(count, EXACT_REFERENCE_COUNT, count / EXACT_REFERENCE_COUNT / predicted);
  return { predicted, low: Math.min(low, exact.low), high: Math.max(high, exact.high) };
}

/** A category is shared by a group's clusters when at least this many of them, and this share, have it. */
const SHARED = { clusters: 4, share: 0.75 };

/**
 * The exact test, where just one of a group and the reference has labels of the category.
 * A group's exposure is the count that the controls alone lead one to expect of it.
 */
export function zeroRatio(
  counts: Int32Array,
  level: number,
  { groups, controls, rows: all, clusters, crossing, noun }: ModelData,
): OrReason<Ratio> {
  const sideOf = (row: number) => Number(groups.codes[row] === groups.reference);
  const both = all.filter((row) => groups.codes[row] === level || sideOf(row) === 1);
  const { fit, rows } = fitRows(counts, both, controls);
  const sides = rows.map(sideOf);
  if (!fit.ok || new Set(sides).size < 2)
    return `one group has no label of this category, but the controls alone mark off its ${noun}s. Use fewer controls`;
  const expected: [number, number] = [0, 0];
  fittedCounts(fit).forEach((mean, at) => (expected[sides[at]!]! += mean));
  const testOver = (units: Int32Array | null) =>
    exactOfSpreads(
      spreadByGroup(pick(counts, rows), { codes: sides, levels: 2 }, units && pick(units, rows)),
      expected,
    );
  const byBlock = testOver(clusters);
  if (!crossing) return byBlock;
  // Labels that nearly all of a group's clusters bring are the group's. Otherwise they may be a few clusters' own.
  const holders = rows.filter((row) => counts[row]! > 0);
  const count = (some: readonly number[]) => new Set(some.map((row) => crossing[row])).size;
  const inGroup = count(rows.filter((row) => sideOf(row) === sideOf(holders[0]!)));
  if (inGroup === 1 || count(holders) >= Math.max(SHARED.clusters, SHARED.share * inGroup)) return byBlock;
  const byCluster = testOver(crossing);
  return byCluster.p > byBlock.p ? byCluster : byBlock;
}

function exactOfSpreads([own, other]: readonly GroupSpread[], expected: readonly [number, number]): Ratio {
  const [worth, otherWorth] = effectiveRows([own!, other!]);
  const exposure = (worth * expected[0]) / own!.rows / ((otherWorth * expected[1]) / other!.rows);
  return {
    ratio: own!.mean === 0 ? 0 : Infinity,
    ...exactRatio(worth * own!.mean, otherWorth * other!.mean, exposure),
    test: "exact",
  };
}
