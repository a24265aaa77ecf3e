import { labelKey, type Factor, type Table } from "evenhand/plugin";

/** A table with one row per image and label, indexed by image. */
export interface Entries {
  table: Table;
  ids: Factor;
  /** Each row's label, as it is written. */
  spellings: Factor;
  /** Each row's label, the same for all its spellings; -1 where the row has none. */
  labels: Int32Array;
  labelCount: number;
  /** Each image's rows, chained: `firsts` leads to the first, and `nexts` on from there, to -1. */
  firsts: Int32Array;
  nexts: Int32Array;
}

/** @param keyOf Gives the labels that count as one the same key. */
export function indexEntries(
  table: Table,
  columns: { id: string; label: string },
  keyOf: (label: string) => string = labelKey,
): Entries {
  const ids = table.interned(columns.id);
  const spellings = table.interned(columns.label);
  const { levels, codes } = spellings;
  const keys = new Map<string, number>();
  const places = levels.map((level) => {
    if (table.isMissing(level)) return -1;
    const key = keyOf(level);
    return keys.get(key) ?? keys.set(key, keys.size).size - 1;
  });
  const labels = keys.size === levels.length ? codes : codes.map((code) => places[code]!);
  const [firsts, nexts] = [new Int32Array(ids.levels.length).fill(-1), new Int32Array(table.size)];
  for (let row = table.size - 1; row >= 0; row--) {
    nexts[row] = firsts[ids.codes[row]!]!;
    firsts[ids.codes[row]!] = row;
  }
  return { table, ids, spellings, labels, labelCount: keys.size, firsts, nexts };
}

/** The share of rows whose value differs from that of the first row with the same key. A key of -1 is skipped. */
export function shareVarying(keys: Int32Array, values: ArrayLike<number>): number {
  const firsts: number[] = [];
  let varying = 0;
  for (let row = 0; row < keys.length; row++) {
    if (keys[row]! >= 0 && !Object.is((firsts[keys[row]!] ??= values[row]!), values[row])) varying++;
  }
  return varying / keys.length;
}
