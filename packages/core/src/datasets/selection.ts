import type { Problems } from "../base/problems.js";
import { replaceAt, toList, valueAt } from "../base/values.js";
import { marked } from "../config/marks.js";
import type { Entry } from "../config/types.js";
import type { Dataset, Groups } from "../contract/metric.js";
import type { Factor } from "../contract/table.js";
import { counted, quoted } from "../contract/text.js";
import type { Session } from "../host/session.js";
import type { Sample } from "../results/types.js";
import { once, pick, pickCodes } from "../tables/column.js";
import type { LoadedDataset } from "./dataset.js";
import {
  AND,
  checkGroupCount,
  findReference,
  groupsOf,
  intersect,
  lookalikeWarnings,
  numericGroupWarnings,
  restrict,
  sizesOf,
} from "./groups.js";
import { applyFilters, firstLine, hasColumn } from "./levels.js";
import type { QuestionSet } from "./question-set.js";
import { allRows, filterRows, type Rows } from "./rows.js";

/** The rows of a dataset that one metric asks about. */
export interface Selection {
  dataset: LoadedDataset | QuestionSet;
  rows: Rows;
  /** Row for row with `rows`. `ofAllRows` has the groups of the whole dataset, with the rows that are left out. */
  groups: (Groups & { ofAllRows: Factor }) | null;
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
  const rows = kept?.rows ?? allRows(table.size);
  const selection: Selection = {
    dataset,
    rows,
    groups: null,
    values,
    removed: { excluded: table.size - rows.length, noGroup: 0 },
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
  const factors = columns.map((column) => table.factor(column));
  const ofAllRows = factors.reduce(intersect);
  const { codes } = ofAllRows;
  const rows = codes.includes(-1) ? filterRows(selection.rows, (row) => codes[row]! >= 0) : selection.rows;
  const factor = restrict(ofAllRows, rows);
  const sizes = sizesOf(factor);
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
    { ...factor, sizes },
    named.map(({ value }) => value),
    named[0] ? optionPath(named[0]) : entry.path,
    problems,
  );
  if (reference === undefined) return false;

  if (rows.length < selection.rows.length) {
    const ungrouped = filterRows(selection.rows, (row) => codes[row]! < 0);
    selection.warnings.push(
      `${table.source}: left out ${counted(ungrouped.length, "row")} with a missing value for ${quoted(columns.join(AND))}${firstLine(table, ungrouped)}.`,
    );
  }
  selection.warnings.push(
    ...columns.flatMap((column, at) => {
      const own = columns.length === 1 ? factor : restrict(factors[at]!, rows);
      return [...lookalikeWarnings(own, column), ...numericGroupWarnings(own, column)];
    }),
  );
  selection.removed.noGroup = selection.rows.length - rows.length;
  selection.rows = rows;
  selection.groups = { ...factor, columns, sizes, reference, ofAllRows };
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

/**
 * The selection as a metric sees it, with only the rows that pass `keep`. The metric gets its own copy of the ids and
 * of the groups, each made when it is first read.
 */
export function datasetOf(
  { dataset, rows: selected, groups, values }: Selection,
  keep?: (row: number) => boolean,
): { dataset: Dataset; rows: Rows } {
  const rows = keep ? filterRows(selected, keep) : selected;
  const table = rows.length === dataset.table.size ? dataset.table : dataset.table.select(rows);
  const ownIds = once(() => ("ids" in dataset ? pick(dataset.ids, rows) : null));
  const ownGroups = once((): Groups | null => {
    if (!groups) return null;
    const isWhole = rows === selected;
    const levels = [...groups.levels];
    const codes = isWhole
      ? groups.codes.slice()
      : pickCodes(
          groups.codes,
          filterRows(allRows(selected.length), (at) => keep!(selected[at]!)),
        );
    const sizes = isWhole ? [...groups.sizes] : sizesOf({ levels, codes });
    return { levels, codes, columns: [...groups.columns], sizes, reference: groups.reference };
  });
  return {
    rows,
    dataset: {
      name: dataset.name,
      noun: nounOf(dataset),
      table,
      get ids() {
        return ownIds();
      },
      get groups() {
        return ownGroups();
      },
      pairs: dataset.config.pair ? groupsOf(table, toList(dataset.config.pair)) : null,
      questions: dataset.config.text ? table.cells(dataset.config.text) : null,
      values,
      clusters: dataset.config.cluster ? table.factor(dataset.config.cluster) : null,
    },
  };
}
