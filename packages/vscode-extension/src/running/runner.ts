import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import type { EngineEvent, EngineProblem } from "@evenhand/cli/protocol";
import type { Results } from "@evenhand/core/results";
import * as vscode from "vscode";
import { variablesIn, type Variable } from "../engine/catalogue.js";
import { escapeLinks, type Engines } from "../engine/engines.js";
import { startEngine, type Done } from "../engine/process.js";
import { openResults } from "../results/panel.js";
import { Cancellation, type Command } from "./cancellation.js";
import type { Keys } from "./keys.js";
import { confirmCost, offerInstall, offerTrust, showWithProblems } from "./notifications.js";
import { ownFilesOf } from "./own-files.js";
import { statusOf } from "./status.js";
import { offerNewStore, offerRepair } from "./store-recovery.js";
import { Verdicts } from "./verdicts.js";
import { describeFailedGates, describeFailure, findInstallAdvice } from "./wording.js";

type Outcome = Done & { problems: EngineProblem[]; plan?: string };

interface Request {
  command: Command;
  audit: vscode.Uri;
  metric?: string;
  repairStore?: boolean;
}

const PROGRESS_TITLES = { run: "Running", plan: "Planning", install: "Installing packages for" };

/** Runs and plans audits, and installs their packages, one task at a time for each file. */
export class Runner implements vscode.Disposable {
  private readonly running = new Map<string, Cancellation>();
  private readonly verdicts = new Verdicts();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly engines: Engines,
    private readonly keys: Keys,
    private readonly loadVariables: () => Promise<Variable[]>,
  ) {}

  isRunning(audit: vscode.Uri): boolean {
    return this.running.has(audit.toString());
  }

  /** Whether a cancelled run has yet to end. */
  isCancelling(audit: vscode.Uri): boolean {
    return this.running.get(audit.toString())?.isRequested === true;
  }

  /** Stops new calls, and waits for those under way. With no audit, cancels all. */
  cancel(audit?: vscode.Uri): void {
    for (const [key, each] of this.running) if (!audit || key === audit.toString()) each.cancel();
  }

  /** Abandons the calls under way. With no audit, those of all runs. */
  stopNow(audit?: vscode.Uri): void {
    for (const [key, each] of this.running) if (!audit || key === audit.toString()) each.stopNow();
  }

  /** Runs an audit, and returns its results file if one was written. */
  async run(audit: vscode.Uri, metric?: string): Promise<vscode.Uri | undefined> {
    const outcome = await this.execute({ command: "run", audit, metric });
    if (!outcome?.results) return undefined;
    const file = vscode.Uri.file(outcome.results);
    const { coverage, results, gates } = JSON.parse(await readFile(file.fsPath, "utf8")) as Results;
    await this.verdicts.show(await vscode.workspace.openTextDocument(audit), outcome.problems);
    await vscode.commands.executeCommand("setContext", "evenhand.ran", true);
    await openResults(file);
    const failure = describeFailure({ coverage, results });
    const advice = findInstallAdvice(outcome.problems, failure);
    if (advice) void offerInstall(audit, advice);
    if (failure && failure !== advice) void this.showFailure(failure);
    const failedGates = describeFailedGates(gates);
    if (failedGates) void showWithProblems(failedGates);
    return file;
  }

  /** Plans an audit, and returns what a run would send and cost, as text. */
  async plan(audit: vscode.Uri, metric?: string): Promise<string | undefined> {
    const outcome = await this.execute({ command: "plan", audit, metric });
    return (
      outcome?.plan &&
      [...outcome.problems.map(({ message }) => `Warning: ${message}`), outcome.plan].join("\n\n")
    );
  }

  /** Installs the packages that an audit's providers lack, and returns whether they now have them all. */
  async install(audit: vscode.Uri): Promise<boolean> {
    if (!(await this.execute({ command: "install", audit }))) return false;
    await this.verdicts.show(await vscode.workspace.openTextDocument(audit), []);
    return true;
  }

  dispose(): void {
    this.cancel();
    this.verdicts.dispose();
  }

  /** Runs one of the engine's commands. Undefined if it did not do its work, in which case the user has been told why. */
  private async execute(request: Request): Promise<Outcome | undefined> {
    const { command, audit } = request;
    if (!vscode.workspace.isTrusted) return void offerTrust();
    if (this.isRunning(audit))
      return void vscode.window.showInformationMessage(
        escapeLinks(`${basename(audit.fsPath)} is already running.`),
      );
    const cancellation = new Cancellation(command, () => this.changed.fire());
    this.setRunning(audit, cancellation);
    try {
      const document = await vscode.workspace.openTextDocument(audit);
      if (!(await saveOwnFiles(document))) return undefined;
      const outcome = await this.runWithProgress(request, cancellation);
      if (command === "install" ? outcome.exitCode === 0 : (outcome.results ?? outcome.plan)) return outcome;
      if (cancellation.isRequested) return void cancellation.report({ exitedCleanly: true });
      const storeProblem = outcome.problems.find(({ store }) => store === "damaged" || store === "empty");
      if (storeProblem)
        return void this.recoverStore(request, storeProblem).catch((error: unknown) =>
          this.engines.showError(error),
        );
      await this.verdicts.show(document, outcome.problems);
      const errors = outcome.problems.filter(({ severity }) => severity === "error");
      const advice = command !== "install" && findInstallAdvice(errors);
      if (advice) void offerInstall(audit, `The audit cannot run: ${advice}`);
      else if (errors[0]) {
        const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : "";
        void showWithProblems(`The audit cannot run: ${errors[0].message} ${errors[0].fix ?? ""}${more}`);
      } else if (outcome.error) throw new Error(outcome.error);
    } catch (error) {
      if (cancellation.isRequested) cancellation.report({ exitedCleanly: false });
      else void this.engines.showError(error);
    } finally {
      this.setRunning(audit, undefined);
    }
    return undefined;
  }

  /** A repair only plans, so that the user sees what was lost before anything is spent. */
  private async recoverStore(request: Request, problem: EngineProblem): Promise<void> {
    const { command, audit, metric } = request;
    if (problem.store === "empty") {
      if (await offerNewStore(problem))
        await vscode.commands.executeCommand(`evenhand.${command}`, audit, metric);
    } else if (await offerRepair(problem)) {
      await this.execute({ command: "plan", audit, metric, repairStore: true });
    }
  }

  private async runWithProgress(
    { command, audit, metric, repairStore }: Request,
    cancellation: Cancellation,
  ): Promise<Outcome> {
    const launch = await this.engines.trusted(audit);
    const args = [
      command,
      audit.fsPath,
      command === "run" ? "--editor" : "--json",
      ...(metric === undefined ? [] : [`--metric=${metric}`]),
      ...(repairStore ? ["--repair-store"] : []),
    ];
    launch.log(`${launch.script} ${args.join(" ")}`);
    const title = escapeLinks(`${PROGRESS_TITLES[command]} ${metric ?? basename(audit.fsPath)}`);
    return vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title, cancellable: true },
      async (progress, token) => {
        const collected: Omit<Outcome, keyof Done> = { problems: [] };
        let [reportedShare, declined] = [0, false];
        const child = startEngine(launch, args, (event: EngineEvent) => {
          if (event.type === "problem") collected.problems.push(event);
          if (event.type === "plan") collected.plan = event.text;
          if (event.type === "log") launch.log(`${event.source}: ${event.message}`);
          if (event.type === "log" && repairStore && event.source === "store")
            return void vscode.window.showInformationMessage(escapeLinks(event.message));
          if (event.type === "cancel") cancellation.handleEvent(event);
          if (event.type === "confirm") {
            void confirmCost(event).then((yes) => {
              declined = !yes;
              child.reply(yes ? "yes" : "no");
            });
          }
          const status = statusOf(event);
          if (!status) return;
          // The bar only goes forward, so it follows the work that is furthest on.
          const share = Math.max(reportedShare, event.type === "progress" ? status.share! : 0);
          progress.report({
            message: escapeLinks(status.message),
            increment: share > reportedShare ? 100 * (share - reportedShare) : undefined,
          });
          reportedShare = share;
        });
        cancellation.attach(child);
        token.onCancellationRequested(() => cancellation.cancel());
        const done = await child.done;
        return { ...done, ...collected, error: declined ? undefined : done.error };
      },
    );
  }

  private setRunning(audit: vscode.Uri, cancellation: Cancellation | undefined): void {
    if (cancellation) this.running.set(audit.toString(), cancellation);
    else this.running.delete(audit.toString());
    void vscode.commands.executeCommand("setContext", "evenhand.running", this.running.size > 0);
    this.changed.fire();
  }

  private async showFailure(message: string): Promise<void> {
    // The failure is shown even if the engine cannot list its providers.
    const declared = await this.loadVariables().catch(() => []);
    const variables = variablesIn(message, declared);
    if (
      await vscode.window.showWarningMessage(escapeLinks(message), ...(variables.length ? ["Set Key"] : []))
    )
      await this.keys.ask(declared, variables);
  }
}

async function saveOwnFiles(audit: vscode.TextDocument): Promise<boolean> {
  const isOwn = ownFilesOf(audit.uri.fsPath, audit.getText());
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === "file" && isOwn(uri.fsPath),
  );
  return (await Promise.all(unsaved.map(async (document) => document.save()))).every(Boolean);
}
