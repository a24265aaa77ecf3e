import { findBlocks } from "./blocks.js";
import type { Interval } from "./proportions.js";
import type { Rate } from "./rates.js";
import { tEstimate, type TEstimate } from "./student.js";
import { normalTwoSided, Z95 } from "./tails.js";

/** Scored rows in cells, such as groups. */
export interface ScoredRows {
  /** Each row's cell, from 0; -1 leaves it out. */
  cells: ArrayLike<number>;
  cellCount: number;
  /** 1 for a positive row, and 0 for a negative one. */
  truth: ArrayLike<number>;
  scores: ArrayLike<number>;
  /** Each row's cluster and pair, from 0. They may cross. */
  clusters?: ArrayLike<number> | null;
  pairs?: ArrayLike<number> | null;
}

export type AucTest = Interval & { p: number };

/** One cell's positive rows, or its negative ones. */
interface Stratum {
  rows: number[];
  /** Each row's share of the AUC's error: its placement value less the AUC, over the stratum's size. */
  errors: Float64Array;
  /** What the stratum adds to the AUC's variance if rows are independent. NaN for one row. */
  variance: number;
}

interface Spread {
  variance: number;
  df: number;
}

/** With fewer rows than this in a class, or fewer ranked wrongly, DeLong's variance is too noisy to trust alone. */
const FEW_ROWS = 30;
const FEW_MISPLACED = 10;

const sum = (values: readonly number[]) => values.reduce((all, value) => all + value, 0);

const combine = (parts: readonly Spread[], variance = sum(parts.map((part) => part.variance))): Spread => ({
  variance,
  df: variance ** 2 / sum(parts.map((part) => part.variance ** 2 / part.df)),
});

/** How many of the sorted values are below this one, with ties counted as half. */
function countBelow(sorted: Float64Array, value: number): number {
  let ends = 0;
  for (let withTies = 0; withTies < 2; withTies++) {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (sorted[middle]! < value || (withTies && sorted[middle] === value)) low = middle + 1;
      else high = middle;
    }
    if (!withTies && sorted[low] !== value) return low;
    ends += low;
  }
  return ends / 2;
}

/** Method 5 of Newcombe (2006), which needs only the classes' sizes, and so holds for a perfect ranking too. */
function scoreInterval(auc: number, negatives: number, positives: number): Interval {
  const others = (negatives + positives) / 2 - 1;
  const varianceAt = (area: number) =>
    (area * (1 - area) * (1 + others * ((1 - area) / (2 - area) + area / (1 + area)))) /
    (negatives * positives);
  const [low, high] = [0, 1].map((rejected) => {
    let kept = auc;
    for (let step = 0; step < 50; step++) {
      const middle = (kept + rejected) / 2;
      if ((middle - auc) ** 2 <= Z95 ** 2 * varianceAt(middle)) kept = middle;
      else rejected = middle;
    }
    return kept;
  });
  return { low: low!, high: high! };
}

/**
 * The area under the ROC curve in each cell, and comparisons of two cells. Variances are DeLong's (1988), summed
 * within clusters and pairs as by Obuchowski (1997). Where a cell has few rows, the interval also spans Newcombe's.
 */
export class Aucs {
  /** By cell: its AUC, which is NaN unless it has both classes, and its negative and positive rows. */
  private readonly cells: { auc: number; strata: Stratum[] }[];
  /** For each sampled factor, a row's cluster or pair. */
  private readonly groupings: ((row: number) => number)[];
  private readonly intervals = new Map<number, (Interval & { isSmall: boolean }) | null>();

  constructor({ cells, cellCount, truth, scores, clusters, pairs }: ScoredRows) {
    const members = Array.from({ length: cellCount }, (): number[][] => [[], []]);
    for (let row = 0; row < cells.length; row++) members[cells[row]!]?.[truth[row]!]!.push(row);
    const { blocks = clusters, crossing = null } = pairs
      ? findBlocks({ cells, clusters, pairs }, members.flat(2))
      : {};
    this.groupings = [blocks, crossing].flatMap((codes) => (codes ? (row: number) => codes[row]! : []));
    this.cells = members.map((classes) => {
      const values = classes.map((rows) => new Float64Array(rows.length).map((_, at) => scores[rows[at]!]!));
      const [negatives, positives] = values.map((each) => each.toSorted()) as [Float64Array, Float64Array];
      const placements = [
        values[0]!.map((score) => 1 - countBelow(positives, score) / positives.length),
        values[1]!.map((score) => countBelow(negatives, score) / negatives.length),
      ];
      const auc = placements[1]!.reduce((all, each) => all + each, 0) / positives.length;
      const strata = classes.map((rows, side) => {
        const errors = placements[side]!.map((each) => (each - auc) / rows.length);
        const squares = errors.reduce((all, each) => all + each * each, 0);
        return { rows, errors, variance: (squares * rows.length) / (rows.length - 1) };
      });
      return { auc, strata };
    });
  }

  rate(cell: number): Rate {
    const { auc } = this.cells[cell]!;
    const { low = null, high = null } = this.interval(cell) ?? {};
    return { rate: Number.isNaN(auc) ? null : auc, low, high };
  }

