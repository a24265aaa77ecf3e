import { CellMeans } from "../stats/cells.js";
import { tEstimate } from "../stats/student.js";
import { both, type Both } from "./pairs.js";
import type { Image } from "./sides.js";

/** Pseudo-observations in each group's variance, as Agresti and Min (2005) add. Without them, a group in which a rare label happens not to change would seem certain. */
const PSEUDO_COUNT = 1;

/** Tests how a gap between groups changed. With `isPaired`, the two lists are the same images in the same order. */
export function prepareChangeTests(
  sides: Both<readonly Image[]>,
  groups: readonly string[],
  reference: number,
  isPaired: boolean,
) {
  const means = both(sides, (images) => {
    const clusters = new Map<string, number>();
    const codes = images.map(({ cluster }, row) =>
      cluster === null ? row : (clusters.get(cluster) ?? clusters.set(cluster, row).get(cluster)!),
    );
    return new CellMeans({
      cells: images.map(({ group }) => groups.indexOf(group)),
      cellCount: groups.length,
      clusters: codes,
    });
  });
  // Paired images are laid out as the later run has them, so that their sums line up.
  const layouts: Both<CellMeans> = isPaired ? [means[1], means[1]] : means;
  const contrasts = groups.map((_, level) =>
    level === reference ? undefined : both(layouts, (each) => each.contrast(level, reference)),
  );
  const floorOf = (layout: CellMeans, level: number) =>
    PSEUDO_COUNT * (1 / layout.units[level]!.length ** 2 + 1 / layout.units[reference]!.length ** 2);

  /** @param rows On each side, the images that have the label; once for each, if several count. */
  return (rows: Both<readonly number[]>) => {
    const sums = both(layouts, (layout, side) => layout.sparseSums(rows[side]!));
    return contrasts.flatMap((tests, level) => {
      if (!tests) return [];
      const [before, after] = both(layouts, (layout, side) => ({
        own: layout.mean(sums[side]!, level),
        other: layout.mean(sums[side]!, reference),
      }));
      const change = after.own - after.other - (before.own - before.other);
      const parts = isPaired
        ? [tests[1](layouts[1].sparseSums(rows[1], rows[0]))]
        : tests.map((test, side) => test(sums[side]!));
      const variance = parts.reduce(
        (sum, part, side) => sum + (part?.se ?? 0) ** 2 + (isPaired ? 2 : 1) * floorOf(layouts[side]!, level),
        0,
      );
      const fewest = Math.min(
        ...layouts.flatMap(({ units }) => [units[level]!.length, units[reference]!.length]),
      );
      const {
        low = null,
        high = null,
        p = null,
      } = tEstimate(change, Math.sqrt(variance), Math.min(...parts.map((part) => part?.df ?? fewest - 1))) ??
      {};
      return { level, before, after, change, low, high, p };
    });
  };
}
