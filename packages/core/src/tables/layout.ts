import { InputError } from "../contract/errors.js";
import { counted, levelKey, listed } from "../contract/text.js";
import {
  filledCells,
  isBlank,
  isBlankFrom,
  readRow,
  type Frame,
  type Grid,
  type ReadContext,
} from "./grid.js";
import { looksNumeric } from "./numbers.js";

/** The header must lie within this many rows of the top. */
export const HEAD_ROWS = 100;

/** The first row that names the most of the wanted columns. */
export function bestHeaderMatch(rows: readonly string[][], wanted: readonly string[]) {
  const keys = new Set(wanted.map(levelKey));
  let best = { row: -1, matches: 0, filled: 0 };
  rows.slice(0, keys.size ? HEAD_ROWS : 0).forEach((cells, row) => {
    const matches = new Set(cells.map(levelKey).filter((key) => keys.has(key))).size;
    const filled = filledCells(cells);
    // A title may be one of the wanted words, so a lone cell gives way to a full row.
    const better =
      matches > best.matches || (matches > 0 && matches === best.matches && best.filled === 1 && filled > 1);
    if (better) best = { row, matches, filled };
  });
  return best;
}

/** Finds the header and the data among titles, empty rows, totals and footnotes. */
export function findTable(grid: Grid, context: ReadContext): Frame {
  const { file } = context;
  let start = 0;
  while (start < grid.size && isBlankFrom(grid, start)) start++;
  if (start === grid.size)
    throw new InputError("the file is empty.", { place: { file }, fix: "Export it again." });
  const head = Array.from({ length: Math.min(grid.size, start + HEAD_ROWS) }, (_, row) => readRow(grid, row));
  const top = firstFullRow(head, start);

  const headerless = context.headerless === true && hasNoHeader(grid, head, top, context.wanted ?? []);
  const match = bestHeaderMatch(head, context.wanted ?? []);
  const first =
    headerless || match.row < 0 || isValueNotHeader(head, top, match, context.wanted ?? []) ? top : match.row;
  const header = headerless ? namesByPosition(grid, top, context) : head[first]!.map((name) => name.trim());
  const cells = header.length;
  while (header.at(-1) === "") header.pop();
  const skipped = head.slice(0, first).filter((row) => filledCells(row) > 0).length;
  if (skipped) context.notes.push(`Skipped ${counted(skipped, "line")} above the table.`);

  const rows = dataRows(grid, headerless ? first : first + 1, header, context);
  if (hasRowNames(grid, rows, header.length, cells > header.length)) {
    header.unshift("");
    context.notes.push("Skipped a column of row numbers.");
  }
  if (cells > header.length && rows.every((row) => grid.width(row) === cells))
    warnOfUnnamed(grid, rows, header.length, context);
  else checkWidths(grid, rows, header.length, file);
  return { header, ...grid.select(rows) };
}

/** Whether a row with one wanted name is data, as "ID" is for Indonesia. Unlike a header, it resembles the rows above it. */
function isValueNotHeader(
  rows: readonly string[][],
  top: number,
  { row, matches, filled }: ReturnType<typeof bestHeaderMatch>,
  wanted: readonly string[],
): boolean {
  if (
    matches > 1 ||
    row <= top ||
    rows.slice(top, row).some((above) => filledCells(above) < Math.min(filled, 2))
  )
    return false;
  const numbers = (cells: readonly string[]) => cells.filter((cell) => looksNumeric(cell.trim())).length;
  const isExact = rows[row]!.some((cell) => wanted.includes(cell.trim()));
  return numbers(rows[row]!) > numbers(rows[top]!) || (!isExact && row - top > 2);
}

