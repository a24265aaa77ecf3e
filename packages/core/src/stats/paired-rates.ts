import type { PairedLayout } from "./blocks.js";
import { mostCautious, widenedZ, type NamedTest } from "./effective-tests.js";
import { matchedVarianceAt, mcNemarTest, signTest, type MatchedTable } from "./matched-tests.js";
import { PairedContrast } from "./paired-contrast.js";
import { PairedCounts } from "./paired-counts.js";
import type { GridSums } from "./paired-grid.js";
import { matchedRatio, NO_RATIO, type Ratio } from "./ratios.js";

/** With fewer disagreeing pairs than this, McNemar's normal approximation is too rough. */
const FEW_DISAGREEING = 20;

/** The gap between two cells' rates in pairs: the most cautious of the t test and tests on effective matched pairs. */
export class PairedRates {
  readonly contrast: PairedContrast;
  private readonly counts: PairedCounts;
  /** Rare words share a few tables, whose intervals are slow to find. */
  private readonly tested = new Map<string, NamedTest[]>();

  constructor(layout: PairedLayout & { pairs: ArrayLike<number> }, cell: number, reference: number) {
    this.contrast = new PairedContrast(layout, cell, reference);
    this.counts = new PairedCounts(this.contrast.grid);
  }

  /** Null if a cell is in fewer than two blocks. */
  gap(sums: GridSums) {
    return this.contrast.isEstimable ? this.analyse(sums).gap : null;
  }

  ratio(sums: GridSums): Ratio {
    const [rate, referenceRate] = sums.means;
    if (!this.contrast.isEstimable)
      return { ...NO_RATIO, ratio: referenceRate > 0 ? rate / referenceRate : null };
    const { gap, table } = this.analyse(sums);
    return matchedRatio(
      table,
      widenedZ(gap, (end) => matchedVarianceAt(end, table)),
    );
  }

  private analyse(sums: GridSums) {
    const robust = this.contrast.test(sums);
    const table = this.counts.table(sums, robust ? robust.se ** 2 : 0);
    const tests: NamedTest[] = [
      ...this.matchedTests(table),
      ...(robust ? [{ ...robust, test: "paired-t" as const }] : []),
    ];
    const difference = Math.min(1, sums.means[0]) - Math.min(1, sums.means[1]);
    return {
      table,
      gap: { difference, se: robust?.se ?? null, df: robust?.df ?? null, ...mostCautious(tests) },
    };
  }

  private matchedTests(table: MatchedTable): NamedTest[] {
    const key = `${table.onlyGroup} ${table.onlyReference} ${table.total}`;
    let tests = this.tested.get(key);
    if (!tests) {
      tests = [{ ...mcNemarTest(table), test: "mcnemar" }];
      if (table.onlyGroup + table.onlyReference < FEW_DISAGREEING - 1e-9)
        tests.push({ ...signTest(table), test: "mid-p" });
      this.tested.set(key, tests);
    }
    return tests;
  }
}
