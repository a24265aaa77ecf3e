import type { Problems } from "../base/problems.js";
import { replaceAt, toList, valueAt } from "../base/values.js";
import { marked } from "../config/marks.js";
import type { Entry } from "../config/types.js";
import type { Dataset } from "../contract/metric.js";
import type { Factor } from "../contract/table.js";
import { counted, quoted } from "../contract/text.js";
import type { Session } from "../host/session.js";
import type { Sample } from "../results/types.js";
import { pick } from "../tables/column.js";
import type { LoadedDataset } from "./dataset.js";
import {
  AND,
  checkGroupCount,
  findReference,
  groupsOf,
  lookalikeWarnings,
  numericGroupWarnings,
  restrict,
  sizesOf,
} from "./groups.js";
import { applyFilters, firstLine, hasColumn } from "./levels.js";
import type { QuestionSet } from "./question-set.js";

/** The rows of a dataset that one metric asks about. */
export interface Selection {
  dataset: LoadedDataset | QuestionSet;
  rows: number[];
  /** Row for row with `rows`. */
  groups: (Factor & { columns: string[]; reference: number }) | null;
  /** Where the values that the metric names come from. */
  values: Dataset["values"];
  removed: Pick<Sample, "excluded" | "noGroup">;
  /** The exclusions, in words. */
  rules: string[];
  warnings: string[];
}

/** Checks a metric's columns and levels against a dataset, and picks its rows. */
export async function select(
  { problems, source }: Pick<Session, "problems" | "source">,
  entry: Entry<"metric">,
  dataset: LoadedDataset,
  values: Dataset["values"],
): Promise<Selection | undefined> {
  const { table } = dataset;
  const groupOptions = marked(entry, "group");
  const found: boolean[] = [];
  for (const { mark, path, value } of [...groupOptions, ...marked(entry, "column")]) {
    if (mark.role === "column" && mark.of !== undefined) continue;
    const at = [...entry.path, ...path];
    const spare = mark.role === "column" && mark.optional && valueAt(source.value, at) === undefined;
    if (spare && !table.has(value)) replaceAt(entry.options, path, undefined);
    else found.push(await hasColumn(table, value, at, problems));
  }
  const kept = await applyFilters(table, { exclude: entry.settings.exclude }, entry.path, problems);
  const selection: Selection = {
    dataset,
    rows: kept?.rows ?? Array.from({ length: table.size }, (_, row) => row),
    groups: null,
    values,
    removed: { excluded: table.size - (kept?.rows.length ?? table.size), noGroup: 0 },
    rules: [...dataset.rules, ...(kept?.rules ?? [])],
    warnings: [...dataset.warnings],
  };
  // The reference is checked even when another column is wrong, so that both are reported at once.
  const groupsFound = !found.slice(0, groupOptions.length).includes(false);
  const grouped = groupOptions.length === 0 || (groupsFound && (await addGroups(selection, entry, problems)));
  return kept && grouped && !found.includes(false) ? selection : undefined;
}

async function addGroups(selection: Selection, entry: Entry<"metric">, problems: Problems): Promise<boolean> {
  const { table } = selection.dataset;
  const options = marked(entry, "group");
  const columns = options.map(({ value }) => value);
  const whole = groupsOf(table, columns);
  const ungrouped = selection.rows.filter((row) => whole.codes[row]! < 0);
  const rows = ungrouped.length ? selection.rows.filter((row) => whole.codes[row]! >= 0) : selection.rows;
  const factor = restrict(whole, rows);
  const optionPath = ({ path }: { path: readonly (string | number)[] }) => [
    ...entry.path,
    ...path.filter((step) => typeof step === "string"),
  ];
  const counts = await problems.attempt(optionPath(options[0]!), () => {
    checkGroupCount(factor, columns, table.source);
    return true;
  });
  if (!counts) return false;
  const named = marked(entry, "reference");
  const reference = findReference(
    factor,
    named.map(({ value }) => value),
    named[0] ? optionPath(named[0]) : entry.path,
    problems,
  );
  if (reference === undefined) return false;

  if (ungrouped.length) {
    selection.warnings.push(
      `${table.source}: left out ${counted(ungrouped.length, "row")} with a missing value for ${quoted(columns.join(AND))}${firstLine(table, ungrouped)}.`,
    );
  }
  selection.warnings.push(
    ...columns.flatMap((column) => {
      const own = restrict(table.factor(column), rows);
      return [...lookalikeWarnings(own, column), ...numericGroupWarnings(own, column)];
    }),
  );
  selection.rows = rows;
  selection.removed.noGroup = ungrouped.length;
  selection.groups = { ...factor, columns, reference };
  return true;
}

/** What to call one of a dataset's rows in a sentence. `answers` are a provider's about it. */
export function nounOf(
  dataset: Selection["dataset"],
  answers?: { texts: unknown; values: { size: number } },
): string {
  if (!("ids" in dataset)) return dataset.config.noun ?? "row";
  return (
    dataset.config.noun ?? (dataset.texts || answers?.texts || answers?.values.size ? "answer" : "image")
  );
}

/** The selection as a metric sees it, with only the rows that pass `keep`. */
export function datasetOf(
  { dataset, rows: selected, groups, values }: Selection,
  keep: (row: number) => boolean = () => true,
): { dataset: Dataset; rows: number[] } {
  const rows = selected.every(keep) ? selected : selected.filter(keep);
  const table = dataset.table.select(rows);
  const factor = groups && {
    levels: [...groups.levels],
    codes:
      rows.length === selected.length
        ? groups.codes.slice()
        : groups.codes.filter((_, at) => keep(selected[at]!)),
  };
  return {
    rows,
    dataset: {
      name: dataset.name,
      noun: nounOf(dataset),
      table,
      ids: "ids" in dataset ? pick(dataset.ids, rows) : null,
      groups: factor && {
        ...factor,
        columns: [...groups.columns],
        sizes: sizesOf(factor),
        reference: groups.reference,
      },
      pairs: dataset.config.pair ? groupsOf(table, toList(dataset.config.pair)) : null,
      questions: dataset.config.text ? table.cells(dataset.config.text) : null,
      values,
      clusters: dataset.config.cluster ? table.factor(dataset.config.cluster) : null,
    },
  };
}