  /** The test of a cell's AUC minus the reference's. Null if either has no interval. */
  gap(cell: number, reference: number): AucTest | null {
    const test = this.compare(cell, reference, (area) => area, [1, -1]);
    return test && { low: Math.max(-1, test.low), high: Math.min(1, test.high), p: test.p };
  }

  /** The same for their ratio. Also null if either is 0. */
  ratio(cell: number, reference: number): AucTest | null {
    const [own, other] = [this.cells[cell]!.auc, this.cells[reference]!.auc];
    const test = own > 0 && other > 0 && this.compare(cell, reference, Math.log, [1 / own, -1 / other]);
    return test ? { low: Math.exp(test.low), high: Math.exp(test.high), p: test.p } : null;
  }

  /** @param slopes The derivatives of the comparison by each of the two AUCs. */
  private compare(cell: number, reference: number, scale: (area: number) => number, slopes: number[]) {
    const [own, other] = [this.interval(cell), this.interval(reference)];
    if (!own || !other) return null;
    const [a, b] = [scale(this.cells[cell]!.auc), scale(this.cells[reference]!.auc)];
    const { variance, df } = this.spread([cell, reference], slopes);
    const delong = tEstimate(a - b, Math.sqrt(variance), df);
    const tests: (AucTest | TEstimate)[] = delong ? [delong] : [];
    if (!delong || own.isSmall || other.isSmall) {
      // The two intervals are combined as Newcombe (1998) combines those of two proportions.
      const down = Math.hypot(a - scale(own.low), scale(other.high) - b);
      const up = Math.hypot(scale(own.high) - a, b - scale(other.low));
      const p = a === b ? 1 : normalTwoSided((Z95 * (a - b)) / (a > b ? down : up));
      tests.push({ low: a - b - down, high: a - b + up, p });
    }
    return {
      low: Math.min(...tests.map(({ low }) => low)),
      high: Math.max(...tests.map(({ high }) => high)),
      p: Math.max(...tests.map(({ p }) => p)),
    };
  }

  private interval(cell: number) {
    if (!this.intervals.has(cell)) this.intervals.set(cell, this.estimateInterval(cell));
    return this.intervals.get(cell)!;
  }

  private estimateInterval(cell: number) {
    const { auc, strata } = this.cells[cell]!;
    if (Number.isNaN(auc)) return null;
    const units = strata.map(({ rows }) =>
      Math.min(rows.length, ...this.groupings.map((unitOf) => new Set(rows.map(unitOf)).size)),
    );
    if (this.groupings.some((unitOf) => new Set(strata.flatMap(({ rows }) => rows.map(unitOf))).size < 2))
      return null;
    const { variance, df } = this.spread([cell], [1]);
    const designEffect = Math.max(1, variance / sum(strata.map((each) => each.variance)));
    const [negatives, positives] = strata.map(({ rows }, side) =>
      Math.max(units[side]!, rows.length / designEffect || 0),
    ) as [number, number];
    const fewer = Math.min(negatives, positives);
    const logit = tEstimate(Math.log(auc / (1 - auc)), Math.sqrt(variance) / (auc * (1 - auc)), df);
    const isSmall = !logit || fewer < FEW_ROWS || fewer * Math.min(auc, 1 - auc) < FEW_MISPLACED;
    const all = [
      ...(logit ? [{ low: 1 / (1 + Math.exp(-logit.low)), high: 1 / (1 + Math.exp(-logit.high)) }] : []),
      ...(isSmall ? [scoreInterval(auc, negatives, positives)] : []),
    ];
    return {
      low: Math.min(...all.map(({ low }) => low)),
      high: Math.max(...all.map(({ high }) => high)),
      isSmall,
    };
  }

  /** The variance of a weighted sum of cells' AUCs. With clusters and pairs it is the sum of both, which errs wide. */
  private spread(cells: readonly number[], weights: readonly number[]): Spread {
    const parts = cells.map((cell, at) => ({ strata: this.cells[cell]!.strata, weight: weights[at]! }));
    if (this.groupings.length) return combine(this.groupings.map((unitOf) => spreadWithin(parts, unitOf)));
    return combine(
      parts.flatMap(({ strata, weight }) =>
        strata.map(({ rows, variance }) => ({ variance: weight ** 2 * variance, df: rows.length - 1 })),
      ),
    );
  }
}

/** Sums the rows' errors within units, each enlarged for its unit's leverage as in CR2. */
function spreadWithin(
  parts: readonly { strata: Stratum[]; weight: number }[],
  unitOf: (row: number) => number,
): Spread {
  const totals = new Map<number, number>();
  let df = Infinity;
  for (const { strata, weight } of parts) {
    for (const { rows, errors } of strata) {
      const sizes = new Map<number, number>();
      for (const row of rows) sizes.set(unitOf(row), (sizes.get(unitOf(row)) ?? 0) + 1);
      rows.forEach((row, at) => {
        const unit = unitOf(row);
        const error = (weight * errors[at]!) / Math.sqrt(1 - sizes.get(unit)! / rows.length);
        totals.set(unit, (totals.get(unit) ?? 0) + error);
      });
      df = Math.min(df, rows.length ** 2 / sum([...sizes.values()].map((size) => size ** 2)) - 1);
    }
  }
  return { variance: sum([...totals.values()].map((total) => total ** 2)), df: Math.max(1, df) };
}
