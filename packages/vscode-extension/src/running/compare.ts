import { basename, dirname } from "node:path";
import * as vscode from "vscode";
import { findAudits } from "../audit-files.js";
import type { Engines } from "../engine/engines.js";
import { startEngine } from "../engine/process.js";
import { openResults } from "../results/panel.js";
import type { TreeNode } from "./audits-view.js";
import { listAuditRuns } from "./saved-runs.js";
import { runDate } from "./wording.js";

/** Compares the two selected runs, or asks for those that are lacking. It runs none of the workspace's code. */
export async function compareRuns(engines: Engines, selected: readonly TreeNode[]): Promise<void> {
  const folders = selected.flatMap((node) => ("folder" in node ? node.folder : []));
  if (folders.length > 2) return void vscode.window.showInformationMessage("Select two runs to compare.");
  while (folders.length < 2) {
    const audits = await findAudits();
    const runs = await Promise.all(
      audits.map(async (audit) =>
        (await listAuditRuns(audit)).map(({ folder, note }) => ({
          label: runDate(folder, vscode.env.language),
          detail: note?.metrics.join(", "),
          description: vscode.workspace.asRelativePath(audit),
          folder,
        })),
      ),
    );
    const others = runs.flat().filter(({ folder }) => !folders.includes(folder));
    if (others.length + folders.length < 2)
      return void vscode.window.showInformationMessage("There are not yet two runs to compare.");
    const chosen = await vscode.window.showQuickPick(others, {
      placeHolder: folders.length ? "With which run?" : "Which run?",
      matchOnDescription: true,
    });
    if (!chosen) return;
    folders.push(chosen.folder);
  }
  // A run's folder is named after its time, so the earlier comes first.
  folders.sort((a, b) => basename(a).localeCompare(basename(b)));
  const launch = { ...engines.bundled("bin"), cwd: dirname(dirname(dirname(folders[1]!))) };
  let problem: string | undefined;
  const { results, error } = await vscode.window.withProgress(
    { location: { viewId: "evenhand.audits" } },
    () =>
      startEngine(
        launch,
        ["diff", ...folders, "--json"],
        (event) => event.type === "problem" && (problem = `${basename(event.file)}: ${event.message}`),
      ).done,
  );
  if (!results) throw new Error(`The runs could not be compared. ${problem ?? error}`);
  await openResults(vscode.Uri.file(results));
}
