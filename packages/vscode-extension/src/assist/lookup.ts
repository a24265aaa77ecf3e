import type { Inspection } from "@evenhand/cli/protocol";
import { KnownData, summaryOf } from "./data.js";
import { referenceOf } from "./references.js";
import { describe, schemaAt } from "./schema.js";
import { keySpot, spotAt, textsAt, type Outline, type Path, type Spot } from "./yaml.js";

export interface Explanation {
  spot: Spot;
  markdown?: string;
  /** From the user's data, so never to be read as Markdown. */
  plain?: string;
}

export function explain(outline: Outline, offset: number, inspection: Inspection): Explanation | undefined {
  const spot = spotAt(outline, offset);
  if (!spot) return undefined;
  const { value } = outline;
  const data = new KnownData(inspection, value);
  const schemaOf = (path: Path) => schemaAt(inspection.schema, value, path);
  const reference = referenceOf(value, spot, schemaOf);
  const column = reference?.to === "column" ? data.column(reference.tables, spot.text) : undefined;
  if (column) return { spot, plain: `${column.name}: ${summaryOf(column)}` };
  const columns = reference?.to === "table" || reference?.to === "file" ? data.columns([spot.text]) : [];
  if (columns.length)
    return {
      spot,
      plain: `Columns: ${columns
        .slice(0, 40)
        .map(({ name }) => name)
        .join(", ")}${columns.length > 40 ? ", …" : ""}`,
    };

  const isEntry = spot.path.length === 2 || (spot.path.length === 3 && spot.path[2] === "use");
  const plugin = isEntry
    ? data.plugin(String(spot.path[0]), textsAt(value, [...spot.path.slice(0, 2), "use"])[0])
    : undefined;
  if (plugin) {
    const tables = Object.keys(plugin.tables ?? {}).map((name) => `\`${name}\``);
    const from = plugin.listed ? `, from ${plugin.plugin}` : "";
    return {
      spot,
      markdown: `**${plugin.id}** (${plugin.kind}${from})\n\n${plugin.description}${tables.length ? `\n\nTables: ${tables.join(", ")}.` : ""}`,
    };
  }
  const markdown = describe(schemaOf(spot.path) ?? {});
  return markdown ? { spot, markdown } : undefined;
}

/** The name at an offset, and where the audit file defines it. */
export function definitionAt(
  outline: Outline,
  offset: number,
  { schema }: Inspection,
): { from: Spot; to: Spot } | undefined {
  const from = spotAt(outline, offset);
  const reference = from && referenceOf(outline.value, from, (path) => schemaAt(schema, outline.value, path));
  if (!reference) return undefined;
  const paths: Path[] =
    reference.to === "entry"
      ? [[reference.section, from.text]]
      : reference.to === "table"
        ? [
            ["datasets", from.text],
            ...(/\.(csv|tsv|txt|jsonl?|xlsx)$/i.test(from.text)
              ? []
              : [["metrics", from.text.replace(/\.[^.]*$/, "")]]),
          ]
        : reference.to === "column"
          ? reference.tables.flatMap((table) =>
              ["recode", "derive"].map((step) => ["datasets", table, step, from.text]),
            )
          : [];
  const to = paths.map((path) => keySpot(outline, path)).find(Boolean);
  return to && { from, to };
}
