import type { Problem } from "@evenhand/cli/protocol";
import * as vscode from "vscode";
import { keyToken, parseOutline } from "../assist/yaml.js";
import { isAudit } from "../audit-files.js";
import { ProblemList } from "../editing/problems.js";
import { onRunsChanged, listAuditRuns } from "./saved-runs.js";

/** What runs leave in the Problems view: each gate's latest verdict, wherever it was run, and faults that only a run finds. */
export class Verdicts implements vscode.Disposable {
  private readonly lists = new Map<string, { list: ProblemList; runProblems: readonly Problem[] }>();
  private readonly listeners = [
    vscode.workspace.onDidChangeTextDocument(
      ({ document, contentChanges }) => contentChanges.length && this.show(document, []),
    ),
    vscode.workspace.onDidOpenTextDocument((document) => this.show(document)),
    onRunsChanged(() => this.showAll()),
  ];

  constructor() {
    this.showAll();
  }

  /** Shows an audit's verdicts. `runProblems` stay until the next edit or run. */
  async show(document: vscode.TextDocument, runProblems?: readonly Problem[]): Promise<void> {
    if (!isAudit(document)) return;
    const { uri } = document;
    const own = this.lists.get(uri.toString()) ?? { list: new ProblemList(uri), runProblems: [] };
    this.lists.set(uri.toString(), own);
    own.runProblems = runProblems ?? own.runProblems;
    const judged = (await listAuditRuns(uri)).reverse().flatMap(({ note }) => note?.gates ?? []);
    const outline = parseOutline(document.getText());
    const verdicts = [...new Map(judged.map((gate) => [gate.name, gate])).values()].flatMap(
      ({ name, verdict, reason }): Problem[] => {
        const token = keyToken(outline, ["gates", name]);
        if (!token || verdict === "pass") return [];
        const { line, character } = document.positionAt(token.start);
        const message = `The gate "${name}" ${verdict === "fail" ? "failed" : "was inconclusive"} in its last run. ${reason}`;
        return [
          {
            severity: verdict === "fail" ? "error" : "warning",
            file: uri.fsPath,
            line: line + 1,
            column: character + 1,
            message,
          },
        ];
      },
    );
    own.list.show(document, []);
    const isNew = ({ file, message }: Problem) =>
      !vscode.languages
        .getDiagnostics(vscode.Uri.file(file))
        .some((shown) => shown.message.startsWith(message));
    own.list.show(document, [...verdicts, ...own.runProblems.filter(isNew)]);
  }

  dispose(): void {
    for (const each of [...this.listeners, ...[...this.lists.values()].map(({ list }) => list)])
      each.dispose();
  }

  private showAll(): void {
    for (const document of vscode.workspace.textDocuments) void this.show(document);
  }
}
