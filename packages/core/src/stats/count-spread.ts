import { Z95 } from "./tails.js";

/** How one group's values vary. A robust error trusts the group's own spread, which a rare or flat group cannot show. */
export interface GroupSpread {
  rows: number;
  mean: number;
  /** The variance between rows, with their number as the divisor. */
  variance: number;
  /** The squared standard error of the mean, from the clusters' totals. */
  meanVariance: number;
  /** The size of the average row's cluster. */
  clusterSize: number;
  /** How many clusters of several rows have a value other than 0. */
  sharedHolders: number;
  /** Whether a few clusters hold most of the total. */
  isRare: boolean;
  /** Whether only a few clusters have any value but the commonest. */
  isFlat: boolean;
}

/** "Few" clusters are under this many, and under half of the group's. */
const FEW = 10;

/** @param clusters Each row's cluster. Default: every row is its own. */
export function spreadByGroup(
  values: ArrayLike<number>,
  { codes, levels }: { codes: ArrayLike<number>; levels: number },
  clusters?: ArrayLike<number> | null,
): GroupSpread[] {
  const members = Array.from({ length: levels }, (): number[] => []);
  for (let row = 0; row < values.length; row++) members[codes[row]!]!.push(row);
  return members.map((rows) => spreadOf(values, rows, clusters));
}

function spreadOf(
  values: ArrayLike<number>,
  rows: readonly number[],
  clusters?: ArrayLike<number> | null,
): GroupSpread {
  // Boyer and Moore's vote finds the value that most rows have, if there is one.
  let [total, commonest, lead] = [0, 0, 0];
  for (const row of rows) {
    total += values[row]!;
    if (lead === 0) commonest = values[row]!;
    lead += values[row] === commonest ? 1 : -1;
  }
  const mean = total / rows.length;

  let [units, departing, sharedHolders, sizeSquares, totalSquares, residualSquares] = [0, 0, 0, 0, 0, 0];
  const addUnit = (size: number, sum: number, departs: boolean) => {
    units++;
    if (departs) departing++;
    if (size > 1 && sum !== 0) sharedHolders++;
    sizeSquares += size ** 2;
    totalSquares += sum ** 2;
    residualSquares += (sum - size * mean) ** 2;
  };
  const tallies = new Map<number, { size: number; sum: number; departs: boolean }>();
  let squares = 0;
  for (const row of rows) {
    const value = values[row]!;
    squares += (value - mean) ** 2;
    if (!clusters) {
      addUnit(1, value, value !== commonest);
      continue;
    }
    const tally = tallies.get(clusters[row]!) ?? { size: 0, sum: 0, departs: false };
    tallies.set(clusters[row]!, tally);
    tally.size++;
    tally.sum += value;
    tally.departs ||= value !== commonest;
  }
  for (const { size, sum, departs } of tallies.values()) addUnit(size, sum, departs);

  const few = Math.min(FEW, units / 2);
  return {
    rows: rows.length,
    mean,
    variance: squares / rows.length,
    meanVariance: residualSquares / rows.length ** 2,
    clusterSize: sizeSquares / rows.length,
    sharedHolders,
    isRare: (total ** 2 / totalSquares || 0) < few,
    isFlat: departing < few,
  };
}

/**
 * By group, what to add to the variance of the log of its mean count. A flat group is taken to vary as much as
 * any other, and at least enough for Wilson's bound on the share of clusters that differ by one.
 */
export function addedVariances(groups: readonly GroupSpread[]): number[] {
  return groups.map(({ isFlat, isRare, rows, clusterSize, mean, meanVariance }) => {
    if (!isFlat || isRare) return 0;
    const units = rows / clusterSize;
    const borrowed = groups.reduce(
      (most, other) =>
        other.mean > 0 ? Math.max(most, other.variance * Math.min(1, mean / other.mean) ** 2) : most,
      0,
    );
    const least = Math.max(borrowed / units, (Z95 / (units + Z95 ** 2)) ** 2);
    return Math.max(0, least - meanVariance) / mean ** 2;
  });
}

/**
 * How many independent Poisson counts each of two groups' rows are worth. They share one dispersion and one
 * correlation within clusters, which is shrunk toward 1 when few clusters can show it.
 */
export function effectiveRows(groups: readonly [GroupSpread, GroupSpread]): [number, number] {
  const sum = (of: (group: GroupSpread) => number) => of(groups[0]) + of(groups[1]);
  // A group with none may lack a whole set of labels that come together, so there the moment is taken about zero.
  const hasEmpty = groups.some(({ mean }) => mean === 0);
  const dispersion = Math.max(
    1,
    sum(({ rows, mean, variance }) => rows * (variance + (hasEmpty ? mean ** 2 : 0))) /
      sum(({ rows, mean }) => rows * mean),
  );
  const excess = sum(({ rows, variance, meanVariance }) => rows ** 2 * meanVariance - rows * variance);
  const room = sum(({ rows, variance, clusterSize }) => rows * variance * (clusterSize - 1));
  const estimated = room > 0 ? Math.max(0, Math.min(1, excess / room)) : 1;
  const holders = sum(({ sharedHolders }) => sharedHolders);
  const correlation = (holders * estimated + 2) / (holders + 2);
  const worth = ({ rows, clusterSize }: GroupSpread) =>
    rows / (dispersion * (1 + (clusterSize - 1) * correlation));
  return [worth(groups[0]), worth(groups[1])];
}
