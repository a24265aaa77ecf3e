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
  /** Each image's rows, chained: `firsts` leads to the first, and `nextRow` on from there, to -1. */
  firsts: Int32Array;
  nextRow: (row: number) => number;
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
  return { table, ids, spellings, labels, labelCount: keys.size, ...chainRows(ids) };
}

function chainRows({ levels, codes }: Factor): Pick<Entries, "firsts" | "nextRow"> {
  const firsts = new Int32Array(levels.length).fill(-1);
  // Most tables keep an image's rows together, and so need no list of what follows each.
  if (findRuns(codes, firsts))
    return {
      firsts,
      nextRow: (row) => (row + 1 < codes.length && codes[row + 1] === codes[row] ? row + 1 : -1),
    };
  const nexts = new Int32Array(codes.length);
  firsts.fill(-1);
  for (let row = codes.length - 1; row >= 0; row--) {
    nexts[row] = firsts[codes[row]!]!;
    firsts[codes[row]!] = row;
  }
  return { firsts, nextRow: (row) => nexts[row]! };
}

/** Notes where each code's run of rows starts. False as soon as a code has a second run. */
function findRuns(codes: Int32Array, firsts: Int32Array): boolean {
  for (let row = 0, last = -1; row < codes.length; last = codes[row++]!) {
    if (codes[row] === last) continue;
    if (firsts[codes[row]!]! >= 0) return false;
    firsts[codes[row]!] = row;
  }
  return true;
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
