import * as vscode from "vscode";
import { parseOutline } from "../assist/yaml.js";
import { AUDIT_SELECTOR, isAudit, rangeOf } from "../audit-files.js";
import type { Runner } from "./runner.js";

export function registerCodeLenses(runner: Runner): vscode.Disposable {
  return vscode.languages.registerCodeLensProvider(AUDIT_SELECTOR, {
    onDidChangeCodeLenses: runner.onDidChange,
    provideCodeLenses(document) {
      if (!isAudit(document)) return [];
      const lens = (range: vscode.Range, title: string, command: string, ...rest: string[]) =>
        new vscode.CodeLens(range, {
          title,
          command: `evenhand.${command}`,
          arguments: [document.uri, ...rest],
        });
      const top = new vscode.Range(0, 0, 0, 0);
      const metrics = parseOutline(document.getText()).tokens.filter(
        ({ at, path }) => at === "key" && path.length === 2 && path[0] === "metrics",
      );
      return [
        runner.isCancelling(document.uri)
          ? lens(top, "$(debug-stop) Stop now", "stopNow")
          : runner.isRunning(document.uri)
            ? lens(top, "$(debug-stop) Cancel run", "cancel")
            : lens(top, "$(play) Run audit", "run"),
        lens(top, "Plan", "plan"),
        lens(top, "Last results", "openResults"),
        ...metrics.flatMap((token) => [
          lens(rangeOf(document, token), "$(play) Run metric", "run", token.text),
          lens(rangeOf(document, token), "Plan", "plan", token.text),
        ]),
      ];
    },
  });
}
