/** The saved run: all that the report may know of core. */
export type { Cell, Chart, Column, Contrast, Headline, ResultTable, Row } from "../contract/output.js";
export { hasTableEnding, TABLE_ENDINGS } from "../contract/table.js";
export { counted, grouped, listed, percent } from "../contract/text.js";
export { splitWords } from "../contract/words.js";
export * from "./types.js";
