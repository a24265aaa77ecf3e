/** Puts an audit's own words, or tidied ones, in place of the raw names of groups and categories. */
import type { Column, Result, Results } from "@evenhand/core/results";

/** `referenceRate` and `reference_rate` become "reference rate". */
export const tidyKey = (key: string): string =>
  key.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`).replace(/(?<=\S)_+(?=\S)/g, " ");

/** The audit's name for something, or else its raw name without underscores. */
export function displayName({ names }: Pick<Results, "names">, raw: string): string {
  return names && Object.hasOwn(names, raw)
    ? names[raw]!
    : raw.replace(/(?<=[\p{L}\d])_(?=[\p{L}\d])/gu, " ");
}

/** The audit's name for a table's column, or else its tidied key. */
export const columnHeading = ({ names }: Pick<Results, "names">, key: string): string =>
  names && Object.hasOwn(names, key) ? names[key]! : tidyKey(key);

/** Whether a column holds what a system said, which is always shown as it was said. */
const holdsLabels = ({ values }: Column) =>
  values !== undefined && values !== "groups" && values !== "categories";

/** The values of a column that are shown under another name. */
export function namesInColumn(
  run: Pick<Results, "names">,
  column: Column,
  rows: Result["tables"][string]["rows"],
): [raw: string, shown: string][] {
  if (column.type !== "string" || holdsLabels(column)) return [];
  return [...new Set(rows.map((row) => row[column.name]))].flatMap((raw) =>
    typeof raw === "string" &&
    (column.values || Object.hasOwn(run.names ?? {}, raw)) &&
    displayName(run, raw) !== raw
      ? [[raw, displayName(run, raw)] as [string, string]]
      : [],
  );
}

/** The groups in a result's tables that are shown under another name. */
export function groupNames(
  run: Pick<Results, "names">,
  { tables }: Pick<Result, "tables">,
): [string, string][] {
  const names = Object.values(tables).flatMap(({ columns, rows }) =>
    columns.flatMap((column) => (column.values === "groups" ? namesInColumn(run, column, rows) : [])),
  );
  return [...new Map(names)];
}

/** The names to change in a result's charts and sentences. One that is also a label stays, since it could be either. */
export function namesIn(
  run: Pick<Results, "names">,
  { tables }: Pick<Result, "tables">,
): Map<string, string> {
  const all = Object.values(tables);
  const names = new Map(
    all.flatMap(({ columns, rows }) => columns.flatMap((each) => namesInColumn(run, each, rows))),
  );
  for (const { columns, rows } of all)
    for (const { name } of columns.filter(holdsLabels))
      for (const row of rows) names.delete(String(row[name]));
  return names;
}

/**
 * Renames what a finding quotes, or spells with an underscore. A bare word stays, since a name may not fit its grammar.
 * Warnings and gates keep the raw names, by which the reader finds them in the audit file.
 */
export function withNames(run: Results): Results {
  const results = run.results.map((result) => {
    const names = namesIn(run, result);
    const rename = (text: string) =>
      text.replace(
        /(?<=")[^"]+(?=")|[\p{L}\d]+(?:_[\p{L}\d]+)+/gu,
        (part) =>
          names.get(part) ?? part.replace(/[\p{L}\d]+(?:_[\p{L}\d]+)+/gu, (word) => names.get(word) ?? word),
      );
    return { ...result, findings: result.findings.map(rename) };
  });
  return { ...run, results };
}
