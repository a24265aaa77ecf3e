import { createNumbering, type PairedLayout } from "./blocks.js";
import { CellMeans } from "./cells.js";
import { PairedContrast } from "./paired-contrast.js";
import { Rates, type RateGap } from "./rates.js";
import { meanRatio, NO_RATIO, type Ratio } from "./ratios.js";
import { combineMeans, momentsOf, type TEstimate } from "./student.js";

type Maybe<Name extends string> = Record<Name, number | null>;

/** Each row's group, and its cluster and pair if rows have them. All count from 0; a group of -1 leaves a row out. */
export interface GroupLayout extends Pick<PairedLayout, "clusters" | "pairs"> {
  groups: ArrayLike<number>;
  groupCount: number;
  reference: number;
}

export type GroupMean = Maybe<"mean" | "low" | "high"> & {
  /** The rows behind the mean. */
  rows: readonly number[];
};

export interface GroupComparison {
  /** The group's and the reference's means, over the rows compared. */
  means: [number | null, number | null];
  /** The group's and the reference's rows that were compared. */
  rows: [readonly number[], readonly number[]];
  gap: Maybe<"difference" | "low" | "high" | "p" | "se" | "df"> & { test: RateGap["test"] | "welch" };
  ratio: Ratio;
}

/** One or two groups' rows, side by side, as a layout of their own. */
type Sample = PairedLayout & { values: Float64Array };

/**
 * Each group's mean or rate, and its difference from and ratio to the reference's, by the method that the design
 * calls for. With pairs, a comparison keeps those that have both groups, averages repeats, and weighs pairs alike.
 * @param values By row; NaN leaves a row out. For a `rate`, they are from 0 to 1.
 * @returns Lists by group. The reference's comparison is null.
 */
export function compareGroups(
  values: ArrayLike<number>,
  layout: GroupLayout,
  kind: "mean" | "rate" = "mean",
): { means: GroupMean[]; comparisons: (GroupComparison | null)[] } {
  const { groups, groupCount, reference, pairs } = layout;
  const members = Array.from({ length: groupCount }, (): number[] => []);
  for (let row = 0; row < values.length; row++)
    if (!Number.isNaN(values[row])) members[groups[row]!]?.push(row);

  const comparisons = members.map((own, group): GroupComparison | null => {
    if (group === reference) return null;
    const rows = keepWholePairs([own, members[reference]!], pairs);
    const sample = sampleOf(values, layout, rows);
    const [mean = null, referenceMean = null] = meansOf(sample);
    const means: GroupComparison["means"] = [mean, referenceMean];
    if (kind === "mean") return { means, rows, ...compareMeans(sample, means) };
    const rates = new Rates(sample);
    const sums = rates.sums(sample.values);
    return { means, rows, gap: rates.gap(sums, 0, 1), ratio: rates.ratio(sums, 0, 1) };
  });

  const compared = new Uint8Array(values.length).fill(groupCount > 1 ? 0 : 1);
  for (const each of comparisons)
    for (const rows of each?.rows ?? []) for (const row of rows) compared[row] = 1;
  const means = members.map((own): GroupMean => {
    const rows = own.filter((row) => compared[row]);
    const sample = sampleOf(values, layout, [rows]);
    const rates = kind === "rate" ? new Rates(sample) : null;
    const interval = rates ? rates.rate(rates.sums(sample.values), 0) : testMeans(sample, 0);
    return {
      mean: meansOf(sample)[0] ?? null,
      low: interval?.low ?? null,
      high: interval?.high ?? null,
      rows,
    };
  });
  return { means, comparisons };
}

/** Leaves out the pairs that lack a side, unless most do: then the groups are not paired, and all rows count. */
function keepWholePairs(sides: [number[], number[]], pairs: GroupLayout["pairs"]): [number[], number[]] {
  if (!pairs) return sides;
  const [own, other] = sides.map((rows) => new Set(rows.map((row) => pairs[row]!))) as [
    Set<number>,
    Set<number>,
  ];
  const whole = new Set([...own].filter((pair) => other.has(pair)));
  if (whole.size === 0 || whole.size < Math.min(own.size, other.size) / 2) return sides;
  const keep = (rows: number[]) => rows.filter((row) => whole.has(pairs[row]!));
  return [keep(sides[0]), keep(sides[1])];
}

function sampleOf(
  values: ArrayLike<number>,
  { clusters, pairs }: GroupLayout,
  sides: readonly number[][],
): Sample {
  const rows = sides.flat();
  const pick = (column: ArrayLike<number>) => Float64Array.from(rows, (row) => column[row]!);
  return {
    values: pick(values),
    cells: sides.flatMap((own, side) => own.map(() => side)),
    cellCount: sides.length,
    clusters: clusters && pick(clusters),
    pairs: pairs && pick(pairs),
    weights: pairs && sides.flatMap((own) => pairWeights(own, pairs, clusters)),
  };
}

/** Weights for one group's rows that sum to 1 in each pair, and are shared equally among the pair's clusters. */
function pairWeights(rows: readonly number[], pairs: ArrayLike<number>, clusters: GroupLayout["clusters"]) {
  const entryOf = createNumbering<string>();
  const entries = rows.map((row) => entryOf(`${pairs[row]} ${clusters?.[row]}`));
  const repeats = new Int32Array(entryOf.keys.size);
  const entriesInPair = new Map<number, number>();
  rows.forEach((row, at) => {
    if (repeats[entries[at]!]!++ === 0)
      entriesInPair.set(pairs[row]!, (entriesInPair.get(pairs[row]!) ?? 0) + 1);
  });
  return rows.map((row, at) => 1 / (repeats[entries[at]!]! * entriesInPair.get(pairs[row]!)!));
}

function meansOf({ values, cells, cellCount, weights }: Sample): (number | null)[] {
  const totals = Array.from({ length: cellCount }, () => ({ sum: 0, weight: 0 }));
  values.forEach((value, row) => {
    totals[cells[row]!]!.sum += (weights?.[row] ?? 1) * value;
    totals[cells[row]!]!.weight += weights?.[row] ?? 1;
  });
  return totals.map(({ sum, weight }) => (weight > 0 ? sum / weight : null));
}

/** The t test of one side's mean, or of its gap to the `reference` side's. */
function testMeans(sample: Sample, side: number, reference?: number): TEstimate | null {
  const { values, cells, clusters, pairs } = sample;
  if (pairs) {
    const contrast = new PairedContrast({ ...sample, pairs }, side, reference);
    return contrast.test(contrast.grid.sums(values));
  }
  if (clusters) {
    const means = new CellMeans(sample);
    return means.contrast(side, reference)(means.sums(values));
  }
  const moments = (own: number) => momentsOf(values.filter((_, row) => cells[row] === own));
  return combineMeans((reference === undefined ? [side] : [side, reference]).map(moments), [1, -1]);
}

function compareMeans(sample: Sample, [mean, referenceMean]: GroupComparison["means"]) {
  const hasBoth = mean !== null && referenceMean !== null;
  const tested = hasBoth ? testMeans(sample, 0, 1) : null;
  const { low = null, high = null, p = null, se = null, df = null } = tested ?? {};
  const test: GroupComparison["gap"]["test"] =
    tested && (sample.pairs ? "paired-t" : sample.clusters ? "cr2" : "welch");
  const variance = (side: number) => (testMeans(sample, side)?.se ?? 0) ** 2;
  return {
    gap: { difference: hasBoth ? mean - referenceMean : null, low, high, p, se, df, test },
    ratio: hasBoth ? meanRatio([mean, referenceMean], [variance(0), variance(1)], tested) : NO_RATIO,
  };
}
