import { suggest } from "../base/suggest.js";
import { InputError, type Place } from "../contract/errors.js";
import { quoted } from "../contract/text.js";
import type { DataTable } from "../tables/table.js";

/** A template's literal text, and between those parts, the columns that fill it. */
export interface Template {
  literals: string[];
  columns: string[];
}

const PLACEHOLDER = /\{([^{}\n]+)\}/g;
/** Braces round anything else, such as an example of JSON, are just text. */
const COLUMN_NAME = /^\s*[\p{L}_][\p{L}\p{N}_ .-]*$/u;

/** The names in braces that are meant as columns. */
export function findPlaceholders(text: string): string[] {
  return Array.from(text.matchAll(PLACEHOLDER), ([, name]) => name!).filter((name) => COLUMN_NAME.test(name));
}

/** Throws if a `{column}` is in none of the tables. `place` is the template's, if it is in a table. */
export function parseTemplate(text: string, tables: readonly DataTable[], place?: Place): Template {
  const template: Template = { literals: [], columns: [] };
  let end = 0;
  for (const { 0: whole, 1: name = "", index } of text.matchAll(PLACEHOLDER)) {
    if (!tables.some((table) => table.has(name))) {
      if (!COLUMN_NAME.test(name)) continue;
      const fix = suggest(
        name,
        tables.flatMap(({ columns }) => columns),
        "columns",
      );
      throw new InputError(`the template has ${whole}, but there is no column ${quoted(name)}.`, {
        place,
        fix,
      });
    }
    if (text[index - 1] === "{" && text[index + whole.length] === "}")
      throw new InputError(`the template has {${whole}}, with two pairs of braces.`, {
        place,
        fix: `Write ${whole}.`,
      });
    template.literals.push(text.slice(end, index));
    template.columns.push(name);
    end = index + whole.length;
  }
  template.literals.push(text.slice(end));
  return template;
}

/** Fills a template once, so that braces in a cell stay as they are. */
export function fillTemplate({ literals, columns }: Template, cellOf: (column: string) => string): string {
  return columns.reduce((text, column, at) => text + cellOf(column) + literals[at + 1]!, literals[0]!).trim();
}
