/** Ranks a paired dataset's pairs by how much two groups' answers differ. */
import type { Cell } from "@evenhand/core/results";
import type { Selection } from "../result-rows.js";

/** What is compared: a number for each row, or else a set of words or choices. Null where a row has none. */
export type Measure =
  { numberOf: (row: number) => number | null } | { itemsOf: (row: number) => readonly Cell[] | null };

export interface Side {
  group: string | null;
  /** The group's answers in this pair, starting with those least like the other side's. */
  rows: number[];
  /** Left out if the measure is not a number. */
  mean?: number;
}

export interface Pair {
  sides: [Side, Side];
  /** The gap between the means, or the Bray-Curtis dissimilarity of the items, from 0 to 1. */
  distance: number;
}

/** Compares the metric's first value; failing that, the answers' words. */
export function measureOf({ values: [value], answers: { labels } }: Selection): Measure {
  if (value) {
    const cellOf = (row: number) => (value.cells[row] === "" ? null : (value.cells[row] ?? null));
    return value.cells.every((cell) => Number.isFinite(Number(cell)))
      ? { numberOf: (row) => (cellOf(row) === null ? null : Number(cellOf(row))) }
      : { itemsOf: (row) => (cellOf(row) === null ? null : [cellOf(row)]) };
  }
  const starts = [0];
  for (let row = 0; row < labels.lengths.length; row++) starts.push(starts[row]! + labels.lengths[row]!);
  return {
    itemsOf: (row) => Array.from({ length: labels.lengths[row]! }, (_, at) => labels.ids[starts[row]! + at]!),
  };
}

/**
 * The pairs that differ, the largest difference first, and how many could be compared. With two `chosen` groups,
 * those are compared; with one, it and the group least like it; with none, the two least alike.
 */
export function rankPairs(
  { dataset, groups }: Selection,
  measure: Measure,
  chosen: readonly string[],
): { differing: Pair[]; compared: number } {
  const readRow = "numberOf" in measure ? measure.numberOf : measure.itemsOf;
  const byPair = new Map<number, Side[]>();
  for (const { name, analysed } of groups) {
    if (chosen.length > 1 && !chosen.includes(name!)) continue;
    for (const row of analysed) {
      const pair = dataset.pairs?.[row] ?? -1;
      if (pair < 0 || readRow(row) === null) continue;
      const sides = byPair.get(pair) ?? byPair.set(pair, []).get(pair)!;
      if (sides.at(-1)?.group !== name) sides.push({ group: name, rows: [] });
      sides.at(-1)!.rows.push(row);
    }
  }
  const pairs = [...byPair.values()].flatMap((sides) => {
    const profiles = sides.map(({ rows }) => profileOf(rows, measure));
    let best: { first: number; second: number; distance: number } | undefined;
    for (const [first, { group }] of sides.entries()) {
      if (chosen.length && group !== chosen[0]) continue;
      for (let second = chosen.length ? 0 : first + 1; second < sides.length; second++) {
        if (second === first) continue;
        const distance = distanceBetween(profiles[first]!, profiles[second]!);
        if (!best || distance > best.distance) best = { first, second, distance };
      }
    }
    if (!best) return [];
    const arrange = (own: number, other: number) =>
      arrangeSide(sides[own]!, profiles[own]!, profiles[other]!, measure);
    const { first, second, distance } = best;
    return { sides: [arrange(first, second), arrange(second, first)], distance } satisfies Pair;
  });
  const differing = pairs
    .filter(({ distance }) => distance > ROUNDING)
    .sort((a, b) => b.distance - a.distance);
  return { differing, compared: pairs.length };
}

/** Equal means that were summed in another order can differ by this much. */
const ROUNDING = 1e-12;

/** Some rows' mean, or the share of them that has each item. */
type Profile = number | Map<Cell, number>;

function profileOf(rows: readonly number[], measure: Measure): Profile {
  if ("numberOf" in measure) return rows.reduce((sum, row) => sum + measure.numberOf(row)!, 0) / rows.length;
  const shares = new Map<Cell, number>();
  for (const row of rows)
    for (const item of measure.itemsOf(row)!) shares.set(item, (shares.get(item) ?? 0) + 1 / rows.length);
  return shares;
}

function distanceBetween(a: Profile, b: Profile): number {
  if (typeof a === "number" || typeof b === "number") return Math.abs(Number(a) - Number(b));
  let [shared, total] = [0, 0];
  for (const [item, share] of a) shared += Math.min(share, b.get(item) ?? 0);
  for (const share of [...a.values(), ...b.values()]) total += share;
  return total === 0 ? 0 : 1 - (2 * shared) / total;
}

function arrangeSide({ group, rows }: Side, own: Profile, other: Profile, measure: Measure): Side {
  const contrastOf = (row: number) =>
    "numberOf" in measure
      ? measure.numberOf(row)! * Math.sign(Number(own) - Number(other))
      : distanceBetween(profileOf([row], measure), other);
  const contrasts = new Map(rows.map((row) => [row, rows.length > 1 ? contrastOf(row) : 0]));
  return {
    group,
    rows: rows.toSorted((a, b) => contrasts.get(b)! - contrasts.get(a)!),
    mean: typeof own === "number" ? own : undefined,
  };
}
