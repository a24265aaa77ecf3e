import { existsSync } from "node:fs";
import { basename, dirname, extname } from "node:path";
import { findAuditFolder } from "@evenhand/cli/runs";
import * as vscode from "vscode";
import type { Engines } from "../engine/engines.js";
import { render } from "./renderer.js";

const write = (uri: vscode.Uri, text: string) =>
  vscode.workspace.fs.writeFile(uri, new TextEncoder().encode(text));

const defaultFolder = async (results: vscode.Uri) =>
  vscode.Uri.file(await findAuditFolder(dirname(results.fsPath)));

export async function saveText(results: vscode.Uri, name: string, text: string): Promise<void> {
  const kind = extname(name).slice(1);
  const target = await vscode.window.showSaveDialog({
    title: `Save as ${kind.toUpperCase()}`,
    defaultUri: vscode.Uri.joinPath(await defaultFolder(results), basename(name)),
    filters: { [kind.toUpperCase()]: [kind] },
  });
  if (!target) return;
  await write(target, text);
  vscode.window.setStatusBarMessage(`$(check) Saved ${basename(target.fsPath)}`, 5000);
}

export async function exportHtml(engines: Engines, results: vscode.Uri): Promise<void> {
  const { files } = await render(engines, { file: results.fsPath, as: "html" });
  await saveText(results, "report.html", files["report.html"]!);
}

export async function exportTables(engines: Engines, results: vscode.Uri): Promise<void> {
  const [folder] =
    (await vscode.window.showOpenDialog({
      title: "A folder for the tables",
      openLabel: "Export",
      canSelectFiles: false,
      canSelectFolders: true,
      defaultUri: await defaultFolder(results),
    })) ?? [];
  if (!folder) return;
  const files = Object.entries((await render(engines, { file: results.fsPath, as: "csv" })).files).map(
    ([name, text]) => ({ uri: vscode.Uri.joinPath(folder, name), text }),
  );
  const taken = files.filter(({ uri }) => existsSync(uri.fsPath)).map(({ uri }) => basename(uri.fsPath));
  if (
    taken.length &&
    !(await vscode.window.showWarningMessage(
      "Replace these files?",
      { modal: true, detail: taken.slice(0, 20).join("\n") },
      "Replace",
    ))
  )
    return;
  for (const { uri, text } of files) await write(uri, text);
  vscode.window.setStatusBarMessage(`$(check) Saved the tables in ${basename(folder.fsPath)}`, 5000);
}
