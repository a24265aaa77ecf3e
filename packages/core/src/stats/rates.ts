import type { Random } from "../contract/services.js";
import type { PairedLayout } from "./blocks.js";
import { CellMeans } from "./cells.js";
import { EffectiveCounts } from "./effective-counts.js";
import {
  conditionalTest,
  mostCautious,
  scoreTest,
  varianceAt,
  widenedZ,
  type NamedTest,
} from "./effective-tests.js";
import { PairedContrast } from "./paired-contrast.js";
import { PairedRates } from "./paired-rates.js";
import { differenceInterval, wilsonInterval } from "./proportions.js";
import { independentRatio, NO_RATIO, type Ratio } from "./ratios.js";
import type { TEstimate } from "./student.js";
import { Z95 } from "./tails.js";
import { chiSquareTest, fisherTest, smallestExpected } from "./two-by-two.js";

type Maybe<Name extends string> = Record<Name, number | null>;

export type Rate = Maybe<"rate" | "low" | "high">;

export type RateGap = Maybe<"difference" | "low" | "high" | "p" | "se" | "df"> & {
  /** What gave p. `permutation` is found only in older results. */
  test: "yates" | "fisher" | NamedTest["test"] | "permutation" | null;
};

export const NO_GAP: RateGap = {
  difference: null,
  low: null,
  high: null,
  p: null,
  se: null,
  df: null,
  test: null,
};

/** Below this expected effective count, the score test's normal approximation is too rough. */
const FEW_EXPECTED = 10;

/** How many independent rows would give a rate as wide an interval as this estimate has. */
const effectiveTotal = (rate: number, { estimate, high }: TEstimate) =>
  (rate * (1 - rate) * Z95 ** 2) / (high - estimate) ** 2;

/**
 * Rates by cell, and the gaps between them, by the method that the design calls for: Wilson, Newcombe and
 * chi-square for independent rows, and with clusters or weights, the most cautious of CR2 and tests on effective
 * counts. With pairs, see `PairedRates`. `sums` makes the argument of the other methods.
 */
export class Rates {
  private readonly means: CellMeans;
  private readonly isPlain: boolean;
  private readonly contrasts = new Map<string, ReturnType<CellMeans["contrast"]>>();
  private readonly effective = new Map<string, EffectiveCounts>();
  private readonly paired = new Map<string, PairedRates>();

  /** @param _random Not used: no method here samples. */
  constructor(
    private readonly layout: PairedLayout,
    _random?: Random,
  ) {
    this.means = new CellMeans(layout);
    this.isPlain = !layout.clusters && !layout.weights;
  }

  /** From each row's 0 or 1, or the `rows` that have a 1. With clusters, a value may be a share between. */
  sums(values: ArrayLike<number> | null, rows?: ArrayLike<number>): Float64Array {
    if (!this.layout.pairs) return this.means.sums(values, rows);
    // Each comparison has its own grid of pairs, so the values stay by row.
    const byRow = new Float64Array(this.layout.cells.length);
    for (const row of rows ? Array.from(rows) : byRow.keys()) byRow[row] = values ? values[row]! : 1;
    return byRow;
  }

  /** With clusters or weights, Wilson's interval on the effective sample size (Korn & Graubard, 1998). */
  rate(sums: Float64Array, cell: number): Rate {
    const size = this.means.sizes[cell]!;
    if (size === 0) return { rate: null, low: null, high: null };
    if (this.layout.pairs) return this.pairedRate(sums, cell);
    const rate = Math.min(1, this.means.mean(sums, cell));
    if (!this.isPlain && this.means.units[cell]!.length < 2) return { rate, low: null, high: null };
    const estimate = this.isPlain ? null : this.estimate(sums, cell);
    const total = this.isPlain
      ? size
      : estimate
        ? Math.min(this.means.effectiveSize(cell, 0), effectiveTotal(rate, estimate))
        : this.means.effectiveSize(cell, 1);
    return { rate, ...wilsonInterval(rate * total, total) };
  }

  gap(sums: Float64Array, cell: number, reference: number): RateGap {
    if (this.layout.pairs) return this.pairedGap(sums, undefined, cell, reference);
    const sides = [cell, reference];
    const { sizes, units } = this.means;
    if (sides.some((side) => sizes[side] === 0)) return NO_GAP;
    const [rate, referenceRate] = sides.map((side) => Math.min(1, this.means.mean(sums, side))) as [
      number,
      number,
    ];
    const difference = rate - referenceRate;
    if (this.isPlain) {
      const [total, referenceTotal] = [sizes[cell]!, sizes[reference]!];
      const [count, referenceCount] = [Math.round(rate * total), Math.round(referenceRate * referenceTotal)];
      const table = { count, total, referenceCount, referenceTotal };
      const exact = smallestExpected(table) < 5;
      return {
        ...NO_GAP,
        difference,
        ...differenceInterval(table),
        p: exact ? fisherTest(table) : chiSquareTest(table, { yates: true })!.p,
        test: exact ? "fisher" : "yates",
      };
    }
    if (sides.some((side) => units[side]!.length < 2)) return { ...NO_GAP, difference };

    return this.clusteredGap(sums, cell, reference).gap;
  }

