import type { Place } from "./errors.js";

/** A categorical column: each row's index into `levels`, or -1 where the value is missing. */
export interface Factor {
  readonly levels: readonly string[];
  readonly codes: Int32Array;
}

/**
 * A user's table, however it was saved. Column names match without regard to case or stray spaces.
 * A method that meets a value it cannot read throws an `InputError` naming the line.
 */
export interface Table {
  /** The file as the audit file names it, for messages. */
  readonly source: string;
  readonly size: number;
  readonly columns: readonly string[];
  has(column: string): boolean;
  /** Cells, trimmed and in Unicode NFC. Use it for ids and words, where `NA` is not a missing value. */
  cells(column: string): readonly string[];
  /** One of those cells, without making the others. */
  cell(column: string, row: number): string;
  /** As `cells`, for a long column: the distinct ones in order of appearance, and each row's index into them. */
  interned(column: string): Factor;
  /** Whether `text` gives null for a cell like this. */
  isMissing(cell: string): boolean;
  /** As `cells`, with null for a missing value: empty, `NA` and the like. */
  text(column: string): readonly (string | null)[];
  /** NaN where missing. Reads decimal commas, thousands separators and percent signs. */
  numbers(column: string): Float64Array;
  /** Levels in alphabetical order. Spellings that differ only in case or spacing are one level. */
  factor(column: string): Factor;
  /** Numbers if the column holds numbers, a factor if it holds words. A mixture is an error. */
  variable(column: string): Float64Array | Factor;
  /**
   * A table with one row per item, for columns whose cells hold lists: JSON arrays, or items joined
   * by `separator`. The lists of a row must be equally long, or empty. Other columns repeat.
   * If the first column lists objects, each of their fields becomes a column, such as `tags.score`.
   */
  unnest(columns: readonly string[], separator?: string): Table;
  /** Where a row was written; with `column`, where that cell was, since it may have come from another file. */
  place(row: number, column?: string): Place;
}

/** Loaded tables, by the name of the option that refers to them. */
export type Tables = Readonly<Record<string, Table>>;

/** The endings of the tables that can be read. They tell a file's name from other names, and never choose a reader. */
export const TABLE_ENDINGS: readonly string[] = "csv tsv txt xlsx json jsonl ndjson parquet gz zip".split(
  " ",
);

export function hasTableEnding(name: string): boolean {
  return TABLE_ENDINGS.some((ending) => name.toLowerCase().endsWith(`.${ending}`));
}
