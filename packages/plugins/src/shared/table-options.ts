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

/** The `encoding` option, for the file or files that the option `of` names. */
export function encodingOption(of: string): OptionSchema {
  return {
    type: "string",
    description: `The text encoding of \`${of}\`, such as \`shift_jis\` or \`windows-1251\`. Default: UTF-8, UTF-16 or Latin-1.`,
    "x-evenhand": { role: "encoding", of },
  };
}
