import { InputError, labelKey, levelKey, listed, quoted, type Table } from "evenhand/plugin";
import type { Entries } from "./entries.js";

const SEPARATORS = [",", ";", "|", "\n", "\t"];

/** Refuses cells that look like unsplit lists. Read as one label, "suit, tie" would undercount both. */
export function refuseUnsplitLists(
  { table, ids }: Entries,
  column: string,
  names: readonly (string | null)[],
): void {
  const distinct = names.filter((name) => name !== null);
  for (const separator of SEPARATORS) {
    const joined = distinct.filter((name) => name.includes(separator));
    if (joined.length === 0) continue;
    const piecesOf = (name: string) => new Set(name.split(separator).map(labelKey));
    const uses = new Map<string, number>();
    for (const name of distinct)
      for (const piece of piecesOf(name)) uses.set(piece, (uses.get(piece) ?? 0) + 1);
    // The items of a list turn up in other cells too. The synonyms in a name like "bow tie, bowtie" do not.
    const lists = joined.filter((name) => [...piecesOf(name)].some((piece) => uses.get(piece)! > 1));
    const everyRow = joined.length > distinct.length / 2 && ids.levels.length === table.size;
    if (lists.length * 2 <= joined.length && !everyRow) continue;
    const example = lists[0] ?? joined[0]!;
    throw new InputError(`${quoted(example)} looks like a list of labels.`, {
      place: table.place(table.cells(column).indexOf(example)),
      fix: `Set \`separator: ${quoted(separator)}\` on the provider, or \`separator: false\` if each cell is one label.`,
    });
  }
}

/** `label`, `label.1`, `label.2`: a table with one column per label, of which only one is read. */
export function warnOfSiblingColumns(
  { columns, source }: Table,
  column: string,
  warn: (message: string) => void,
): void {
  const stem = (name: string) => levelKey(name).replace(/[\s._-]*\d+$/, "");
  const siblings = columns.filter(
    (name) => stem(name) === stem(column) && levelKey(name) !== levelKey(column),
  );
  if (siblings.length === 0) return;
  warn(
    `${source}: only the column ${quoted(column)} was read, not ${listed(siblings.map(quoted), 3)}. ` +
      "If those hold further labels of the same system, every count is too low: give each label a row of its own.",
  );
}
