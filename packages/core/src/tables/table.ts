import { LIMITS } from "../base/limits.js";
import { suggest } from "../base/suggest.js";
import { InputError, type Place } from "../contract/errors.js";
import type { Value } from "../contract/provider.js";
import type { Factor, Table } from "../contract/table.js";
import { counted, levelKey, quoted } from "../contract/text.js";
import { columnOfCells, columnOfRows, pick, pickCodes, type CellSource, type Column } from "./column.js";
import { areCountryCodes, isCountryColumn } from "./country-codes.js";
import type { Frame } from "./grid.js";
import { listSplitter, listsObjects, mayBeList } from "./lists.js";
import { isMissingNumber, looksNumeric, MISSING, parseNumbers } from "./numbers.js";
import { parseObjects } from "./objects.js";
import { jsonCell } from "./records.js";
import { Spellings } from "./spellings.js";

interface Parts {
  source: string;
  size: number;
  columns: readonly (readonly [name: string, column: Column])[];
  /** The line on which a row starts; 0 if the format has no lines. */
  lineOf(row: number): number;
  locale?: Frame["locale"];
  missing: ReadonlySet<string>;
  /** For a table that was computed, where the audit file asks for it. */
  origin?: Place;
}

export const numberCell = (value: number): string => (Number.isFinite(value) ? String(value) : "");

/** The host's `Table`, with the reshaping that only the host does. */
export class DataTable implements Table {
  readonly source: string;
  readonly size: number;
  readonly columns: readonly string[];
  private readonly longestMissing: number;
  private readonly positions = new Map<string, number[]>();

  private constructor(private readonly parts: Parts) {
    this.source = parts.source;
    this.size = parts.size;
    this.longestMissing = [...parts.missing].reduce((most, { length }) => Math.max(most, length), 0);
    this.columns = parts.columns.map(([name]) => name);
  }

  static of(source: string, { header, size, column, lineOf, locale }: Frame): DataTable {
    const columns = header.flatMap((name, at) => (name === "" ? [] : [[name, column(at)] as const]));
    return new DataTable({ source, size, columns, lineOf, locale, missing: MISSING });
  }

  /** A table that is in no file. An empty cell is its only missing value. */
  static computed(
    source: string,
    origin: Place,
    columns: readonly (readonly [name: string, cells: readonly string[], source?: CellSource])[],
  ): DataTable {
    return new DataTable({
      source,
      origin,
      size: columns[0]?.[1].length ?? 0,
      columns: columns.map(
        ([name, cells, source]) => [name, { ...columnOfCells(() => cells), source }] as const,
      ),
      lineOf: () => 0,
      missing: new Set([""]),
    });
  }

  /** A column's cells as a computed table holds them: empty where missing, and with decimal points. */
  portable(column: string): [cells: string[], source: CellSource] {
    const cells = this.text(column).map((cell) => cell ?? "");
    const source = this.sourceOf(column);
    const numbers =
      source.locale === "decimal-comma" &&
      cells.some((cell) => cell.includes(",")) &&
      parseNumbers(cells, source.locale);
    return numbers instanceof Float64Array ? [Array.from(numbers, numberCell), {}] : [cells, source];
  }

  /** What another table needs to read this column's cells as this one would, and to point to a bad one. */
  sourceOf(column: string): CellSource {
    const placeOf = (cell: string) => {
      const row = this.cells(column).indexOf(cell);
      return row < 0 ? (this.parts.origin ?? { file: this.source }) : this.place(row);
    };
    return this.column(column).source ?? { locale: this.parts.locale, placeOf };
  }

  has(column: string): boolean {
    return this.matches(column).length > 0;
  }

  /** The column's name as the file spells it. */
  spelling(column: string): string {
    return this.columns[this.position(column)]!;
  }

  cell(column: string, row: number): string {
    return this.column(column).cell(row);
  }

  cells(column: string): readonly string[] {
    return this.column(column).cells();
  }

  interned(column: string): Factor {
    const { values, codes } = this.column(column).ownCoded();
    return { levels: values, codes };
  }

  isMissing(cell: string): boolean {
    // A set would read the whole of a long text to hash it.
    return cell.length <= this.longestMissing && this.parts.missing.has(cell);
  }

  /** Whether a column has `NA` for Namibia: it is named for countries, holds their codes, and has the default missing values. */
  hasNamibia(column: string): boolean {
    if (this.parts.missing !== MISSING || !isCountryColumn(column)) return false;
    if (this.matches(column).length > 1 || this.plainNumbers(column)) return false;
    const { values } = this.column(column).coded();
    return values.includes("NA") && areCountryCodes(values.filter((value) => !this.isMissing(value)));
  }

