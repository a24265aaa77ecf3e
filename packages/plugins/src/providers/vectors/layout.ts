import { dsvFormat } from "d3-dsv";
import { levelKey, listed, quoted } from "evenhand/plugin";
import type { ByteReader } from "./bytes.js";
import { isNumber } from "./lines.js";

export const EMPTY = /^(|NA|NaN|nan|null)$/;

/** Which cells of a row are its key and its vector. */
export interface Layout {
  delimiter: string;
  /** The rows above the data, not counting empty ones. */
  skip: number;
  width: number;
  keys: number[];
  numbers: number[];
  /** The vector is one cell, a list in brackets of this many numbers. */
  packed?: number;
}

export const withPoint = (cell: string) => cell.trim().replace(",", ".").replace("\u2212", "-");

/** The items of a cell like `[0.1, 0.2]`. */
export const splitItems = (cell: string) =>
  /^\s*\[(.*)\]\s*$/
    .exec(cell)?.[1]!
    .trim()
    .split(/[\s,]+/);

const isPacked = (cell: string) => (splitItems(cell) ?? []).filter(isNumber).length >= 2;

/** Works a table's layout out from its first lines. Undefined if it is no table of numbers. */
export function detectLayout(bytes: ByteReader, head: string, named: readonly string[]): Layout | undefined {
  const numeric = (row: string[]) =>
    row.filter((cell) => isNumber(withPoint(cell))).length + (row.length > 1 && row.some(isPacked) ? 2 : 0);
  const [best] = ["\t", ";", ",", "|", " "]
    .map((delimiter) => ({
      delimiter,
      rows: dsvFormat(delimiter)
        .parseRows(head)
        .filter((row) => row.length > 1 || row[0]!.trim())
        .slice(0, 50),
    }))
    .filter(({ rows }) => rows.filter((row) => numeric(row) >= 2).length > 0);
  if (!best) return undefined;
  const { delimiter, rows } = best;
  const full = rows.reduce((a, b) => (numeric(b) > numeric(a) ? b : a));
  const filled = (row: string[]) => row.filter((cell) => cell.trim()).length;
  const fewest = full.some(isPacked) ? 2 : Math.max(2, numeric(full) - 1);
  // A row of titles over groups of columns has a fuller row of names below it.
  const isTitles = (row: string[], next?: string[]) =>
    next !== undefined && numeric(row) < 2 && numeric(next) < 2 && filled(next) > filled(row);
  const top = rows.findIndex((row, at) => filled(row) >= fewest && !isTitles(row, rows[at + 1]));
  const first = rows[top]!.map((cell) => cell.trim());

  // pandas names its columns 0, 1, 2, so a header can be all numbers too.
  const hasHeader =
    (first.some(
      (cell, at) =>
        (/^[01]$/.test(cell) && first[at + 1] === String(Number(cell) + 1)) ||
        (cell === "1" && first[at + 1] === "10"),
    ) &&
      first.every((cell) => !/\d[.,]\d/.test(cell))) ||
    numeric(first) < 2;
  const data = rows.slice(top + Number(hasHeader)).filter((row) => numeric(row) >= 2);
  if (data.length === 0) return undefined;
  // R leaves the column of row names out of the header.
  const header =
    hasHeader && data.every((row) => row.length === first.length + 1 && row.at(-1) !== "")
      ? ["", ...first]
      : first;
  const columns = [...header.keys()];
  const isNumeric = (column: number) =>
    data.every((row) => isNumber(withPoint(row[column] ?? "")) || EMPTY.test(row[column]?.trim() ?? "")) &&
    data.some((row) => isNumber(withPoint(row[column] ?? "")));

  const find = (name: string) => {
    const at = hasHeader ? header.findIndex((each) => levelKey(each) === levelKey(name)) : -1;
    if (at >= 0) return at;
    throw bytes.fault(
      `the table has no column ${quoted(name)}.`,
      undefined,
      hasHeader ? `It has ${listed(header.filter(Boolean).map(quoted), 8)}.` : "It has no header row.",
    );
  };
  const list = data[0]!.findIndex(isPacked);
  const inRun = list >= 0 ? [list] : hasHeader ? numberedColumns(header) : [];
  const wordy = columns.filter(
    (column) =>
      !inRun.includes(column) &&
      !isNumeric(column) &&
      data.some((row) => !EMPTY.test(row[column]?.trim() ?? "")),
  );
  const keys = named.length ? named.map(find) : wordy;
  if (!named.length && wordy.length > 1) {
    // With several, "word" may be an English gloss and the token somewhere else.
    throw bytes.fault(
      `it is not clear which column holds the words: ${listed(
        wordy.map((column) => quoted(header[column]!)),
        6,
      )}.`,
      undefined,
      "Name it with `columns.word`.",
    );
  }
  if (keys.length === 0)
    throw bytes.fault(
      "the table has no column of words.",
      undefined,
      "Add one, or name it with `columns.word`.",
    );
  const rowShape = { delimiter, skip: top + Number(hasHeader), width: header.length, keys };
  if (list >= 0) return { ...rowShape, numbers: [list], packed: splitItems(data[0]![list]!)!.length };
  // An id or a frequency would swamp the real dimensions, so numbered columns are taken alone.
  const numbered = inRun.filter((column) => !keys.includes(column));
  const numbers =
    numbered.length >= 2
      ? numbered
      : columns.filter(
          (column) => isNumeric(column) && !keys.includes(column) && (!hasHeader || header[column] !== ""),
        );
  const whole = (column: number) => data.every((row) => /^\s*\d+\s*$/.test(row[column] ?? ""));
  const stray = numbered.length < 2 && data.length > 2 && !numbers.every(whole) && numbers.find(whole);
  if (typeof stray === "number") {
    throw bytes.fault(
      `column ${stray + 1} holds whole numbers, as an id or a count would, and the others do not.`,
      undefined,
      "Remove it, or name the vector's columns d1, d2 and so on.",
    );
  }
  return { ...rowShape, numbers };
}

/** The largest family of columns named like V1, V2, V3, in order of number, however they stand in the file. */
function numberedColumns(header: readonly string[]): number[] {
  const families = new Map<string, [number: number, column: number][]>();
  header.forEach((name, column) => {
    const [, stem, number] = /^(\D*)(\d+)$/.exec(name.toLowerCase()) ?? [];
    if (stem !== undefined)
      (families.get(stem) ?? families.set(stem, []).get(stem)!).push([Number(number), column]);
  });
  const largest = [...families.values()].reduce((a, b) => (b.length > a.length ? b : a), []);
  return largest.length < 2 ? [] : largest.sort(([a], [b]) => a - b).map(([, column]) => column);
}
