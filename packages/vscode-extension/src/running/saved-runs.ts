import { basename, dirname } from "node:path";
import { listRuns } from "@evenhand/cli/runs";
import * as vscode from "vscode";

export const listAuditRuns = ({ fsPath }: vscode.Uri) => listRuns(dirname(fsPath), basename(fsPath));

/** Calls back soon after audits or runs may have come or gone. A renamed folder is one event, whatever is in it. */
export function onRunsChanged(listener: () => void): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*", false, true);
  let timer: NodeJS.Timeout | undefined;
  const soon = ({ path }: vscode.Uri) => {
    if (/\/(node_modules|\.git)\/|\.(sqlite[\w-]*|part|csv|jpe?g|png)$|\.evenhand\/images/.test(path)) return;
    clearTimeout(timer);
    timer = setTimeout(listener, 400);
  };
  return vscode.Disposable.from(watcher, watcher.onDidCreate(soon), watcher.onDidDelete(soon), {
    dispose: () => clearTimeout(timer),
  });
}
