/** Some of a table's row numbers, in rising order. Never written to, so it can be shared. */
export type Rows = Int32Array;

export function allRows(size: number): Rows {
  const rows = new Int32Array(size);
  for (let row = 0; row < size; row++) rows[row] = row;
  return rows;
}

/** The rows that pass a test: `rows` itself, if all do. */
export function filterRows(rows: Rows, test: (row: number) => boolean): Rows {
  let size = 0;
  while (size < rows.length && test(rows[size]!)) size++;
  if (size === rows.length) return rows;
  const kept = rows.slice();
  for (let at = size + 1; at < rows.length; at++) if (test(rows[at]!)) kept[size++] = rows[at]!;
  return kept.subarray(0, size);
}
