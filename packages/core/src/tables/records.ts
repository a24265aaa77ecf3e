import { LIMITS, pastLimit } from "../base/limits.js";
import { InputError } from "../contract/errors.js";
import { grouped } from "../contract/text.js";
import { columnOfCodes, Dictionary, mergeDuplicates } from "./column.js";
import type { Frame } from "./grid.js";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type JsonRecord = Record<string, Json>;

export const JSON_SHAPE_FIX =
  'Save it as a list of objects, one per row: [{"id": "a", "gender": "Female"}, ...].';

/** Gathers JSON objects into columns, one per key. */
export class Records {
  private readonly columns = new Map<string, { dictionary: Dictionary; codes: number[] }>();
  private size = 0;

  constructor(readonly file: string) {}

  add(record: Json): void {
    const { file, columns } = this;
    if (!isRecord(record))
      throw new InputError(`item ${this.size + 1} is not an object.`, {
        place: { file },
        fix: JSON_SHAPE_FIX,
      });
    if (this.size === LIMITS.rows)
      throw pastLimit("the table has too many rows", grouped(LIMITS.rows), { file });
    for (const key in record) {
      let column = columns.get(key);
      if (!column) columns.set(key, (column = { dictionary: new Dictionary(), codes: [] }));
      if (columns.size > LIMITS.columns)
        throw pastLimit("the table has too many columns", grouped(LIMITS.columns), { file });
      column.codes[this.size] = column.dictionary.codeOf(jsonCell(record[key]!));
    }
    this.size++;
  }

  frame(lineOf: Frame["lineOf"]): Frame {
    const { file, size } = this;
    const columns = [...this.columns.values()];
    if (!columns.length)
      throw new InputError("the file holds no rows.", { place: { file }, fix: JSON_SHAPE_FIX });
    const tidy = (text: string) => text.normalize("NFC").trim();
    const column = (at: number) =>
      columnOfCodes(() => {
        const { dictionary, codes } = columns[at]!;
        const absent = dictionary.codeOf("");
        return mergeDuplicates({
          values: dictionary.values.map(tidy),
          codes: new Int32Array(size).map((_, row) => codes[row] ?? absent),
        });
      });
    return { header: [...this.columns.keys()].map(tidy), size, column, lineOf };
  }
}

export function jsonCell(value: Json): string {
  return value === null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);
}

export function isRecord(value: Json | undefined): value is JsonRecord {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
