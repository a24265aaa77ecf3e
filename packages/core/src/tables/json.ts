import type { ParseError } from "jsonc-parser";
import { LIMITS, pastLimit } from "../base/limits.js";
import { InputError } from "../contract/errors.js";
import { counted, levelKey, listed, quoted } from "../contract/text.js";
import { decodeUtf8, lineAt } from "./decode.js";
import type { Frame, ReadContext } from "./grid.js";
import { isRecord, jsonCell, Records, JSON_SHAPE_FIX, type Json, type JsonRecord } from "./records.js";

const PIECE_BYTES = 1024 * 1024;

export function looksLikeJson(start: string): boolean {
  return /^\s*(```\w*\s*)?(\/\/.*\s*)*(\{\s*["}]|\[\s*[[{\]])/.test(start);
}

/** Reads a table from JSON or JSON Lines in UTF-8. */
export async function readJson(bytes: Buffer, context: ReadContext): Promise<Frame> {
  const { file } = context;
  if (isJsonLines(bytes)) return readLines(bytes, file);
  const { text, starts } = scan(decodeUtf8(bytes, file, "Save it as JSON Lines or CSV."), file, 1);
  const tops = starts[0]!;
  if (tops.length > 1) {
    const records = new Records(file);
    await addRecords(records, text, tops, 1);
    return records.frame((row) => lineAt(text, tops[row]!));
  }

  const value = await parse(text, file, () => 1);
  const lines = (depth: number, rows: number) => (row: number) =>
    starts[depth]!.length === rows ? lineAt(text, starts[depth]![row]!) : 0;
  if (Array.isArray(value)) return recordsToFrame(value, lines(1, value.length), file);
  if (!isRecord(value))
    throw new InputError("the file holds no table.", { place: { file }, fix: JSON_SHAPE_FIX });

  const split = splitToFrame(value, file);
  if (split) return split;
  const entries = Object.entries(value);
  if (isByRow(entries, context.wanted ?? [])) return recordsToFrame(Object.values(value), () => 0, file);
  const lists = entries.filter(([, each]) => Array.isArray(each) && isRecord(each[0]));
  if (lists.length > 1) {
    const names = listed(lists.map(([key]) => quoted(key)));
    throw new InputError(`the file holds several tables: ${names}.`, {
      place: { file },
      fix: JSON_SHAPE_FIX,
    });
  }
  const wrapped = lists[0]?.[1];
  if (Array.isArray(wrapped)) return recordsToFrame(wrapped, lines(2, wrapped.length), file);
  return recordsToFrame(columnsToRecords(entries) ?? [value], () => 0, file);
}

/** Whether the first line is a whole object, and the second starts another. */
function isJsonLines(bytes: Buffer): boolean {
  return /^\{.*\}[ \t]*\n+\{/.test(bytes.toString("latin1", 0, PIECE_BYTES));
}

/** Reads JSON Lines a piece at a time, so that the file may be longer than a string can be. */
async function readLines(bytes: Buffer, file: string): Promise<Frame> {
  const records = new Records(file);
  const lines: number[] = [];
  for (let from = 0, line = 1; from < bytes.length;) {
    const to = bytes.indexOf("}\n{", from + PIECE_BYTES) + 2;
    const piece = bytes.subarray(from, to > 1 ? to : undefined);
    const { text, starts } = scan(decodeUtf8(piece, file), file, line);
    await addRecords(records, text, starts[0]!, line);
    for (const [at, start] of starts[0]!.entries()) {
      const own = text.slice(start, starts[0]![at + 1]);
      lines.push(line);
      line += lineAt(own, own.length) - 1;
    }
    from += piece.length;
  }
  return records.frame((row) => lines[row]!);
}

/** Adds the values that stand one after another in `text`, which begins on `firstLine`. */
async function addRecords(
  records: Records,
  text: string,
  starts: number[],
  firstLine: number,
): Promise<void> {
  for (const [index, start] of starts.entries()) {
    const piece = text.slice(start, starts[index + 1]).trimEnd();
    const line = () => firstLine + lineAt(text, start) - 1;
    records.add(await parse(piece.endsWith(",") ? piece.slice(0, -1) : piece, records.file, line));
  }
}

function recordsToFrame(values: Json[], lineOf: (row: number) => number, file: string): Frame {
  const records = new Records(file);
  for (const value of values) records.add(value);
  return records.frame(lineOf);
}

/**
 * One pass that limits nesting, finds where the records start, and rescues what `JSON.parse` would
 * lose: whole numbers too long for a double (tweet ids), and the NaN that Python writes.
 */
function scan(whole: string, file: string, firstLine: number): { text: string; starts: number[][] } {
  const text = whole.replace(/^```\w*$/gm, "");
  const starts: number[][] = [[], [], []];
  const pieces: string[] = [];
  let copied = 0;
  let shift = 0;
  let depth = 0;
  const tokens = /["[\]{}]|\/\/.*|(?<![\d.eE+-])-?\d{16,}(?![\d.eE])|NaN|-?Infinity/g;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const [found] = token;
    if (found === '"') {
      tokens.lastIndex = endOfString(text, token.index);
    } else if (found === "{" || found === "[") {
      if (found === "{" || depth === 0) starts[depth]?.push(token.index + shift);
      if (++depth > LIMITS.nesting) {
        throw pastLimit("the JSON is nested too deeply", `${LIMITS.nesting} levels`, {
          file,
          line: firstLine + lineAt(text, token.index) - 1,
        });
      }
    } else if (found === "}" || found === "]") {
      depth--;
    } else {
      const replacement = found.startsWith("//") ? "" : `"${found}"`;
      pieces.push(text.slice(copied, token.index), replacement);
      copied = tokens.lastIndex;
      shift += replacement.length - found.length;
    }
  }
  const tidy = pieces.join("") + text.slice(copied);
  // Anything before the first record must be parsed too, so that it is reported.
  if (starts[0]!.length && tidy.slice(0, starts[0]![0]).trim() !== "") starts[0]![0] = 0;
  return { text: tidy, starts };
}