  /** For each of a column's distinct values, whether it is missing. */
  private markMissing(column: string, values: readonly string[]): boolean[] {
    const hasNamibia = this.hasNamibia(column);
    return values.map((value) => this.isMissing(value) && !(hasNamibia && value === "NA"));
  }

  /** Tells which rows lack a value in a column, without making a string of each number. Null if none does. */
  missingIn(column: string): ((row: number) => boolean) | null {
    const numbers = this.column(column).isCoded?.() ? undefined : this.plainNumbers(column);
    if (numbers && !numbers.includes(NaN)) return null;
    if (numbers) return (row) => Number.isNaN(numbers[row]) && this.isMissing(this.cell(column, row));
    const { values, codes } = this.column(column).coded();
    const isMissing = this.markMissing(column, values);
    return isMissing.includes(true) ? (row) => isMissing[codes[row]!]! : null;
  }

  text(column: string): readonly (string | null)[] {
    const { values, codes } = this.column(column).coded();
    const isMissing = this.markMissing(column, values);
    return pick(
      values.map((value, at) => (isMissing[at] ? null : value)),
      codes,
    );
  }

  numbers(column: string): Float64Array {
    const plain = this.plainNumbers(column);
    if (plain) return plain;
    const cells =
      this.parts.missing === MISSING ? this.cells(column) : this.text(column).map((cell) => cell ?? "");
    const { locale, giver } = this.sourceOf(column);
    const parsed = parseNumbers(cells, locale);
    if (parsed instanceof Float64Array) return parsed;
    throw new InputError(`in ${giver ? `${giver}'s value` : "column"} ${quoted(column)}, ${parsed.cause}.`, {
      place: this.place(parsed.row, column),
      fix: parsed.fix,
    });
  }

  factor(column: string): Factor {
    const { values, codes } = this.column(column).coded();
    const uses = new Int32Array(values.length);
    for (let row = 0; row < codes.length; row++) uses[codes[row]!]!++;
    const spellings = new Spellings(levelKey);
    const isMissing = this.markMissing(column, values);
    const ids = uses.map((count, at) => (isMissing[at] ? -1 : spellings.intern(values[at]!, count)));
    const { names, places } = spellings.finish();
    return {
      levels: names,
      codes: pickCodes(
        ids.map((id) => (id < 0 ? -1 : places[id]!)),
        codes,
      ),
    };
  }

  variable(column: string): Float64Array | Factor {
    const plain = this.plainNumbers(column);
    if (plain?.some(Number.isFinite)) return plain;
    const values = this.text(column).filter((cell) => cell !== null && !isMissingNumber(cell)) as string[];
    // Mostly numbers means a numeric column with a fault in it, which `numbers` then points to.
    const numeric = values.filter(looksNumeric).length;
    return numeric > 0 && numeric * 2 >= values.length ? this.numbers(column) : this.factor(column);
  }

  unnest(columns: readonly string[], separator?: string): Table {
    if (separator === undefined && !columns.some((column) => this.hasLists(column))) return this;
    const cells = columns.map((column) => this.cells(column));
    const splitters = cells.map((column) => listSplitter(column, separator));
    if (cells[0]?.some(listsObjects)) return this.unnestObjects(columns);
    const origins: number[] = [];
    const items = columns.map((): string[] => []);
    for (let row = 0; row < this.size; row++) {
      const lists = cells.map(
        (column, at) => splitters[at]!(column[row]!) ?? this.refuseNested(columns[at]!, row),
      );
      const length = Math.max(1, ...lists.map((list) => list.length));
      if (lists.some((list) => list.length > 0 && list.length < length)) {
        const sizes = lists.map((list, at) => `${quoted(columns[at]!)} has ${counted(list.length, "item")}`);
        throw new InputError(`the lists in this row differ in length: ${sizes.join(", and ")}.`, {
          place: this.place(row),
          fix: "Check the separator, and that no item holds it.",
        });
      }
      for (let item = 0; item < length; item++) {
        origins.push(row);
        lists.forEach((list, at) => items[at]!.push(list[item] ?? ""));
      }
    }
    return columns.reduce((table, column, at) => table.with(column, items[at]!), this.select(origins));
  }

  place(row: number, column?: string): Place {
    const placeOf = column === undefined ? undefined : this.column(column).source?.placeOf;
    if (placeOf) return placeOf(this.cell(column!, row));
    return this.parts.origin ?? { file: this.source, line: this.parts.lineOf(row) || undefined };
  }

  /** A table of these rows, in this order. */
  select(rows: ArrayLike<number>): DataTable {
    let inPlace = 0;
    while (inPlace < rows.length && rows[inPlace] === inPlace) inPlace++;
    if (inPlace === this.size && rows.length === this.size) return this;
    return new DataTable({
      ...this.parts,
      size: rows.length,
      columns: this.parts.columns.map(([name, column]) => [name, columnOfRows(column, rows)] as const),
      lineOf: (row) => this.parts.lineOf(rows[row]!),
    });
  }

  /** Adds a column, or replaces the one of that name. */
  with(column: string, cells: readonly string[], source?: CellSource): DataTable {
    return this.withColumn(column, { ...columnOfCells(() => cells), source });
  }

  /** Adds a column of a provider's or a coder's values. True and false become 1 and 0. */
  withValues(column: string, values: readonly Value[], source?: CellSource): DataTable {
    const cells = () =>
      values.map((value) =>
        typeof value === "string" ? value.trim() : value === null ? "" : String(Number(value)),
      );
    const isNumeric = values.every((value) => typeof value !== "string");
    const exactNumbers = isNumeric ? Float64Array.from(values, (value) => Number(value ?? NaN)) : undefined;
    return this.withColumn(column, { ...columnOfCells(cells), exactNumbers, source });
  }

  /** A row for each object that the first column lists, and a column for each of their fields. */
  private unnestObjects([column = "", ...others]: readonly string[]): Table {
    const origins: number[] = [];
    const fields = new Map<string, string[]>();
    this.text(column).forEach((cell, row) => {
      const objects = cell === null ? [] : (parseObjects(cell) ?? this.refuseNested(column, row));
      for (const object of objects.length ? objects : [{}]) {
        for (const [key, value] of Object.entries(object)) {
          const cells = fields.get(key) ?? fields.set(key, []).get(key)!;
          cells[origins.length] = jsonCell(value).normalize("NFC").trim();
        }
        if (fields.size > LIMITS.columns) this.refuseNested(column, row);
        origins.push(row);
      }
    });
    const listed = others.find((other) => this.hasLists(other));
    if (listed !== undefined) this.refuseNested(listed, Math.max(0, this.cells(listed).findIndex(mayBeList)));
    let table = this.select(origins);
    for (const [key, cells] of fields) {
      // JSON and Python write decimal points, whatever the file around them does.
      const field = { ...columnOfCells(() => origins.map((_, at) => cells[at] ?? "")), source: {} };
      table = table.withColumn(`${column}.${key}`, field);
    }
    return table;
  }

  private withColumn(column: string, content: Column): DataTable {
    const replaced = this.has(column) ? this.position(column) : this.columns.length;
    const columns = [...this.parts.columns];
    columns[replaced] = [this.columns[replaced] ?? column, content];
    return new DataTable({ ...this.parts, columns });
  }

  /** Treats these values, and empty cells, as the missing ones. */
  withMissing(values: readonly string[]): DataTable {
    return new DataTable({ ...this.parts, missing: new Set(["", ...values]) });
  }

  /** Whether two rows are equal in every named column. */
  sameRows(a: number, b: number): boolean {
    return this.parts.columns.every(([, column]) => column.cell(a) === column.cell(b));
  }

  private column(name: string): Column {
    return this.parts.columns[this.position(name)]![1];
  }

  private plainNumbers(column: string): Float64Array | undefined {
    const { missing, locale } = this.parts;
    const own = this.column(column);
    return own.exactNumbers?.slice() ?? (missing === MISSING && !locale ? own.plainNumbers?.() : undefined);
  }

  private hasLists(column: string): boolean {
    const own = this.column(column);
    return (
      own.mayHaveBrackets?.() !== false && !this.plainNumbers(column) && own.coded().values.some(mayBeList)
    );
  }

  private matches(column: string): number[] {
    let found = this.positions.get(column);
    if (found) return found;
    const where = (test: (name: string) => boolean) =>
      this.columns.flatMap((name, at) => (test(name) ? [at] : []));
    const exact = where((name) => name === column);
    found = exact.length ? exact : where((name) => levelKey(name) === levelKey(column));
    this.positions.set(column, found);
    return found;
  }

  private position(column: string): number {
    const [first, second] = this.matches(column);
    if (first === undefined) {
      throw new InputError(`${this.source} has no column ${quoted(column)}.`, {
        fix: suggest(column, this.columns, "columns"),
      });
    }
    if (second !== undefined) {
      throw new InputError(`${this.source} has more than one column named ${quoted(column)}.`, {
        fix: "Rename or delete all but one of them.",
      });
    }
    return first;
  }

  private refuseNested(column: string, row: number): never {
    throw new InputError(
      `column ${quoted(column)} holds a list that cannot be read: it is nested, mixed or cut short.`,
      {
        place: this.place(row),
        fix: "Give each item a row of its own, or each field a list of its own.",
      },
    );
  }
}