const isComment = (row: readonly string[]) => /^\s*(#\s|```)/.test(row[0] ?? "");

/** The first row that is as full as most rows are; those above it are titles. */
function firstFullRow(rows: readonly string[][], start: number): number {
  const counts = rows.slice(start, start + HEAD_ROWS).map((row) => (isComment(row) ? 0 : filledCells(row)));
  const sorted = counts.filter((count) => count > 0).sort((a, b) => a - b);
  const usual = sorted[Math.floor(sorted.length / 2)] ?? 0;
  // R leaves the column of row numbers without a name.
  const enough = usual > 2 ? usual - 1 : usual;
  return start + counts.findIndex((count) => count >= enough);
}

const USUAL_HEADER = /^(tag|term|word|name|type|class|code|kind|group)s?$/;

/** Whether a file is one item a line. The column's name is a header only if nothing but titles stands above it. */
function isPlainList(rows: readonly string[][], top: number, name: string): boolean {
  const { row: named } = bestHeaderMatch(rows, [name]);
  const isTitle = (row: readonly string[]) => filledCells(row) === 0 || /\s/.test(row[0]!.trim());
  return (
    filledCells(rows[top]!) === 1 &&
    !USUAL_HEADER.test(levelKey(rows[top]![0]!)) &&
    !(named >= 0 && rows.slice(top, named).every(isTitle))
  );
}

function hasNoHeader(grid: Grid, rows: readonly string[][], top: number, wanted: readonly string[]): boolean {
  if (wanted.length === 1) return isPlainList(rows, top, wanted[0]!);
  if (bestHeaderMatch(rows, wanted).matches === wanted.length) return false;
  const keys = rows[top]!.filter((cell) => !isBlank(cell)).map(levelKey);
  // A column's name does not come up again among its values.
  const last = rows[top]!.findLastIndex((cell) => !isBlank(cell));
  for (let row = top + 1; row < grid.size; row++)
    if (levelKey(grid.cell(row, last)) === keys.at(-1)) return true;
  if (keys.every((key) => USUAL_HEADER.test(key))) return false;
  const names = wanted.map(levelKey);
  return !keys.some(
    (key, at) => names.includes(key) || names[at]?.startsWith(key) || key.startsWith(names[at] ?? "\0"),
  );
}

function namesByPosition(grid: Grid, top: number, context: ReadContext): string[] {
  const wanted = [...(context.wanted ?? [])];
  const cells = readRow(grid, top);
  if (filledCells(cells) !== wanted.length) {
    throw new InputError(
      `no row names the columns ${listed(wanted)}, and without a header there must be exactly ${wanted.length} columns.`,
      {
        place: { file: context.file, line: grid.lineOf(top) },
        fix: "Add a header row, or name the file's own headers under `columns`.",
      },
    );
  }
  context.notes.push(`It has no header row, so its columns were read as ${listed(wanted)}.`);
  return cells.map((cell) => (isBlank(cell) ? "" : wanted.shift()!));
}

/** The indices of the rows that hold data. */
function dataRows(grid: Grid, start: number, header: readonly string[], context: ReadContext): Int32Array {
  const named = header.findIndex((name) => name !== "");
  const firstName = header[named] ?? "";
  const isRepeat = (row: number) =>
    grid.cell(row, named).trim().toLowerCase() === firstName.toLowerCase() &&
    header.every((name, at) => levelKey(name) === levelKey(grid.cell(row, at)));
  const kept = new Int32Array(grid.size);
  const doubtful = grid.findBlankOrNamed(named, firstName);
  let count = 0;
  let repeats = 0;
  for (let row = start; row < kept.length; row++) {
    if (doubtful[row] && isBlankFrom(grid, row)) continue;
    if (doubtful[row] && header.length > 1 && isRepeat(row)) repeats++;
    else kept[count++] = row;
  }
  if (repeats) context.notes.push(`Skipped ${counted(repeats, "repeat")} of the header.`);

  for (; count > 0 && header.length > 1; count--) {
    const last = kept[count - 1]!;
    const row = readRow(grid, last);
    const apart =
      row.length === 1 && (isComment(row) || (/\s/.test(row[0]!.trim()) && kept[count - 2] !== last - 1));
    if (!apart && !isTotal(row, count)) break;
    if (row[0]?.trim() === "```") continue;
    const what = apart ? "a footnote" : "a row of totals";
    context.warnings.push(`${context.file}: line ${grid.lineOf(last)} was left out as ${what}.`);
  }
  return kept.subarray(0, count);
}

function isTotal(row: readonly string[], rows: number): boolean {
  const [first = "", ...rest] = row.filter((cell) => !isBlank(cell));
  return (
    rows > 2 &&
    /^\s*(grand )?totals?:?\s*$/i.test(first) &&
    !isBlank(row[0]!) &&
    rest.every((cell) => !/\p{L}/u.test(cell))
  );
}

/**
 * R's `write.table` puts row numbers first and gives them no header cell.
 * @param padded The header ends in an empty cell, as after a spreadsheet. A last column with gaps is then only notes.
 */
function hasRowNames(grid: Grid, rows: Int32Array, width: number, padded: boolean): boolean {
  const isNumbered = (row: number) => grid.width(row) === width + 1 && /^\d+$/.test(grid.cell(row, 0));
  return (
    rows.length > 0 &&
    rows.every(isNumbered) &&
    rows[padded ? "every" : "some"]((row) => !grid.isBlank(row, width)) &&
    grid.select(rows).column(0).coded().values.length === rows.length
  );
}

/** Warns of text in unnamed columns. Every row has a cell for them, so the text is most likely a note in the margin. */
function warnOfUnnamed(grid: Grid, rows: Int32Array, width: number, { file, warnings }: ReadContext): void {
  const first = rows.find((row) => !isBlankFrom(grid, row, width));
  if (first === undefined) return;
  warnings.push(
    `${file}: line ${grid.lineOf(first)} has text in a column with no name, which was ignored. Check that its cells have not slipped to the right.`,
  );
}

function checkWidths(grid: Grid, rows: Int32Array, width: number, file: string): void {
  const fits = (row: number) => grid.width(row) >= width && isBlankFrom(grid, row, width);
  let at = 0;
  while (at < rows.length && (grid.width(rows[at]!) === width || fits(rows[at]!))) at++;
  const first = rows[at];
  if (first === undefined) return;
  const others = rows.filter((row) => !fits(row)).length - 1;
  const length = grid.width(first);
  throw new InputError(
    `this row has ${counted(length, "cell")}, but the header names ${counted(width, "column")}` +
      (others ? `; ${counted(others, "other row")} also ${others === 1 ? "differs" : "differ"}.` : "."),
    {
      place: { file, line: grid.lineOf(first) },
      fix:
        length > width
          ? "Put quotes around a cell that holds the separator, or name every column."
          : "Give it a cell for every column, even an empty one. If it is the last row, the file may have been cut short.",
    },
  );
}
