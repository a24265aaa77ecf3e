/** New Audit's questions, as the editor's quick picks and input boxes. */
import { dirname, join } from "node:path";
import * as vscode from "vscode";
import { loadBuiltIns } from "../editing/inspections.js";
import type { Engines } from "../engine/engines.js";
import { inspectDraft, loadAvailable } from "./available.js";
import { copyExample } from "./examples.js";
import type { Choice, Prompts } from "./prompts.js";
import { createAudit, routesFor } from "./routes.js";

const WIZARD = { title: "New Audit", ignoreFocusOut: true };
const SKIPPED_FOLDERS = "**/{node_modules,.*}/**";

/** Asks a few questions, writes the audit beside its data, and gives its file. */
export async function newAudit(
  context: vscode.ExtensionContext,
  engines: Engines,
): Promise<vscode.Uri | undefined> {
  const example = { label: "$(book) From an example", detail: "A working audit, with its data" };
  const choices = loadBuiltIns(engines).then((entries) => [...routesFor(entries), example]);
  const route = await pick(choices, "What should it start from?");
  if (!("ask" in route)) return copyExample(context);
  const prompts: Prompts = {
    pick,
    enter: async ({ validate, ...box }) =>
      answered(await vscode.window.showInputBox({ ...WIZARD, ...box, validateInput: validate })),
    pickFile,
    pickImageFolder,
    // The folder above the workspace is not the extension's to write in.
    folderBeside: (images) =>
      isInWorkspace(images) && !isInWorkspace(dirname(images)) ? images : dirname(images),
    inspect: async (folder, text) =>
      vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: "Reading the data" },
        () => inspectDraft(engines, join(folder, "audit.yaml"), text),
      ),
    loadAvailable: (folder) => loadAvailable(engines, folder),
  };
  return vscode.Uri.file(await createAudit(route, prompts));
}

const isInWorkspace = (path: string) =>
  vscode.workspace.getWorkspaceFolder(vscode.Uri.file(path)) !== undefined;

/** Escape, at any question, cancels the whole wizard. */
function answered<Answer>(answer: Answer | undefined): Answer {
  if (answer === undefined) throw new vscode.CancellationError();
  return answer;
}

async function pick<Item extends Choice>(
  items: readonly Item[] | Promise<readonly Item[]>,
  placeHolder: string,
): Promise<Item> {
  return answered(await vscode.window.showQuickPick(items, { ...WIZARD, placeHolder }));
}

async function pickFile(endings: string, question: string): Promise<string> {
  const found = await vscode.workspace.findFiles(`**/*.{${endings}}`, SKIPPED_FOLDERS, 300);
  const files = found.filter(({ path }) => !/\/(package|package-lock|tsconfig)\.json$/.test(path));
  return pickPath(
    files.map(({ fsPath }) => fsPath),
    { title: question },
  );
}

/** Lists the folders whose subfolders hold images. */
async function pickImageFolder(question: string): Promise<string> {
  const images = await vscode.workspace.findFiles(
    "**/*.{jpg,jpeg,png,webp,JPG,JPEG,PNG}",
    SKIPPED_FOLDERS,
    20_000,
  );
  const folders = new Set(images.map(({ fsPath }) => dirname(dirname(fsPath))));
  return pickPath([...folders].filter(isInWorkspace), {
    title: question,
    canSelectFiles: false,
    canSelectFolders: true,
  });
}

async function pickPath(
  paths: string[],
  dialog: vscode.OpenDialogOptions & { title: string },
): Promise<string> {
  const items = paths
    .map((path) => ({ label: vscode.workspace.asRelativePath(path), path }))
    .sort((a, b) => a.label.localeCompare(b.label));
  const browse = { label: "$(folder-opened) Browse…", path: undefined };
  const listed = items.length ? (await pick([...items, browse], dialog.title)).path : undefined;
  return listed ?? answered((await vscode.window.showOpenDialog(dialog))?.[0]).fsPath;
}
