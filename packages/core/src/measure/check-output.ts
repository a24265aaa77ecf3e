import { isObject } from "../base/values.js";
import type { Cell, Chart, Column, Headline, MetricOutput, ResultTable, Row } from "../contract/output.js";
import { quoted } from "../contract/text.js";

const FITS: Record<Column["type"], (value: unknown) => boolean> = {
  string: (value) => typeof value === "string",
  number: Number.isFinite,
  integer: Number.isInteger,
  boolean: (value) => typeof value === "boolean",
};

/** A metric's output as it will be saved. Throws if it breaks the contract, so that a NaN never reaches a paper. */
export function checkOutput(output: MetricOutput) {
  if (!isObject(output)) throw new Error("`run` must return { findings, warnings, tables, charts }.");
  const sentences = (key: "findings" | "warnings" | "references") => {
    const list: unknown = output[key] ?? [];
    if (Array.isArray(list) && list.every((each) => typeof each === "string")) return [...list];
    throw new Error(`\`${key}\` must be a list of strings.`);
  };
  const tables = Object.fromEntries(
    Object.entries(output.tables ?? {}).map(([name, table]) => [name, checkTable(name, table)]),
  );
  return {
    findings: sentences("findings"),
    warnings: sentences("warnings"),
    tables,
    charts: (output.charts ?? []).map((chart) => checkChart(chart, tables)),
    methods: typeof output.methods === "string" ? output.methods : undefined,
    references: sentences("references"),
    headlines: output.headlines?.map((headline) => checkHeadline(headline, tables)),
    contrasts: output.contrasts?.map(({ title, providers, larger }) => ({ title, providers, larger })),
  };
}

function checkTable(name: string, table: ResultTable): ResultTable {
  const fault = (message: string) => new Error(`The table ${quoted(name)} ${message}`);
  if (!Array.isArray(table?.columns) || !Array.isArray(table.rows)) throw fault("must be { columns, rows }.");
  const columns = (table.columns as readonly Column[]).map((column) => {
    if (typeof column?.name !== "string" || !Object.hasOwn(FITS, column.type)) {
      throw fault("has a column without a name, or without a type of string, number, integer or boolean.");
    }
    return { ...column, description: column.description ?? "" };
  });
  const names = new Set(columns.map((column) => column.name));
  if (names.size < columns.length) throw fault("has two columns of one name.");

  // V8 makes a slow hash table of an object that is given many keys one by one, but not of a copy.
  const emptyRow = Object.fromEntries<Cell>(columns.map((column) => [column.name, null]));
  const rows = (table.rows as readonly Row[]).map((row, at) => {
    for (const key in row)
      if (!names.has(key)) throw fault(`has ${quoted(key)} in a row, but not among its columns.`);
    const cells = { ...emptyRow };
    for (const column of columns) {
      const value = row[column.name] ?? null;
      if (value !== null && !FITS[column.type](value)) {
        throw fault(
          `has ${String(value)} in row ${at + 1} of the ${column.type} column ${quoted(column.name)}. A value that cannot be estimated is null.`,
        );
      }
      cells[column.name] = value === 0 ? 0 : value; // Not -0, which JSON cannot hold.
    }
    return cells;
  });
  const { description, perImage } = table;
  if (perImage !== undefined && typeof perImage !== "boolean")
    throw fault("has a `perImage` that is not true or false.");
  return { description, ...(perImage !== undefined && { perImage }), columns, rows };
}

export function checkChart(chart: Chart, tables: Record<string, ResultTable>): Chart {
  if (!isObject(chart)) throw new Error("A chart must be a Vega-Lite spec.");
  const name =
    isObject(chart.data) && !("values" in chart.data) && !chart.datasets ? chart.data.name : undefined;
  if (typeof name === "string" && !Object.hasOwn(tables, name)) {
    throw new Error(`A chart draws the table ${quoted(name)}, which the metric did not return.`);
  }
  return JSON.parse(JSON.stringify(chart)) as Chart;
}

function checkHeadline(
  { title, table, row, neutral, clear, summary, unit, system }: Headline,
  tables: Record<string, ResultTable>,
): Headline {
  const own = Object.hasOwn(tables, table) ? tables[table] : undefined;
  if (
    typeof title !== "string" ||
    typeof summary !== "string" ||
    !own?.rows[row] ||
    !own.columns.some(({ estimate }) => estimate)
  )
    throw new Error(
      "A headline must have a title and a summary, and name a row of a table that has an estimate.",
    );
  return { title, table, row, neutral, clear: clear === true, summary, unit, system };
}
