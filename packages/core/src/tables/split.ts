import { LIMITS, pastLimit } from "../base/limits.js";
import { InputError } from "../contract/errors.js";
import { grouped } from "../contract/text.js";
import { CellEnds } from "./cell-ends.js";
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
  ends: CellEnds;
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
  firsts = new Int32Array(1);
  readonly ends = new CellEnds();
  readonly multiline: Split["multiline"] = [];
  /** The ends of the cells of one block or row, until `ends` takes them. */
  private readonly found = new Int32Array(LIMITS.columns + 1);

  constructor(
    private readonly bytes: Buffer,
    private readonly delimiter: number,
    private readonly file: string,
  ) {}

  /** Splits whole lines that hold no quote, and gives the position after them. */
  splitPlainRows(start: number, end: number): number {
    this.reserve(end - start, start);
    const { bytes, delimiter, firsts, found } = this;
    const before = this.ends.size;
    let { rows } = this;
    let cells = 0;
    for (let at = start; at < end; at++) {
      const byte = bytes[at]!;
      if (byte === delimiter) found[cells++] = at;
      else if (byte === LINE_END) {
        found[cells++] = at;
        firsts[++rows] = before + cells;
      }
    }
    this.rows = rows;
    this.ends.add(found, cells);
    return end;
  }

  /** Splits one row of any kind, and gives the position after it. */
  splitRow(start: number): number {
    const { bytes, delimiter, file, found } = this;
    let at = start;
    let cells = 0;
    let lineEnd = -1;
    for (let byte = delimiter; byte === delimiter; at++) {
      byte = at < bytes.length ? bytes[at]! : LINE_END;
      const mayBeQuoted = byte === QUOTE || byte === SPACE || byte === 0xc2;
      const close = mayBeQuoted ? endOfQuoted(bytes, at, delimiter, file) : -1;
      if (close >= 0) {
        if (lineEnd < at) lineEnd = indexOrEnd(bytes, LINE_END, at);
        if (lineEnd < close) this.multiline.push([this.rows, cells]);
      }
      at = close >= 0 ? close : endOfPlain(bytes, at, delimiter);
      found[cells++] = close >= 0 ? ~at : at;
      byte = at < bytes.length ? bytes[at]! : LINE_END;
      if (cells > LIMITS.columns) {
        const place = { file, line: lineAt(bytes, at) };
        throw pastLimit("this row has too many columns", grouped(LIMITS.columns), place);
      }
    }
    this.reserve(cells, start);
    this.ends.add(found, cells);
    this.firsts[++this.rows] = this.ends.size;
    return at;
  }

  /** Makes room for `more` cells and rows. New room is sized for the whole text, at the rate of its first `read` bytes. */
  private reserve(more: number, read: number): void {
    const { ends, firsts, rows } = this;
    const growth = read < BLOCK_BYTES ? 2 : Math.min((1.2 * this.bytes.length) / read, MOST_GROWTH);
    if (ends.size + more > ends.offsets.length) ends.reserve(Math.ceil(growth * ends.size) + 2 * more);
    if (rows + more >= firsts.length)
      (this.firsts = new Int32Array(Math.ceil(growth * rows) + 2 * more)).set(firsts.subarray(0, rows + 1));
  }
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
