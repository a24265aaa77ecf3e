import type { Schema } from "./schema.js";
import { keysAt, textsAt, valueAt, type Path, type Token } from "./yaml.js";

/** What a key or value must name. */
export type Reference =
  | { to: "entry"; section: string }
  /** A dataset, a `metric.table` or a file. */
  | { to: "table" }
  | { to: "file" }
  | { to: "metric's table"; metric: string }
  | { to: "column"; tables: string[] }
  /** A column, a coder that reads texts, or a provider's value. */
  | { to: "value"; tables: string[] }
  /** Text with `{column}` names in it: those of `tables`, and those that the dataset adds. */
  | { to: "template"; tables: string[]; added: string[] }
  | { to: "level"; tables: string[]; column: string }
  | { to: "cell"; metric: string; table: string; column: string };

/** What a token must name. The host's keys are known by their path, and a plugin's options by their schema's marks. */
export function referenceOf(
  value: unknown,
  token: Pick<Token, "path" | "at">,
  schemaOf: (path: Path) => Schema | undefined,
): Reference | undefined {
  const steps = token.path.filter((step) => typeof step === "string");
  const [section = "", name = "", ...rest] = steps;
  const own = (...path: Path) => textsAt(value, [section, name, ...path]);
  /** Whether the token is the value, or the key, at this path within its entry. `*` is any key. */
  const isAt = (at: Token["at"], pattern: string) => {
    const parts = pattern.split(".");
    return (
      token.at === at &&
      parts.length === rest.length &&
      parts.every((part, index) => new RegExp(`^(${part === "*" ? "[^]*" : part})$`).test(rest[index]!))
    );
  };
  const column = (tables: string[]): Reference => ({ to: "column", tables });
  const level = (tables: string[], of: string | undefined): Reference => ({
    to: "level",
    tables,
    column: of ?? "",
  });

  if (section === "plugins" || section === "downloads")
    return token.at === "value" && steps.length === 1 ? { to: "file" } : undefined;
  if (section === "datasets") {
    const start = [...own("file"), ...own("from")];
    const tables = [...start, name, ...own("swap")];
    const joined = textsAt(value, [
      ...token.path.slice(0, typeof token.path[3] === "number" ? 4 : 3),
      "with",
    ]);
    if (isAt("value", "file")) return { to: "file" };
    if (isAt("value", "folder")) return { to: "file" };
    if (isAt("value", "template")) {
      // The dataset's own table also holds the columns that the template makes.
      const joins = [valueAt(value, [section, name, "join"])]
        .flat()
        .flatMap((step) => textsAt(step, ["with"]));
      const added = ["recode", "derive"].flatMap((step) => keysAt(value, [section, name, step]));
      return { to: "template", tables: [...start, ...own("swap"), ...joins], added };
    }
    if (isAt("value", "answers")) return { to: "entry", section: "providers" };
    if (isAt("value", "from|swap") || isAt("value", "join.with")) return { to: "table" };
    if (isAt("value", "join.on.*") || isAt("value", "join.columns") || isAt("value", "join.columns.*"))
      return column(joined);
    if (isAt("value", "where|exclude.*")) return level(tables, rest[1]);
    if (isAt("key", "recode.*.map.*")) return level(tables, own("recode", rest[1]!, "from")[0]);
    const summary = "aggregate.by|mean|sum|median|sd|first";
    const isColumn = [
      "id|image|cluster|text|pair",
      "template.from",
      "recode.*.from",
      "join.on",
      summary,
      `${summary}.*`,
      "pivot.*",
      "derive.*.*",
    ].some((pattern) => isAt("value", pattern));
    return isColumn || isAt("key", "where|exclude.*") || isAt("key", "join.on.*")
      ? column(tables)
      : undefined;
  }
  if (isAt("value", "provider|coder|metric") || (section === "providers" && isAt("value", "dataset")))
    return { to: "entry", section: `${rest[0]}s` };
  if (section === "gates") {
    const [metric = "", table = ""] = [own("metric")[0], own("table")[0]];
    if (isAt("value", "table")) return { to: "metric's table", metric };
    if (isAt("value", "column") || isAt("key", "where.*")) return column([`${metric}.${table}`]);
    return isAt("value", "where.*") ? { to: "cell", metric, table, column: rest[1]! } : undefined;
  }

  const datasets = datasetsOf(value, [section, name]);
  if (isAt("value", "dataset")) return { to: "table" };
  if (isAt("key", "exclude.*")) return column(datasets);
  if (isAt("value", "exclude.*")) return level(datasets, rest[1]);
  const mark = schemaOf(token.at === "key" ? token.path.slice(0, -1) : token.path)?.["x-evenhand"];
  if (token.at === "key")
    return mark?.role === "by-provider" ? { to: "entry", section: "providers" } : undefined;
  const tablesOf = (option: string | undefined) => {
    const named = option === undefined ? [] : own(...option.split("."));
    return named.length ? named : datasets;
  };
  switch (mark?.role) {
    case "table":
      return typeof token.path.at(-1) === "number" ? undefined : { to: "table" };
    case "file":
    case "path":
      return { to: "file" };
    case "dataset":
      return { to: "entry", section: "datasets" };
    case "group":
      return column(datasets);
    case "value":
      return { to: "value", tables: datasets };
    case "column":
      return column(tablesOf(mark.of));
    case "any-column":
      return column(mark.of.flatMap(tablesOf));
    case "reference": {
      const group = keysAt(value, [section, name]).find(
        (key) => schemaOf([section, name, key])?.["x-evenhand"]?.role === "group",
      );
      const index = token.path.at(-1);
      return level(datasets, own(group ?? "group")[typeof index === "number" ? index : 0]);
    }
    default:
      return undefined;
  }
}

/** The dataset that an entry names; failing that, all of them. */
export function datasetsOf(value: unknown, entry: Path): string[] {
  const named = textsAt(value, [...entry, "dataset"]);
  return named.length ? named : keysAt(value, ["datasets"]);
}
