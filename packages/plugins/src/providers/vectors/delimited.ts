import { dsvFormat } from "d3-dsv";
import { counted, quoted } from "evenhand/plugin";
import { DOWNLOAD_AGAIN, type ByteReader } from "./bytes.js";
import { EMPTY, splitItems, withPoint, type Layout } from "./layout.js";
import { eachLine, isNumber } from "./lines.js";
import { decodeToken, WordFilter } from "./wanted.js";

const QUOTE = 0x22;

/** CSV and its relatives. A row whose numbers are all empty is a word with no vector. */
export async function readDelimited(
  bytes: ByteReader,
  words: readonly string[],
  { delimiter, skip, width, keys, numbers, packed }: Layout,
): Promise<Map<string, Float64Array>> {
  const { buffer } = bytes;
  const wanted = new WordFilter<Float64Array>(words, bytes.counter);
  const format = dsvFormat(delimiter);
  const mark = delimiter.charCodeAt(0);
  const lastKey = Math.max(...keys);
  let rows = 0;
  const last = { line: 1, text: "" };

  /** Where the cells up to the last key end; -1 if the line ends inside their quotes. */
  const keysEnd = (start: number, end: number) => {
    let [cell, cellStart, inside] = [0, start, false];
    for (let at = start; at < end; at++) {
      if (buffer[at] === QUOTE && buffer[cellStart] === QUOTE) inside = !inside;
      else if (buffer[at] === mark && !inside && cell++ === lastKey) return at;
      else if (buffer[at] === mark && !inside) cellStart = at + 1;
    }
    return inside ? -1 : end;
  };
  const cellsOf = (text: string) =>
    text.includes('"') ? (format.parseRows(text)[0] ?? []) : text.split(delimiter);
  // A token that is a lone quotation mark is common, and few writers escape it.
  const isOpen = (start: number, end: number) =>
    keysEnd(start, end) < 0 && end - start < (packed ?? numbers.length) * 2;

  await eachLine(
    bytes,
    (start, end, line) => {
      if (rows++ < skip) return;
      if (bytes.end - end < 1024) Object.assign(last, { line, text: buffer.toString("latin1", start, end) });
      const stop = keysEnd(start, end);
      if (stop < 0) return;
      const front = cellsOf(decodeToken(buffer, start, stop));
      const token = keys
        .map((column) => front[column]?.replace(/^[ \t]+|[ \t]+$/g, "").replace(/^'(?=[=+\-@])/, ""))
        .join("|");
      if (bytes.counter.next()) bytes.counter.keep(token);
      if (!wanted.has(token)) return;
      const row = cellsOf(decodeToken(buffer, start, end));
      const cells = packed
        ? (splitItems(row[numbers[0]!] ?? "") ?? [row[numbers[0]!]?.trim() ?? ""])
        : numbers.map((column) => withPoint(row[column] ?? ""));
      if (row.length >= width && cells.every((cell) => EMPTY.test(cell))) return;
      const bad = cells.find((cell) => !isNumber(cell));
      if (bad !== undefined || row.slice(width).some((cell) => cell.trim())) {
        const cause =
          row.length === width && bad !== undefined
            ? `has ${quoted(bad)}, which is not a number`
            : `has ${counted(row.length, "cell")}, not ${width}`;
        throw bytes.fault(
          `the row for ${quoted(token)} ${cause}.`,
          line,
          "Correct it, or export the file again.",
        );
      }
      if (packed && cells.length !== packed)
        throw bytes.fault(
          `the row for ${quoted(token)} has ${counted(cells.length, "number")}, not ${packed}.`,
          line,
        );
      wanted.offer(token, () => Float64Array.from(cells, Number));
    },
    isOpen,
  );
  const ending = last.text.split(delimiter);
  if (packed && last.text.includes("[") && !last.text.includes("]"))
    throw bytes.fault("the file is cut short in its last row.", last.line, DOWNLOAD_AGAIN);
  if (last.text && ending.length < width && ending.some((cell) => isNumber(withPoint(cell)))) {
    throw bytes.fault(
      `the file is cut short: its last row has ${ending.length} of ${width} cells.`,
      last.line,
      DOWNLOAD_AGAIN,
    );
  }
  return wanted.found;
}
