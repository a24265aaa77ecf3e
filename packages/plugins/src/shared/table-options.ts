import type { OptionSchema } from "evenhand/plugin";

/** An option that names a column of the table in `file`. */
export function fileColumn(name: string, description: string, optional = false): OptionSchema {
  return {
    type: "string",
    default: name,
    description,
    "x-evenhand": { role: "column", of: "file", optional },
  };
}

export const sheetOption: OptionSchema = {
  type: "string",
  description: "The worksheet, if a workbook has several that could be the table.",
  "x-evenhand": { role: "sheet", of: "file" },
};
