import { mean, median, sampleStandardDeviation, sum } from "simple-statistics";
import { isObject, toList } from "../base/values.js";
import type { Aggregation, ColumnChoice, Derivation, JoinConfig, PivotConfig } from "../config/types.js";
import { InputError, type Place } from "../contract/errors.js";
import { rowFinder } from "../contract/keys.js";
import { counted, levelKey, listed, quoted } from "../contract/text.js";
import type { CellSource } from "../tables/column.js";
import { DataTable, numberCell } from "../tables/table.js";

/** The dataset that a step belongs to. A `preview` has its columns but not yet its rows. */
export interface Reshaping {
  source: string;
  origin: Place;
  preview: boolean;
  warn: (message: string) => void;
}

type Columns = [name: string, cells: readonly string[], source?: CellSource][];

/** A column, a list of columns, or a map of new name to column, as pairs of name and column. */
export function pairsOf(choice: ColumnChoice | undefined): [string, string][] {
  return isObject(choice) ? Object.entries(choice) : toList(choice).map((column) => [column, column]);
}

function build(columns: Columns, { source, origin }: Reshaping, fix: string): DataTable {
  const twice = columns.filter(
    ([name], at) => columns.findIndex(([other]) => levelKey(other) === levelKey(name)) < at,
  );
  if (twice.length)
    throw new InputError(
      `there would be two columns named ${listed(
        twice.map(([name]) => quoted(name)),
        5,
      )}.`,
      { fix },
    );
  return DataTable.computed(source, origin, columns);
}

const carried = (table: DataTable, keys: readonly string[] = []): Columns =>
  table.columns.map((name) =>
    keys.includes(name) ? [name, table.cells(name), table.sourceOf(name)] : [name, ...table.portable(name)],
  );

export function addColumn(
  table: DataTable,
  name: string,
  cells: readonly string[],
  context: Reshaping,
  source?: CellSource,
): DataTable {
  return build([...carried(table), [name, cells, source]], context, "Give it another name.");
}

/** Adds columns of `other` to each row. No row is lost or repeated: one with no match gets empty cells. */
export function join(table: DataTable, other: DataTable, config: JoinConfig, context: Reshaping): DataTable {
  const pairs = pairsOf(config.on);
  const [own, theirs] = [
    pairs.map(([name]) => table.spelling(name)),
    pairs.map(([, name]) => other.spelling(name)),
  ];
  const find = rowFinder(other, theirs);
  const cells = own.map((column) => table.cells(column));
  const unmatched: string[] = [];
  const matches = Array.from({ length: table.size }, (_, row) => {
    const key = cells.map((column) => column[row]!);
    const [first, second] = find(key);
    if (first === undefined) unmatched.push(quoted(key.join(", ")));
    if (second === undefined || context.preview) return first;
    throw new InputError(`${other.source} has more than one row for ${quoted(key.join(", "))}.`, {
      fix: other.has("provider")
        ? "It has one per provider: make it a dataset with `where` or `pivot`, and join that."
        : "Add the columns that tell them apart to `on`, or `aggregate` it first.",
    });
  });
  if (unmatched.length === table.size && !context.preview) {
    throw new InputError(
      `no row has a match in ${other.source}, which has keys like ${quoted(other.cells(theirs[0]!)[0] ?? "")}.`,
      { fix: "Check `on`." },
    );
  }
  if (unmatched.length) {
    context.warn(
      `${context.source}: ${other.source} has no match for ${counted(unmatched.length, "row")} of ${table.size}: ${listed([...new Set(unmatched)], 6)}.`,
    );
  }
  const added = pairsOf(config.columns ?? other.columns.filter((name) => !theirs.includes(name))).map(
    ([name, column]): Columns[number] => {
      const [values, source] = other.portable(column);
      return [name, matches.map((row) => (row === undefined ? "" : values[row]!)), source];
    },
  );
  return build(
    [...carried(table, own), ...added],
    context,
    "Choose the columns to add with `columns`, as a list or as `new name: column`.",
  );
}

