import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, sep } from "node:path";
import type { ColumnOutline } from "@evenhand/cli/protocol";
import * as vscode from "vscode";
import { describeColumn } from "../assist/data.js";
import { inspect } from "../editing/inspections.js";
import type { Engines } from "../engine/engines.js";
import { loadAvailable } from "./available.js";
import { imageAudit, vectorAudit, type Available } from "./compose.js";
import { copyExample } from "./examples.js";

const TABLES = "csv,tsv,xlsx,json,jsonl";
const VECTORS = "vec,bin,txt,gz,zip,csv,tsv";

/** Asks one question. Escape cancels the whole wizard. */
async function pick<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  placeHolder: string,
): Promise<Item> {
  const chosen = await vscode.window.showQuickPick(items, {
    title: "New Audit",
    placeHolder,
    ignoreFocusOut: true,
  });
  if (!chosen) throw new vscode.CancellationError();
  return chosen;
}

/** Asks a few questions, writes the audit beside its data, and gives its file. */
export async function newAudit(
  context: vscode.ExtensionContext,
  engines: Engines,
): Promise<vscode.Uri | undefined> {
  const { make } = await pick(
    [
      {
        label: "$(table) From a table of images",
        detail: "One row per image, with the groups it belongs to",
        make: () => fromTable(engines),
      },
      {
        label: "$(symbol-text) From a file of word vectors",
        detail: "word2vec, GloVe, fastText or CSV",
        make: () => fromVectors(engines),
      },
      {
        label: "$(book) From an example",
        detail: "A working audit, with its data",
        make: () => copyExample(context),
      },
    ],
    "What should it start from?",
  );
  return make();
}

async function fromVectors(engines: Engines): Promise<vscode.Uri> {
  const file = await pickFile(VECTORS, "Which file holds the vectors?");
  return save(dirname(file), vectorAudit(basename(file), await loadAvailable(engines, dirname(file))));
}

async function fromTable(engines: Engines): Promise<vscode.Uri> {
  const file = await pickFile(TABLES, "Which table lists the images?");
  const [columns, available] = await Promise.all([
    readColumns(engines, file),
    loadAvailable(engines, dirname(file)),
  ]);
  const isGrouping = ({ levels = [] }: ColumnOutline) => levels.length > 1 && levels.length <= 12;
  const group = await pickColumn(
    columns.toSorted((a, b) => Number(isGrouping(b)) - Number(isGrouping(a))),
    "Which column holds the groups to compare?",
  );
  const others = columns.filter(({ name }) => name !== group);
  const use = await pickTagger(available);
  const guessed = others.find(({ example = "" }) =>
    /\.(jpe?g|png|webp|gif|tiff?|avif)$/i.test(example),
  )?.name;
  const image =
    guessed ?? (use ? await pickColumn(others, "Which column holds each image's path or URL?") : undefined);
  const id = use
    ? (findColumn(others, "id") ?? image!)
    : await pickId(
        others.filter(({ name }) => name !== image || !findColumn(others, "id")),
        "Which column holds each image's id?",
      );
  const system = use ? { use } : await pickSavedLabels(engines, file);
  return save(dirname(file), imageAudit({ table: basename(file), id, group, image, system }, available));
}

/** The id of the provider that the user picks. Undefined for labels that are already in a table. */
async function pickTagger({ entries }: Available): Promise<string | undefined> {
  const saved = {
    label: "Labels that I already have",
    description: "a table of image ids and labels",
    use: undefined,
  };
  const taggers = entries
    .filter(({ role }) => role === "tagger")
    .map(({ id, title = id, credentials }) => ({
      label: title,
      description: credentials?.length ? "needs an account" : "",
      use: id,
    }));
  return (await pick([saved, ...taggers], "Which system should be audited?")).use;
}

async function pickSavedLabels(engines: Engines, table: string) {
  const file = await pickFile(TABLES, "Which table holds the labels?");
  const columns = await readColumns(engines, file);
  const id = await pickId(columns, "Which of its columns holds the image's id?");
  const others = columns.filter(({ name }) => name !== id);
  const label = findColumn(others, "label") ?? (await pickColumn(others, "Which holds the label?"));
  const score = others.find(({ name }) => /^(scores?|conf(idence)?s?|prob(ability)?)$/i.test(name))?.name;
  const example = others.find(({ name }) => name === label)!.example ?? "";
  const mark = example.startsWith("[") ? undefined : /[,;|]/.exec(example)?.[0];
  const shapes = [
    { label: `Several labels, with "${mark}" between`, separator: mark },
    { label: "One label", separator: false as const },
  ];
  const separator = mark && (await pick(shapes, `What is "${example.slice(0, 60)}"?`)).separator;
  return {
    file: relative(dirname(table), file).split(sep).join("/"),
    columns: { id, label, ...(score && { score }) },
    separator,
  };
}

/** A table of labels often has an `id` of its own beside the image's, so the column is guessed only if no other is likely. */
async function pickId(columns: readonly ColumnOutline[], question: string): Promise<string> {
  const likely = columns.filter(({ name }) => /id$|image|photo|picture|file/i.test(name));
  if (likely.length === 1 && findColumn(likely, "id")) return likely[0]!.name;
  const rank = (column: ColumnOutline) => (!likely.includes(column) ? 2 : /^id$/i.test(column.name) ? 1 : 0);
  return pickColumn(
    columns.toSorted((a, b) => rank(a) - rank(b)),
    question,
  );
}

const findColumn = (columns: readonly ColumnOutline[], wanted: string) =>
  columns.find(({ name }) => name.toLowerCase() === wanted.toLowerCase())?.name;

async function pickColumn(columns: readonly ColumnOutline[], question: string): Promise<string> {
  return (
    await pick(
      columns.map((column) => ({ label: column.name, description: describeColumn(column) })),
      question,
    )
  ).label;
}

async function pickFile(endings: string, question: string): Promise<string> {
  const found = await vscode.workspace.findFiles(`**/*.{${endings}}`, "**/{node_modules,.*}/**", 300);
  const items = found
    .map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri }))
    .filter(({ label }) => !/(^|\/)(package|package-lock|tsconfig)\.json$/.test(label))
    .sort((a, b) => a.label.localeCompare(b.label));
  const listed = items.length
    ? (await pick([...items, { label: "$(folder-opened) Browse…", uri: undefined }], question)).uri
    : undefined;
  const file = listed ?? (await vscode.window.showOpenDialog({ title: question }))?.[0];
  if (!file) throw new vscode.CancellationError();
  return file.fsPath;
}

/** Has the engine read a table's columns, so that they are those that a run will see. */
async function readColumns(engines: Engines, file: string): Promise<ColumnOutline[]> {
  const name = basename(file);
  const { tables, problems } = await inspect(
    engines.bundled("bin"),
    join(dirname(file), "audit.yaml"),
    JSON.stringify({ datasets: { table: { file: name } } }),
  );
  if (tables.table) return tables.table;
  const {
    line,
    message = "",
    fix = "",
  } = problems.find((problem) => !problem.message.includes('"metrics"')) ?? {};
  throw new Error(`${name} cannot be read${line && line > 1 ? `, at line ${line}` : ""}: ${message} ${fix}`);
}

async function save(folder: string, text: string): Promise<vscode.Uri> {
  let file = join(folder, "audit.yaml");
  for (let copy = 2; existsSync(file); copy++) file = join(folder, `${copy}.audit.yaml`);
  await writeFile(file, text, { flag: "wx" });
  return vscode.Uri.file(file);
}
