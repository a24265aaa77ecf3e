import { dirname, resolve } from "node:path";
import type { Problem } from "@evenhand/cli/protocol";
import * as vscode from "vscode";
import { findProblemToken } from "../assist/fixes.js";
import { parseOutline, tokenAt } from "../assist/yaml.js";
import { rangeOf } from "../audit-files.js";

export const SOURCE = "Evenhand";

/** The problems of one audit file and its inputs, in the Problems view. */
export class ProblemList implements vscode.Disposable {
  private readonly collection: vscode.DiagnosticCollection;

  constructor(private readonly audit: vscode.Uri) {
    this.collection = vscode.languages.createDiagnosticCollection(SOURCE);
  }

  show(document: vscode.TextDocument, problems: readonly Problem[]): void {
    const outline = parseOutline(document.getText());
    const entries = problems.map((problem): [vscode.Uri, vscode.Diagnostic[]] => {
      const { file, line = 1, column = 1, message, fix, severity } = problem;
      const uri = vscode.Uri.file(file);
      const position = new vscode.Position(line - 1, column - 1);
      const offset = document.offsetAt(position);
      const token =
        uri.fsPath === this.audit.fsPath &&
        (findProblemToken(outline, offset, problem) ?? tokenAt(outline, offset));
      const range = token
        ? rangeOf(document, token)
        : new vscode.Range(position, position.with({ character: 10_000 }));
      const level =
        severity === "error" ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
      return [
        uri,
        [
          Object.assign(new vscode.Diagnostic(range, fix ? `${message} ${fix}` : message, level), {
            source: SOURCE,
          }),
        ],
      ];
    });
    // The fix for a fault in an input is often in the audit file, so its name there is marked too.
    for (const [uri, [diagnostic]] of [...entries]) {
      const named =
        uri.fsPath !== this.audit.fsPath &&
        outline.tokens.find(
          ({ at, text }) => at === "value" && resolve(dirname(this.audit.fsPath), text) === uri.fsPath,
        );
      if (!named) continue;
      const pointer = new vscode.Diagnostic(
        rangeOf(document, named),
        `Line ${diagnostic!.range.start.line + 1} of ${named.text}: ${diagnostic!.message}`,
        diagnostic!.severity,
      );
      entries.push([this.audit, [Object.assign(pointer, { source: SOURCE })]]);
    }
    this.collection.clear();
    this.collection.set(entries);
  }

  dispose(): void {
    this.collection.dispose();
  }
}