/** The rows that share their values in these columns, in order of first appearance. */
function groupRows(
  table: DataTable,
  by: readonly string[],
  context: Reshaping,
): { keys: Columns; groups: number[][] } {
  const factors = by.map((column) => table.factor(column));
  const groups = new Map<string, number[]>();
  let lost = 0;
  for (let row = 0; row < table.size; row++) {
    const codes = factors.map((factor) => factor.codes[row]!);
    if (codes.includes(-1)) lost++;
    else (groups.get(codes.join()) ?? groups.set(codes.join(), []).get(codes.join())!).push(row);
  }
  if (lost)
    context.warn(
      `${context.source}: left out ${counted(lost, "row")} with no value for ${listed(by.map(quoted))}.`,
    );
  by.forEach((column, at) => {
    const { levels, codes } = factors[at]!;
    const cells = table.cells(column);
    const row = codes.findIndex((code, each) => code >= 0 && cells[each] !== levels[code]);
    if (row >= 0)
      context.warn(
        `${context.source}: spellings that differ only in case or spacing count as one in ${quoted(column)}, such as ${quoted(cells[row]!)} and ${quoted(levels[codes[row]!]!)}.`,
      );
  });
  const members = [...groups.values()];
  const keys = factors.map(({ levels, codes }, at): Columns[number] => [
    table.spelling(by[at]!),
    members.map(([row]) => levels[codes[row!]!]!),
  ]);
  return { keys, groups: members };
}

const SUMMARIES = {
  mean,
  sum,
  median,
  sd: (values: number[]) => (values.length > 1 ? sampleStandardDeviation(values) : NaN),
};

/** One row per group. Missing values are skipped, and a group with none but those gets an empty cell. */
export function aggregate(table: DataTable, config: Aggregation, context: Reshaping): DataTable {
  const { keys, groups } = groupRows(table, toList(config.by), context);
  const used = [...toList(config.by), ...pairsOf(config.first).map(([, column]) => column)].map(levelKey);
  if (table.has("provider") && !used.includes("provider") && table.factor("provider").levels.length > 1) {
    context.warn(
      `${context.source}: \`aggregate\` pools the rows of several providers. To keep them apart, add \`provider\` to \`by\`.`,
    );
  }
  const summaries = (Object.keys(SUMMARIES) as (keyof typeof SUMMARIES)[]).flatMap((kind) =>
    pairsOf(config[kind]).map(([name, column]): Columns[number] => {
      const numbers = table.numbers(column);
      const present = groups.map((rows) =>
        rows.map((row) => numbers[row]!).filter((value) => !Number.isNaN(value)),
      );
      return [name, present.map((values) => numberCell(values.length ? SUMMARIES[kind](values) : NaN))];
    }),
  );
  const firsts = pairsOf(config.first).map(([name, column]): Columns[number] => {
    const [cells, source] = table.portable(column);
    return [name, groups.map((rows) => rows.map((row) => cells[row]!).find(Boolean) ?? ""), source];
  });
  const counts: Columns = config.count ? [[config.count, groups.map(({ length }) => String(length))]] : [];
  return build(
    [...keys, ...firsts, ...summaries, ...counts],
    context,
    "Give one another name, as in `sd: { spread: score }`.",
  );
}

/** One row per group, and one column per level of `names`. */
export function pivot(table: DataTable, { by, names, values }: PivotConfig, context: Reshaping): DataTable {
  const { keys, groups } = groupRows(table, toList(by), context);
  const { levels, codes } = table.factor(names);
  const [cells, source] = table.portable(values);
  const unnamed = codes.filter((code) => code < 0).length;
  if (unnamed)
    context.warn(
      `${context.source}: left out ${counted(unnamed, "row")} with no value for ${quoted(names)}.`,
    );
  const columns = levels.map((level, code): Columns[number] => [
    level,
    groups.map((rows, at) => {
      const [row, second] = rows.filter((each) => codes[each] === code);
      if (second === undefined) return row === undefined ? "" : cells[row]!;
      const key = keys.map(([, column]) => column[at]).join(", ");
      throw new InputError(`${quoted(key)} has more than one row for ${quoted(level)}.`, {
        fix: "`aggregate` them, or add a column to `by`.",
      });
    }),
    source,
  ]);
  return build([...keys, ...columns], context, "Rename that level with `recode`.");
}

export function derive(
  table: DataTable,
  name: string,
  { difference, ratio }: Derivation,
  context: Reshaping,
): DataTable {
  const [first, second] = (difference ?? ratio)!.map((column) => table.numbers(column)) as [
    Float64Array,
    Float64Array,
  ];
  const zeros = ratio ? second.filter((value, row) => value === 0 && !Number.isNaN(first[row])).length : 0;
  if (zeros)
    context.warn(
      `${context.source}: ${quoted(name)} is empty in ${counted(zeros, "row")}, where ${quoted(ratio![1])} is zero.`,
    );
  const cells = Array.from(first, (value, row) =>
    numberCell(ratio ? value / second[row]! : value - second[row]!),
  );
  return addColumn(table, name, cells, context);
}
