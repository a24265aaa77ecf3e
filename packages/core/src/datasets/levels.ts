import type { Problems } from "../base/problems.js";
import { suggest } from "../base/suggest.js";
import { toList, type Path } from "../base/values.js";
import type { Exclusions } from "../config/types.js";
import type { Factor } from "../contract/table.js";
import { levelKey, listed, quoted } from "../contract/text.js";
import type { DataTable } from "../tables/table.js";
import { allRows, filterRows, type Rows } from "./rows.js";

/** Whether the table has this column, and only one of it. If not, the fault is reported at `path`. */
export async function hasColumn(
  table: DataTable,
  column: string,
  path: Path,
  problems: Problems,
): Promise<boolean> {
  return (await problems.attempt(path, () => table.spelling(column))) !== undefined;
}

/** The index of a level that the audit file names. If there is none, the fault is reported at `path`. */
export function findLevel(
  { levels }: Pick<Factor, "levels">,
  level: string,
  column: string,
  path: Path,
  problems: Problems,
  at: "key" | "value" = "value",
): number | undefined {
  const index = levels.findIndex((each) => levelKey(each) === levelKey(level));
  if (index >= 0) return index;
  return problems.error(
    path,
    `no row has ${quoted(level)} in column ${quoted(column)}.`,
    suggest(level, levels, "values"),
    at,
  );
}

/**
 * The rows that `where` keeps and `exclude` does not remove, with the rules in words. `rows` is null if there is no
 * rule. Undefined if a rule names nothing.
 */
export async function applyFilters(
  table: DataTable,
  filters: { where?: Exclusions; exclude?: Exclusions },
  owner: Path,
  problems: Problems,
): Promise<{ rows: Rows | null; rules: string[] } | undefined> {
  let rows: Rows | null = null;
  const rules: string[] = [];
  let valid = true;
  for (const key of ["where", "exclude"] as const) {
    for (const [column, named] of Object.entries(filters[key] ?? {})) {
      const path = [...owner, key, column];
      if (!(await hasColumn(table, column, path, problems))) {
        valid = false;
        continue;
      }
      const factor = table.factor(column);
      const found = toList(named).map((level, at) =>
        findLevel(factor, level, column, Array.isArray(named) ? [...path, at] : path, problems),
      );
      valid &&= !found.includes(undefined);
      const [isNamed, { codes }] = [new Set(found), factor];
      rows = filterRows(rows ?? allRows(table.size), (row) => isNamed.has(codes[row]) === (key === "where"));
      rules.push(
        `${column} ${key === "where" ? "other than " : ""}${listed(toList(named), 5).replace(/ and (?!.* and )/, " or ")}`,
      );
    }
  }
  if (valid && (rows?.length ?? table.size) === 0) {
    return problems.error(
      [...owner, filters.exclude && Object.keys(filters.exclude).length ? "exclude" : "where"],
      `this excludes every row of ${table.source}.`,
      undefined,
      "key",
    );
  }
  return valid ? { rows, rules } : undefined;
}

export function rowsWhere(size: number, test: (row: number) => boolean): number[] {
  const rows: number[] = [];
  for (let row = 0; row < size; row++) if (test(row)) rows.push(row);
  return rows;
}

/** " (line 7)" or " (first on line 7)", for a warning about these rows. */
export function firstLine(table: DataTable, rows: ArrayLike<number>): string {
  const { line } = table.place(rows[0]!);
  return line ? ` (${rows.length > 1 ? "first on " : ""}line ${line})` : "";
}
