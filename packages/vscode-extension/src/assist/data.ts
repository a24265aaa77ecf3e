import type { ColumnOutline, Inspection } from "@evenhand/cli/protocol";
import { datasetsOf } from "./references.js";
import { keysAt, textsAt, valueAt } from "./yaml.js";

export type KnownColumn = ColumnOutline & { description?: string; values?: string };

/** The columns that a dataset's `answers` adds. */
const ANSWER_COLUMNS: KnownColumn[] = [
  { name: "answer", description: "What the provider wrote." },
  { name: "status", description: "Whether the provider answered, refused or failed." },
];

const normaliseName = (name: string) => name.trim().toLowerCase();

const distinctByName = (all: KnownColumn[]) =>
  all.filter(({ name }, at) => all.findIndex((other) => other.name === name) === at);

/** The user's tables, as the engine last saw them, under the names that the text now gives them. */
export class KnownData {
  constructor(
    private readonly inspection: Inspection,
    private readonly audit: unknown,
  ) {}

  plugin(section: string, id: string | undefined) {
    return this.inspection.entries.find((entry) => `${entry.kind}s` === section && entry.id === id);
  }

  tablesOf(metric: string): string[] {
    return Object.keys(this.declaredTables(metric));
  }

  columns(tables: readonly string[]): KnownColumn[] {
    return distinctByName(tables.flatMap((table) => this.columnsOf(table, [])));
  }

  column(tables: readonly string[], name: string): KnownColumn | undefined {
    return this.columns(tables).find((each) => normaliseName(each.name) === normaliseName(name));
  }

  /** What an option with the role `value` can name, in the order in which a run looks it up. */
  values(tables: readonly string[]): KnownColumn[] {
    return distinctByName([...this.columns(tables), ...(this.inspection.values ?? [])]);
  }

  /** What a gate's `where` can match in a column, as far as is known before a run. */
  cells(metric: string, table: string, column: string): readonly string[] {
    const own = (...path: string[]) => textsAt(this.audit, path);
    const { values } = this.column([`${metric}.${table}`], column) ?? {};
    const groups = own("metrics", metric, "group");
    if (values === "groups" && groups.length === 1)
      return this.column(datasetsOf(this.audit, ["metrics", metric]), groups[0]!)?.levels ?? [];
    if (values !== "categories" && values !== "labels") return [];
    const key = values === "labels" ? "label" : "category";
    const section = values === "labels" ? "providers" : "coders";
    return keysAt(this.audit, [section]).flatMap(
      (entry) =>
        this.column(own(section, entry, "file"), own(section, entry, "columns", key)[0] ?? key)?.levels ?? [],
    );
  }

  private declaredTables(metric: string) {
    return this.plugin("metrics", textsAt(this.audit, ["metrics", metric, "use"])[0])?.tables ?? {};
  }

  private columnsOf(table: string, seen: readonly string[]): KnownColumn[] {
    if (seen.includes(table)) return [];
    const [, metric = "", name = ""] = /^(.*)\.([^.]+)$/.exec(table) ?? [];
    const declaredTables = (valueAt(this.declaredTables(metric), [name]) ?? []) as KnownColumn[];
    const read = valueAt(this.inspection.tables, [table]) as KnownColumn[] | undefined;
    const sources = read
      ? []
      : ["file", "from"].flatMap((key) => textsAt(this.audit, ["datasets", table, key]));
    const own = (key: string) => textsAt(this.audit, ["datasets", table, key]);
    return [
      ...declaredTables,
      ...(read ?? []),
      ...[...sources, ...own("swap")].flatMap((source) => this.columnsOf(source, [...seen, table])),
      ...keysAt(this.audit, ["datasets", table, "recode"]).map((name) => ({ name })),
      ...(own("answers").length ? ANSWER_COLUMNS : []),
    ];
  }
}

/** A column's levels, or an example of its values. */
export function describeColumn({ levels, example, description }: KnownColumn): string {
  if (description) return description;
  if (levels?.length)
    return levels.slice(0, 8).join(", ") + (levels.length > 8 ? `, and ${levels.length - 8} more` : "");
  return example ? `such as ${example}` : "";
}
