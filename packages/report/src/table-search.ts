/** Searches and sorts a table's rows, for what the page shows and for what it saves. */
import type { Cell } from "@evenhand/core/results";
import { formatCell, type ShownColumn, type TableData } from "./html/cells.js";

export interface Order {
  column: number;
  direction: number;
}

const textKey = (text: string) =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/[\s_-]+/g, " ")
    .toLowerCase();

/** Unlike a text's key, this keeps a minus sign. */
const numberKey = (text: string) => text.replaceAll("\u2212", "-").replace(/[\s,]/g, "");

/**
 * The rows that match a search, in order. Text is found by its shown or its raw name.
 * A number is found as it is shown, or by the start of its full value.
 */
export function findRows(
  { columns, rows }: Pick<TableData, "columns" | "rows">,
  query: string,
  order?: Order,
): Cell[][] {
  const [text, number] = [textKey(query.trim()), /\d/.test(query) ? numberKey(query) : undefined];
  const matches = (cell: Cell, column: ShownColumn) => {
    if (typeof cell !== "number")
      return (
        cell !== null && [formatCell(cell, column), String(cell)].some((each) => textKey(each).includes(text))
      );
    return (
      number !== undefined &&
      (numberKey(formatCell(cell, column)).includes(number) || String(cell).startsWith(number))
    );
  };
  const found = rows.filter((row) => !text || columns.some((column, at) => matches(row[at] ?? null, column)));
  if (!order) return found;
  const keyOf = ({ [order.column]: cell = null }: Cell[]) =>
    typeof cell === "string" ? formatCell(cell, columns[order.column]!) : cell;
  return found.sort((a, b) => compareCells(keyOf(a), keyOf(b), order.direction));
}

/** Orders two cells. Empty cells come last in either direction. */
function compareCells(a: Cell, b: Cell, direction: number): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return direction * (typeof a === "string" ? a.localeCompare(String(b)) : Number(a) - Number(b));
}
