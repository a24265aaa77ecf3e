import { CellMeans } from "../stats/cells.js";
import { tEstimate, type TEstimate } from "../stats/student.js";
import { both, type Both } from "./pairs.js";
import type { Image } from "./sides.js";

/** Pseudo-observations in each group's variance, as Agresti and Min (2005) add. Without them, a group in which a rare label happens not to change would seem certain. */
const PSEUDO_COUNT = 1;

type UnitOf = (image: Image) => string | number | null;

const byCluster: UnitOf = ({ cluster }) => cluster;
const byPair: UnitOf = ({ pair }) => pair;
const byCell: UnitOf = ({ cluster, pair }) =>
  cluster === null || pair === null ? null : `${pair} ${cluster}`;

/** Whether each unit of one kind lies within one of the other. */
function isNested(images: readonly Image[], inner: UnitOf, outer: UnitOf): boolean {
  const seen = new Map<unknown, unknown>();
  return images.every((image) => {
    const unit = inner(image);
    if (!seen.has(unit)) seen.set(unit, outer(image));
    return unit === null || (outer(image) !== null && seen.get(unit) === outer(image));
  });
}

/** The units whose errors add up. Names and templates are both samples, unless each group has just one name. */
function chooseUnits(images: readonly Image[], groups: readonly string[]): UnitOf[] {
  if (isNested(images, byPair, byCluster)) return [byCluster];
  const names = new Set(images.map(({ group, cluster }) => `${groups.indexOf(group)} ${cluster}`));
  return isNested(images, byCluster, byPair) || names.size <= groups.length ? [byPair] : [byCluster, byPair];
}

/** One run's images, laid out by each kind of unit. */
function layOut(images: readonly Image[], groups: readonly string[], reference: number) {
  const cells = images.map(({ group }) => groups.indexOf(group));
  const meansBy = (unitOf: UnitOf) => {
    const firsts = new Map<string | number, number>();
    const clusters = images.map((image, row) => {
      const unit = unitOf(image);
      return unit === null ? row : (firsts.get(unit) ?? firsts.set(unit, row).get(unit)!);
    });
    return new CellMeans({ cells, cellCount: groups.length, clusters });
  };
  const ways = chooseUnits(images, groups).map(meansBy);
  const smallest = ways.length > 1 ? meansBy(byCell) : ways[0]!;
  const contrasts = groups.map((_, level) => {
    if (level === reference) return undefined;
    // A group with one name has no error by name to add.
    const fewest = ways.map(({ units }) => Math.min(units[level]!.length, units[reference]!.length));
    return {
      tests: ways.map((way) => way.contrast(level, reference)),
      df: Math.min(...fewest.filter((count, way) => count > 1 || way === ways.length - 1)) - 1,
      floor:
        PSEUDO_COUNT * (1 / smallest.units[level]!.length ** 2 + 1 / smallest.units[reference]!.length ** 2),
    };
  });
  return { ways, contrasts };
}

/** Tests how a gap between groups changed. With `isPaired`, the two lists are the same images in the same order. */
export function prepareChangeTests(
  sides: Both<readonly Image[]>,
  groups: readonly string[],
  reference: number,
  isPaired: boolean,
) {
  // Paired images are laid out as the later run has them, so that their sums line up.
  const later = layOut(sides[1], groups, reference);
  const layouts = [isPaired ? later : layOut(sides[0], groups, reference), later] as const;

  /** @param rows On each side, the images that have the label; once for each, if several count. */
  return (rows: Both<readonly number[]>) => {
    const sums = both(layouts, ({ ways }, side) => ways.map((way) => way.sparseSums(rows[side]!)));
    const paired = isPaired && {
      change: later.ways.map((way) => way.sparseSums(rows[1], rows[0])),
      sum: later.ways.map((way) => way.sparseSums(rows[1].concat(rows[0]))),
    };
    return [...groups.keys()].flatMap((level) => {
      if (level === reference) return [];
      const contrasts = both(layouts, (layout) => layout.contrasts[level]!);
      const [before, after] = both(layouts, ({ ways: [means] }, side) => ({
        own: means!.mean(sums[side]![0]!, level),
        other: means!.mean(sums[side]![0]!, reference),
      }));
      const estimate = (kind: "change" | "sum", value: number): TEstimate | null => {
        const parts = paired
          ? contrasts[1].tests.map((test, way) => test(paired[kind][way]!))
          : contrasts.flatMap(({ tests }, side) => tests.map((test, way) => test(sums[side]![way]!)));
        const floor = paired ? 2 * contrasts[1].floor : contrasts[0].floor + contrasts[1].floor;
        const variance = parts.reduce((total, part) => total + (part?.se ?? 0) ** 2, floor);
        const fallback = Math.min(contrasts[0].df, contrasts[1].df);
        return tEstimate(value, Math.sqrt(variance), Math.min(...parts.map((part) => part?.df ?? fallback)));
      };
      const [first, second] = [before.own - before.other, after.own - after.other];
      return {
        level,
        before,
        after,
        change: estimate("change", second - first),
        sum: estimate("sum", second + first),
      };
    });
  };
}
