import type { Column, ResultTable, Row } from "../contract/output.js";
import { labelKey } from "../contract/text.js";
import type { Result, Results } from "../results/types.js";
import { coderMismatch, readCoding } from "./coders.js";
import { both, pairByName, type Both } from "./pairs.js";
import { isLabelTable } from "./sides.js";

/** The numeric columns that identify a row, and are not estimates. */
const SETTINGS = ["floor", "cap", "threshold"];

const hasCategories = ({ tables }: Result, table: string) =>
  tables.coding !== undefined || tables[table]!.columns.some(({ values }) => values === "categories");

export const findEstimate = ({ columns }: ResultTable): Column | undefined =>
  columns.find(({ estimate }) => estimate);

/** The columns before a table's estimate that say what a row is about. */
function keyColumns({ columns }: ResultTable): Column[] {
  return columns
    .slice(
      0,
      Math.max(
        0,
        columns.findIndex(({ estimate }) => estimate),
      ),
    )
    .filter(({ name, type }) => (type === "string" && name !== "description") || SETTINGS.includes(name));
}

/** Whether a table has just each label's gap between groups, which is compared image by image instead. */
export const isPlainLabelTable = (table: ResultTable) =>
  isLabelTable(table) && keyColumns(table).every(({ values }) => values !== undefined);

/** A table's rows, by what they are about. `other` is the same table in the other run. */
export function indexRows(table: ResultTable, other: ResultTable): Map<string, { about: string; row: Row }> {
  if (!findEstimate(table) || isPlainLabelTable(table)) return new Map();
  // A column that only one run has, being of a later release, would match no row.
  const keys = keyColumns(table).filter(({ name }) => other.columns.some((column) => column.name === name));
  const aboutOf = (row: Row, columns: readonly Column[]) =>
    columns
      .flatMap(({ name, type }) =>
        row[name] === null ? [] : type === "string" ? String(row[name]) : `${name} ${row[name]}`,
      )
      .join(", ");
  // A table of one provider may have it under another name in the other run.
  const isSingle = [table, other].every(
    ({ rows }) => new Set(rows.map(({ provider }) => provider)).size <= 1,
  );
  const matched = keys.filter(({ name }) => name !== "provider" || !isSingle);
  return new Map(
    table.rows.map((row) => [labelKey(aboutOf(row, matched)), { about: aboutOf(row, keys), row }]),
  );
}

/** The results that both runs have, each with the tables that can be compared. */
export function matchResults(runs: Both<Results>) {
  const pairs = pairByName(
    both(runs, ({ results }) => results),
    ({ id }) => id,
  );
  const providers = pairByName(
    both(runs, ({ provenance }) => provenance.providers.map(({ name }) => name)),
    String,
  );
  const renamed = providers
    .filter(([before, after]) => before !== after)
    .flatMap((names) =>
      pairByName(
        both(runs, ({ results }, side) =>
          results.filter(({ id, metric }) => id === `${metric}/${names[side]}`),
        ),
        ({ metric }) => metric,
      ),
    );
  return [...new Map([...pairs, ...renamed].map((pair) => [pair[1], pair])).values()]
    .filter(([before, after]) => before.use === after.use)
    .map((pair) => {
      const [before, after] = pair;
      const tables = Object.keys(after.tables).filter(
        (table) =>
          table !== "coefficients" && !after.tables[table]!.perImage && Object.hasOwn(before.tables, table),
      );
      const coded = tables.filter((table) => hasCategories(after, table));
      const mismatch = coded.length
        ? coderMismatch(both(pair, (result, side) => readCoding(runs[side]!, result)))
        : undefined;
      return {
        before,
        after,
        mismatch,
        tables: tables.filter((table) => !mismatch || !coded.includes(table)),
      };
    });
}
