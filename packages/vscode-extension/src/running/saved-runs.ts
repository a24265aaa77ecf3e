import { basename, dirname } from "node:path";
import { listRuns, recordRename } from "@evenhand/cli/runs";
import * as vscode from "vscode";
import { AUDIT_GLOB } from "../audit-files.js";

export const listAuditRuns = ({ fsPath }: vscode.Uri) => listRuns(dirname(fsPath), basename(fsPath));

/** Keeps an audit's runs with it when it is renamed within its folder, by the editor or by another program. */
export function followRenames(onDone: () => void, onError: (error: unknown) => void): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(AUDIT_GLOB, false, true, true);
  // One rename raises both events, and they must not write the same note at once.
  let queue = Promise.resolve();
  const record = (audit: vscode.Uri, formerName?: string) =>
    (queue = queue.then(() => recordRename(audit.fsPath, formerName)).then(onDone, onError));
  return vscode.Disposable.from(
    watcher,
    watcher.onDidCreate((audit) => record(audit)),
    vscode.workspace.onDidRenameFiles(({ files }) => {
      for (const { oldUri, newUri } of files)
        if (/\.ya?ml$/.test(newUri.path) && dirname(oldUri.fsPath) === dirname(newUri.fsPath))
          void record(newUri, basename(oldUri.fsPath));
    }),
  );
}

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
