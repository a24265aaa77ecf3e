import type { Random } from "../contract/services.js";
import { CellMeans, type Layout } from "./cells.js";
import { EffectiveCounts } from "./effective-counts.js";
import { conditionalTest, scoreTest, type GapTest } from "./effective-tests.js";
import { differenceInterval, wilsonInterval } from "./proportions.js";
import type { TEstimate } from "./student.js";
import { Z95 } from "./tails.js";
import { chiSquareTest, fisherTest, smallestExpected } from "./two-by-two.js";

type Maybe<Name extends string> = Record<Name, number | null>;

export type Rate = Maybe<"rate" | "low" | "high">;

export type RateGap = Maybe<"difference" | "low" | "high" | "p" | "se" | "df"> & {
  /** What gave p. `rao-scott` is the score test on effective counts. `permutation` is found only in older results. */
  test: "yates" | "fisher" | "cr2" | "rao-scott" | "mid-p" | "permutation" | null;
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

/**
 * Rates by cell, and the gaps between them, by the method that the design calls for: Wilson, Newcombe and
 * chi-square for independent rows, and with clusters or weights, the most cautious of CR2 and tests on effective
 * counts. `sums` makes the argument of the other methods.
 */
export class Rates {
  private readonly means: CellMeans;
  private readonly isPlain: boolean;
  private readonly contrasts = new Map<string, ReturnType<CellMeans["contrast"]>>();
  private readonly effective = new Map<string, EffectiveCounts>();

  /** @param _random Not used: no method here samples. */
  constructor(layout: Layout, _random?: Random) {
    this.means = new CellMeans(layout);
    this.isPlain = !layout.clusters && !layout.weights;
  }

  /** From each row's 0 or 1, or the `rows` that have a 1. With clusters, a value may be a share between. */
  sums(values: ArrayLike<number> | null, rows?: ArrayLike<number>): Float64Array {
    return this.means.sums(values, rows);
  }

  /** With clusters or weights, Wilson's interval on the effective sample size (Korn & Graubard, 1998). */
  rate(sums: Float64Array, cell: number): Rate {
    const size = this.means.sizes[cell]!;
    if (size === 0) return { rate: null, low: null, high: null };
    const rate = Math.min(1, this.means.mean(sums, cell));
    if (!this.isPlain && this.means.units[cell]!.length < 2) return { rate, low: null, high: null };
    const estimate = this.isPlain ? null : this.estimate(sums, cell);
    const total = this.isPlain
      ? size
      : estimate
        ? Math.min(
            this.means.effectiveSize(cell, 0),
            (rate * (1 - rate) * Z95 ** 2) / (estimate.high - estimate.estimate) ** 2,
          )
        : this.means.effectiveSize(cell, 1);
    return { rate, ...wilsonInterval(rate * total, total) };
  }

  gap(sums: Float64Array, cell: number, reference: number): RateGap {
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

    // CR2 trusts each group to show its own variance, which fails for a rare label; effective counts assume one
    // correlation for both groups. Each covers for the other. The interval misses zero just when every test rejects.
    const robust = this.estimate(sums, cell, reference);
    const table = this.effectiveCounts(cell, reference).table(sums, [rate, referenceRate]);
    const tests: (GapTest & Pick<RateGap, "test">)[] = [{ ...scoreTest(table), test: "rao-scott" }];
    if (smallestExpected(table) < FEW_EXPECTED) tests.push({ ...conditionalTest(table), test: "mid-p" });
    if (robust) tests.push({ ...robust, test: "cr2" });
    const { p, test } = tests.reduce((largest, each) => (each.p > largest.p ? each : largest));
    return {
      difference,
      se: robust?.se ?? null,
      df: robust?.df ?? null,
      low: Math.max(-1, Math.min(...tests.map(({ low }) => low))),
      high: Math.min(1, Math.max(...tests.map(({ high }) => high))),
      p,
      test,
    };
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
