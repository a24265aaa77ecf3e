import type { Column, OptionSchema } from "evenhand/plugin";

const of =
  (type: Column["type"]) =>
  (name: string, description: string, more: Partial<Column> = {}): Column => ({
    name,
    type,
    description,
    ...more,
  });

export const number = of("number");
export const integer = of("integer");
export const text = of("string");
export const flag = of("boolean");

export const ESTIMATE = { estimate: true } as const;
export const DETAIL = { detail: true } as const;

export function tableOption(description: string): OptionSchema {
  return { type: "string", description, "x-evenhand": { role: "table" } };
}

/** An option that names a column of the table option `table`, or of the metric's dataset. */
export function columnOption(
  table: string | undefined,
  name: string | undefined,
  description: string,
  optional = false,
): OptionSchema {
  return {
    type: "string",
    default: name,
    description,
    "x-evenhand": { role: "column", of: table, optional },
  };
}

export function columnsOption(table: string | undefined, description: string): OptionSchema {
  return {
    type: "array",
    items: { type: "string" },
    uniqueItems: true,
    default: [],
    description,
    "x-evenhand": { role: "column", of: table },
  };
}

/** The `columns` option, which renames a table's columns. */
export function columnNames(properties: Record<string, OptionSchema>): OptionSchema {
  return { type: "object", default: {}, description: "The tables' column names.", properties };
}

/** A number as a table's cell: null if it could not be computed. */
export const orNull = (value: number | undefined) =>
  value !== undefined && Number.isFinite(value) ? value : null;
