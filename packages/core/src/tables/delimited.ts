import { LIMITS } from "../base/limits.js";
import { ByteGrid } from "./byte-grid.js";
import type { Locale } from "./column.js";
import { filledCells, type Frame, type Grid, type ReadContext } from "./grid.js";
import { bestHeaderMatch, findTable, HEAD_ROWS } from "./layout.js";
import { split, type Split } from "./split.js";

const DELIMITERS = ["\t", ",", ";", "|"];
const QUOTED_CELL = /(?<=(?:^|[\t\n,;|]) ?)"([^"]*(?:""[^"]*)*)"/g;
const SNIFFED_BYTES = 1_000_000;
const SNIFFED_CELLS = 20_000;

/** Matches a number whose mark cannot separate thousands, such as `0,5` or `1.234,5`. */
const surelyDecimal = (mark: string) =>
  new RegExp(String.raw`^-?(?:0[${mark}]\d+|\d[\d.,]*[${mark}](?:\d{1,2}|\d{4,}))\s*%?$`);
const NUMBER = /^-?(?:\d+[.,]\d+|\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:,\d{3})+\.\d+)\s*%?$/;
const [DECIMAL_COMMA, DECIMAL_POINT] = [surelyDecimal(","), surelyDecimal(".")];

/** CSV and its relatives, as UTF-8. The delimiter is found from the content, whatever the file is called. */
export function readDelimited(whole: Buffer, context: ReadContext): Frame {
  const declared = /^"?sep=([\t -~])"?\n/i.exec(whole.toString("latin1", 0, 10));
  // The line that tells Excel the separator stays as an empty one, to keep the line numbers true.
  const body = declared ? whole.subarray(declared[0].length - 1) : whole;
  const delimiter = declared?.[1] ?? sniffDelimiter(readHead(body), context.wanted ?? []);

  const cells = split(body, delimiter.charCodeAt(0), context.file);
  const grid = new ByteGrid(body, cells);
  if (cells.multiline.length) grid.lines = indexLines(grid, cells.multiline, delimiter, context);
  const frame = findTable(grid, context);
  frame.locale = detectLocale(frame, delimiter);
  return frame;
}

/** Enough lines to hold the first rows, even if their cells run over several. */
function readHead(bytes: Buffer): string {
  let end = 0;
  for (let line = 0; line < 5 * HEAD_ROWS && end < SNIFFED_BYTES; line++)
    end = bytes.indexOf(0x0a, end) + 1 || SNIFFED_BYTES;
  return bytes.toString("utf8", 0, Math.min(end, SNIFFED_BYTES));
}

/** Spreadsheets separate with semicolons where the comma is the decimal mark. The file's first numbers say more. */
function detectLocale({ header, size, column }: Frame, delimiter: string): Locale | undefined {
  const rows = Math.min(size, 1000, Math.ceil(SNIFFED_CELLS / header.length));
  const numbers = header.flatMap((_, at) => {
    const cells = column(at);
    return Array.from({ length: rows }, (_, row) => cells.cell(row)).filter((cell) => NUMBER.test(cell));
  });
  const commas = numbers.some((cell) => DECIMAL_COMMA.test(cell));
  const points = numbers.some((cell) => DECIMAL_POINT.test(cell));
  if (delimiter === ";") return commas || !points ? "decimal-comma" : undefined;
  return commas && !points ? "unsure" : undefined;
}

/** The delimiter that brings out the wanted columns; failing that, the one that gives the most even rows. */
function sniffDelimiter(start: string, wanted: readonly string[]): string {
  const head = start
    .replace(QUOTED_CELL, (_, inner: string) => inner.replace(/[\t\n,;|]/g, " "))
    .split("\n", HEAD_ROWS);
  const ranked = DELIMITERS.filter((delimiter) => head.some((line) => line.includes(delimiter))).map(
    (delimiter) => {
      const rows = head
        .map((line) => line.split(delimiter, LIMITS.columns))
        .filter((row) => filledCells(row) > 0);
      const widths = new Map<number, number>();
      for (const { length } of rows) if (length > 1) widths.set(length, (widths.get(length) ?? 0) + 1);
      return {
        delimiter,
        matches: bestHeaderMatch(rows, wanted).matches,
        even: Math.max(0, ...widths.values()),
      };
    },
  );
  ranked.sort((a, b) => b.matches - a.matches || b.even - a.even);
  return ranked[0]?.delimiter ?? ",";
}

function indexLines(
  grid: Grid,
  multiline: Split["multiline"],
  delimiter: string,
  context: ReadContext,
): Int32Array {
  const lines = new Int32Array(grid.size + 1).fill(1);
  let suspect: number | undefined;
  for (const [row, at] of multiline) {
    const [cell, width] = [grid.cell(row, at), grid.width(row)];
    const breaks = cell.split("\n").length - 1;
    lines[row + 1]! += breaks;
    if (width > 1 && cell.split(delimiter).length - 1 === breaks * (width - 1)) suspect ??= row;
  }
  for (let row = 1; row < grid.size; row++) lines[row]! += lines[row - 1]!;
  if (suspect !== undefined) {
    context.warnings.push(
      `${context.file}: a quoted cell on line ${lines[suspect]} runs over several lines that look like rows. ` +
        "If its quotes are stray ones, those rows were lost.",
    );
  }
  return lines;
}
