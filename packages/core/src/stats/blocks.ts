import type { Layout } from "./cells.js";

/** Rows in cells, such as groups, that may also be in pairs. */
export interface PairedLayout extends Layout {
  /** Each row's pair, from 0: rows that are alike but for their cell. Pairs may cross the clusters. */
  pairs?: ArrayLike<number> | null;
}

/** The sampled factors that a variance must allow for. */
export interface Blocks {
  /** By row: its pair, or its cluster if every pair lies within one. */
  blocks: ArrayLike<number>;
  /** By row, its cluster, if clusters cut across the blocks and some cell has several. */
  crossing: ArrayLike<number> | null;
}

/** Whether each level of `inner` occurs with just one level of `outer`. */
function isNested(inner: ArrayLike<number>, outer: ArrayLike<number>, rows: readonly number[]): boolean {
  const seen = new Map<number, number>();
  for (const row of rows) {
    if ((seen.get(inner[row]!) ?? outer[row]) !== outer[row]) return false;
    seen.set(inner[row]!, outer[row]!);
  }
  return true;
}

/** Of two nested factors only the outer one counts. A factor with one level in each cell is no sample, and is dropped. */
export function findBlocks(
  { cells, clusters, pairs }: Pick<PairedLayout, "cells" | "clusters"> & { pairs: ArrayLike<number> },
  rows: readonly number[] = Array.from(cells, (_, row) => row),
): Blocks {
  if (!clusters || isNested(cells, clusters, rows)) return { blocks: pairs, crossing: null };
  if (isNested(cells, pairs, rows) || isNested(pairs, clusters, rows))
    return { blocks: clusters, crossing: null };
  return { blocks: pairs, crossing: isNested(clusters, pairs, rows) ? null : clusters };
}

/** Numbers keys from 0, in order of first appearance. */
export function createNumbering<Key>(): ((key: Key) => number) & { keys: Map<Key, number> } {
  const keys = new Map<Key, number>();
  return Object.assign((key: Key) => keys.get(key) ?? keys.set(key, keys.size).size - 1, { keys });
}
