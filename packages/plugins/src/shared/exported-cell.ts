/** Removes the apostrophe that Evenhand's CSVs put before a cell that a spreadsheet would run as a formula. */
export const unescapeFormula = (cell: string) =>
  cell.replace(/^'(?='*\s*[=+\-@\uff1d\uff0b\uff0d\uff20])/, "");
