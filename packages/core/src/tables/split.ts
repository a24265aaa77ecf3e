import { LIMITS, pastLimit } from "../base/limits.js";
import { InputError } from "../contract/errors.js";
import { grouped } from "../contract/text.js";
import { lineAt } from "./decode.js";

export const QUOTE = 0x22;
const LINE_END = 0x0a;
const SPACE = 0x20;
const NEAR = 48;
/** Lines with no quote are split in blocks of up to this size, in which no row can have too many columns. */
const BLOCK_BYTES = LIMITS.columns - 1;
/** A text's first lines may be much denser than the rest, so an array is not grown by more than this at once. */
const MOST_GROWTH = 32;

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
  const splitter = new Splitter(bytes, delimiter, file);
  for (let at = 0, quote = -1; at < bytes.length;) {
    if (quote < at) quote = indexOrEnd(bytes, QUOTE, at);
    const last = Math.min(quote, at + BLOCK_BYTES);
    const end = last - at > NEAR ? bytes.lastIndexOf(LINE_END, last) + 1 : 0;
    at = end > at ? splitter.splitPlainRows(at, end) : splitter.splitRow(at);
    if (splitter.rows > LIMITS.rows)
      throw pastLimit("the table has too many rows", grouped(LIMITS.rows), { file });
  }
  return splitter;
}

class Splitter implements Split {
  rows = 0;
  firsts: Int32Array = new Int32Array(2);
  ends: Int32Array = new Int32Array(0);
  readonly multiline: Split["multiline"] = [];

  constructor(
    private readonly bytes: Buffer,
    private readonly delimiter: number,
    private readonly file: string,
  ) {}

  /** Splits whole lines that hold no quote, and gives the position after them. */
  splitPlainRows(start: number, end: number): number {
    const { bytes, delimiter } = this;
    let cells = this.firsts[this.rows]!;
    const ends = (this.ends = this.withRoom(this.ends, cells, end - start, start));
    const firsts = (this.firsts = this.withRoom(this.firsts, this.rows + 1, end - start, start));
    let { rows } = this;
    for (let at = start; at < end; at++) {
      const byte = bytes[at]!;
      if (byte === delimiter) ends[cells++] = at;
      else if (byte === LINE_END) {
        ends[cells++] = at;
        firsts[++rows] = cells;
      }
    }
    this.rows = rows;
    return end;
  }

  /** Splits one row of any kind, and gives the position after it. */
  splitRow(start: number): number {
    const { bytes, delimiter, file } = this;
    const first = this.firsts[this.rows]!;
    const ends = (this.ends = this.withRoom(this.ends, first, LIMITS.columns + 1, start));
    let at = start;
    let cells = first;
    let lineEnd = -1;
    for (let byte = delimiter; byte === delimiter; at++) {
      byte = at < bytes.length ? bytes[at]! : LINE_END;
      const mayBeQuoted = byte === QUOTE || byte === SPACE || byte === 0xc2;
      const close = mayBeQuoted ? endOfQuoted(bytes, at, delimiter, file) : -1;
      if (close >= 0) {
        if (lineEnd < at) lineEnd = indexOrEnd(bytes, LINE_END, at);
        if (lineEnd < close) this.multiline.push([this.rows, cells - first]);
      }
      at = close >= 0 ? close : endOfPlain(bytes, at, delimiter);
      ends[cells++] = close >= 0 ? ~at : at;
      byte = at < bytes.length ? bytes[at]! : LINE_END;
      if (cells - first > LIMITS.columns) {
        const place = { file, line: lineAt(bytes, at) };
        throw pastLimit("this row has too many columns", grouped(LIMITS.columns), place);
      }
    }
    this.firsts = this.withRoom(this.firsts, this.rows + 1, 1, start);
    this.firsts[++this.rows] = cells;
    return at;
  }

  /** The array, or a copy with room for `more`. A copy is sized for the whole text, at the rate of its first `read` bytes. */
  private withRoom(array: Int32Array, used: number, more: number, read: number): Int32Array {
    if (used + more <= array.length) return array;
    const growth = read < BLOCK_BYTES ? 2 : Math.min((1.2 * this.bytes.length) / read, MOST_GROWTH);
    const larger = new Int32Array(Math.ceil(growth * used) + more);
    larger.set(array.subarray(0, used));
    return larger;
  }
}

/** The position of the delimiter or line end after a cell. */
export function endOf(ends: Int32Array, cell: number): number {
  const end = ends[cell]!;
  return end < 0 ? ~end : end;
}

export function startOf(ends: Int32Array, cell: number): number {
  return cell === 0 ? 0 : endOf(ends, cell - 1) + 1;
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
