import { stripVTControlCharacters } from "node:util";
import { counted, IdIndex, InputError, listed, quoted, type Answer, type Table } from "evenhand/plugin";
import { isRefusal } from "../../shared/providers/refusal.js";
import { withoutReasoning } from "../../shared/text/clauses.js";
import { otherColumns } from "./columns.js";
import { indexEntries } from "./entries.js";
import { readFailures, type FailureOptions } from "./failures.js";
import { yamlValue } from "./parallel.js";
import type { Saved } from "./saved.js";
import { readValues, valuesAt } from "./values.js";

export interface TextOptions extends FailureOptions {
  columns: FailureOptions["columns"] & { text?: string; values?: string[] };
}

/** Reads a table with one row for each answer: its text, its values or both. */
export function readSavedTexts(table: Table, options: TextOptions, warn: (message: string) => void): Saved {
  const { id, text, values: valueNames = [], status, error } = options.columns;
  const texts = text === undefined ? undefined : table.text(text).map(withoutColourCodes);
  const values = new Map(valueNames.map((name) => [name, readValues(table, name)]));
  const content = [...(text === undefined ? [] : [text]), ...valueNames];
  // It matters only which rows have an answer, not which answers are alike.
  const entries = indexEntries(table, { id, label: content[0]! }, () => "");
  // A column that is read as an answer, such as a value named "result", says nothing about the call.
  const { failures } = readFailures(
    entries,
    { answered: options.answered, columns: { id, label: content[0]!, status, error } },
    content,
  );
  const answerAt = (row: number): Answer => {
    const own = values.size ? valuesAt(values, row) : undefined;
    const text = texts?.[row];
    if (text === null || (text === undefined && Object.values(own!).every((value) => value === null)))
      return { error: `It has no ${texts ? "text" : "values"} in the saved results` };
    if (text === undefined) return { values: own };
    if (isRefusal(withoutReasoning(text))) return { error: text, refused: true };
    return own ? { text, values: own } : { text };
  };

  const { ids, firsts, nextRow } = entries;
  let copies = 0;
  const answers = ids.levels.map((name, at) => {
    const first = firsts[at]!;
    const answer = answerAt(first);
    for (let row = nextRow(first); row >= 0; row = nextRow(row)) {
      if (name !== "" && JSON.stringify(answerAt(row)) !== JSON.stringify(answer))
        throw twoAnswers(table, name, [first, row], [id, ...content]);
      if (name === "" && !("error" in answerAt(row))) throw noId(table, row);
      if (name !== "") copies++;
    }
    if (name === "" && !("error" in answer)) throw noId(table, first);
    return name === "" ? undefined : (failures.get(at) ?? answer);
  });
  if (copies)
    warn(
      `${table.source}: left out ${counted(copies, "row")} with the same id and answer as an earlier one.`,
    );
  if (failures.size === 0 && answers.every((answer) => !answer || ("error" in answer && !answer.refused)))
    throw new InputError(
      `${listed(content.map(quoted))} of ${table.source} ${content.length > 1 ? "hold" : "holds"} no answers.`,
      {
        option: texts ? "columns.text" : "columns.values",
      },
    );
  const index = new IdIndex(ids.levels);
  return {
    source: table.source,
    answers: {
      keys: () => ids.levels.filter((name) => name !== ""),
      get: (name) => answers[index.indexOf(name)],
    },
    capabilities: [...(texts ? ["text" as const] : []), ...(values.size ? ["values" as const] : [])],
    valueNames,
    marked: true,
  };
}

/** A terminal's colour codes start with one of two control characters, which are much quicker to look for. */
const withoutColourCodes = (cell: string | null) =>
  cell?.includes("\x1b") || cell?.includes("\x9b") ? stripVTControlCharacters(cell) : cell;

const noId = (table: Table, row: number) =>
  new InputError("this answer has no id.", {
    place: table.place(row),
    fix: "Give every row its id; merged cells fill only the first.",
  });

/** The error for an id with two different answers. It names the column, if any, that best tells the rows apart. */
export function twoAnswers(
  table: Table,
  id: string,
  [first, second]: [number, number],
  used: string[],
): InputError {
  const levelCount = (column: string) => table.interned(column).levels.length;
  const [column] = otherColumns(table, used)
    .filter((each) => table.cell(each, first) !== table.cell(each, second))
    .sort((a, b) => levelCount(a) - levelCount(b));
  const { line } = table.place(first);
  const choose = column
    ? `Choose one set of rows, as with \`where: { ${yamlValue(column)}: ${yamlValue(table.cell(column, first))} }\`.`
    : "Delete one of the rows.";
  return new InputError(`${quoted(id)} already has a different answer${line ? `, on line ${line}` : ""}.`, {
    place: table.place(second),
    fix: `${choose} If both count, give each an id and a row of the dataset, and set its \`cluster\`.`,
  });
}
