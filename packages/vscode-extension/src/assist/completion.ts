import type { Inspection } from "@evenhand/cli/protocol";
import { KnownData, describeColumn } from "./data.js";
import { referenceOf, type Reference } from "./references.js";
import { allows, describeSchema, schemaAt, type Schema } from "./schema.js";
import { asYaml, keysAt, textsAt, parseAtCursor, parseOutline, type Path, type Token } from "./yaml.js";

export interface Suggestion {
  label: string;
  kind: "key" | "choice" | "plugin" | "name" | "column" | "level" | "entry" | "file" | "folder";
  /** The text to insert, in the editor's snippet syntax. */
  snippet: string;
  /** A short description, in plain text. */
  detail?: string;
  /** The full description, in Markdown. */
  documentation?: string;
  /** Whether to open the suggestions again once this one is inserted. */
  continues?: boolean;
}

export interface Completion {
  token: Token;
  suggestions: Suggestion[];
  /** Whether file paths should be suggested too. */
  files: boolean;
}

export const escapeSnippet = (text: string) => text.replace(/[$}\\]/g, "\\$&");

export function complete(text: string, offset: number, inspection: Inspection): Completion | undefined {
  const inTemplate = completePlaceholder(text, offset, inspection);
  if (inTemplate) return inTemplate;
  const typing = parseAtCursor(text, offset);
  if (!typing) return undefined;
  const { value, token } = typing;
  const data = new KnownData(inspection, value);
  const schemaOf = (path: Path) => schemaAt(inspection.schema, value, path);
  const hasColon = /^[ \t]*:/.test(text.slice(token.end));

  const suggestKeys = (path: Path): Suggestion[] => {
    const { properties = {}, required = [] } = schemaOf(path) ?? {};
    const taken = keysAt(value, path);
    return Object.keys(properties)
      .filter((key) => !taken.includes(key) && key !== "$schema")
      .sort((a, b) => Number(required.includes(b)) - Number(required.includes(a)))
      .map((key) => {
        const schema = schemaOf([...path, key]) ?? {};
        const snippet = escapeSnippet(key) + (hasColon ? "" : snippetAfterKey(schema, token.flow));
        return {
          label: key,
          kind: "key",
          snippet,
          detail: required.includes(key) ? "required" : undefined,
          documentation: describeSchema(schema),
          continues: !hasColon,
        };
      });
  };

  const suggestValues = (path: Path): Pick<Completion, "suggestions" | "files"> => {
    const reference = referenceOf(value, { path, at: "value" }, schemaOf);
    const listed = typeof path.at(-1) === "number" ? textsAt(value, path.slice(0, -1)) : [];
    const schema = schemaOf(path) ?? {};
    const examples = [schema.examples].flat().filter((each) => typeof each === "string");
    const choices = (schema.enum ?? (allows(schema, "boolean") ? [true, false] : examples)).map(
      (choice): Suggestion => {
        const plugin =
          path.length === 3 && path[2] === "use" ? data.plugin(String(path[0]), String(choice)) : undefined;
        const snippet = escapeSnippet(typeof choice === "string" ? asYaml(choice) : String(choice));
        return {
          label: String(choice),
          kind: plugin ? "plugin" : "choice",
          snippet,
          detail: plugin?.description,
        };
      },
    );
    return {
      suggestions: [...choices, ...suggestNames(reference, data, value, path)].filter(
        ({ label }) => !listed.includes(label),
      ),
      files: reference?.to === "file" || (reference?.to === "table" && path[2] !== "dataset"),
    };
  };

  if (token.at === "value") {
    const { suggestions, files } = suggestValues(token.path);
    const isItem = typeof token.path.at(-1) === "number" && !token.flow;
    if (isItem) return { token, files, suggestions: [...suggestions, ...suggestKeys(token.path)] };
    if (suggestions.length || files || hasColon) return { token, files, suggestions };
    // A value that may be a mapping, such as a list of words with a label, gets its braces with its first key.
    const keys = suggestKeys(token.path).map((key) => ({
      ...key,
      snippet: `{ ${escapeSnippet(key.label)}${snippetAfterKey(schemaOf([...token.path, key.label]) ?? {}, true).replace(/ $/, " $$0")} }`,
    }));
    return {
      token,
      files,
      suggestions: /^\w*$/.test(token.text) && !/["']/.test(text[token.start] ?? "") ? keys : [],
    };
  }
  const parent = token.path.slice(0, -1);
  const names = suggestNames(referenceOf(value, token, schemaOf), data, value, token.path).map((each) =>
    hasColon ? each : { ...each, snippet: `${each.snippet}: `, continues: true },
  );
  const entries =
    parent.length === 1 && !hasColon && !token.flow ? suggestEntries(String(parent[0]), inspection) : [];
  const suggestions = [...suggestKeys(parent), ...names, ...entries];
  // Alone on a line, an item of a list in brackets looks like a key.
  return suggestions.length || hasColon || typeof parent.at(-1) !== "number"
    ? { token, suggestions, files: false }
    : { token, ...suggestValues(parent) };
}

/** The columns for a `{name}` that is being typed in a template. Undefined anywhere else. */
function completePlaceholder(text: string, offset: number, inspection: Inspection): Completion | undefined {
  const typed = /\{([^{}\r\n]*)$/.exec(text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset))?.[1];
  if (typed === undefined) return undefined;
  const outline = parseOutline(text);
  const start = offset - typed.length;
  const scalar = outline.tokens.find((each) => each.start < start && offset <= each.end);
  if (!scalar) return undefined;
  const { value } = outline;
  const reference = referenceOf(value, scalar, (path) => schemaAt(inspection.schema, value, path));
  if (reference?.to !== "template") return undefined;
  const rest = /^[^{}\r\n]*\}/.exec(text.slice(offset, scalar.end))?.[0] ?? "";
  const read = new KnownData(inspection, value).columns(reference.tables);
  const columns = [
    ...read,
    ...reference.added.filter((name) => !read.some((each) => each.name === name)).map((name) => ({ name })),
  ];
  const quote = text[scalar.start];
  const escapeInScalar = (name: string) =>
    quote === '"' ? JSON.stringify(name).slice(1, -1) : quote === "'" ? name.replaceAll("'", "''") : name;
  return {
    token: { ...scalar, text: typed, start, end: offset + rest.length },
    files: false,
    suggestions: columns.map((column) => ({
      label: column.name,
      kind: "column",
      snippet: escapeSnippet(`${escapeInScalar(column.name)}}`),
      detail: describeColumn(column),
    })),
  };
}

