import { InputError, type Place } from "../contract/errors.js";
import { grouped } from "../contract/text.js";

const MB = 1024 * 1024;

/** Far above real use, and checked before the costly step. docs/limits.md lists them. */
export const LIMITS = {
  auditBytes: 1 * MB,
  /** Values in the audit file once its aliases are expanded. */
  auditValues: 200_000,
  nesting: 64,
  /** Node reads no more than 2 GB at once. */
  tableBytes: 2000 * MB,
  /** For what must be one string, which Node cannot make longer than 512 MB. */
  textBytes: 500 * MB,
  workbookCells: 50_000_000,
  /** A Parquet file's cells, with each item of a list counted. */
  parquetValues: 200_000_000,
  /** Archives inside archives. */
  packing: 2,
  rows: 20_000_000,
  /** The rows that `swap`, `template` and `repeats` may make of one dataset. */
  questions: 2_000_000,
  columns: 20_000,
  groups: 1_000,
  /** The providers that one `host.each` may make. */
  variants: 250,
  imageBytes: 50 * MB,
  imagePixels: 100_000_000,
} as const;

export function megabytes(bytes: number): string {
  return `${grouped(Math.ceil(bytes / MB))} MB`;
}

export function pastLimit(what: string, limit: string, place: Place, fix?: string): InputError {
  return new InputError(`${what}; the limit is ${limit}.`, { place, fix });
}
