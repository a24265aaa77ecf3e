import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { readRunNote } from "@evenhand/cli/runs";
import * as vscode from "vscode";

export const AUDIT_GLOB = "**/{audit,*.audit}.{yaml,yml}";
export const AUDIT_SELECTOR: vscode.DocumentSelector = { scheme: "file", pattern: AUDIT_GLOB };

const IGNORED_FOLDERS = /\/(node_modules|\.github|\.git)\//;

/** GitHub's workflows and Kubernetes' policies are often called audit.yaml too. */
const isAuditFile = (uri: vscode.Uri, text: string) =>
  !IGNORED_FOLDERS.test(uri.path) && (/^metrics:/m.test(text) || !/^(apiVersion|jobs):/m.test(text));

export const isAudit = (document: vscode.TextDocument) =>
  vscode.languages.match(AUDIT_SELECTOR, document) > 0 && isAuditFile(document.uri, document.getText());

export async function findAudits(): Promise<vscode.Uri[]> {
  const found = await vscode.workspace.findFiles(AUDIT_GLOB, "**/{node_modules,.git}/**", 500);
  const textOf = (uri: vscode.Uri) =>
    vscode.workspace.fs.readFile(uri).then(
      (bytes) => new TextDecoder().decode(bytes),
      () => "",
    );
  const texts = await Promise.all(found.map(textOf));
  return found.filter((uri, at) => isAuditFile(uri, texts[at]!)).sort((a, b) => a.path.localeCompare(b.path));
}

/** The argument that a menu passes to a command: a file, or a row of the Audits view. */
export type Target = vscode.Uri | { audit: vscode.Uri } | undefined;

/** The audit that a command is for: its target, that of the active results or file, the only one, or the user's pick. */
export async function chooseAudit(target: Target): Promise<vscode.Uri | undefined> {
  if (target instanceof vscode.Uri) return target;
  if (target?.audit) return target.audit;
  const shown = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const note =
    shown instanceof vscode.TabInputCustom ? await readRunNote(dirname(shown.uri.fsPath)) : undefined;
  if (note && existsSync(note.audit)) return vscode.Uri.file(note.audit);
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const seen = [activeTextEditor, ...visibleTextEditors].find((editor) => editor && isAudit(editor.document));
  if (seen) return seen.document.uri;
  const audits = await findAudits();
  if (audits.length === 1) return audits[0];
  if (audits.length)
    return (
      await vscode.window.showQuickPick(
        audits.map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri })),
        { placeHolder: "Which audit?" },
      )
    )?.uri;
  void vscode.window
    .showInformationMessage("There is no audit.yaml here yet.", "New Audit")
    .then((choice) => choice && vscode.commands.executeCommand("evenhand.newAudit"));
  return undefined;
}

export const rangeOf = (document: vscode.TextDocument, { start, end }: { start: number; end: number }) =>
  new vscode.Range(document.positionAt(start), document.positionAt(end));
