import type { Inspection } from "@evenhand/cli/protocol";
import { hasTableEnding } from "@evenhand/core/results";
import { KnownData, describeColumn } from "./data.js";
import { referenceOf } from "./references.js";
import { describeSchema, schemaAt } from "./schema.js";
import { keyToken, tokenAt, textsAt, type Outline, type Path, type Token } from "./yaml.js";

export interface Explanation {
  token: Token;
  markdown?: string;
  /** Text from the user's data, which must never be read as Markdown. */
  plain?: string;
}

export function explain(outline: Outline, offset: number, inspection: Inspection): Explanation | undefined {
  const token = tokenAt(outline, offset);
  if (!token) return undefined;
  const { value } = outline;
  const data = new KnownData(inspection, value);
  const schemaOf = (path: Path) => schemaAt(inspection.schema, value, path);
  const reference = referenceOf(value, token, schemaOf);
  const column =
    reference?.to === "column"
      ? data.column(reference.tables, token.text)
      : reference?.to === "value"
        ? data.values(reference.tables).find(({ name }) => name === token.text)
        : undefined;
  if (column) return { token, plain: `${column.name}: ${describeColumn(column)}` };
  const columns = reference?.to === "table" || reference?.to === "file" ? data.columns([token.text]) : [];
  if (columns.length)
    return {
      token,
      plain: `Columns: ${columns
        .slice(0, 40)
        .map(({ name }) => name)
        .join(", ")}${columns.length > 40 ? ", …" : ""}`,
    };

  const isEntry = token.path.length === 2 || (token.path.length === 3 && token.path[2] === "use");
  const plugin = isEntry
    ? data.plugin(String(token.path[0]), textsAt(value, [...token.path.slice(0, 2), "use"])[0])
    : undefined;
  if (plugin) {
    const tables = Object.keys(plugin.tables ?? {}).map((name) => `\`${name}\``);
    const from = plugin.listed ? `, from ${plugin.plugin}` : "";
    return {
      token,
      markdown: `**${plugin.id}** (${plugin.kind}${from})\n\n${plugin.description}${tables.length ? `\n\nTables: ${tables.join(", ")}.` : ""}`,
    };
  }
  // A key of the user's own, such as a level in a `map`, is explained by the option that holds it.
  const own = schemaOf(token.path);
  const inherited = own && token.path.length > 2 ? schemaOf(token.path.slice(0, -1))?.description : undefined;
  const markdown = describeSchema({ ...own, description: own?.description ?? inherited });
  return markdown ? { token, markdown: `${headingOf(value, token.path)}\n\n${markdown}` } : undefined;
}

/** Names an option with the keys above it and its plugin, since its description may lean on them. */
function headingOf(audit: unknown, path: Path): string {
  const isInEntry = path.length > 2;
  const keys = path.slice(isInEntry ? 2 : 0).filter((step) => typeof step === "string");
  const [use] = isInEntry ? textsAt(audit, [...path.slice(0, 2), "use"]) : [];
  // The keys are the user's text, and must not be read as Markdown.
  const code = (text: string) => `\`${text.replace(/[`\s]+/g, " ")}\``;
  return `**${code(keys.join("."))}**${isInEntry ? ` in ${code(use ?? String(path[0]))}` : ""}`;
}

/** The name at an offset, and where the audit file defines it. */
export function definitionAt(
  outline: Outline,
  offset: number,
  { schema }: Inspection,
): { from: Token; to: Token } | undefined {
  const from = tokenAt(outline, offset);
  const reference = from && referenceOf(outline.value, from, (path) => schemaAt(schema, outline.value, path));
  if (!reference) return undefined;
  const paths: Path[] =
    reference.to === "entry"
      ? [[reference.section, from.text]]
      : reference.to === "table"
        ? [
            ["datasets", from.text],
            ...(hasTableEnding(from.text) ? [] : [["metrics", from.text.replace(/\.[^.]*$/, "")]]),
          ]
        : reference.to === "column" || reference.to === "value"
          ? [
              ...reference.tables.flatMap((table) =>
                ["recode", "derive"].map((step) => ["datasets", table, step, from.text]),
              ),
              ...(reference.to === "value" ? [["coders", from.text]] : []),
            ]
          : [];
  const to = paths.map((path) => keyToken(outline, path)).find(Boolean);
  return to && { from, to };
}
