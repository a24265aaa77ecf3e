import type { Problems } from "../base/problems.js";
import { suggest } from "../base/suggest.js";
import { toList } from "../base/values.js";
import type { Audit, GateConfig } from "../config/types.js";
import type { Cell, Column } from "../contract/output.js";
import { labelKey, quoted } from "../contract/text.js";
import { lookUp, lookUpAll, type PlannedMetric } from "./metrics.js";

/** Reports the faults in a gate that show before its metric has run. */
export function checkGate(
  name: string,
  gate: GateConfig,
  audit: Audit,
  metrics: readonly PlannedMetric[],
  problems: Problems,
): void {
  const path = ["gates", name];
  if (gate.within[0] >= gate.within[1])
    problems.error([...path, "within"], "the first bound must be below the second.");
  const tables = lookUp(audit.metrics, gate.metric, "metric", [...path, "metric"], problems)?.definition
    .tables;
  const metric = metrics.find((each) => each.name === gate.metric);
  if (tables && findEstimateColumn(name, gate, tables, problems) && metric) {
    const { selections, coders } = metric;
    const known = {
      groups: selections.flatMap(({ groups }) => groups?.levels ?? []),
      categories: coders.every(({ instance }) => instance.categories)
        ? coders.flatMap(({ instance }) => instance.categories!)
        : [],
    };
    for (const { name: column, values } of tables[gate.table]!) {
      if ((values === "groups" || values === "categories") && known[values].length)
        reportUnmatchedValues(
          name,
          column,
          unmatchedValues(gate, column, known[values]),
          known[values],
          problems,
        );
    }
  }
  const providers = metric?.providers;
  const known = providers ? new Map(providers.map((provider) => [provider.name, true])) : audit.providers;
  lookUpAll<unknown>(known, gate.provider, "provider", [...path, "provider"], problems);
}

/** The name of the column that the gate judges. Undefined if the gate does not fit these tables. */
export function findEstimateColumn(
  name: string,
  gate: GateConfig,
  tables: Readonly<Record<string, readonly Column[]>>,
  problems: Problems,
) {
  const at = (...path: string[]) => ["gates", name, ...path];
  if (!Object.hasOwn(tables, gate.table)) {
    return problems.error(
      at("table"),
      `the metric has no table ${quoted(gate.table)}.`,
      suggest(gate.table, Object.keys(tables), "tables"),
    );
  }
  const columns = tables[gate.table]!;
  const names = columns.map((column) => column.name);
  const unknown = Object.keys(gate.where ?? {}).filter((column) => !names.includes(column));
  for (const column of unknown) {
    problems.error(
      at("where", column),
      `the table has no column ${quoted(column)}.`,
      suggest(column, names, "columns"),
      "key",
    );
  }
  const estimate =
    columns.find((column) => column.estimate)?.name ?? names.find((each) => each === gate.column);
  if (estimate === undefined || !names.includes("low") || !names.includes("high")) {
    return problems.error(
      at("table"),
      `the table ${quoted(gate.table)} has no estimate with an interval to judge.`,
      "A gate needs a column marked `estimate`, with `low` and `high` beside it.",
    );
  }
  if (gate.column !== undefined && gate.column !== estimate) {
    return problems.error(
      at("column"),
      `a gate judges the table's main estimate, not ${quoted(gate.column)}.`,
      `Did you mean ${quoted(estimate)}?`,
    );
  }
  return unknown.length ? undefined : estimate;
}

/** Whether a table's cell holds a value that a gate names. Text is compared as labels are. */
export function isSameValue(cell: Cell | undefined, value: string): boolean {
  if (cell === undefined) return false;
  return typeof cell === "number" ? cell === Number(value) : labelKey(String(cell)) === labelKey(value);
}

/** The values that a gate's `where` asks of a column, and that none of these cells holds. */
export function unmatchedValues(
  { where = {} }: GateConfig,
  column: string,
  cells: readonly Cell[],
): string[] {
  const distinct = [...new Set(cells)];
  return toList(Object.hasOwn(where, column) ? where[column] : undefined).filter(
    (value) => !distinct.some((cell) => isSameValue(cell, value)),
  );
}

export function reportUnmatchedValues(
  name: string,
  column: string,
  values: readonly string[],
  cells: readonly Cell[],
  problems: Problems,
  advice = "",
): void {
  for (const value of values) {
    problems.error(
      ["gates", name, "where", column],
      `it matches no row with ${quoted(value)} in column ${quoted(column)}.`,
      `${suggest(value, [...new Set(cells)].map(String), "values")} ${advice}`.trim(),
    );
  }
}

/** The values that a metric's gates name in their `where`, by column. */
export function gatedValues(metric: string, gates: Audit["gates"]): Record<string, string[]> {
  const values = new Map<string, string[]>();
  for (const gate of gates.values()) {
    for (const [column, named] of Object.entries((gate?.metric === metric && gate.where) || {}))
      values.set(column, [...(values.get(column) ?? []), ...toList(named)]);
  }
  return Object.fromEntries(values);
}
