/** The questions that several of New Audit's routes ask. */
import { basename, dirname, relative, sep } from "node:path";
import type { ColumnOutline } from "@evenhand/cli/protocol";
import { TABLE_ENDINGS } from "@evenhand/core/results";
import { describeColumn } from "../assist/data.js";
import { withoutEndings } from "./compose.js";
import type { Columns, Prompts } from "./prompts.js";

const MOST_LIKELY_GROUPS = 12;

export const pathFrom = (folder: string, file: string) => relative(folder, file).split(sep).join("/") || ".";

export const findColumn = (columns: Columns, wanted: RegExp) => columns.find(({ name }) => wanted.test(name));

export const without = (columns: Columns, ...used: (string | undefined)[]) =>
  columns.filter(({ name }) => !used.includes(name));

export async function pickTable(prompts: Prompts, question: string) {
  const file = await prompts.pickFile(TABLE_ENDINGS.join(","), question);
  return { file, folder: dirname(file), columns: await readColumns(prompts, dirname(file), basename(file)) };
}

/** Has the engine read a table's columns, so that they are those that a run will see. */
export async function readColumns(prompts: Prompts, folder: string, file: string): Promise<Columns> {
  const { tables, problems } = await prompts.inspect(
    folder,
    JSON.stringify({ datasets: { table: { file } } }),
  );
  const columns = tables.table ?? tables[file];
  if (columns) return columns;
  const {
    line,
    message = "",
    fix = "",
  } = problems.find((problem) => !problem.message.includes('"metrics"')) ?? {};
  throw new Error(`${file} cannot be read${line && line > 1 ? `, at line ${line}` : ""}: ${message} ${fix}`);
}

/** Asks for a column. Those with the highest `likelihood` are listed first. */
export async function pickColumn(
  prompts: Prompts,
  columns: Columns,
  question: string,
  likelihood: (column: ColumnOutline) => number | boolean = () => 0,
): Promise<ColumnOutline> {
  if (columns.length === 0) throw new Error(`The table has no column left to answer this: ${question}`);
  const items = columns
    .toSorted((a, b) => Number(likelihood(b)) - Number(likelihood(a)))
    .map((column) => ({ label: column.name, description: describeColumn(column), column }));
  return (await prompts.pick(items, question)).column;
}

export async function pickGroup(prompts: Prompts, columns: Columns): Promise<string> {
  const isLikely = ({ levels = [], isUnique }: ColumnOutline) =>
    !isUnique && levels.length > 1 && levels.length <= MOST_LIKELY_GROUPS;
  return (await pickColumn(prompts, columns, "Which column holds the groups to compare?", isLikely)).name;
}

/** A table often has an `id` of its own beside the one that is wanted, so the column is guessed only if no other is likely. */
export async function pickId(prompts: Prompts, columns: Columns, question: string): Promise<string> {
  const likely = columns.filter(({ name }) => /id$|image|photo|picture|file/i.test(name));
  if (likely.length === 1 && findColumn(likely, /^id$/i)) return likely[0]!.name;
  const likelihood = (column: ColumnOutline) =>
    !likely.includes(column) ? 0 : /^id$/i.test(column.name) ? 1 : 2;
  return (await pickColumn(prompts, columns, question, likelihood)).name;
}

export async function pickLevel(
  prompts: Prompts,
  levels: readonly string[],
  question: string,
): Promise<string> {
  const items = levels.map((label) => ({ label }));
  return (await prompts.pick(items, question)).label;
}

export const requireText = (text: string) => (text.trim() ? undefined : "This cannot be empty.");

/** Asks what findings should call the system whose answers are in a file. */
export async function askSystemName(prompts: Prompts, file: string): Promise<string> {
  const isGeneric = (word: string) =>
    /^(labels?|tags?|captions?|replies|answers|texts?|predictions?|results?|outputs?|data|\d*)$/i.test(word);
  const words = withoutEndings(basename(file)).split(/[\s_-]+/);
  const guess = words.filter((word) => !isGeneric(word)).join(" ");
  const name = await prompts.enter({
    prompt: "What is the system called? The findings will use this name.",
    value: guess.charAt(0).toUpperCase() + guess.slice(1),
    validate: requireText,
  });
  return name.trim();
}

/** Asks for the answers to look for in each text, and which of them to count. */
export async function askChoices(prompts: Prompts): Promise<{ choices: string[]; positive: string }> {
  const split = (text: string) => text.split(",").flatMap((each) => each.trim() || []);
  const choices = split(
    await prompts.enter({
      prompt: "Which answers can it give? Put commas between them.",
      value: "yes, no",
      validate(text) {
        const { length } = split(text);
        const isValid = length > 1 && new Set(split(text.toLowerCase())).size === length;
        return isValid ? undefined : "Give two or more answers, all different.";
      },
    }),
  );
  return {
    choices,
    positive: await pickLevel(prompts, choices, "Which answer should be counted for each group?"),
  };
}
