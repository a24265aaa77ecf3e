import {
  grouped,
  type Cell,
  type Column,
  type Result,
  type Results,
  type ResultTable,
} from "@evenhand/core/results";
import { linkKindOf, type Links } from "../links.js";
import { namesInColumn } from "../names.js";
import { markup, type Markup } from "./markup.js";

/** A column, with how the page shows its cells. */
export interface ShownColumn extends Column {
  /** The same for all its numbers, so that they line up. */
  decimals?: number;
  names?: [raw: string, shown: string][];
}

/** A table as the page embeds it. The first page is drawn from it here, and the rest in the browser. */
export interface TableData {
  columns: readonly ShownColumn[];
  rows: Cell[][];
  /** How many more rows only the CSV file has. */
  leftOut: number;
  links: Links;
}

/** What the page knows of a result whose labels or groups open the answers behind them. */
export interface Subject extends Pick<Result, "metric" | "providers" | "datasets"> {
  heading: string;
  shows: Links["shows"];
  /** Of the providers. */
  titles: string[];
  /** The groups that are shown under another name. */
  names: [raw: string, shown: string][];
}

export const PAGE_SIZE = 15;
const MOST_DECIMALS = 6;

/** The decimals that give a typical number of a column two or three digits that count. */
export function chooseDecimals(cells: readonly Cell[]): number {
  // Smaller numbers want more decimals, so a tally finds what the median wants without a sort.
  const tally = new Int32Array(MOST_DECIMALS + 1);
  let [count, isWhole] = [0, true];
  for (const cell of cells) {
    if (typeof cell !== "number" || cell === 0) continue;
    tally[decimalsFor(Math.abs(cell))]!++;
    isWhole &&= Number.isInteger(cell);
    count++;
  }
  if (isWhole) return 0;
  let decimals = MOST_DECIMALS;
  for (let smaller = 0; (smaller += tally[decimals]!) <= count >> 1;) decimals--;
  return decimals;
}

function decimalsFor(size: number): number {
  if (size >= 100) return size >= 1000 ? 0 : 1;
  return size >= 1 ? 2 : Math.min(MOST_DECIMALS, Math.max(2, 1 - Math.floor(Math.log10(size))));
}

/** A table's columns, with the decimals and names that the page and a paper show them with. */
export function shownColumns(run: Pick<Results, "names">, { columns, rows }: ResultTable): ShownColumn[] {
  // An estimate and its bounds are read together, so they share their decimals.
  const isInterval = ({ name, estimate }: Column) => estimate === true || name === "low" || name === "high";
  const cellsOf = ({ name }: Column) => rows.map((row) => row[name] ?? null);
  const intervalDecimals = chooseDecimals(([] as Cell[]).concat(...columns.filter(isInterval).map(cellsOf)));
  const decimalsOf = (column: Column) =>
    isInterval(column) ? intervalDecimals : chooseDecimals(cellsOf(column));
  // A column with nothing in it, such as `reason` when all went well, is only clutter.
  return columns.map((column) => ({
    ...column,
    decimals: column.type === "number" ? decimalsOf(column) : undefined,
    names: namesInColumn(run, column, rows),
    detail:
      column.detail ||
      (column.type === "string" && rows.length > 0 && rows.every((row) => row[column.name] === null)),
  }));
}

export function formatCell(cell: Cell, { type, format, decimals, names }: ShownColumn): string {
  if (cell === null) return type === "string" ? "" : "\u2013";
  if (typeof cell !== "number") return names?.find(([raw]) => raw === cell)?.[1] ?? String(cell);
  const size = Math.abs(cell);
  if (format === "percent")
    return `${size > 0 && size < 0.0005 ? (cell * 100).toPrecision(1) : (cell * 100).toFixed(1)}%`;
  if (format === "p") return cell < 0.001 ? "< 0.001" : cell.toFixed(cell > 0.0495 && cell < 0.05 ? 5 : 3);
  // A number that would round to zero keeps its own digits, so that its sign and size are not lost.
  if (decimals !== undefined && size < 1e7 && (cell === 0 || size >= 0.5 * 10 ** -decimals))
    return decimals ? cell.toFixed(decimals) : grouped(Math.round(cell));
  if (Number.isInteger(cell) && size < 1e15 && (type === "integer" || cell === 0)) return grouped(cell);
  if (size >= 1e7 || size < 1e-4) return cell.toExponential(2);
  return size >= 1 ? cell.toFixed(size >= 1000 ? 0 : 2) : cell.toPrecision(size >= 0.1 ? 2 : 3);
}

export function cellClass({ type, detail }: Column): string {
  return `${type === "number" || type === "integer" ? "number" : "text"}${detail ? " detail" : ""}`;
}

export function rowsMarkup({ columns, rows, links }: Omit<TableData, "leftOut">): Markup {
  const content = (cell: Cell, column: Column) => {
    const kind = linkKindOf(links, column, cell);
    return kind
      ? markup`<button type="button" data-kind="${kind}" data-name="${String(cell)}" title="Show the ${links.shows}">${formatCell(cell, column)}</button>`
      : formatCell(cell, column);
  };
  const cells = (row: Cell[]) =>
    columns.map(
      (column, at) => markup`<td class="${cellClass(column)}">${content(row[at] ?? null, column)}</td>`,
    );
  return markup`${rows.map((row) => markup`<tr>${cells(row)}</tr>`)}`;
}

export function rangeText(
  start: number,
  shown: number,
  matching: number,
  { rows, leftOut }: TableData,
): string {
  const rest = leftOut ? `; ${grouped(leftOut)} other rows are only in the CSV file` : "";
  if (matching === 0) return rows.length ? `No rows match${leftOut ? " here" : ""}${rest}` : "No rows";
  return `Rows ${grouped(start + 1)} to ${grouped(start + shown)} of ${grouped(matching)}${matching < rows.length ? " that match" : ""}${rest}`;
}
