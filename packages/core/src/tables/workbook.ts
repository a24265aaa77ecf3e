import { buffer } from "node:stream/consumers";
import readWorkbook from "read-excel-file/universal";
import yauzl from "yauzl";
import { LIMITS, megabytes, pastLimit } from "../base/limits.js";
import { suggest } from "../base/suggest.js";
import { InputError } from "../contract/errors.js";
import { grouped, levelKey, listed, quoted } from "../contract/text.js";
import { dateCell, filledCells, gridFromRows, type Frame, type ReadContext } from "./grid.js";
import { bestHeaderMatch, findTable } from "./layout.js";
import {
  applyLayout,
  columnIndex,
  elementsOf,
  readLayout,
  readPaddings,
  type SheetLayout,
} from "./sheet-layout.js";

interface Sheet {
  name: string;
  rows: string[][];
}

/** An xlsx workbook. A cell that shows an error, such as #DIV/0!, reads as empty. */
export async function readXlsx(bytes: Buffer, context: ReadContext): Promise<Frame> {
  const { file } = context;
  let sheets: Sheet[];
  try {
    const layouts = await readLayouts(bytes, file);
    // Numbers stay as written, so that a long id keeps its digits.
    const workbook = await readWorkbook(new Blob([new Uint8Array(bytes)]), { parseNumber: (text) => text });
    sheets = workbook.map(({ sheet, data }) => ({ name: sheet, rows: data.map((row) => row.map(cellText)) }));
    for (const { name, rows } of sheets) if (layouts.has(name)) applyLayout(rows, layouts.get(name)!);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`the workbook is damaged or cut short (${(error as Error).message}).`, {
      place: { file },
      fix: "Open it and save it again, as xlsx or CSV.",
    });
  }
  const { name, rows } = chooseSheet(sheets, context);
  if (sheets.length > 1) context.notes.push(`Read the sheet ${quoted(name)}.`);
  return findTable(gridFromRows(rows), context);
}

/**
 * The sheets' layouts by name, once their sizes are checked: a small archive can unpack to gigabytes,
 * and one far-off cell makes the reader fill in all before it.
 */
async function readLayouts(bytes: Buffer, file: string): Promise<Map<string, SheetLayout>> {
  const zip = await yauzl.fromBufferPromise(bytes, { validateEntrySizes: false });
  const entries: yauzl.Entry[] = [];
  for await (const entry of zip.eachEntry()) entries.push(entry);
  if (entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0) > LIMITS.textBytes)
    throw pastLimit("the workbook is too large once unpacked", megabytes(LIMITS.textBytes), { file });
  // The declared sizes are within the limit. From here on, an entry that unpacks to more is an error.
  zip.validateEntrySizes = true;
  const read = async (path: string, encoding: BufferEncoding = "utf8") => {
    const entry = entries.find(({ fileName }) => fileName === path);
    return entry ? (await buffer(await zip.openReadStreamPromise(entry))).toString(encoding) : "";
  };
  const paddings = readPaddings(await read("xl/styles.xml"));
  const links = [...elementsOf(await read("xl/_rels/workbook.xml.rels"), "Relationship")];
  const layouts = new Map<string, SheetLayout>();
  let cells = 0;
  for (const { id, name = "" } of elementsOf(await read("xl/workbook.xml"), "sheet")) {
    const target = links.find(({ Id }) => Id === id)?.Target ?? "";
    const sheet = await read(target.startsWith("/") ? target.slice(1) : `xl/${target}`, "latin1");
    cells += countCells(sheet);
    if (cells > LIMITS.workbookCells)
      throw pastLimit(`the sheets span ${grouped(cells)} cells`, grouped(LIMITS.workbookCells), { file });
    layouts.set(name, readLayout(sheet, paddings));
  }
  return layouts;
}

function countCells(sheet: string): number {
  let rows = 0;
  let columns = 1;
  for (const [, letters = "", digits, empty] of sheet.matchAll(/ r="([A-Z]*)(\d+)"[^<>]*?(\/?)>/g)) {
    rows = Math.max(rows, Number(digits));
    if (!empty) columns = Math.max(columns, columnIndex(letters) + 1);
  }
  return rows * columns;
}

function chooseSheet(sheets: Sheet[], { file, sheet, wanted = [] }: ReadContext): Sheet {
  const names = sheets.map(({ name }) => name);
  if (sheet !== undefined) {
    const found = sheets.find(({ name }) => levelKey(name) === levelKey(sheet));
    if (found) return found;
    throw new InputError(`the workbook has no sheet ${quoted(sheet)}.`, {
      place: { file },
      fix: suggest(sheet, names, "sheets"),
    });
  }
  // The sheet with the wanted columns; failing that, the only one that holds a table and not just notes.
  const rank = ({ rows }: Sheet) =>
    2 * bestHeaderMatch(rows, wanted).matches +
    (rows.filter((row) => filledCells(row) > 1).length > 1 ? 1 : 0);
  const ranks = sheets.map(rank);
  const best = sheets.filter((_, index) => ranks[index] === Math.max(...ranks));
  if (best.length > 1 && Math.max(...ranks) > 0) {
    throw new InputError(
      `the sheets ${listed(best.map(({ name }) => quoted(name)))} could each be the table.`,
      {
        place: { file },
        fix: "Choose one with `sheet`.",
      },
    );
  }
  return best[0] ?? { name: "", rows: [] };
}

function cellText(value: unknown): string {
  if (value instanceof Date) return dateCell(value);
  return typeof value === "string" ? value.normalize("NFC") : typeof value === "boolean" ? String(value) : "";
}