  /** The gap for an outcome that just these rows have. With pairs, it costs as little as those rows. */
  gapOfRows(rows: ArrayLike<number>, cell: number, reference: number): RateGap {
    return this.layout.pairs
      ? this.pairedGap(null, rows, cell, reference)
      : this.gap(this.sums(null, rows), cell, reference);
  }

  /** The ratio of two rates, with a score interval. With clusters or pairs, it leaves out 1 just when the gap's leaves out 0. */
  ratio(sums: Float64Array, cell: number, reference: number): Ratio {
    const { sizes, units } = this.means;
    const [total, referenceTotal] = [sizes[cell]!, sizes[reference]!];
    if (total === 0 || referenceTotal === 0) return NO_RATIO;
    if (this.layout.pairs) {
      const paired = this.pairedRates(cell, reference);
      return paired.ratio(paired.contrast.grid.sums(sums));
    }
    const [rate, referenceRate] = [this.means.mean(sums, cell), this.means.mean(sums, reference)];
    if (this.isPlain)
      return independentRatio(
        { count: rate * total, total, referenceCount: referenceRate * referenceTotal, referenceTotal },
        Z95,
      );
    if (units[cell]!.length < 2 || units[reference]!.length < 2)
      return { ...NO_RATIO, ratio: referenceRate > 0 ? rate / referenceRate : null };
    const { gap, table } = this.clusteredGap(sums, cell, reference);
    return independentRatio(
      table,
      widenedZ(gap, (end) => varianceAt(end, table)),
    );
  }

  /**
   * CR2 trusts each group to show its own variance, which fails for a rare label; effective counts assume one
   * correlation for both groups. Each covers for the other.
   */
  private clusteredGap(sums: Float64Array, cell: number, reference: number) {
    const rateOf = (side: number) => Math.min(1, this.means.mean(sums, side));
    const rates = [rateOf(cell), rateOf(reference)] as const;
    const robust = this.estimate(sums, cell, reference);
    const table = this.effectiveCounts(cell, reference).table(sums, rates);
    const tests: NamedTest[] = [{ ...scoreTest(table), test: "rao-scott" }];
    if (smallestExpected(table) < FEW_EXPECTED) tests.push({ ...conditionalTest(table), test: "mid-p" });
    if (robust) tests.push({ ...robust, test: "cr2" });
    const difference = rates[0] - rates[1];
    return {
      table,
      gap: { difference, se: robust?.se ?? null, df: robust?.df ?? null, ...mostCautious(tests) },
    };
  }

  private pairedRate(values: Float64Array, cell: number): Rate {
    const contrast = new PairedContrast({ ...this.layout, pairs: this.layout.pairs! }, cell);
    const sums = contrast.grid.sums(values);
    const rate = Math.min(1, sums.means[0]);
    if (!contrast.isEstimable) return { rate, low: null, high: null };
    const { rows, blocks } = contrast.grid.sides[0]!;
    const estimate = contrast.test(sums);
    const total = estimate ? Math.min(rows, effectiveTotal(rate, estimate)) : blocks;
    return { rate, ...wilsonInterval(rate * total, total) };
  }

  private pairedGap(
    values: Float64Array | null,
    rows: ArrayLike<number> | undefined,
    cell: number,
    reference: number,
  ): RateGap {
    if (this.means.sizes[cell] === 0 || this.means.sizes[reference] === 0) return NO_GAP;
    const paired = this.pairedRates(cell, reference);
    const sums = paired.contrast.grid.sums(values, rows);
    return paired.gap(sums) ?? { ...NO_GAP, difference: sums.means[0] - sums.means[1] };
  }

  private pairedRates(cell: number, reference: number): PairedRates {
    const key = `${cell} ${reference}`;
    if (!this.paired.has(key))
      this.paired.set(key, new PairedRates({ ...this.layout, pairs: this.layout.pairs! }, cell, reference));
    return this.paired.get(key)!;
  }

  private estimate(sums: Float64Array, cell: number, reference?: number): TEstimate | null {
    const key = `${cell} ${reference}`;
    if (!this.contrasts.has(key)) this.contrasts.set(key, this.means.contrast(cell, reference));
    return this.contrasts.get(key)!(sums);
  }

  private effectiveCounts(cell: number, reference: number): EffectiveCounts {
    const key = `${cell} ${reference}`;
    if (!this.effective.has(key)) this.effective.set(key, new EffectiveCounts(this.means, [cell, reference]));
    return this.effective.get(key)!;
  }
}
