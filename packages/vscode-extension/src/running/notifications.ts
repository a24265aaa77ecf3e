/** The notifications and dialogs of a run, and what their buttons do. */
import type { EngineEvent } from "@evenhand/cli/protocol";
import * as vscode from "vscode";
import { escapeLinks } from "../engine/engines.js";
import { describeCost } from "./wording.js";

export async function showWithProblems(message: string): Promise<void> {
  if (await vscode.window.showErrorMessage(escapeLinks(message), "Show Problems"))
    await vscode.commands.executeCommand("workbench.actions.view.problems");
}

export async function confirmCost(event: Extract<EngineEvent, { type: "confirm" }>): Promise<boolean> {
  const { headline, detail } = describeCost(event);
  return (await vscode.window.showWarningMessage(headline, { modal: true, detail }, "Send")) !== undefined;
}

export async function offerTrust(): Promise<void> {
  const message = "An audit can run programs, so it needs a workspace that you trust.";
  if (await vscode.window.showWarningMessage(message, "Manage Workspace Trust"))
    await vscode.commands.executeCommand("workbench.trust.manage");
}

export async function offerInstall(audit: vscode.Uri, message: string): Promise<void> {
  if (await vscode.window.showWarningMessage(escapeLinks(message), "Install"))
    await vscode.commands.executeCommand("evenhand.install", audit);
}

export async function offerRun(audit: vscode.Uri, message: string): Promise<void> {
  if (await vscode.window.showInformationMessage(escapeLinks(message), "Run Audit"))
    await vscode.commands.executeCommand("evenhand.run", audit);
}
