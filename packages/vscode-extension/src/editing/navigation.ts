import { stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import * as vscode from "vscode";
import { findQuickFix } from "../assist/fixes.js";
import { definitionAt, explain } from "../assist/lookup.js";
import { parseOutline } from "../assist/yaml.js";
import { AUDIT_SELECTOR, isAudit, rangeOf } from "../audit-files.js";
import { advisesInstall } from "../running/wording.js";
import type { Inspections } from "./inspections.js";
import { SOURCE } from "./problems.js";

export function registerHovers(inspections: Inspections): vscode.Disposable {
  return vscode.languages.registerHoverProvider(AUDIT_SELECTOR, {
    async provideHover(document, position) {
      const inspection = await inspections.latest(document);
      const found =
        inspection && explain(parseOutline(document.getText()), document.offsetAt(position), inspection);
      return (
        found &&
        new vscode.Hover(
          new vscode.MarkdownString(found.markdown).appendText(found.plain ?? ""),
          rangeOf(document, found.token),
        )
      );
    },
  });
}

export function registerDefinitions(inspections: Inspections): vscode.Disposable {
  return vscode.languages.registerDefinitionProvider(AUDIT_SELECTOR, {
    async provideDefinition(document, position) {
      const inspection = await inspections.latest(document);
      const found =
        inspection && definitionAt(parseOutline(document.getText()), document.offsetAt(position), inspection);
      return (
        found && [
          {
            originSelectionRange: rangeOf(document, found.from),
            targetUri: document.uri,
            targetRange: rangeOf(document, found.to),
          },
        ]
      );
    },
  });
}

/** Any value that names a file is a link, so a plugin's paths are too. */
export function registerLinks(): vscode.Disposable {
  return vscode.languages.registerDocumentLinkProvider(AUDIT_SELECTOR, {
    async provideDocumentLinks(document) {
      if (!isAudit(document)) return [];
      const tokens = parseOutline(document.getText()).tokens.filter(
        ({ at, text, path }) =>
          at === "value" &&
          text !== "" &&
          !/^[\\/]{2}/.test(text) &&
          (/[./]/.test(text) || /^files?$/.test(String(path.at(-1)))),
      );
      const links = tokens.map(async (token) => {
        const uri = vscode.Uri.file(resolve(dirname(document.uri.fsPath), token.text));
        const found = await stat(uri.fsPath).catch(() => undefined);
        const reveal = () =>
          vscode.Uri.parse(`command:revealInExplorer?${encodeURIComponent(JSON.stringify([uri]))}`);
        return found
          ? new vscode.DocumentLink(rangeOf(document, token), found.isDirectory() ? reveal() : uri)
          : [];
      });
      return (await Promise.all(links)).flat();
    },
  });
}

export function registerQuickFixes(): vscode.Disposable {
  const provider: vscode.CodeActionProvider = {
    provideCodeActions(document, _range, { diagnostics }) {
      return diagnostics.flatMap((diagnostic) => {
        if (diagnostic.source !== SOURCE) return [];
        if (advisesInstall(diagnostic.message)) return installAction(document.uri, diagnostic);
        const [, message, fix] = /^([^]*) (Did you mean .*)$/.exec(diagnostic.message) ?? [];
        const found =
          message &&
          findQuickFix(parseOutline(document.getText()), document.offsetAt(diagnostic.range.start), {
            message,
            fix,
          });
        if (!found) return [];
        const edit = new vscode.WorkspaceEdit();
        edit.replace(document.uri, rangeOf(document, found.token), found.replacement);
        return Object.assign(new vscode.CodeAction(found.title, vscode.CodeActionKind.QuickFix), {
          edit,
          diagnostics: [diagnostic],
          isPreferred: true,
        });
      });
    },
  };
  return vscode.languages.registerCodeActionsProvider(AUDIT_SELECTOR, provider, {
    providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
  });
}

/** Not marked as preferred, so that Auto Fix never starts a large download. */
function installAction(audit: vscode.Uri, diagnostic: vscode.Diagnostic): vscode.CodeAction {
  const title = "Install the missing packages";
  return Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), {
    command: { command: "evenhand.install", title, arguments: [audit] },
    diagnostics: [diagnostic],
  });
}
