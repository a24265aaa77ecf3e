import { labelKey, type Categories, type Groups, type LabelLists } from "evenhand/plugin";
import type { CellMeans } from "evenhand/stats";
import { rowsByLabel } from "../../shared/images/labels.js";
import type { Options } from "./tables.js";

export interface Setting {
  floor: number | null;
  cap: number | null;
}

/** What is counted, and for each system, which of those each of its labels is; -1 for none. */
export function listSubjects(
  systems: readonly LabelLists[],
  categories: Categories | null,
  { top }: Options,
  gated: readonly string[] = [],
  functionWords: ReadonlySet<string> = new Set(),
) {
  if (categories)
    return {
      names: categories.names,
      places: systems.map(({ names }) =>
        names.map((name) => categories.names.indexOf(categories.labels.get(name)?.category ?? "")),
      ),
    };
  const uses = systems.map(
    (lists) => new Map(rowsByLabel(lists).map(({ length }, id) => [labelKey(lists.names[id]!), length])),
  );
  const least = (name: string) => Math.min(...uses.map((own) => own.get(labelKey(name)) ?? 0));
  const common = systems[0]!.names.filter((name) => least(name) > 0).sort((a, b) => least(b) - least(a));
  const chosen = new Set(common.filter((name) => !functionWords.has(name)).slice(0, top));
  const names = common.filter(
    (name) => chosen.has(name) || gated.some((label) => labelKey(label) === labelKey(name)),
  );
  const keys = names.map(labelKey);
  return { names, places: systems.map((lists) => lists.names.map((name) => keys.indexOf(labelKey(name)))) };
}

/** Per image: the count of each subject, and of all labels. Undefined if a floor is asked of a system with no scores. */
export function countLabels(
  lists: LabelLists,
  places: readonly number[],
  subjects: number,
  { floor, cap }: Setting,
) {
  if (floor !== null && lists.scores.every(Number.isNaN)) return undefined;
  const all = new Float64Array(lists.offsets.length - 1);
  const each = Array.from({ length: subjects }, () => new Float64Array(all.length));
  const { offsets, ids, scores } = lists;
  for (let row = 0; row < all.length; row++) {
    const own: number[] = [];
    for (let at = offsets[row]!; at < offsets[row + 1]!; at++)
      if (floor === null || scores[at]! >= floor) own.push(at);
    if (cap !== null && own.length > cap) own.sort((a, b) => scores[b]! - scores[a]! || 0).splice(cap);
    all[row] = own.length;
    for (const at of own) if (places[ids[at]!]! >= 0) each[places[ids[at]!]!]![row]!++;
  }
  return { all, each };
}

/**
 * Each image's part in its group's share, scaled so that their mean is that share and their spread gives its
 * error. Two systems' parts can then be subtracted image by image. NaN for a group with no labels.
 */
export function shareParts(
  counts: Float64Array,
  all: Float64Array,
  { levels, codes }: Groups,
  means: CellMeans,
): Float64Array {
  const [own, whole] = [means.sums(counts), means.sums(all)].map((sums) =>
    levels.map((_, level) => means.mean(sums, level)),
  );
  return counts.map((count, row) => {
    const level = codes[row]!;
    const share = own![level]! / whole![level]!;
    return share + (count - share * all[row]!) / whole![level]!;
  });
}

/** A system's chosen labels that are on any row, each with its gap in rates between a group and the reference. */
export function labelGaps(
  lists: LabelLists,
  isChosen: (id: number) => boolean,
  { codes, sizes, reference }: Groups,
  level: number,
): { label: string; gap: number }[] {
  const rateIn = (rows: readonly number[], side: number) =>
    rows.filter((row) => codes[row] === side).length / sizes[side]!;
  return rowsByLabel(lists).flatMap((rows, id) =>
    rows.length && isChosen(id)
      ? { label: lists.names[id]!, gap: rateIn(rows, level) - rateIn(rows, reference) }
      : [],
  );
}
