import { join } from "node:path";
import { RESULTS_FILE } from "@evenhand/cli/runs";
import * as vscode from "vscode";
import { chooseAudit, type Target } from "./audit-files.js";
import { registerCompletions } from "./editing/completions.js";
import { Inspections } from "./editing/inspections.js";
import {
  registerDefinitions,
  registerQuickFixes,
  registerHovers,
  registerLinks,
} from "./editing/navigation.js";
import { variablesOf } from "./engine/catalogue.js";
import { Engines } from "./engine/engines.js";
import { copyExample } from "./new-audit/examples.js";
import { openWalkthrough } from "./new-audit/walkthrough.js";
import { newAudit } from "./new-audit/wizard.js";
import { registerResultsPanel, openResults } from "./results/panel.js";
import { AuditsView, type TreeNode } from "./running/audits-view.js";
import { compareRuns } from "./running/compare.js";
import { Keys } from "./running/keys.js";
import { registerCodeLenses } from "./running/lenses.js";
import { offerRun } from "./running/notifications.js";
import { Plans } from "./running/plans.js";
import { Runner } from "./running/runner.js";
import { followRenames, listAuditRuns } from "./running/saved-runs.js";

export function activate(context: vscode.ExtensionContext): void {
  const keys = new Keys(context.secrets);
  const engines = new Engines(context, keys);
  const inspections = new Inspections(engines);
  const loadVariables = async () => variablesOf(await inspections.loadEntries());
  const runner = new Runner(engines, keys, loadVariables);
  const [plans, view] = [new Plans(), new AuditsView(runner)];

  async function openNew(audit: vscode.Uri | undefined) {
    if (!audit) return undefined;
    await vscode.commands.executeCommand("setContext", "evenhand.created", true);
    // Beside a walkthrough, so that its next step stays in sight.
    const beside =
      vscode.window.tabGroups.activeTabGroup.activeTab &&
      !vscode.window.tabGroups.activeTabGroup.activeTab.input;
    await vscode.window.showTextDocument(audit, {
      preview: false,
      viewColumn: beside ? vscode.ViewColumn.Beside : undefined,
    });
    view.refresh();
    return audit;
  }

  /** A menu passes its own context after the target, where a CodeLens passes a metric's name. */
  const onAudit =
    (act: (audit: vscode.Uri, metric?: string) => Promise<unknown>) =>
    async (target: Target, metric: unknown) => {
      const audit = await chooseAudit(target);
      return audit && act(audit, typeof metric === "string" ? metric : undefined);
    };

  const commands: Record<string, (...args: never[]) => unknown> = {
    newAudit: async () => openNew(await newAudit(context, engines)),
    openExample: async (name?: string) => openNew(await copyExample(context, name)),
    run: onAudit((audit, metric) => runner.run(audit, metric)),
    plan: onAudit(async (audit, metric) => {
      const text = await runner.plan(audit, metric);
      if (text) await plans.show(audit, text);
    }),
    install: onAudit(async (audit) => {
      if (!(await runner.install(audit))) return;
      inspections.recheck();
      void offerRun(audit, "The audit's packages are installed.");
    }),
    cancel: (target: Target) => runner.cancel(target instanceof vscode.Uri ? target : target?.audit),
    stopNow: (target: Target) => runner.stopNow(target instanceof vscode.Uri ? target : target?.audit),
    openResults: onAudit(async (file) => {
      if (!/\.ya?ml$/.test(file.path)) return openResults(file);
      const [latest] = await listAuditRuns(file);
      if (latest) return openResults(vscode.Uri.file(join(latest.folder, RESULTS_FILE)));
      void offerRun(file, "This audit has not been run yet.");
    }),
    // The view's own button passes just the focused one of the selected runs.
    compareRuns: (node?: TreeNode) =>
      compareRuns(engines, node && !view.tree.selection.includes(node) ? [node] : view.tree.selection),
    setKey: async () => keys.ask(await loadVariables()),
    removeKey: () => keys.remove(),
    refreshAudits: () => view.refresh(),
    showLog: () => engines.log.show(),
    walkthrough: () => openWalkthrough(context),
  };

  context.subscriptions.push(
    ...[inspections, runner, plans, view],
    ...[registerCompletions, registerHovers, registerDefinitions].map((register) => register(inspections)),
    ...[
      registerLinks(),
      registerQuickFixes(),
      registerCodeLenses(runner),
      registerResultsPanel(context, engines),
    ],
    followRenames(
      () => view.refresh(),
      (error) => void engines.showError(error),
    ),
    context.secrets.onDidChange(() => inspections.recheck()),
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`evenhand.${name}`, async (...args: never[]) => {
        try {
          return await command(...args);
        } catch (error) {
          return void (error instanceof vscode.CancellationError || engines.showError(error));
        }
      }),
    ),
  );
}
