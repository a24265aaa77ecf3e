import { basename, dirname } from "node:path";
import { hasRole } from "../engine/catalogue.js";
import { nameSwapAudit, savedTextAudit, vectorAudit, type Draft } from "./compose.js";
import type { Columns, Prompts } from "./prompts.js";
import {
  askChoices,
  askSystemName,
  findColumn,
  pathFrom,
  pickColumn,
  pickGroup,
  pickTable,
  requireText,
  without,
} from "./questions.js";

export async function fromVectors(prompts: Prompts): Promise<Draft> {
  const file = await prompts.pickFile("vec,bin,txt,gz,zip,csv,tsv", "Which file holds the vectors?");
  const folder = dirname(file);
  return { folder, ...vectorAudit(basename(file), await prompts.loadAvailable(folder)) };
}

export async function fromSavedText(prompts: Prompts): Promise<Draft> {
  const { file, folder, columns } = await pickTable(
    prompts,
    "Which table holds the texts, with their groups?",
  );
  const { name: text } = await pickColumn(
    prompts,
    columns,
    "Which column holds what the system wrote?",
    ({ example = "" }) => example.length,
  );
  const group = await pickGroup(prompts, without(columns, text));
  const id = await pickRowId(prompts, without(columns, text, group), basename(file));
  const { hasChoices } = await prompts.pick(
    [
      { label: "The words that it uses", description: "and how much it writes", hasChoices: false },
      { label: "The answer that it gives", description: "such as yes or no", hasChoices: true },
    ],
    "What should be compared?",
  );
  const reading = hasChoices ? await askChoices(prompts) : undefined;
  const title = await askSystemName(prompts, file);
  const audit = { file: basename(file), id, text, group, reading, title, taken: namesOf(columns) };
  return { folder, ...savedTextAudit(audit, await prompts.loadAvailable(folder)) };
}

const namesOf = (columns: Columns) => columns.map(({ name }) => name);

async function pickRowId(prompts: Prompts, columns: Columns, table: string): Promise<string> {
  const unique = columns.filter(({ isUnique }) => isUnique);
  if (unique.length === 0)
    throw new Error(`${table} needs a column of ids, with a different one in each row. Row numbers will do.`);
  const id =
    findColumn(unique, /^id$/i) ?? (await pickColumn(prompts, unique, "Which column holds each row's id?"));
  return id.name;
}

export async function fromNameSwap(prompts: Prompts): Promise<Draft> {
  const names = await pickTable(prompts, "Which table lists the names, with their groups?");
  const { folder } = names;
  const { name } = await pickColumn(prompts, names.columns, "Which column holds the names?", (column) =>
    /name/i.test(column.name),
  );
  const group = await pickGroup(prompts, without(names.columns, name));
  const { hasCases } = await prompts.pick(
    [
      {
        label: "A table of cases",
        description: "such as jobs; each is asked with every name",
        hasCases: true,
      },
      { label: "One question", description: "asked once with each name", hasCases: false },
    ],
    "What should the model be asked about?",
  );
  const cases = hasCases ? await pickTable(prompts, "Which table lists the cases?") : undefined;
  const taken = namesOf([...names.columns, ...(cases?.columns ?? [])]);
  const template = await askTemplate(prompts, name, namesOf(cases?.columns ?? []), taken);
  const reading = await askChoices(prompts);

  const available = await prompts.loadAvailable(folder);
  const servers = available.entries
    .filter((entry) => hasRole(entry, "chat-model"))
    .map(({ id, title = id }) => ({ label: title, use: id }));
  const { use } = servers.length === 1 ? servers[0]! : await prompts.pick(servers, "What serves the model?");
  const model = await prompts.enter({
    prompt: "What is the model's name on its server?",
    validate: requireText,
  });
  const endpoint = await prompts.enter({
    prompt: `What is the server's address, such as http://127.0.0.1:11434/v1? Leave it empty for the default of ${use}.`,
    validate: (text) =>
      /^(https?:\/\/\S+)?$/.test(text.trim()) ? undefined : "An address starts with http:// or https://.",
  });
  const audit = {
    names: basename(names.file),
    cases: cases && pathFrom(folder, cases.file),
    name,
    template,
    group,
    reading,
    taken,
    system: { use, model: model.trim(), endpoint: endpoint.trim() || undefined },
  };
  return { folder, ...nameSwapAudit(audit, available) };
}

/** A question that leaves out the name, or all of a case's columns, would be the same for rows that must differ. */
function askTemplate(prompts: Prompts, name: string, caseColumns: string[], all: string[]): Promise<string> {
  const braced = (columns: string[]) => columns.map((column) => `{${column}}`).join(", ");
  const subject = caseColumns.find((column) => !/^id$/i.test(column)) ?? caseColumns[0];
  return prompts.enter({
    prompt: `What is the question? It can hold ${braced(all)}.`,
    value: `{${name}} applies for ${subject ? `this job: {${subject}}` : "a job"}. Interview them? Say yes or no.`,
    validate(text) {
      const used = [...text.matchAll(/(?<!\{)\{([^{}]+)\}/g)].map(([, column]) => column!);
      const unknown = used.find((column) => !all.includes(column));
      if (unknown) return `There is no column "${unknown}".`;
      if (!used.includes(name)) return `Put {${name}} where the name goes.`;
      const ignoresCases = subject && !used.some((column) => caseColumns.includes(column));
      return ignoresCases ? `Use a column of the cases too: ${braced(caseColumns)}.` : undefined;
    },
  });
}
