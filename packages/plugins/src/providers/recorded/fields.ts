import { InputError, listed, quoted, type Table } from "evenhand/plugin";

/** The usual names of an object's fields, likeliest first. A pair, or an entry of a map, has `key` and `value`. */
const LABEL_FIELDS = "label labels name description tag class_name className class category key".split(" ");
const SCORE_FIELDS = "score scores confidence conf probability prob value".split(" ");

/**
 * For a column that listed objects, such as a Hugging Face pipeline's `{label, score}`: the columns that `unnest`
 * made of their fields, and the two that hold the label and the score. Undefined if it listed plain values.
 */
export function findFields(
  file: Table,
  unnested: Table,
  column: string,
): { label: string; score?: string; all: string[] } | undefined {
  const all = unnested.columns.filter((name) => name.startsWith(`${column}.`));
  // After plain lists, the column holds their items. After objects, it still holds the lists.
  if (unnested === file || all.length === 0 || !unnested.cells(column).some((cell) => /^[[{(]/.test(cell)))
    return undefined;
  const find = (fields: string[]) =>
    fields.map((field) => `${column}.${field}`).find((name) => unnested.has(name));
  const label = find(LABEL_FIELDS);
  if (label) return { label, score: find(SCORE_FIELDS), all };
  const fields = all.map((name) => quoted(name.slice(column.length + 1)));
  throw new InputError(
    `column ${quoted(column)} of ${file.source} holds a list of objects with no label: their fields are ${listed(fields, 8)}.`,
    { option: "columns.label", fix: 'Name the label\'s field "label", or give each label a row of its own.' },
  );
}