function endOfString(text: string, open: number): number {
  for (let close = text.indexOf('"', open + 1); close >= 0; close = text.indexOf('"', close + 1)) {
    let slashes = 0;
    while (text[close - 1 - slashes] === "\\") slashes++;
    if (slashes % 2 === 0) return close + 1;
  }
  return text.length;
}

async function parse(text: string, file: string, firstLine: () => number): Promise<Json> {
  try {
    return JSON.parse(text) as Json;
  } catch {
    // This parser is slower, but allows a trailing comma and says where a fault is.
    const jsonc = await import("jsonc-parser");
    const errors: ParseError[] = [];
    const value = jsonc.parse(text, errors, { allowTrailingComma: true }) as Json;
    const [error] = errors;
    if (!error) return value;
    const cause = jsonc
      .printParseErrorCode(error.error)
      .replace(/\B([A-Z])/g, " $1")
      .toLowerCase();
    throw new InputError(`this is not valid JSON: ${cause}.`, {
      place: { file, line: firstLine() + lineAt(text, error.offset) - 1 },
      fix: error.offset >= text.trimEnd().length ? "The file may have been cut short." : undefined,
    });
  }
}

/** Reads pandas' `split` layout: `{ columns: [names], index: [values], data: [rows] }`. */
function splitToFrame({ columns, index, data }: JsonRecord, file: string): Frame | undefined {
  if (!Array.isArray(columns) || !Array.isArray(data) || !data.every((row) => Array.isArray(row)))
    return undefined;
  // The layout drops an index's name, so one that is more than the rows' numbers is kept as "index".
  const hasIndex =
    Array.isArray(index) && !columns.includes("index") && index.some((value, row) => value !== row);
  const records = data.map((cells, row) => {
    if (cells.length === columns.length) return { ...(hasIndex ? [...cells, index[row] ?? null] : cells) };
    throw new InputError(
      `row ${row + 1} of "data" has ${counted(cells.length, "cell")}, but "columns" names ${columns.length}.`,
      { place: { file }, fix: "Export it again." },
    );
  });
  const header = [...columns, ...(hasIndex ? ["index"] : [])].map((name) =>
    jsonCell(name).normalize().trim(),
  );
  return { ...recordsToFrame(records, () => 0, file), header };
}

/** Whether this is pandas' `index` layout, `{ row: { column: value } }`, and not the same shape by column. */
function isByRow(entries: [string, Json][], wanted: readonly string[]): boolean {
  if (!entries.length || !entries.every(([, each]) => isRecord(each))) return false;
  const [outer, inner] = [entries.map(([key]) => key), Object.keys(entries[0]![1]!)];
  const keys = new Set(wanted.map(levelKey));
  const hasWanted = (names: string[]) => names.some((name) => keys.has(levelKey(name)));
  const areNumbers = (names: string[]) => names.every((name) => /^\d+$/.test(name));
  return !hasWanted(outer) && (hasWanted(inner) || (areNumbers(outer) && !areNumbers(inner)));
}

/** Turns pandas' `{ column: { row: value } }` or R's `{ column: [values] }` into records. */
function columnsToRecords(entries: [string, Json][]): JsonRecord[] | undefined {
  const rows = Object.keys(entries[0]?.[1] ?? {});
  const aligned = ([, column]: [string, Json]) =>
    typeof column === "object" && column !== null && Object.keys(column).join() === rows.join();
  if (!entries.every(aligned)) return undefined;
  return rows.map((row) =>
    Object.fromEntries(entries.map(([name, column]) => [name, (column as JsonRecord)[row]!])),
  );
}