/** The colon, and any brackets, to insert after a new key. */
function snippetAfterKey({ type }: Schema, flow: boolean): string {
  if (type === "object") return flow ? ": { $0 }" : ":\n\t";
  return type === "array" ? ": [$0]" : ": ";
}

function suggestNames(
  reference: Reference | undefined,
  data: KnownData,
  audit: unknown,
  [, self]: Path,
): Suggestion[] {
  const item = (kind: Suggestion["kind"], label: string, detail?: string): Suggestion => ({
    label,
    kind,
    snippet: escapeSnippet(asYaml(label)),
    detail,
  });
  const entries = (section: string) =>
    keysAt(audit, [section]).map((name) =>
      item("name", name, ["use", "file", "from"].flatMap((key) => textsAt(audit, [section, name, key]))[0]),
    );
  switch (reference?.to) {
    case "entry":
      return entries(reference.section);
    case "table":
      return [
        ...entries("datasets"),
        ...keysAt(audit, ["metrics"]).flatMap((metric) =>
          metric === self
            ? []
            : data.tablesOf(metric).map((table) => item("name", `${metric}.${table}`, "a metric's table")),
        ),
      ];
    case "metric's table":
      return data.tablesOf(reference.metric).map((table) => item("name", table));
    case "column":
      return data
        .columns(reference.tables)
        .map((column) => item("column", column.name, describeColumn(column)));
    case "value":
      return data.values(reference.tables).map((each) => item("column", each.name, describeColumn(each)));
    case "level":
      return (data.column(reference.tables, reference.column)?.levels ?? []).map((level) =>
        item("level", level),
      );
    case "cell":
      return data
        .cells(reference.metric, reference.table, reference.column)
        .map((cell) => item("level", cell));
    default:
      return [];
  }
}

/** Snippets of whole entries for a section, with a tab stop at each required key. */
function suggestEntries(section: string, { entries, schema }: Inspection): Suggestion[] {
  const entry = (label: string, use: string | undefined, detail?: string): Suggestion => {
    const required = schemaAt(schema, { [section]: { entry: { use } } }, [section, "entry"])?.required ?? [];
    const keys = section === "datasets" ? ["file"] : [...new Set(required)].filter((key) => key !== "use");
    const lines = [
      ...(use ? [`use: ${escapeSnippet(use)}`] : []),
      ...keys.map((key, at) => `${escapeSnippet(key)}: $${at + 2}`),
    ];
    return {
      label,
      kind: "entry",
      snippet: [`\${1:${escapeSnippet(label)}}:`, ...lines].join("\n\t"),
      detail,
    };
  };
  if (section === "datasets" || section === "gates")
    return [entry(section.slice(0, -1), undefined, `A new ${section.slice(0, -1)}`)];
  return entries
    .filter(({ kind }) => `${kind}s` === section)
    .map(({ id, description }) => entry(id, id, description));
}
