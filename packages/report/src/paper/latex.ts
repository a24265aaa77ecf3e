import type { Cell, Column, Row } from "@evenhand/core/results";
import { formatCell } from "../html/cells.js";
import type { PaperTable } from "./contents.js";
import type { DrawnFigure } from "./figure.js";
import { escapeLatex } from "./latex-text.js";

/** A float cannot break across pages, so a table with more lines than this is continued in another. */
const LINES_PER_FLOAT = 38;
/** Text with more characters than this wraps. */
const WIDEST_TEXT = 30;
const WIDEST_HEAD = 11;
/** A longer table is data rather than reading, so the proof names it only in a comment. */
const MOST_PROOF_ROWS = 500;

interface PrintedColumn {
  head: string;
  isNumber: boolean;
  text: (row: Row) => string;
}

/** A booktabs table. With graphicx loaded, one that is wider than the text shrinks to fit. */
export function toLatex(table: PaperTable): string {
  const { stem, caption } = table;
  const columns = printedColumns(table);
  const cells = table.rows.map((row) => columns.map(({ text }) => text(row)));
  const alignment = columns.map(({ isNumber }, at) =>
    isNumber ? "r" : cells.some((row) => row[at]!.length > WIDEST_TEXT) ? "p{16em}" : "l",
  );
  const formatRow = (row: string[]) =>
    row.map((text, at) => (columns[at]!.isNumber ? formatNumbers(text) : escapeLatex(text))).join(" & ");
  const parts = splitIntoFloats(cells);
  const floats = parts.map((rows, part) =>
    [
      `\\begin{table}[${parts.length > 1 ? "p" : "htbp"}]`,
      "\\centering\\small",
      "\\providecommand{\\resizebox}[3]{#3}",
      ...(part === 0
        ? [`\\caption{${escapeLatex(caption)}}`, `\\label{tab:${stem.replace(/^table-/, "")}}`]
        : ["\\tablename~\\thetable, continued\\par"]),
      "\\smallskip",
      "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
      `\\begin{tabular}{${alignment.join("") || "l"}}`,
      "\\toprule",
      `${columns.map(formatHead).join(" & ")} \\\\`,
      "\\midrule",
      ...rows.map((row) => `${formatRow(row)} \\\\`),
      "\\bottomrule",
      "\\end{tabular}}",
      "\\end{table}",
      // LaTeX can hold only a few dozen floats that wait for a page.
      ...(parts.length > 1 ? ["\\clearpage"] : []),
    ].join("\n"),
  );
  return `% Needs \\usepackage{booktabs}, and graphicx to fit a wide table to the page.\n${floats.join("\n")}\n`;
}

/** The columns that the report shows at first, with `low` and `high` as one interval. */
function printedColumns({ columns, rows }: PaperTable): PrintedColumn[] {
  const cellOf = (row: Row, { name }: Column): Cell => row[name] ?? null;
  const shown = columns.filter(
    (column) =>
      !column.detail &&
      (rows.length === 0 || column.estimate || rows.some((row) => cellOf(row, column) !== null)),
  );
  const [low, high] = ["low", "high"].map((name) => shown.find((column) => column.name === name));
  const hasInterval = low && high && columns.some(({ estimate }) => estimate);
  const format = (row: Row, column: Column) => formatCell(cellOf(row, column), column);
  return shown.flatMap((column): PrintedColumn[] => {
    if (hasInterval && column === high) return [];
    if (hasInterval && column === low) {
      const text = (row: Row) =>
        (cellOf(row, low) ?? cellOf(row, high)) === null
          ? format(row, low)
          : `[${format(row, low)}, ${format(row, high)}]`;
      return [{ head: "95% interval", isNumber: true, text }];
    }
    const isNumber = column.type === "number" || column.type === "integer";
    return [{ head: column.heading, isNumber, text: (row) => format(row, column) }];
  });
}

const formatNumbers = (text: string) => escapeLatex(text.replace(/(?<!e)-(?=\d)/g, "−"));

function formatHead({ head, isNumber }: PrintedColumn): string {
  const lines = head.match(new RegExp(`\\S.{0,${WIDEST_HEAD}}(?=\\s|$)|\\S+`, "g")) ?? [];
  return isNumber && lines.length > 1
    ? `\\shortstack[r]{${lines.map(escapeLatex).join("\\\\")}}`
    : escapeLatex(head);
}

function splitIntoFloats(rows: readonly string[][]): string[][][] {
  const parts: string[][][] = [[]];
  let used = 0;
  for (const row of rows) {
    const lines = Math.max(1, ...row.map((text) => Math.ceil(text.length / WIDEST_TEXT)));
    if (used > 0 && used + lines > LINES_PER_FLOAT) {
      parts.push([]);
      used = 0;
    }
    parts.at(-1)!.push(row);
    used += lines;
  }
  return parts;
}

/** A document that holds every figure, table and reference, to compile as a check and to copy from. */
export function toLatexDocument(
  figures: readonly DrawnFigure[],
  tables: readonly PaperTable[],
  hasReferences: boolean,
): string {
  const figure = ({ stem, caption }: DrawnFigure) => [
    "\\begin{figure}[htbp]",
    "\\centering",
    `\\includegraphics[width=\\linewidth,height=0.7\\textheight,keepaspectratio]{${stem}.png}`,
    `\\caption{${escapeLatex(caption)}}`,
    `\\label{fig:${stem.replace(/^figure-/, "")}}`,
    "\\end{figure}",
    "\\clearpage",
  ];
  return [
    "\\documentclass{article}",
    "\\usepackage[margin=2cm]{geometry}",
    "\\usepackage{booktabs,graphicx,iftex}",
    "% pdfLaTeX stops at a character that its fonts lack. Here it prints a boxed question mark instead.",
    "\\ifPDFTeX\\usepackage[T1]{fontenc}\\makeatletter\\def\\UTFviii@undefined@err#1{\\fbox{?}}\\makeatother\\fi",
    "\\begin{document}",
    ...figures.flatMap(figure),
    ...tables.map(
      ({ stem, rows }) => `${rows.length > MOST_PROOF_ROWS ? "% " : ""}\\input{${stem}}\\clearpage`,
    ),
    ...(hasReferences ? ["\\nocite{*}", "\\bibliographystyle{plain}", "\\bibliography{references}"] : []),
    "\\end{document}\n",
  ].join("\n");
}
