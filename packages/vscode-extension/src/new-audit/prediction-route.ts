import { basename } from "node:path";
import type { ColumnOutline } from "@evenhand/cli/protocol";
import { predictionAudit, type Draft } from "./compose.js";
import type { Prompts } from "./prompts.js";
import { askSystemName, pickColumn, pickGroup, pickLevel, pickTable, without } from "./questions.js";

/** With more predicted classes than this that the truth lacks, the column is probably the wrong one. */
const MOST_CLASSES_TO_MATCH = 6;

const isNumber = (text: string) => text.trim() !== "" && Number.isFinite(Number(text));

export async function fromPredictions(prompts: Prompts): Promise<Draft> {
  const { file, folder, columns } = await pickTable(prompts, "Which table holds the predictions?");
  const truth = await pickColumn(
    prompts,
    columns.filter(({ levels = [] }) => levels.length > 1),
    "Which column holds the true outcome?",
    ({ name, levels = [] }) => Number(/tru|actual|outcome|label/i.test(name)) + Number(levels.length === 2),
  );
  const prediction = await pickColumn(
    prompts,
    without(columns, truth.name),
    "Which column holds the prediction, as a class or a score?",
    ({ name }) => /pred|score|prob|decision/i.test(name),
  );
  const group = await pickGroup(prompts, without(columns, truth.name, prediction.name));
  const classes = truth.levels!;
  const positive = await pickLevel(
    prompts,
    classes.toSorted((a, b) => Number(/^(1|true|yes)$/i.test(b)) - Number(/^(1|true|yes)$/i.test(a))),
    `Which value of ${truth.name} is the system meant to flag?`,
  );
  const reading = isScore(prediction, classes)
    ? { threshold: await askThreshold(prompts, prediction) }
    : { classes: await matchClasses(prompts, prediction, truth) };
  const audit = {
    file: basename(file),
    truth: truth.name,
    prediction: prediction.name,
    group,
    positive,
    ...reading,
    title: await askSystemName(prompts, file),
    taken: columns.map(({ name }) => name),
  };
  return { folder, ...predictionAudit(audit, await prompts.loadAvailable(folder)) };
}

/** Numbers are a score unless they are whole, and no more than there are classes. */
function isScore({ levels }: ColumnOutline, classes: readonly string[]): boolean {
  if (!levels) return true;
  const numbers = levels
    .map((level) => level.replace(",", "."))
    .filter(isNumber)
    .map(Number);
  return numbers.length > classes.length || !numbers.every(Number.isInteger);
}

async function askThreshold(prompts: Prompts, { name, example }: ColumnOutline): Promise<number> {
  const typed = await prompts.enter({
    prompt: `${name} is a score, such as ${example}. At or above what score is a case flagged?`,
    validate: (text) => (isNumber(text) ? undefined : "Give a number, such as 0.5."),
  });
  return Number(typed);
}

/** The true class that each predicted class stands for. Undefined if they have the same names. */
async function matchClasses(prompts: Prompts, prediction: ColumnOutline, truth: ColumnOutline) {
  const [predicted, classes] = [prediction.levels!, truth.levels!];
  const unknown = predicted.filter(
    (level) => !classes.some((each) => each.toLowerCase() === level.toLowerCase()),
  );
  const lacksAClass = predicted.length - unknown.length < classes.length;
  if (unknown.length === 0 || unknown.length > MOST_CLASSES_TO_MATCH || !lacksAClass) return undefined;
  const matches: [string, string][] = [];
  // One shared name may be chance, as when 1 and 2 stand for 0 and 1, so two classes are both asked about.
  for (const level of predicted.length === 2 ? predicted : unknown) {
    const question = `Which value of ${truth.name} does "${level}" in ${prediction.name} stand for?`;
    matches.push([level, await pickLevel(prompts, classes, question)]);
  }
  return Object.fromEntries(matches);
}
