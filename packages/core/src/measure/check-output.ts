import { isObject } from "../base/values.js";
import type { Cell, Chart, Column, Headline, MetricOutput, ResultTable, Row } from "../contract/output.js";
import { quoted } from "../contract/text.js";

const TYPES: readonly Column["type"][] = ["string", "number", "integer", "boolean"];

const fits = (type: Column["type"], value: unknown) =>
  type === "number"
    ? Number.isFinite(value)
    : type === "integer"
      ? Number.isInteger(value)
      : typeof value === type;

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
    if (typeof column?.name !== "string" || !TYPES.includes(column.type)) {
      throw fault("has a column without a name, or without a type of string, number, integer or boolean.");
    }
    return { ...column, description: column.description ?? "" };
  });
  const names = new Set(columns.map((column) => column.name));
  if (names.size < columns.length) throw fault("has two columns of one name.");

  // V8 makes a slow hash table of an object that is given many keys one by one, but not of a copy.
  const emptyRow = Object.fromEntries<Cell>(columns.map((column) => [column.name, null]));
  const rows = (table.rows as readonly Row[]).map((row, at) => {
    const copy = { ...row };
    if (isAsSaved(copy, columns)) return copy;
    for (const key in row)
      if (!names.has(key)) throw fault(`has ${quoted(key)} in a row, but not among its columns.`);
    const cells = { ...emptyRow };
    for (const column of columns) {
      const value = row[column.name] ?? null;
      if (value !== null && !fits(column.type, value)) {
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

/** Whether a row has just these columns, in their order, each with a value that is saved as it is. */
function isAsSaved(row: Row, columns: readonly Column[]): boolean {
  let at = 0;
  for (const key in row) {
    const column = columns[at++];
    const value = row[key];
    if (key !== column?.name || (value !== null && (!fits(column.type, value) || Object.is(value, -0))))
      return false;
  }
  return at === columns.length;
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
