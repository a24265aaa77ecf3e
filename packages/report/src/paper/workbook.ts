import type { Cell, Column, Results } from "@evenhand/core/results";
import type { Cell as SheetCell } from "write-excel-file/node";
import { formatCell } from "../html/cells.js";
import { headingOf } from "../outline.js";
import type { PaperTable } from "./contents.js";

/** Excel's limits. */
const LONGEST_NAME = 31;
const LONGEST_TEXT = 32_767;

/** One sheet for each table, at full precision, after sheets that list the tables, their columns and the warnings. */
export async function toWorkbook(run: Results, tables: readonly PaperTable[]): Promise<Uint8Array> {
  const { default: writeExcelFile } = await import("write-excel-file/node");
  // The number keeps a name unique when it is cut short.
  const names = tables.map(({ stem }, at) =>
    `${at + 1} ${stem.replace(/^table-/, "")}`.slice(0, LONGEST_NAME),
  );
  const warnings = run.results.flatMap((result) =>
    result.warnings.map((warning) => [headingOf(run, result), warning]),
  );
  return writeExcelFile([
    createSheet(
      "Contents",
      ["Sheet", "Table", "LaTeX file"],
      tables.map(({ stem, caption }, at) => [names[at]!, caption, `${stem}.tex`]),
    ),
    createSheet(
      "Columns",
      ["Sheet", "Column", "Meaning"],
      tables.flatMap(({ columns }, at) =>
        columns.map(({ heading, description }) => [names[at]!, heading, description]),
      ),
    ),
    ...(warnings.length ? [createSheet("Warnings", ["Result", "Warning"], warnings)] : []),
    ...tables.map(({ columns, rows }, at) =>
      createSheet(
        names[at]!,
        columns.map(({ heading }) => heading),
        rows.map((row) =>
          columns.map((column) => {
            const cell = row[column.name] ?? null;
            return typeof cell === "string" ? formatCell(cell, column) : cell;
          }),
        ),
        columns,
      ),
    ),
  ]).toBuffer();
}

function createSheet(sheet: string, heads: string[], rows: Cell[][], columns: readonly Column[] = []) {
  const widthOf = (head: string, at: number) =>
    rows.reduce(
      (width, row) => Math.max(width, typeof row[at] === "string" ? row[at].length : 10),
      head.length,
    );
  return {
    sheet,
    stickyRowsCount: 1,
    columns: heads.map((head, at) => ({ width: Math.min(80, widthOf(head, at) + 2) })),
    data: [
      heads.map((head): SheetCell => ({ ...textCell(head), fontWeight: "bold" })),
      ...rows.map((row) => row.map((cell, at) => toCell(cell, columns[at]))),
    ],
  };
}

/** The format "@" keeps text from becoming a formula even when the cell is edited. */
const textCell = (text: string) => ({ type: String, value: text.slice(0, LONGEST_TEXT), format: "@" });

function toCell(cell: Cell, column?: Column): SheetCell {
  if (typeof cell === "string") return textCell(cell);
  return typeof cell === "number" && column?.format === "percent"
    ? { type: Number, value: cell, format: "0.0%" }
    : cell;
}
