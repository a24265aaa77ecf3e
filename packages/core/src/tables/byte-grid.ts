import { isAscii } from "node:buffer";
import { columnOfCodes, mergeDuplicates, once, type CodedColumn, type Column } from "./column.js";
import { isBlank, type Grid } from "./grid.js";
import { plainNumber } from "./numbers.js";
import { ByteDictionary } from "./spans.js";
import { QUOTE, type Split } from "./split.js";

const POWERS = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));
const isVisible = (byte: number) => byte > 32 && byte < 127 && byte !== QUOTE;

/** Delimited text, left as the bytes that it came in. A column makes a string of each distinct value only. */
export class ByteGrid implements Grid {
  readonly size: number;
  private readonly firsts: Int32Array;
  private readonly ends: Int32Array;
  private readonly ascii: boolean;

  constructor(
    private readonly bytes: Buffer,
    { rows, firsts, ends }: Split,
    public lineOf = (row: number) => row + 1,
  ) {
    [this.size, this.firsts, this.ends, this.ascii] = [rows, firsts, ends, isAscii(bytes)];
  }

  width(row: number): number {
    return this.firsts[row + 1]! - this.firsts[row]!;
  }

  cell(row: number, at: number): string {
    if (at >= this.width(row)) return "";
    const cell = this.firsts[row]! + at;
    return this.tidy(this.bytes.toString("utf8", this.start(cell), this.end(cell)), this.ends[cell]! < 0);
  }

  isBlank(row: number, at: number): boolean {
    return this.plainStart(row, at) < 0 && isBlank(this.cell(row, at));
  }

  mayBe(row: number, at: number, name: string): boolean {
    const start = this.plainStart(row, at);
    for (let letter = 0; start >= 0 && letter < name.length && isVisible(name.charCodeAt(letter)); letter++)
      if ((this.bytes[start + letter]! | 32) !== (name.charCodeAt(letter) | 32)) return false;
    return true;
  }

  column(at: number, rows: Int32Array): Column {
    return {
      ...columnOfCodes(() => this.coded(at, rows)),
      cell: (row) => this.cell(rows[row]!, at).trim(),
      plainNumbers: once(() => this.numbers(at, rows)),
    };
  }

  private start(cell: number): number {
    return cell === 0 ? 0 : this.end(cell - 1) + 1;
  }

  private end(cell: number): number {
    const end = this.ends[cell]!;
    return end < 0 ? ~end : end;
  }

  /** Where a cell's text starts, if that is with a visible ASCII character. Otherwise -1. */
  private plainStart(row: number, at: number): number {
    if (at >= this.width(row)) return -1;
    const cell = this.firsts[row]! + at;
    let start = this.start(cell);
    if (this.ends[cell]! < 0 && this.bytes[start] === QUOTE) start++;
    return start < this.end(cell) && isVisible(this.bytes[start]!) ? start : -1;
  }

  private coded(at: number, rows: Int32Array): CodedColumn {
    const { firsts, ends } = this;
    const spans = new ByteDictionary(this.bytes, rows.length);
    const codes = new Int32Array(rows.length);
    const quoted = new Uint8Array(rows.length);
    for (let row = 0; row < rows.length; row++) {
      const cell = firsts[rows[row]!]! + at;
      const start = this.start(cell);
      quoted[(codes[row] = spans.codeOf(start, this.end(cell) - start))] = ends[cell]! >>> 31;
    }
    const values = spans.texts(this.ascii);
    // Cells of other bytes are other values, if all are written alike: all in quotes or none, and with nothing to tidy.
    let alike = true;
    for (let code = 0; code < values.length; code++) {
      const value = (values[code] = this.tidy(values[code]!, quoted[code] === 1).trim());
      alike &&= quoted[code] === quoted[0] && value.length === spans.lengths[code]! - 2 * quoted[0]!;
    }
    return alike ? { values, codes } : mergeDuplicates({ values, codes });
  }

  private tidy(raw: string, quoted: boolean): string {
    const text = this.ascii ? raw : raw.normalize("NFC");
    const cell = quoted ? text.trim().slice(1, -1).replaceAll('""', '"') : text;
    // Programs write ="007" to stop Excel from dropping an id's zeros.
    return cell.charCodeAt(0) === 0x3d ? cell.replace(/^="(\d[\w.-]*)"$/, "$1") : cell;
  }

  /** Up to 15 digits and a power of ten are exact as doubles, so their quotient is the one that `Number` gives. */
  private numbers(at: number, rows: Int32Array): Float64Array | undefined {
    const { bytes, firsts, ends } = this;
    const values = new Float64Array(rows.length);
    for (let row = 0; row < rows.length; row++) {
      const cell = firsts[rows[row]!]! + at;
      const quotes = ends[cell]! < 0 ? 1 : 0;
      const end = this.end(cell) - quotes;
      let byte = this.start(cell) + quotes;
      const sign = bytes[byte] === 0x2d ? (byte++, -1) : 1;
      let whole = 0;
      let digits = 0;
      let point = -1;
      for (; byte < end; byte++) {
        const digit = bytes[byte]! - 0x30;
        if (digit >= 0 && digit <= 9) {
          whole = 10 * whole + digit;
          digits++;
        } else if (digit === -2 && point < 0) point = digits;
        else break;
      }
      if (byte === end && digits > 0 && digits <= 15) {
        values[row] = (sign * whole) / POWERS[point < 0 ? 0 : digits - point]!;
        continue;
      }
      const value = plainNumber(this.cell(rows[row]!, at).trim());
      if (value === undefined) return undefined;
      values[row] = value;
    }
    return values;
  }
}
