import { LIMITS, pastLimit } from "../base/limits.js";
import { InputError } from "../contract/errors.js";
import { grouped } from "../contract/text.js";
import { doubleCapacity } from "./column.js";
import { lineAt } from "./decode.js";

export const QUOTE = 0x22;
const LINE_END = 0x0a;
const SPACE = 0x20;
const NEAR = 48;

/** Where the cells of delimited text lie. Making a string and an array for each would take most of a large audit's time. */
export interface Split {
  rows: number;
  /** Each row's first cell, and after the last row, the number of cells. */
  firsts: Int32Array;
  /** The position of the delimiter or line end after each cell. For a cell in quotes, its complement. */
  ends: Int32Array;
  /** The rows and places of the cells that hold a line end. */
  multiline: [row: number, at: number][];
}

/** Splits UTF-8 text with `\n` line ends. A stray quote is an error, since it would swallow the rows after it. */
export function split(bytes: Buffer, delimiter: number, file: string): Split {
  const { length } = bytes;
  let firsts: Int32Array = new Int32Array(16 + (length >> 4));
  let ends: Int32Array = new Int32Array(16 + (length >> 3));
  const multiline: Split["multiline"] = [];
  let rows = 0;
  let cells = 0;
  let nextLineEnd = -1;
  for (let at = 0; at < length;) {
    for (let byte = delimiter; byte === delimiter; at++) {
      byte = at < length ? bytes[at]! : LINE_END;
      let close = -1;
      if (byte === QUOTE || byte === SPACE || byte === 0xc2) close = endOfQuoted(bytes, at, delimiter, file);
      if (cells === ends.length) ends = doubleCapacity(ends);
      if (close >= 0) {
        if (nextLineEnd < at) nextLineEnd = indexOrEnd(bytes, LINE_END, at);
        if (nextLineEnd < close) multiline.push([rows, cells - firsts[rows]!]);
        at = close;
        byte = at < length ? bytes[at]! : LINE_END;
        ends[cells++] = ~at;
      } else {
        at = endOfPlain(bytes, at, delimiter);
        byte = at < length ? bytes[at]! : LINE_END;
        ends[cells++] = at;
      }
      if (cells - firsts[rows]! > LIMITS.columns)
        throw pastLimit("this row has too many columns", grouped(LIMITS.columns), {
          file,
          line: lineAt(bytes, at),
        });
    }
    if (++rows > LIMITS.rows) throw pastLimit("the table has too many rows", grouped(LIMITS.rows), { file });
    if (rows === firsts.length) firsts = doubleCapacity(firsts);
    firsts[rows] = cells;
  }
  return { rows, firsts, ends, multiline };
}

/** A loop finds a byte that is near sooner than `indexOf` does, and `indexOf` one that is far. */
function indexOrEnd(bytes: Buffer, byte: number, start: number): number {
  const near = Math.min(start + NEAR, bytes.length);
  for (let at = start; at < near; at++) if (bytes[at] === byte) return at;
  const found = bytes.indexOf(byte, near);
  return found < 0 ? bytes.length : found;
}

function endOfPlain(bytes: Buffer, start: number, delimiter: number): number {
  const { length } = bytes;
  for (let at = start; at < length; at++) {
    const byte = bytes[at]!;
    if (byte === delimiter || byte === LINE_END) return at;
  }
  return length;
}

/** The position after any spaces and no-break spaces. */
function afterPadding(bytes: Buffer, from: number, delimiter: number): number {
  for (let at = from; ;) {
    if (at >= bytes.length) return at;
    if (bytes[at] === SPACE && delimiter !== SPACE) at++;
    else if (bytes[at] === 0xc2 && bytes[at + 1] === 0xa0) at += 2;
    else return at;
  }
}

/** Where the cell that starts here ends, if it is in quotes. Otherwise -1. */
function endOfQuoted(bytes: Buffer, start: number, delimiter: number, file: string): number {
  const { length } = bytes;
  const open = afterPadding(bytes, start, delimiter);
  if (bytes[open] !== QUOTE) return -1;
  let close = indexOrEnd(bytes, QUOTE, open + 1);
  while (close + 1 < length && bytes[close + 1] === QUOTE) close = indexOrEnd(bytes, QUOTE, close + 2);
  if (close < length) {
    const end = afterPadding(bytes, close + 1, delimiter);
    if (end === length || bytes[end] === delimiter || bytes[end] === LINE_END) return end;
    // A cell that only begins with a quotation, as in "Bobby" Scott.
    const quotation = bytes.subarray(open, close);
    if (!quotation.includes(delimiter) && !quotation.includes(LINE_END)) return -1;
  }
  throw new InputError("a quoted cell starts here and is not closed where the cell ends.", {
    place: { file, line: lineAt(bytes, open) },
    fix: 'Close the quote, and write a quote inside a quoted cell as "".',
  });
}
