import { rm, stat } from "node:fs/promises";
import type { EngineProblem } from "@evenhand/cli/protocol";
import * as vscode from "vscode";
import { escapeLinks } from "../engine/engines.js";

/** Asks whether to repair a damaged store. */
export async function offerRepair({ file, message }: EngineProblem): Promise<boolean> {
  const advice = "Restore it from a backup, or repair it, which keeps every answer that can still be read.";
  const text = escapeLinks(`${vscode.workspace.asRelativePath(file)}: ${message} ${advice}`);
  return (await vscode.window.showErrorMessage(text, "Repair Store")) !== undefined;
}

/** Deletes a store that is an empty file, if the user agrees. Gives whether the user did. */
export async function offerNewStore({ file }: EngineProblem): Promise<boolean> {
  const choice = await vscode.window.showWarningMessage(
    "The store of answers is an empty file.",
    {
      modal: true,
      detail: `Any answers that ${file} held are gone from it. A backup may have them. With a new store, every answer is collected and paid for again.`,
    },
    "Start a New Store",
  );
  if (choice === undefined) return false;
  // A backup may have been restored while the question was open.
  if ((await stat(file).catch(() => undefined))?.size === 0) await rm(file);
  return true;
}
