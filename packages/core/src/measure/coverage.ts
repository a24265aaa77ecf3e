import { ABSENT, CAPPED, FAILED, REFUSED, type Collection } from "../answers/collection.js";
import { answersFrom, type Collected } from "../collect/collected.js";
import { maxFailedOf } from "../collect/limits.js";
import type { Factor } from "../contract/table.js";
import { counted, grouped, percent } from "../contract/text.js";
import { AND, groupsOf } from "../datasets/groups.js";
import { nounOf } from "../datasets/selection.js";
import type { PlannedMetric } from "../plan/metrics.js";
import type { Job } from "../plan/plan.js";
import type { Coverage, Tally } from "../results/types.js";

export function tally({ status, labels, texts, values }: Collection, rows: Iterable<number>): Tally {
  const counts: Tally = { images: 0, answered: 0, failed: 0, absent: 0, empty: 0, capped: 0 };
  for (const row of rows) {
    const flags = status[row]!;
    counts.images++;
    if (flags & REFUSED) counts.refused = (counts.refused ?? 0) + 1;
    else if (flags & FAILED) counts.failed++;
    else counts.answered++;
    if (flags & ABSENT) counts.absent++;
    if (flags & CAPPED) counts.capped++;
    const isEmpty = labels.offsets[row] === labels.offsets[row + 1] && !texts?.[row] && values.size === 0;
    if (!(flags & FAILED) && isEmpty) counts.empty++;
  }
  return counts;
}

/** One tally per level, then one for the rows with no group. */
export function tallyByGroup(
  collection: Collection,
  { levels, codes }: Factor,
  rowAt: (at: number) => number,
) {
  const members = [...levels, null].map((group) => ({ group, rows: [] as number[] }));
  codes.forEach((code, at) => members.at(code)!.rows.push(rowAt(at)));
  return members
    .filter(({ rows }) => rows.length)
    .map(({ group, rows }) => ({ group, ...tally(collection, rows) }));
}

/** Each distinct grouping that these metrics apply to a dataset, over all its rows. */
export function groupingsOf(
  dataset: Job["dataset"],
  metrics: readonly PlannedMetric[],
): (Factor & { by: string })[] {
  const used = metrics.flatMap(({ selections }) =>
    selections.flatMap((each) => (each.dataset === dataset && each.groups ? [each.groups.columns] : [])),
  );
  const distinct = new Map(used.map((columns) => [columns.join(AND), columns]));
  return [...distinct].map(([by, columns]) => ({ by, ...groupsOf(dataset.table, columns) }));
}

export function countCoverage({ provider, dataset, metrics }: Job, collected: Collected): Coverage {
  const collection = answersFrom(collected, provider).collections.get(dataset.name)!;
  const all = tally(collection, dataset.ids.keys());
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
    groups: groupingsOf(dataset, metrics).flatMap((grouping) =>
      tallyByGroup(collection, grouping, (row) => row).map((counts) => ({ by: grouping.by, ...counts })),
    ),
  };
}
