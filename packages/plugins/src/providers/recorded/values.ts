import { InputError, type Table, type Value } from "evenhand/plugin";

/** A column as true and false, or as numbers, if all its cells are such; otherwise as text. Null where missing. */
export function readValues(table: Table, column: string): readonly Value[] {
  const cells = table.text(column);
  if (cells.every((cell) => cell === null || /^(true|false)$/i.test(cell)))
    return cells.map((cell) => (cell === null ? null : cell.toLowerCase() === "true"));
  try {
    return Array.from(table.numbers(column), (value) => (Number.isNaN(value) ? null : value));
  } catch (error) {
    if (error instanceof InputError) return cells;
    throw error;
  }
}

export function valuesAt(columns: ReadonlyMap<string, readonly Value[]>, row: number): Record<string, Value> {
  return Object.fromEntries(Array.from(columns, ([name, values]) => [name, values[row] ?? null]));
}
