import { toList } from "../base/values.js";
import type { LagConfig } from "../config/types.js";
import { InputError } from "../contract/errors.js";
import { counted, listed, quoted } from "../contract/text.js";
import type { DataTable } from "../tables/table.js";
import { addColumn, type Reshaping } from "./reshape.js";

/** Adds a column that holds the value that `from` had in the same unit, `back` earlier in `time`. Rows keep their order. */
export function lag(
  table: DataTable,
  name: string,
  { from, by, time, back = 1 }: LagConfig,
  context: Reshaping,
): DataTable {
  if (back === 0) throw new InputError("a lag of 0 would only copy the column.", { option: "back" });
  const [values, source] = table.portable(from);
  const times = table.numbers(time);
  const units = toList(by).map((column) => table.factor(column));
  if (context.preview) return addColumn(table, name, values, context);

  const isPlaced = (row: number) => !Number.isNaN(times[row]) && units.every(({ codes }) => codes[row]! >= 0);
  // Rounded, since 0.3 - 0.1 is not quite 0.2.
  const keyOf = (row: number, when: number) =>
    [...units.map(({ codes }) => codes[row]), Number(when.toFixed(9))].join();
  const rowAt = new Map<string, number>();
  for (let row = 0; row < table.size; row++) {
    if (!isPlaced(row)) continue;
    const key = keyOf(row, times[row]!);
    if (rowAt.has(key)) {
      const described = [...toList(by), time].map((column) => `${column} ${quoted(table.cell(column, row))}`);
      throw new InputError(
        `more than one row has ${listed(described)}, so ${quoted(name)} has no one value.`,
        {
          place: table.place(row),
          fix: "Add the columns that tell them apart to the lag's `by`, or `aggregate` them first.",
        },
      );
    }
    rowAt.set(key, row);
  }
  const earlier = Array.from(times, (when, row) =>
    isPlaced(row) ? rowAt.get(keyOf(row, when - back)) : undefined,
  );
  if (earlier.every((row) => row === undefined))
    throw new InputError(`no two rows of one unit are ${Math.abs(back)} apart in ${quoted(time)}.`, {
      fix: "Set `back` in that column's own units, such as 10 for the decade before.",
    });
  if (rowAt.size < table.size)
    context.warn(
      `${context.source}: ${quoted(name)} is empty in ${counted(table.size - rowAt.size, "row")} with no value for ${[...toList(by), time].map(quoted).join(" or ")}.`,
    );
  const cells = earlier.map((row) => (row === undefined ? "" : values[row]!));
  return addColumn(table, name, cells, context, source);
}
