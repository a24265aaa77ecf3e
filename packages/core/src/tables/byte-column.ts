/** Reads a column out of delimited text that is still bytes. It makes a string of each distinct value only. */
import { columnOfCodes, mergeDuplicates, type CodedColumn, type Column } from "./column.js";
import { plainNumber } from "./numbers.js";
import { ByteDictionary } from "./spans.js";
import { QUOTE, type Split } from "./split.js";

const POWERS = Float64Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));
const [MINUS, POINT, ZERO, EQUALS] = [0x2d, 0x2e, 0x30, 0x3d];

export interface ByteCells extends Pick<Split, "ends"> {
  bytes: Buffer;
  ascii: boolean;
  hasBrackets: () => boolean;
}

/** Each row's first cell: listed in `firsts`, or else every `step` cells from `first` on. */
export interface ByteRows {
  size: number;
  first: number;
  step: number;
  firsts?: Int32Array;
}

export const isVisible = (byte: number) => byte > 32 && byte < 127 && byte !== QUOTE;

const firstCell = ({ first, step, firsts }: ByteRows, row: number) =>
  firsts ? firsts[row]! : first + row * step;

export function byteColumn(cells: ByteCells, rows: ByteRows, at: number): Column {
  return {
    ...columnOfCodes(() => codeCells(cells, rows, at)),
    cell: (row) => cellText(cells, firstCell(rows, row) + at).trim(),
    plainNumbers: () => readNumbers(cells, rows, at),
    mayHaveBrackets: cells.hasBrackets,
  };
}

export function cellText({ bytes, ends, ascii }: ByteCells, cell: number): string {
  return tidy(bytes.toString("utf8", ends.start(cell), ends.end(cell)), ascii, ends.quotes(cell) === 1);
}

function tidy(raw: string, ascii: boolean, quoted: boolean): string {
  const text = ascii ? raw : raw.normalize("NFC");
  const cell = quoted ? text.trim().slice(1, -1).replaceAll('""', '"') : text;
  // Programs write ="007" to stop Excel from dropping an id's zeros.
  return cell.charCodeAt(0) === EQUALS ? cell.replace(/^="(\d[\w.-]*)"$/, "$1") : cell;
}

function codeCells({ bytes, ends, ascii }: ByteCells, rows: ByteRows, at: number): CodedColumn {
  const spans = new ByteDictionary(bytes);
  const [codes, quoted] = [new Int32Array(rows.size), new Uint8Array(rows.size)];
  for (let row = 0; row < codes.length; row++) {
    const cell = firstCell(rows, row) + at;
    codes[row] = spans.codeOf(ends.start(cell), ends.end(cell));
    if (ends.quotes(cell) === 1) quoted[codes[row]!] = 1;
  }
  const values = spans.texts(ascii);
  return tidyValues(values, spans, quoted, ascii) ? { values, codes } : mergeDuplicates({ values, codes });
}

/**
 * Tidies the texts of a column's distinct runs of bytes, and tells whether they are sure to be distinct still. They
 * are if all were written alike: all in quotes or none, and with nothing else to tidy.
 * @param quoted By code, 1 if the cell is in quotes.
 */
function tidyValues(values: string[], spans: ByteDictionary, quoted: Uint8Array, ascii: boolean): boolean {
  let alike = true;
  for (let code = 0; code < values.length; code++) {
    const value = (values[code] = tidy(values[code]!, ascii, quoted[code] === 1).trim());
    alike &&= quoted[code] === quoted[0] && value.length === spans.lengthOf(code) - 2 * quoted[0]!;
  }
  return alike;
}

/** Up to 15 digits and a power of ten are exact as doubles, so their quotient is the one that `Number` gives. */
function readNumbers(cells: ByteCells, rows: ByteRows, at: number): Float64Array | undefined {
  const { bytes, ends } = cells;
  const values = new Float64Array(rows.size);
  for (let row = 0; row < values.length; row++) {
    const cell = firstCell(rows, row) + at;
    const quotes = ends.quotes(cell);
    const end = ends.end(cell) - quotes;
    let byte = ends.start(cell) + quotes;
    const sign = bytes[byte] === MINUS ? (byte++, -1) : 1;
    let whole = 0;
    let digits = 0;
    let point = -1;
    for (; byte < end; byte++) {
      const digit = bytes[byte]! - ZERO;
      if (digit >= 0 && digit <= 9) {
        whole = 10 * whole + digit;
        digits++;
      } else if (digit === POINT - ZERO && point < 0) point = digits;
      else break;
    }
    if (byte === end && digits > 0 && digits <= 15) {
      values[row] = (sign * whole) / POWERS[point < 0 ? 0 : digits - point]!;
      continue;
    }
    const value = plainNumber(cellText(cells, cell).trim());
    if (value === undefined) return undefined;
    values[row] = value;
  }
  return values;
}
