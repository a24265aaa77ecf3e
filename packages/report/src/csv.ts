import type { Cell, ImageData, Results, ResultTable } from "@evenhand/core/results";
import { STATUS } from "./result-rows.js";

type Rows = Pick<ResultTable, "rows"> & { columns: readonly { name: string }[] };

const ROWS_PER_CHUNK = 1000;

/** A table as CSV, at full precision, with null as an empty cell. */
export function toCsv(table: Rows): string {
  return [...csvPieces(table)].join("");
}

/** A table as CSV in chunks, for one that may be longer than a string can be. */
export function* csvPieces({ columns, rows }: Rows): Generator<string> {
  const names = columns.map(({ name }) => name);
  const isNonAscii = (cell: Cell | undefined) => typeof cell === "string" && /[\x80-\uffff]/.test(cell);
  // Excel takes a file with no byte-order mark to be in the local code page.
  if (names.some((name) => isNonAscii(name) || rows.some((row) => isNonAscii(row[name])))) yield "\ufeff";
  yield `${names.map(formatCell).join(",")}\n`;
  for (let first = 0; first < rows.length; first += ROWS_PER_CHUNK) {
    const lines = rows
      .slice(first, first + ROWS_PER_CHUNK)
      .map((row) => names.map((name) => formatCell(row[name] ?? null)).join(","));
    yield `${lines.join("\n")}\n`;
  }
}

function formatCell(cell: Cell): string {
  if (typeof cell !== "string") return cell === null ? "" : String(cell);
  if (/^\w[\w .]*$/.test(cell)) return cell;
  // A spreadsheet runs a cell that starts with one of these as a formula, quoted or not.
  // Text that already looks guarded gets a guard too, so that a reader can always take exactly one off.
  const text = /^'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A file name for every table: `metric.provider.table.csv`. */
export function csvFileNames({ results }: Pick<Results, "results">): { file: string; table: ResultTable }[] {
  const taken = new Set<string>();
  return results.flatMap(({ id, tables }) =>
    Object.entries(tables).map(([name, table]) => ({
      file: safeFileName([...id.split("/"), name], taken),
      table,
    })),
  );
}

/** A CSV file name that is safe on any system and not yet in `taken`. The name is added to `taken`. */
export function safeFileName(parts: readonly string[], taken: Set<string>): string {
  const stem = parts
    .map((part) => [...part.replace(/[^\p{L}\p{N}_-]+/gu, "-")].slice(0, 40).join(""))
    .join(".");
  let file = `${stem}.csv`;
  for (let copy = 2; taken.has(file.toLowerCase()); copy++) file = `${stem}-${copy}.csv`;
  taken.add(file.toLowerCase());
  return file;
}

/** Every row with no answer, and why. Undefined if there is none. */
export function failuresCsv({ datasets }: ImageData<ArrayLike<number>>): string | undefined {
  const rows = datasets.flatMap(({ name: dataset, ids, paths, questions, answers }) =>
    answers.flatMap(({ provider, status, failures = [] }) =>
      failures.flatMap(({ cause, rows }) =>
        rows.map((row) => ({
          provider,
          dataset,
          id: ids[row]!,
          image: paths?.[row] ?? null,
          status: status[row]! & STATUS.refused ? "refused" : "failed",
          cause,
          question: questions?.[row] ?? null,
        })),
      ),
    ),
  );
  const isUsed: Record<string, boolean> = {
    image: datasets.some(({ paths, questions }) => paths || !questions),
    question: datasets.some(({ questions }) => questions),
  };
  const names = Object.keys(rows[0] ?? {}).filter((name) => isUsed[name] ?? true);
  return rows[0] && toCsv({ columns: names.map((name) => ({ name })), rows });
}
