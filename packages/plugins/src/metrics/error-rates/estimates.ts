// Each measure's value in every group, and the comparison of two groups, by the method that the design calls for.
import type { Dataset } from "evenhand/plugin";
import {
  Aucs,
  chiSquareTest,
  differenceInterval,
  fisherTest,
  independentRatio,
  Rates,
  smallestExpected,
  wilsonInterval,
  Z95,
  type Interval,
  type Rate,
  type TwoByTwo,
} from "evenhand/stats";
import { readClusters, readPairs } from "../../shared/images/clusters.js";
import type { Outcomes } from "./outcomes.js";
import type { Measure } from "./tables.js";

export interface Comparison {
  gap: Interval;
  ratio: Record<"low" | "high", number | null> | null;
  p: number;
  /** The ratio's p, where it has a test of its own. */
  ratioP?: number;
}

export interface Estimates {
  measure: Measure;
  /** By group. */
  rates: (Rate & { count: number | null; total: number })[];
  /** Call it only for groups that have a rate. Null if no interval can be given. */
  compare(level: number, reference: number): Comparison | null;
}

export interface Design {
  /** Each row's group, or -1 if it lacks a truth or a prediction. */
  cells: Int32Array;
  cellCount: number;
  clusters: Int32Array | null;
  pairs: Int32Array | null;
}

/** A row's kind is 2 if it is truly positive, plus 1 if it was predicted so. Without a positive class, it is 0 if right and 1 if wrong. */
const [TN, FP, FN, TP] = [0, 1, 2, 3];

/** The kinds of row that each rate counts, and those that it is a share of. */
const DEFINITIONS: { measure: Measure; counts: number[]; among: number[] }[] = [
  { measure: "selection", counts: [FP, TP], among: [TN, FP, FN, TP] },
  { measure: "accuracy", counts: [TN, TP], among: [TN, FP, FN, TP] },
  { measure: "false-positive", counts: [FP], among: [TN, FP] },
  { measure: "false-negative", counts: [FN], among: [FN, TP] },
  { measure: "precision", counts: [TP], among: [FP, TP] },
];

/** With a count under this, a score interval reaches too little toward a smaller count. */
const FEW_EVENTS = 5;

const NO_RATE: Rate = { rate: null, low: null, high: null };

export function readDesign(dataset: Dataset, { truth, predicted, scores }: Outcomes): Design {
  const { codes, levels } = dataset.groups!;
  const isMissing = (row: number) =>
    truth[row]! < 0 || (predicted ? predicted[row]! < 0 : Number.isNaN(scores![row]));
  const hasMissing = truth.includes(-1) || (predicted ? predicted.includes(-1) : scores!.includes(NaN));
  const cells = hasMissing ? codes.slice() : codes;
  if (hasMissing) for (let row = 0; row < cells.length; row++) if (isMissing(row)) cells[row] = -1;
  return {
    cells,
    cellCount: levels.length,
    clusters: readClusters(dataset),
    pairs: readPairs(dataset),
  };
}

export interface Confusion {
  /** Each row's kind. */
  kinds: Uint8Array;
  /** By group, how many rows are of each of the four kinds. */
  tallies: Int32Array[];
  /** By group, how many rows are truly positive, of those with a truth and a prediction. */
  positives: Share[];
}

/** A score with no threshold predicts no row to be positive. */
export function tally({ cells, cellCount }: Design, { positive, truth, predicted }: Outcomes): Confusion {
  const kinds = new Uint8Array(cells.length);
  const counts = new Int32Array(4 * cellCount);
  for (let row = 0; row < cells.length; row++) {
    if (cells[row]! < 0) continue;
    const guess = predicted ? predicted[row]! : 0;
    kinds[row] = positive === null ? Number(truth[row] !== guess) : 2 * truth[row]! + guess;
    counts[4 * cells[row]! + kinds[row]!]!++;
  }
  const tallies = Array.from({ length: cellCount }, (_, level) => counts.subarray(4 * level, 4 * level + 4));
  return { kinds, tallies, positives: tallies.map((own) => shareOf(own, [FN, TP], [TN, FP, FN, TP])) };
}

function shareOf(tally: Int32Array, counts: readonly number[], among: readonly number[]): Share {
  const sum = (kinds: readonly number[]) => kinds.reduce((all, kind) => all + tally[kind]!, 0);
  return { count: sum(counts), total: sum(among) };
}

export function estimateRates(
  design: Design,
  { positive, predicted }: Outcomes,
  { kinds, tallies }: Confusion,
): Estimates[] {
  if (!predicted) return [];
  const definitions = DEFINITIONS.filter(({ measure }) => positive !== null || measure === "accuracy");
  return definitions.map(({ measure, counts, among }) => {
    const shares = tallies.map((own) => shareOf(own, counts, among));
    if (!design.clusters && !design.pairs) return { measure, ...independentRates(shares) };
    const cells = design.cells.map((cell, row) => (among.includes(kinds[row]!) ? cell : -1));
    const hits = kinds.map((kind) => Number(counts.includes(kind)));
    return { measure, ...dependentRates(shares, { ...design, cells }, hits) };
  });
}

export type Share = Record<"count" | "total", number>;

/** The methods that `Rates` uses for independent rows, from the counts alone. */
function independentRates(shares: readonly Share[]): Omit<Estimates, "measure"> {
  return {
    rates: shares.map(({ count, total }) => ({
      count,
      total,
      ...(total ? { rate: count / total, ...wilsonInterval(count, total) } : NO_RATE),
    })),
    compare(level, reference) {
      const { count: referenceCount, total: referenceTotal } = shares[reference]!;
      const table = { ...shares[level]!, referenceCount, referenceTotal };
      const p = smallestExpected(table) < 5 ? fisherTest(table) : chiSquareTest(table, { yates: true })!.p;
      return { gap: differenceInterval(table), ratio: ratioInterval(table), p };
    },
  };
}

/** Koopman's interval. A small count is half less at the end that it sets, so that one stray error fails no gate. */
function ratioInterval(table: TwoByTwo): Comparison["ratio"] {
  const corrected = (count: number) => (count > 0 && count < FEW_EVENTS ? count - 0.5 : count);
  return {
    low: independentRatio({ ...table, count: corrected(table.count) }, Z95).low,
    high: independentRatio({ ...table, referenceCount: corrected(table.referenceCount) }, Z95).high,
  };
}

function dependentRates(
  shares: readonly Share[],
  design: Design,
  hits: Uint8Array,
): Omit<Estimates, "measure"> {
  const estimator = new Rates(design);
  const sums = estimator.sums(hits);
  const rates = shares.map((share, level) => ({ ...share, ...estimator.rate(sums, level) }));
  return {
    rates,
    compare(level, reference) {
      const { low, high, p } = estimator.gap(sums, level, reference);
      if (low === null || high === null || p === null) return null;
      return { gap: { low, high }, ratio: estimator.ratio(sums, level, reference), p };
    },
  };
}

/** @param totals By group, its rows with a truth and a score. */
export function estimateAuc(
  design: Design,
  { truth, scores }: Outcomes,
  totals: readonly number[],
): Estimates[] {
  if (!scores) return [];
  const aucs = new Aucs({ ...design, truth, scores });
  return [
    {
      measure: "auc",
      rates: totals.map((total, level) => ({ count: null, total, ...aucs.rate(level) })),
      compare(level, reference) {
        const [gap, ratio] = [aucs.gap(level, reference), aucs.ratio(level, reference)];
        return gap && { gap, ratio, p: gap.p, ratioP: ratio?.p };
      },
    },
  ];
}
