import type { Collection } from "../answers/collection.js";
import { NO_SCORE, toScore } from "../answers/label-columns.js";
import { counted } from "../contract/text.js";
import { filterRows, type Rows } from "../datasets/rows.js";
import type { PlannedMetric } from "./metrics.js";
import type { PlannedProvider } from "./providers.js";

/** The higher of the metric's and the provider's `minScore`. */
export function floorOf(metric: PlannedMetric, provider: PlannedProvider): number {
  return Math.max(metric.settings.minScore ?? 0, provider.settings.minScore ?? 0);
}

/** Whether the provider's scores need a floor and the audit sets none. A written 0 is a floor. */
export function lacksFloor(metric: PlannedMetric, provider: PlannedProvider): boolean {
  return (
    provider.needsMinScore === true && (metric.settings.minScore ?? provider.settings.minScore) === undefined
  );
}

/** A floor cannot be applied to labels that have no score: an error if none has, a warning if some lack one. */
export function floorFault(
  floor: number,
  title: string,
  { labels }: Collection,
): { error?: string; warning?: string } {
  const unscored =
    floor > 0 ? labels.millionths.reduce((count, score) => count + Number(score === NO_SCORE), 0) : 0;
  if (unscored === 0) return {};
  return unscored === labels.millionths.length
    ? { error: `minScore cannot be applied, because ${title} gives no scores.` }
    : { warning: `${title} has ${counted(unscored, "label")} with no score, which minScore left out.` };
}

/** How many of these rows had labels, all of which the floor takes away. */
export function emptiedByFloor(
  floor: number,
  { labels: { offsets, millionths } }: Collection,
  rows: Rows,
): number {
  if (floor === 0) return 0;
  const emptied = (row: number) =>
    offsets[row]! < offsets[row + 1]! &&
    !millionths.subarray(offsets[row], offsets[row + 1]).some((score) => toScore(score) >= floor);
  return filterRows(rows, emptied).length;
}
