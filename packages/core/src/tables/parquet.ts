import { isUtf8 } from "node:buffer";
import {
  parquetMetadataAsync,
  parquetScan,
  parquetSchema,
  type AsyncBuffer,
  type FileMetaData,
  type SchemaElement,
  type SchemaTree,
} from "hyparquet";
import { compressors } from "hyparquet-compressors";
import { LIMITS, megabytes, pastLimit } from "../base/limits.js";
import { InputError } from "../contract/errors.js";
import { grouped } from "../contract/text.js";
import { columnOfCells, columnOfCodes, Dictionary, mergeDuplicates, type Column } from "./column.js";
import { dateCell, type Frame, type ReadContext } from "./grid.js";

/** How many levels of a struct's fields get columns of their own. */
const STRUCT_LEVELS = 3;

/** Takes one column's values, a row group at a time. */
interface ColumnBuilder {
  name: string;
  add(values: ArrayLike<unknown>, firstRow: number): void;
  finish(): Column;
}

/** A Parquet file. Lists and structs become JSON, as in a JSON table, and each field of a struct is a column too. */
export async function readParquet(bytes: Buffer, { file }: ReadContext): Promise<Frame> {
  const source: AsyncBuffer = {
    byteLength: bytes.length,
    slice: (start, end) => new Uint8Array(bytes.subarray(start, end)).buffer,
  };
  try {
    const metadata = await parquetMetadataAsync(source, { geoparquet: false });
    checkSize(metadata, file);
    const size = Number(metadata.num_rows);
    const fields = parquetSchema(metadata).children.map((field) => ({
      column: field.element.name,
      builders: createBuilders(field, size),
    }));
    const scan = await parquetScan({
      file: source,
      metadata,
      compressors,
      utf8: false,
      useOffsetIndex: false,
    });
    if ((scan.ranges.at(-1)?.rowEnd ?? 0) !== size) throw new Error("its row groups do not add up");
    for (const { column, builders } of fields) {
      for (const range of scan.ranges) {
        const values = await scan.readColumn({ column, ...range });
        if (values.length !== range.rowEnd - range.rowStart) throw new Error("a column lacks rows");
        for (const builder of builders) builder.add(values, range.rowStart);
      }
    }
    const columns = [...pandasIndex(metadata, size), ...fields.flatMap(({ builders }) => builders)];
    return {
      header: columns.map(({ name }) => name.normalize("NFC").trim()),
      size,
      column: (at) => columns[at]!.finish(),
      lineOf: (row) => row + 1,
    };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`the Parquet file is damaged or cut short (${(error as Error).message}).`, {
      place: { file },
      fix: "Download or save it again.",
    });
  }
}

/** A few kilobytes of Parquet can stand for billions of values, so the sizes that it declares are checked first. */
function checkSize({ num_rows, row_groups, schema }: FileMetaData, file: string): void {
  const chunks = row_groups.flatMap(({ columns }) => columns.flatMap(({ meta_data }) => meta_data ?? []));
  const total = (key: "num_values" | "total_uncompressed_size") =>
    chunks.reduce((sum, chunk) => sum + Number(chunk[key]), 0);
  const columns = schema.filter(({ num_children }) => !num_children).length;
  const values = Math.max(total("num_values"), columns * Number(num_rows));
  const fix = "Save only the rows and columns that the audit needs.";
  if (num_rows > LIMITS.rows) throw pastLimit("the table has too many rows", grouped(LIMITS.rows), { file });
  if (columns > LIMITS.columns)
    throw pastLimit("the table has too many columns", grouped(LIMITS.columns), { file });
  if (values > LIMITS.parquetValues)
    throw pastLimit(
      `the table holds ${grouped(values)} values`,
      grouped(LIMITS.parquetValues),
      { file },
      fix,
    );
  if (total("total_uncompressed_size") > LIMITS.tableBytes)
    throw pastLimit("the file is too large once unpacked", megabytes(LIMITS.tableBytes), { file }, fix);
}

function createBuilders(field: SchemaTree, size: number): ColumnBuilder[] {
  const { element, children } = field;
  if (children.length || element.repetition_type === "REPEATED") return nestedBuilders(field, size, 1);
  if (element.type === "DOUBLE" || element.type === "FLOAT") return [floatBuilder(element, size)];
  return [textBuilder(element.name, size, takeOverFormatting(element) ?? ((value) => cellOf(value, false)))];
}

function nestedBuilders(field: SchemaTree, size: number, depth: number): ColumnBuilder[] {
  const { path, element, children } = field;
  const single = hasSingleFloats(field);
  const fieldOf = (value: unknown) =>
    path.slice(1).reduce((struct, key) => (struct as Record<string, unknown> | null)?.[key], value);
  const own = textBuilder(path.join("."), size, (value) => cellOf(fieldOf(value), single));
  const isStruct = !element.converted_type && !element.logical_type && element.repetition_type !== "REPEATED";
  return isStruct && depth <= STRUCT_LEVELS
    ? [own, ...children.flatMap((child) => nestedBuilders(child, size, depth + 1))]
    : [own];
}

