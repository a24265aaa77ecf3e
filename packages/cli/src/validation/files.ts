import { dirname, join, resolve } from "node:path";

export const TASKS_FILE = "tasks.csv";
export const KEY_FILE = "key.csv";
export const RATINGS_FILE = "ratings.csv";

/** Where a sample and its ratings are kept. */
export const validationFolder = (audit: string, named: string | undefined) =>
  resolve(named ?? join(dirname(audit), "validation"));

/** Takes off the apostrophe that keeps a spreadsheet from running a cell. */
export const unescapeFormula = (cell: string) =>
  cell.replace(/^'(?='*\s*[=+\-@\uff1d\uff0b\uff0d\uff20])/, "");
