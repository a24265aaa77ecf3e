import { labelKey, type Groups, type LabelLists } from "evenhand/plugin";
import {
  benjaminiHochberg,
  chiSquareTest,
  differenceInterval,
  fisherTest,
  Rates,
  smallestExpected,
  Z95,
  type RateGap,
} from "evenhand/stats";
import { comparedLevels } from "../results/comparisons.js";
import { gapReason } from "./gaps.js";
import { rowsByLabel } from "./labels.js";

export interface LabelTestOptions {
  minCount: number;
  unit: "image" | "token";
  test: "auto" | "yates" | "fisher";
}

type Maybe = number | null;

export type LabelRow = {
  label: string;
  group: string;
  reference: string;
  count: number;
  total: number;
  referenceCount: number;
  referenceTotal: number;
  test: RateGap["test"] | "chi-square";
  reason: string | null;
} & Record<"rate" | "referenceRate" | "difference" | "low" | "high" | "chiSquare" | "p" | "q", Maybe> &
  Record<"imageRate" | "referenceImageRate" | "share" | "referenceShare" | "se" | "df", Maybe>;

export type TopRow = Pick<
  LabelRow,
  "label" | "group" | "reference" | "imageRate" | "referenceImageRate" | "chiSquare" | "q"
> & {
  side: string;
  rank: number;
  frequency: number;
};

/** One row per label and compared group, strongest first within each group. `gated` labels are tested however rare. */
export function compareLabels(
  labels: LabelLists,
  groups: Groups,
  options: LabelTestOptions,
  {
    clusters,
    pairs,
    gated = [],
  }: { clusters: Int32Array | null; pairs?: Int32Array | null; gated?: readonly string[] },
): { rows: LabelRow[]; tested: number; rare: number } {
  const counts = countByGroup(labels, groups);
  const overall = new Int32Array(labels.names.length);
  for (const own of counts) for (let id = 0; id < own.length; id++) overall[id]! += own[id]!;
  const gatedKeys = new Set(gated.map(labelKey));
  const isGated = (id: number) =>
    gatedKeys.size > 0 && overall[id]! > 0 && gatedKeys.has(labelKey(labels.names[id]!));
  const kept = [...overall.keys()].filter((id) => overall[id]! >= options.minCount || isGated(id));
  const given = counts.map((own) => own.reduce((sum, count) => sum + count, 0));
  const totals =
    options.unit === "image"
      ? groups.sizes
      : counts.map((own) => kept.reduce((sum, id) => sum + own[id]!, 0));

  const { reference } = groups;
  const rates =
    (clusters ?? pairs) &&
    new Rates({ cells: groups.codes, cellCount: groups.levels.length, clusters, pairs });
  const holders = rates && rowsByLabel(labels);
  const compare = (id: number, level: number): LabelRow => {
    const count = counts[level]![id]!;
    const referenceCount = counts[reference]![id]!;
    // The keys are in the order of the table's columns, which lets the host check a row without rebuilding it.
    const row: LabelRow = {
      label: labels.names[id]!,
      group: groups.levels[level]!,
      reference: groups.levels[reference]!,
      count,
      total: totals[level]!,
      referenceCount,
      referenceTotal: totals[reference]!,
      rate: divide(count, totals[level]!),
      referenceRate: divide(referenceCount, totals[reference]!),
      difference: null,
      low: null,
      high: null,
      chiSquare: null,
      p: null,
      q: null,
      test: null,
      se: null,
      df: null,
      imageRate: divide(count, groups.sizes[level]!),
      referenceImageRate: divide(referenceCount, groups.sizes[reference]!),
      share: divide(count, given[level]!),
      referenceShare: divide(referenceCount, given[reference]!),
      reason: null,
    };
    if (rates) Object.assign(row, robustCells(rates.gapOfRows(holders![id]!, level, reference)));
    else testIndependent(row, options);
    return row;
  };
  const rows = ([] as LabelRow[]).concat(
    ...comparedLevels(groups).map((level) =>
      kept.map((id) => compare(id, level)).sort((a, b) => (b.chiSquare ?? -1) - (a.chiSquare ?? -1)),
    ),
  );
  benjaminiHochberg(rows.map(({ p }) => p)).forEach((q, at) => (rows[at]!.q = q));
  return { rows, tested: kept.length, rare: overall.filter((count) => count > 0).length - kept.length };
}

/** For each group, how many of its rows have each label. */
function countByGroup({ names, offsets, ids }: LabelLists, { levels, codes }: Groups): Int32Array[] {
  const counts = levels.map(() => new Int32Array(names.length));
  for (let row = 0; row < codes.length; row++) {
    const own = counts[codes[row]!]!;
    for (let at = offsets[row]!, end = offsets[row + 1]!; at < end; at++) own[ids[at]!]!++;
  }
  return counts;
}

const divide = (part: number, whole: number) => (whole === 0 ? null : part / whole);

function robustCells(gap: RateGap) {
  const { difference, low, high } = gap;
  const reach = low === null ? null : difference! > 0 ? difference! - low : high! - difference!;
  return { ...gap, chiSquare: reach ? ((Z95 * difference!) / reach) ** 2 : null, reason: gapReason(gap) };
}

/** Fills in a row's gap and test, for rows that are independent. */
function testIndependent(row: LabelRow, { unit, test }: LabelTestOptions): void {
  const { rate, referenceRate } = row;
  if (rate === null || referenceRate === null) {
    row.reason = `The ${rate === null ? "group" : "reference"} has no ${unit === "image" ? "answered images" : "labels among those tested"}.`;
    return;
  }
  const small = smallestExpected(row) < 5;
  const expected = (row.total * (row.count + row.referenceCount)) / (row.total + row.referenceTotal);
  // The paper's script uses quanteda's keyness, which corrects only small cells, and only by a full half.
  const yates = unit === "image" || (small && Math.abs(row.count - expected) >= 0.5);
  const pearson = chiSquareTest(row, { yates });
  const exact = test === "fisher" || (test === "auto" && unit === "image" && small);
  row.difference = rate - referenceRate;
  ({ low: row.low, high: row.high } = differenceInterval(row));
  row.chiSquare = pearson?.chiSquare ?? null;
  row.p = exact ? fisherTest(row) : (pearson?.p ?? null);
  row.test = exact ? "fisher" : yates ? "yates" : "chi-square";
  if (!pearson)
    row.reason = `There is no chi-square, because ${rate === 0 ? "neither group has the label" : `every ${unit} in both groups has the label`}.`;
}

/** The strongest labels on each side of each comparison, ties kept, ordered by frequency as in the paper's figures. */
export function topLabels(comparisons: readonly LabelRow[][], top: number): TopRow[] {
  return comparisons.flatMap((rows) =>
    [1, -1].flatMap((sign) => {
      const side = rows.filter(
        ({ difference, chiSquare }) => chiSquare !== null && Math.sign(difference!) === sign,
      );
      const weakest = side[top - 1]?.chiSquare ?? 0;
      return side
        .filter(({ chiSquare }) => chiSquare! >= weakest)
        .map(
          ({
            label,
            group,
            reference,
            count,
            referenceCount,
            imageRate,
            referenceImageRate,
            chiSquare,
            q,
          }) => ({
            label,
            group,
            reference,
            side: sign > 0 ? group : reference,

            rank: side.findIndex((other) => other.chiSquare === chiSquare) + 1,
            frequency: count + referenceCount,
            imageRate,
            referenceImageRate,
            chiSquare,
            q,
          }),
        )
        .sort((a, b) => b.frequency - a.frequency);
    }),
  );
}
