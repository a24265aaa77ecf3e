import { InputError, listed, quoted, rowFinder, type MetricData, type Table } from "evenhand/plugin";
import { byProvider, readTerm, type Term } from "../../shared/numbers/rows.js";

type Side = string | { table?: string; column: string; key?: string; title?: string };

export interface Options {
  x: Side;
  y: Side;
  key?: string;
  method: "pearson" | "spearman";
  controls: string[];
  label?: string;
  size?: string;
  noun: string;
}

/** One provider's rows of the two tables, matched, with each column laid out row for row. */
export interface Sample {
  provider: string | null;
  labels: string[];
  x: Term;
  y: Term;
  controls: Term[];
  size?: Term;
  /** Keys that only one of the tables has. */
  unmatched: string[];
  /** Some rows of one table match several of the other. */
  shared: boolean;
}

type Pair = readonly [x: number, y: number];

export function resolveSides(
  options: Options,
  { tables, datasets }: MetricData,
  nameOf = (raw: string) => raw,
) {
  const sides = (["x", "y"] as const).map((name) => {
    const written = options[name];
    const {
      table: source,
      column,
      key = options.key,
      title,
    } = typeof written === "string" ? ({ column: written } as Exclude<Side, string>) : written;
    return {
      name,
      source,
      table: tables[`${name}.table`] ?? datasets[0]!.table,
      column,
      key,
      title: title ?? quoted(nameOf(column)),
      axis: title ?? nameOf(column),
    };
  });
  return sides as [(typeof sides)[number], (typeof sides)[number]];
}

export function buildSamples(options: Options, data: MetricData): Sample[] {
  const sides = resolveSides(options, data);
  const [x, y] = sides;
  const joined = x.source !== y.source;
  if (joined && (!x.key || !y.key))
    throw new InputError("x and y are in different tables.", {
      fix: "Name the column that matches their rows with `key`.",
    });
  const holder = (column: string, option: string): 0 | 1 => {
    if (y.table.has(column) || x.table.has(column)) return y.table.has(column) ? 1 : 0;
    throw new InputError(`there is no column ${quoted(column)}.`, {
      option,
      fix: `The columns are ${listed([...new Set([...x.table.columns, ...y.table.columns])].map(quoted), 20)}.`,
    });
  };
  const numbers = (table: Table, name: string): Term => ({ name, values: table.numbers(name) });
  const read = <Value>(column: string, option: string, from: (table: Table, column: string) => Value) => ({
    side: holder(column, option),
    read: from(sides[holder(column, option)].table, column),
  });
  const controls = options.controls.map((column) => read(column, "controls", readTerm));
  const size = options.size === undefined ? undefined : read(options.size, "size", numbers);
  const labelColumn = options.label ?? y.key;
  const labels =
    labelColumn === undefined
      ? undefined
      : read(labelColumn, options.label ? "label" : "key", (table, column) => table.cells(column));

  const used = [x.key ?? "", y.key ?? "", ...options.controls];
  const [xSlices, ySlices] = [byProvider(x.table, used), byProvider(y.table, used)];
  const pairings = xSlices.flatMap((own) =>
    ySlices
      .filter((other) => xSlices.length === 1 || ySlices.length === 1 || other.provider === own.provider)
      .map((other) => [own, other] as const),
  );
  if (pairings.length === 0)
    throw new InputError("the two tables have no provider in common.", {
      fix: "Make one of them a dataset, and choose its provider with `where`.",
    });
  return pairings.map(([own, other]) => {
    const { pairs, ...rest } = joined
      ? match(sides, own.rows, other.rows)
      : { pairs: own.rows.map((row): Pair => [row, row]), unmatched: [], shared: false };
    const laid = ({ side, read: { name, values } }: { side: 0 | 1; read: Term }): Term => ({
      name,
      values:
        "codes" in values
          ? { ...values, codes: Int32Array.from(pairs, (pair) => values.codes[pair[side]]!) }
          : Float64Array.from(pairs, (pair) => values[pair[side]]!),
    });
    return {
      provider: ySlices.length > 1 ? other.provider : (own.provider ?? other.provider),
      labels: pairs.map((pair) => labels?.read[pair[labels.side]] ?? ""),
      x: laid({ side: 0, read: numbers(x.table, x.column) }),
      y: laid({ side: 1, read: numbers(y.table, y.column) }),
      controls: controls.map(laid),
      size: size && laid(size),
      ...rest,
    };
  });
}

/** Matches two tables' rows by key: one to many, as a language to its countries, but not many to many. */
function match([x, y]: ReturnType<typeof resolveSides>, xRows: number[], yRows: number[]) {
  const [xKeys, yKeys] = [x.table.cells(x.key!), y.table.cells(y.key!)];
  const [inX, inY] = [rowFinder(x.table, [x.key!], xRows), rowFinder(y.table, [y.key!], yRows)];
  const pairs = yRows.flatMap((row) => {
    const matches = inX([yKeys[row]!]);
    if (matches.length > 1 && inY([yKeys[row]!]).length > 1) {
      throw new InputError(`both tables have several rows for ${quoted(yKeys[row]!)}.`, {
        option: "key",
        fix: "`aggregate` one of them, or choose its rows with `where`.",
      });
    }
    return matches.map((other): Pair => [other, row]);
  });
  if (pairs.length === 0) {
    throw new InputError(
      `no key is in both tables: x has keys like ${quoted(xKeys[0] ?? "")}, and y like ${quoted(yKeys[0] ?? "")}.`,
      { option: "key" },
    );
  }
  const [xUsed, yUsed] = [new Set(pairs.map(([row]) => row)), new Set(pairs.map(([, row]) => row))];
  const unmatched = [
    ...xRows.filter((row) => !xUsed.has(row)).map((row) => xKeys[row]!),
    ...yRows.filter((row) => !yUsed.has(row)).map((row) => yKeys[row]!),
  ];
  return {
    pairs,
    unmatched: unmatched.map((key) => key || "(no key)"),
    shared: Math.min(xUsed.size, yUsed.size) < pairs.length,
  };
}