const hasSingleFloats = ({ element, children }: SchemaTree): boolean =>
  element.type === "FLOAT" || children.some(hasSingleFloats);

function textBuilder(name: string, size: number, format: (value: unknown) => string): ColumnBuilder {
  const dictionary = new Dictionary();
  const codes = new Int32Array(size);
  return {
    name,
    add(values, firstRow) {
      for (let at = 0; at < values.length; at++)
        codes[firstRow + at] =
          at > 0 && values[at] === values[at - 1]
            ? codes[firstRow + at - 1]!
            : dictionary.codeOf(format(values[at] ?? null));
    },
    finish: () =>
      columnOfCodes(() =>
        mergeDuplicates({ values: dictionary.values.map((text) => text.normalize("NFC").trim()), codes }),
      ),
  };
}

/** Floats stay numbers, since a string for each would take most of the time and memory. */
function floatBuilder({ name, type }: SchemaElement, size: number): ColumnBuilder {
  const numbers = new Float64Array(size);
  const cell = (row: number) => (Number.isNaN(numbers[row]) ? "" : String(numbers[row]));
  return {
    name,
    add(values, firstRow) {
      for (let at = 0; at < values.length; at++) {
        const value = (values[at] ?? NaN) as number;
        numbers[firstRow + at] = type === "FLOAT" ? shortestSingle(value) : value;
      }
    },
    finish() {
      const isFinite = !numbers.includes(Infinity) && !numbers.includes(-Infinity);
      return {
        ...columnOfCells(() => Array.from(numbers, (_, row) => cell(row))),
        cell,
        plainNumbers: () => (isFinite ? numbers.slice() : undefined),
      };
    },
  };
}

/** The shortest decimal that a 32-bit float stands for: 0.9, where widening it gives 0.8999999761581421. */
function shortestSingle(value: number): number {
  if (Number.isInteger(value) || Math.fround(value) !== value) return value;
  for (let digits = 6; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
}

/**
 * The library rounds a decimal to a double, which would merge long ids, and stops at an interval.
 * This removes those types from the element, so that it gives what is stored, and returns the formatter for that.
 */
function takeOverFormatting(element: SchemaElement): ((value: unknown) => string) | undefined {
  const { converted_type: type, logical_type: logical } = element;
  if (type !== "DECIMAL" && type !== "INTERVAL" && logical?.type !== "DECIMAL") return undefined;
  const scale = logical?.type === "DECIMAL" ? logical.scale : (element.scale ?? 0);
  element.converted_type = element.logical_type = undefined;
  return (value) => (value === null || type === "INTERVAL" ? "" : decimalCell(value, scale));
}

function decimalCell(stored: unknown, scale: number): string {
  const whole =
    stored instanceof Uint8Array
      ? BigInt.asIntN(8 * stored.length, BigInt(`0x0${Buffer.from(stored).toString("hex")}`))
      : BigInt(stored as number);
  const digits = String(whole < 0 ? -whole : whole).padStart(scale + 1, "0");
  const point = digits.length - scale;
  return `${whole < 0 ? "-" : ""}${digits.slice(0, point)}.${digits.slice(point)}`.replace(/\.?0*$/, "");
}

function cellOf(value: unknown, single: boolean): string {
  if (typeof value === "string") return value;
  const plain = plainValue(value, single);
  return plain === null ? "" : typeof plain === "object" ? JSON.stringify(plain) : String(plain);
}

/** A value as JSON can hold it. Bytes that are not text, such as a picture's, are null. */
function plainValue(value: unknown, single: boolean): string | number | boolean | object | null {
  if (value === null || value === undefined) return null;
  if (typeof value === "number") return single ? shortestSingle(value) : value;
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== "object") return value;
  if (value instanceof Date) return dateCell(value);
  if (value instanceof Uint8Array)
    return isUtf8(value) && !value.includes(0) ? Buffer.from(value).toString() : null;
  if (Symbol.iterator in value) return Array.from(value as unknown[], (item) => plainValue(item, single));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plainValue(item, single)]));
}

/** pandas stores an index of evenly spaced numbers, such as ids from 1 up, in the metadata alone. */
function pandasIndex(metadata: FileMetaData, size: number): Omit<ColumnBuilder, "add">[] {
  type Range = { name: string | null; start: number; stop: number; step: number };
  const json = metadata.key_value_metadata?.find(({ key }) => key === "pandas")?.value ?? "{}";
  const { index_columns = [] } = JSON.parse(json) as { index_columns?: (string | Range)[] };
  return index_columns.flatMap((index) => {
    if (typeof index === "string" || !index.name) return [];
    const { name, start, stop, step } = index;
    // Another program may have dropped rows and kept the metadata.
    if (Math.ceil((stop - start) / step) !== size || metadata.schema.some((each) => each.name === name))
      return [];
    const cells = () => Array.from({ length: size }, (_, row) => String(start + row * step));
    return { name: String(name), finish: () => columnOfCells(cells) };
  });
}
