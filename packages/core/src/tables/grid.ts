import { columnOfCells, type Column, type Locale } from "./column.js";

/** Rows of cells as a file holds them, before it is known which is the header. Past a row's end, cells are empty. */
export interface Grid {
  size: number;
  width(row: number): number;
  cell(row: number, at: number): string;
  isBlank(row: number, at: number): boolean;
  /** By row, 0 if it is quick to tell that this cell is neither blank nor this name, in any case or spacing. */
  findBlankOrNamed(at: number, name: string): Uint8Array;
  /** The columns of these rows. */
  select(rows: Int32Array): Pick<Frame, "size" | "column" | "lineOf">;
  /** The line of the file, or row of the sheet, on which a row starts. */
  lineOf(row: number): number;
}

/** A table's columns under their names. An unnamed column has the name "". */
export interface Frame {
  header: string[];
  size: number;
  column: (at: number) => Column;
  lineOf: (row: number) => number;
  locale?: Locale;
}

export function gridFromRows(rows: readonly string[][]): Grid {
  const cell = (row: number, at: number) => rows[row]![at] ?? "";
  return {
    size: rows.length,
    width: (row) => rows[row]!.length,
    cell,
    isBlank: (row, at) => isBlank(cell(row, at)),
    findBlankOrNamed: () => new Uint8Array(rows.length).fill(1),
    select: (kept) => ({
      size: kept.length,
      column: (at) => columnOfCells(() => Array.from(kept, (row) => cell(row, at).trim())),
      lineOf: (row) => kept[row]! + 1,
    }),
    lineOf: (row) => row + 1,
  };
}

export function readRow(grid: Grid, row: number): string[] {
  return Array.from({ length: grid.width(row) }, (_, at) => grid.cell(row, at));
}

/** Whether a row has nothing in it from this cell on. */
export function isBlankFrom(grid: Grid, row: number, first = 0): boolean {
  for (let at = first; at < grid.width(row); at++) if (!grid.isBlank(row, at)) return false;
  return true;
}

export interface ReadOptions {
  /** The columns that the caller expects. They find the header among titles, and the sheet among notes. */
  wanted?: readonly string[];
  /** The file may have no header; its columns are then the wanted ones, in order. */
  headerless?: boolean;
  sheet?: string;
  encoding?: string;
}

export interface ReadContext extends ReadOptions {
  file: string;
  /** What was done to read the file. Nothing of the data was lost by it. */
  notes: string[];
  /** Rows that were left out, or may be misread. */
  warnings: string[];
}

export function isBlank(cell: string): boolean {
  const first = cell.charCodeAt(0);
  return !(first > 32 && first < 127) && cell.trim() === "";
}

/** A date in ISO form, with its time unless that is midnight. */
export function dateCell(date: Date): string {
  return Number.isNaN(date.getTime()) ? "" : date.toISOString().replace("T00:00:00.000Z", "");
}

export function filledCells(row: readonly string[]): number {
  return row.reduce((count, cell) => count + (isBlank(cell) ? 0 : 1), 0);
}
