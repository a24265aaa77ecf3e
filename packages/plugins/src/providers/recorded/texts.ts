import { stripVTControlCharacters } from "node:util";
import { counted, InputError, listed, quoted, type Answer, type Table } from "evenhand/plugin";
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
  const texts =
    text === undefined ? undefined : table.text(text).map((cell) => cell && stripVTControlCharacters(cell));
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
    const own = values.size ? valuesAt(values, row) : {};
    const written = texts?.[row];
    if (texts ? written === null : Object.values(own).every((value) => value === null))
      return { error: `It has no ${texts ? "text" : "values"} in the saved results` };
    if (written && isRefusal(withoutReasoning(written))) return { error: written, refused: true };
    return { ...(texts && { text: written! }), ...(values.size > 0 && { values: own }) };
  };

  const { ids, firsts, nexts } = entries;
  const answers = new Map<string, Answer>();
  let copies = 0;
  ids.levels.forEach((name, at) => {
    const first = firsts[at]!;
    const answer = answerAt(first);
    for (let row = nexts[first]!; row >= 0; row = nexts[row]!) {
      if (name !== "" && JSON.stringify(answerAt(row)) !== JSON.stringify(answer))
        throw twoAnswers(table, name, [first, row], [id, ...content]);
      if (name === "" && !("error" in answerAt(row))) throw noId(table, row);
      if (name !== "") copies++;
    }
    if (name !== "") answers.set(name, failures.get(at) ?? answer);
    else if (!("error" in answer)) throw noId(table, first);
  });
  if (copies)
    warn(
      `${table.source}: left out ${counted(copies, "row")} with the same id and answer as an earlier one.`,
    );
  if (failures.size === 0 && [...answers.values()].every((answer) => "error" in answer && !answer.refused))
    throw new InputError(
      `${listed(content.map(quoted))} of ${table.source} ${content.length > 1 ? "hold" : "holds"} no answers.`,
      {
        option: texts ? "columns.text" : "columns.values",
      },
    );
  return {
    source: table.source,
    answers,
    capabilities: [...(texts ? ["text" as const] : []), ...(values.size ? ["values" as const] : [])],
    valueNames,
    marked: true,
  };
}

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
