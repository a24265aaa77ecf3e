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
  type TwoByTwo,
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
  const counts = groups.levels.map(() => new Int32Array(labels.names.length));
  const overall = new Int32Array(labels.names.length);
  groups.codes.forEach((level, row) => {
    for (let at = labels.offsets[row]!; at < labels.offsets[row + 1]!; at++) {
      counts[level]![labels.ids[at]!]!++;
      overall[labels.ids[at]!]!++;
    }
  });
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
  const rows = comparedLevels(groups).flatMap((level) =>
    kept
      .map((id): LabelRow => {
        const cells = {
          count: counts[level]![id]!,
          total: totals[level]!,
          referenceCount: counts[reference]![id]!,
          referenceTotal: totals[reference]!,
        };
        return {
          label: labels.names[id]!,
          group: groups.levels[level]!,
          reference: groups.levels[reference]!,
          ...cells,
          ...{ se: null, df: null, ...estimate(cells, options) },
          ...(rates && robustCells(rates.gapOfRows(holders![id]!, level, reference))),
          q: null,
          imageRate: divide(cells.count, groups.sizes[level]!),
          referenceImageRate: divide(cells.referenceCount, groups.sizes[reference]!),
          share: divide(cells.count, given[level]!),
          referenceShare: divide(cells.referenceCount, given[reference]!),
        };
      })
      .sort((a, b) => (b.chiSquare ?? -1) - (a.chiSquare ?? -1)),
  );
  benjaminiHochberg(rows.map(({ p }) => p)).forEach((q, at) => (rows[at]!.q = q));
  return { rows, tested: kept.length, rare: overall.filter((count) => count > 0).length - kept.length };
}

const divide = (part: number, whole: number) => (whole === 0 ? null : part / whole);

function robustCells(gap: RateGap) {
  const { difference, low, high } = gap;
  const reach = low === null ? null : difference! > 0 ? difference! - low : high! - difference!;
  return { ...gap, chiSquare: reach ? ((Z95 * difference!) / reach) ** 2 : null, reason: gapReason(gap) };
}

function estimate(cells: TwoByTwo, { unit, test }: LabelTestOptions) {
  const rate = divide(cells.count, cells.total);
  const referenceRate = divide(cells.referenceCount, cells.referenceTotal);
  if (rate === null || referenceRate === null) {
    const reason = `The ${rate === null ? "group" : "reference"} has no ${unit === "image" ? "answered images" : "labels among those tested"}.`;
    return {
      rate,
      referenceRate,
      difference: null,
      low: null,
      high: null,
      chiSquare: null,
      p: null,
      test: null,
      reason,
    };
  }
  const small = smallestExpected(cells) < 5;
  const expected =
    (cells.total * (cells.count + cells.referenceCount)) / (cells.total + cells.referenceTotal);
  // The paper's script uses quanteda's keyness, which corrects only small cells, and only by a full half.
  const yates = unit === "image" || (small && Math.abs(cells.count - expected) >= 0.5);
  const pearson = chiSquareTest(cells, { yates });
  const exact = test === "fisher" || (test === "auto" && unit === "image" && small);
  return {
    rate,
    referenceRate,
    difference: rate - referenceRate,
    ...differenceInterval(cells),
    chiSquare: pearson?.chiSquare ?? null,
    p: exact ? fisherTest(cells) : (pearson?.p ?? null),
    test: exact ? ("fisher" as const) : yates ? ("yates" as const) : ("chi-square" as const),
    reason: pearson
      ? null
      : `There is no chi-square, because ${rate === 0 ? "neither group has the label" : `every ${unit} in both groups has the label`}.`,
  };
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
