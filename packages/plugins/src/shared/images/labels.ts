import { labelKey, type LabelLists } from "evenhand/plugin";

/** For each label, the rows that have it. */
export function rowsByLabel({ names, offsets, ids }: LabelLists): number[][] {
  const rows = names.map((): number[] => []);
  for (let row = 0; row < offsets.length - 1; row++)
    for (let at = offsets[row]!; at < offsets[row + 1]!; at++) rows[ids[at]!]!.push(row);
  return rows;
}

/** 1 for each row that has any of these labels, however they are spelt. */
export function hasAny({ names, offsets, ids }: LabelLists, wanted: readonly string[]): Uint8Array {
  const keys = new Set(wanted.map(labelKey));
  const isWanted = names.map((name) => keys.has(labelKey(name)));
  return new Uint8Array(offsets.length - 1).map((_, row) =>
    Number(ids.subarray(offsets[row], offsets[row + 1]).some((id) => isWanted[id])),
  );
}

/** A row's labels with their scores, which are NaN where there are none. */
export function labelsOn({ offsets, ids, scores }: LabelLists, row: number): { id: number; score: number }[] {
  return Array.from(ids.subarray(offsets[row], offsets[row + 1]), (id, at) => ({
    id,
    score: scores[offsets[row]! + at]!,
  }));
}
