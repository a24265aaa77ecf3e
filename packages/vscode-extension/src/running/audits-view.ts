import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { RESULTS_FILE } from "@evenhand/cli/runs";
import type { Results, RunNote } from "@evenhand/core/results";
import * as vscode from "vscode";
import { findAudits } from "../audit-files.js";
import type { Runner } from "./runner.js";
import { onRunsChanged, listAuditRuns } from "./saved-runs.js";
import { hasNoResult, runDate } from "./wording.js";

export type TreeNode = { audit: vscode.Uri } | { folder: string; note?: RunNote };

/** For each exit code of a run: an icon, its colour, and the same meaning in words. */
const EXIT_STATUSES: Record<number, [icon: string, colour: string, words: string]> = {
  1: ["warning", "list.errorForeground", "partly failed"],
  2: ["warning", "list.errorForeground", "has errors"],
  3: ["error", "testing.iconFailed", "a gate failed"],
  4: ["question", "list.warningForeground", "a gate was inconclusive"],
};

const FAILED = ["error", "list.errorForeground", "failed"] as const;

/** The workspace's audit files, each with its past runs, the command line's included. */
export class AuditsView implements vscode.TreeDataProvider<TreeNode>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly tree = vscode.window.createTreeView<TreeNode>("evenhand.audits", {
    treeDataProvider: this,
    canSelectMany: true,
  });
  private readonly listeners: vscode.Disposable[];

  constructor(private readonly runner: Runner) {
    const refresh = () => this.refresh();
    this.listeners = [
      onRunsChanged(refresh),
      runner.onDidChange(refresh),
      vscode.workspace.onDidChangeWorkspaceFolders(refresh),
      this.tree,
    ];
  }

  refresh(): void {
    this.changed.fire();
  }

  async getChildren(node?: TreeNode): Promise<TreeNode[]> {
    if (!node) return (await findAudits()).map((audit) => ({ audit }));
    return "audit" in node ? listAuditRuns(node.audit) : [];
  }

  async getTreeItem(node: TreeNode): Promise<vscode.TreeItem> {
    if (!("audit" in node)) return runItem(node);
    const { audit } = node;
    const running = this.runner.isRunning(audit);
    const { Expanded, None } = vscode.TreeItemCollapsibleState;
    const hasRuns = (await listAuditRuns(audit)).length > 0;
    return {
      // A row keeps its folded state under one id, and the first run should unfold it.
      id: `${audit.toString()} ${hasRuns}`,
      label: basename(audit.fsPath),
      description: dirname(vscode.workspace.asRelativePath(audit)).replace(/^\.$/, ""),
      collapsibleState: hasRuns ? Expanded : None,
      iconPath: new vscode.ThemeIcon(running ? "sync~spin" : "law"),
      contextValue: running ? "running" : "audit",
      command: { command: "vscode.open", title: "Open", arguments: [audit] },
    };
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
  }
}

async function statusOf(folder: string, exitCode = 0) {
  const hasFailed =
    exitCode === 1 &&
    (await readFile(join(folder, RESULTS_FILE), "utf8")
      .then((text) => hasNoResult(JSON.parse(text) as Results))
      .catch(() => false));
  return hasFailed ? FAILED : EXIT_STATUSES[exitCode];
}

async function runItem({ folder, note }: { folder: string; note?: RunNote }): Promise<vscode.TreeItem> {
  const [icon = "graph", colour, words] = (await statusOf(folder, note?.exitCode)) ?? [];
  return {
    label: runDate(folder, vscode.env.language),
    contextValue: "run",
    description: [words, note?.metrics.join(", ")].filter(Boolean).join(": "),
    iconPath: new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
    command: {
      command: "evenhand.openResults",
      title: "Open Results",
      arguments: [vscode.Uri.file(join(folder, RESULTS_FILE))],
    },
  };
}
