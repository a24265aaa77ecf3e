import { ABSENT, CAPPED, FAILED, REFUSED, type Collection } from "../answers/collection.js";
import { answersFrom, type Collected } from "../collect/collected.js";
import { maxFailedOf } from "../collect/limits.js";
import type { Factor } from "../contract/table.js";
import { counted, grouped, percent } from "../contract/text.js";
import { AND } from "../datasets/groups.js";
import type { Rows } from "../datasets/rows.js";
import { nounOf } from "../datasets/selection.js";
import type { PlannedMetric } from "../plan/metrics.js";
import type { Job } from "../plan/plan.js";
import type { Coverage, Tally } from "../results/types.js";

export type GroupTally = Tally & { group: string | null };

/** A flag beside those of a row's status, for a row with no label, text or value. */
const EMPTY = 16;
const FLAG_SETS = 2 * EMPTY;

/**
 * How some rows were answered: in all, and in each group that has any. The rows with no group come last.
 * @param rows Null for every row.
 * @param groups Row for row with those.
 */
export function tally(
  { status, labels: { offsets }, texts, values }: Collection,
  rows: Rows | null,
  groups: Factor | null,
): { all: Tally; byGroup: GroupTally[] } {
  const { levels = [], codes } = groups ?? {};
  const counts = new Int32Array((levels.length + 1) * FLAG_SETS);
  const [size, hasValues] = [(rows ?? status).length, values.size > 0];
  for (let at = 0; at < size; at++) {
    const row = rows ? rows[at]! : at;
    const isEmpty = offsets[row] === offsets[row + 1] && !texts?.[row] && !hasValues;
    const level = codes && codes[at]! >= 0 ? codes[at]! : levels.length;
    counts[level * FLAG_SETS + (status[row]! | (isEmpty ? EMPTY : 0))]!++;
  }
  const byGroup = (groups ? [...levels, null] : []).map((group, level) => ({
    group,
    ...toTally(counts.subarray(level * FLAG_SETS, (level + 1) * FLAG_SETS)),
  }));
  return { all: toTally(counts), byGroup: byGroup.filter(({ images }) => images > 0) };
}

/** @param counts For one group after another, how many rows have each set of flags. */
function toTally(counts: Int32Array): Tally {
  const total: Tally = { images: 0, answered: 0, failed: 0, absent: 0, empty: 0, capped: 0 };
  counts.forEach((count, at) => {
    if (count === 0) return;
    const flags = at % FLAG_SETS;
    total.images += count;
    if (flags & REFUSED) total.refused = (total.refused ?? 0) + count;
    else if (flags & FAILED) total.failed += count;
    else total.answered += count;
    if (flags & ABSENT) total.absent += count;
    if (flags & CAPPED) total.capped += count;
    if (!(flags & FAILED) && flags & EMPTY) total.empty += count;
  });
  return total;
}

/** Each distinct grouping that these metrics apply to a dataset, over all its rows. */
export function groupingsOf(
  dataset: Job["dataset"],
  metrics: readonly PlannedMetric[],
): (Factor & { by: string })[] {
  const used = metrics.flatMap(({ selections }) =>
    selections.flatMap((each) => (each.dataset === dataset && each.groups ? [each.groups] : [])),
  );
  const distinct = new Map(used.map(({ columns, ofAllRows }) => [columns.join(AND), ofAllRows]));
  return [...distinct].map(([by, factor]) => ({ by, ...factor }));
}

export function countCoverage({ provider, dataset, metrics }: Job, collected: Collected): Coverage {
  const collection = answersFrom(collected, provider).collections.get(dataset.name)!;
  const tallies = groupingsOf(dataset, metrics).map((grouping) => ({
    by: grouping.by,
    ...tally(collection, null, grouping),
  }));
  const { all } = tallies[0] ?? tally(collection, null, null);
  const noun = nounOf(dataset, collection);
  const allowed = maxFailedOf(provider);
  const tooMany =
    all.failed > allowed * all.images
      ? `${grouped(all.failed)} of ${counted(all.images, noun.replace(/^answer$/, "question"))} failed, more than the ${percent(allowed)} allowed by \`host.maxFailed\`.`
      : undefined;
  return {
    provider: provider.name,
    dataset: dataset.name,
    noun,
    ...all,
    error: collection.error ?? tooMany,
    unknownIds: provider.unknownIds,
    repeatedLabels: collection.repeatedLabels,
    groups: tallies.flatMap(({ by, byGroup }) => byGroup.map((counts) => ({ by, ...counts }))),
  };
}
