import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { findAuditFolder, IMAGES_FILE } from "@evenhand/cli/runs";
import * as vscode from "vscode";
import type { Engines } from "../engine/engines.js";
import { exportHtml, exportTables, saveText } from "./exports.js";
import type { ImagesReply, PanelMessage, Rendered } from "./messages.js";
import { render } from "./renderer.js";

const VIEW_TYPE = "evenhand.results";

/** Opens results beside the audit, in the group that already shows some if there is one. */
export async function openResults(file: vscode.Uri): Promise<void> {
  const isResults = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputCustom && input.viewType === VIEW_TYPE;
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const viewColumn =
    all.find(({ tabs }) => tabs.some(isResults))?.viewColumn ??
    (activeTabGroup.tabs.length ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
  await vscode.commands.executeCommand("vscode.openWith", file, VIEW_TYPE, { viewColumn, preview: true });
}

/** The results panel. As a custom editor it comes back after a reload. */
export function registerResultsPanel(context: vscode.ExtensionContext, engines: Engines): vscode.Disposable {
  const provider: vscode.CustomReadonlyEditorProvider = {
    openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
    resolveCustomEditor: ({ uri }, panel) => showResults(context, engines, uri, panel),
  };
  return vscode.window.registerCustomEditorProvider(VIEW_TYPE, provider, {
    supportsMultipleEditorsPerDocument: true,
    webviewOptions: { enableFindWidget: true },
  });
}

async function showResults(
  context: vscode.ExtensionContext,
  engines: Engines,
  file: vscode.Uri,
  panel: vscode.WebviewPanel,
): Promise<void> {
  const { webview } = panel;
  const folder = dirname(file.fsPath);
  const closing = new vscode.CancellationTokenSource();
  const watcher = vscode.workspace.createFileSystemWatcher(
    new vscode.RelativePattern(folder, basename(file.fsPath)),
  );
  panel.onDidDispose(() => {
    closing.cancel();
    watcher.dispose();
  });
  const asset = (name: string) => readFile(context.asAbsolutePath(name), "utf8");
  const [base, script, styles] = await Promise.all([
    findAuditFolder(folder),
    asset("panel/host.js"),
    asset("panel/theme.css"),
  ]);
  let roots: string[] = [];
  let previews: Rendered["previews"];

  async function draw() {
    const nonce = randomBytes(18).toString("base64");
    const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; img-src ${webview.cspSource} data:; base-uri 'none'; form-action 'none'`;
    const frame = {
      policy,
      nonce,
      script,
      styles,
      actions: { html: "Export HTML", csv: "Export CSVs" },
    };
    try {
      const rendered = await render(engines, { file: file.fsPath, as: "panel", frame }, closing.token);
      previews = rendered.previews;
      // A results file names its own images. Only a trusted one may reach outside the workspace for them.
      roots = [
        folder,
        ...(vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath),
        ...(vscode.workspace.isTrusted ? rendered.imageFolders : []),
      ];
      webview.options = {
        enableScripts: true,
        localResourceRoots: roots.map((root) => vscode.Uri.file(root)),
      };
      webview.html = rendered.files["report.html"]!;
    } catch (error) {
      if (closing.token.isCancellationRequested) return;
      const { message } = error as Error;
      engines.log.error(message);
      const text = message.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);
      webview.html = `<!doctype html><html lang="en"><meta http-equiv="Content-Security-Policy" content="default-src 'none'"><body><p role="alert">${text}</p></body></html>`;
    }
  }

  async function handleMessage(message: PanelMessage) {
    if (message.type === "save") await saveText(file, message.name, message.text);
    if (message.type === "action")
      await (message.action === "html" ? exportHtml : exportTables)(engines, file);
    if (message.type === "images") {
      const reply: ImagesReply = await readFile(join(folder, IMAGES_FILE), "base64").then(
        (gzip) => ({
          gzip,
          previews,
          base: webview.asWebviewUri(vscode.Uri.file(base)).toString().replace(/\/?$/, "/"),
        }),
        () => ({ error: `This needs the file ${IMAGES_FILE} beside the results.` }),
      );
      await webview.postMessage(reply);
    }
    if (message.type === "open") {
      const image = resolve(base, message.path);
      if (
        roots
          .map((root) => relative(root, image))
          .some((path) => !/^\.\.([\\/]|$)/.test(path) && !isAbsolute(path))
      )
        await vscode.commands.executeCommand(
          "vscode.openWith",
          vscode.Uri.file(image),
          "imagePreview.previewEditor",
          {
            viewColumn:
              panel.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One,
            preview: true,
          },
        );
    }
  }

  webview.onDidReceiveMessage((message: PanelMessage) =>
    handleMessage(message).catch((error) => engines.showError(error)),
  );
  watcher.onDidChange(draw);
  watcher.onDidCreate(draw);
  await draw();
}
