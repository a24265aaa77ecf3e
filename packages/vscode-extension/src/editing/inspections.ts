import { dirname, join, resolve, sep } from "node:path";
import type { Inspection } from "@evenhand/cli/protocol";
import * as vscode from "vscode";
import { isAudit } from "../audit-files.js";
import type { Entry } from "../engine/catalogue.js";
import type { Engines } from "../engine/engines.js";
import { startEngine, type EngineProcess, type LaunchOptions } from "../engine/process.js";
import { ProblemList } from "./problems.js";

const DEBOUNCE_MS = 350;
const TIMEOUT_MS = 120_000;

interface DocumentState {
  document: vscode.TextDocument;
  problems: ProblemList;
  /** Goes up with each change, so that an answer about older text is dropped. */
  revision: number;
  timer?: NodeJS.Timeout;
  child?: EngineProcess;
  checking?: Promise<void>;
  inspection?: Inspection;
  /** The last error that was shown, so that it is not shown again. */
  lastReportedError?: string;
}

/** Has an engine check an audit file's text. Each check is a new process, so an edited plugin is seen, and a broken one does no harm. */
export async function inspect(
  launch: LaunchOptions,
  file: string,
  text: string,
  { plugins = false, onStart }: { plugins?: boolean; onStart?: (child: EngineProcess) => void } = {},
): Promise<Inspection> {
  let found: Inspection | undefined;
  const child = startEngine(
    launch,
    ["inspect", file, "--stdin", ...(plugins ? [] : ["--no-plugins"])],
    (event) => event.type === "inspection" && (found = event),
    text,
  );
  onStart?.(child);
  const timer = setTimeout(() => {
    launch.log(`The check of ${file} took over ${TIMEOUT_MS / 1000} s, and was ended.`);
    child.kill();
  }, TIMEOUT_MS);
  const { error } = await child.done.finally(() => clearTimeout(timer));
  if (!found)
    throw new Error(`The Evenhand engine could not check this file: ${error ?? "it gave no answer."}`);
  return found;
}

/** Merely opening a file must not run code that the user has not trusted, and an empty window trusts everything. */
export const mayLoadPlugins = (audit: vscode.Uri) =>
  vscode.workspace.isTrusted && vscode.workspace.getWorkspaceFolder(audit) !== undefined;

/** The definitions that the extension's own engine has. */
export async function loadBuiltIns(engines: Engines): Promise<Entry[]> {
  const launch = engines.bundled("bin");
  return (await inspect(launch, join(launch.cwd, "audit.yaml"), "{}")).entries;
}

/** Keeps each open audit file checked, and remembers what the engine last said of it. */
export class Inspections implements vscode.Disposable {
  private readonly watched = new Map<vscode.TextDocument, DocumentState>();
  private readonly listeners: vscode.Disposable[];

  constructor(private readonly engines: Engines) {
    const { workspace } = vscode;
    const files = workspace.createFileSystemWatcher("**/*");
    this.listeners = [
      files,
      ...[files.onDidChange, files.onDidCreate, files.onDidDelete].map((on) =>
        on((uri) => this.fileChanged(uri)),
      ),
      workspace.onDidOpenTextDocument((document) => this.schedule(document, 0)),
      workspace.onDidChangeTextDocument(
        ({ document, contentChanges }) => contentChanges.length && this.schedule(document),
      ),
      workspace.onDidCloseTextDocument((document) => this.forget(document)),
      workspace.onDidGrantWorkspaceTrust(() => this.recheck()),
      workspace.onDidChangeConfiguration(
        (change) => change.affectsConfiguration("evenhand") && this.recheck(),
      ),
    ];
    this.recheck();
  }

  /** A document's latest inspection, which may be of slightly older text. It waits only if there is none yet. */
  async latest(document: vscode.TextDocument): Promise<Inspection | undefined> {
    const watched = this.watched.get(document);
    while (watched && !watched.inspection && (watched.checking ?? watched.timer))
      await (watched.checking ?? new Promise((resolve) => setTimeout(resolve, 50)));
    return watched?.inspection;
  }

  /** The built-in definitions, and those of the open audit files' plugins. */
  async loadEntries(): Promise<Entry[]> {
    const builtIns = await loadBuiltIns(this.engines);
    return [
      ...builtIns,
      ...[...this.watched.values()].flatMap(({ inspection }) => inspection?.entries ?? []),
    ];
  }

  recheck(): void {
    for (const document of vscode.workspace.textDocuments) this.schedule(document, 0);
  }

  dispose(): void {
    for (const document of this.watched.keys()) this.forget(document);
    for (const listener of this.listeners) listener.dispose();
  }

  private fileChanged({ fsPath, path }: vscode.Uri): void {
    if (/\/(\.evenhand|\.git)(\/|$)|\.(ya?ml|log|part|jpe?g|png)$/i.test(path)) return;
    for (const { document, inspection } of this.watched.values()) {
      const folder = dirname(document.uri.fsPath);
      if (
        fsPath.startsWith(folder + sep) ||
        Object.keys(inspection?.tables ?? {}).some((table) => resolve(folder, table) === fsPath)
      )
        this.schedule(document, 1000);
    }
  }

  private schedule(document: vscode.TextDocument, delay = DEBOUNCE_MS): void {
    if (!isAudit(document)) return this.forget(document);
    const watched = this.watched.get(document) ?? {
      document,
      problems: new ProblemList(document.uri),
      revision: 0,
    };
    this.watched.set(document, watched);
    clearTimeout(watched.timer);
    const revision = ++watched.revision;
    watched.timer = setTimeout(() => {
      watched.timer = undefined;
      watched.child?.kill();
      const checking = this.check(watched, revision).finally(
        () => watched.checking === checking && (watched.checking = undefined),
      );
      watched.checking = checking;
    }, delay);
  }

  private async check(watched: DocumentState, revision: number): Promise<void> {
    const { document, problems } = watched;
    const { uri } = document;
    const plugins = mayLoadPlugins(uri);
    try {
      const launch = plugins ? await this.engines.trusted(uri) : this.engines.bundled("bin");
      const found = await inspect(launch, uri.fsPath, document.getText(), {
        plugins,
        onStart: (child) => (watched.child = child),
      });
      const earlier = watched.inspection;
      // Earlier tables are kept, so that completion still works while a typing mistake hides one.
      if (found.parsed || !earlier)
        watched.inspection = { ...found, tables: { ...earlier?.tables, ...found.tables } };
      watched.lastReportedError = undefined;
      if (revision === watched.revision) problems.show(document, found.problems);
    } catch (error) {
      if (revision !== watched.revision) return;
      const { message } = error as Error;
      problems.show(document, [
        { severity: "warning", file: uri.fsPath, message: `This file was not checked. ${message}` },
      ]);
      if (watched.lastReportedError !== message) void this.engines.showError(error);
      watched.lastReportedError = message;
    }
  }

  private forget(document: vscode.TextDocument): void {
    const watched = this.watched.get(document);
    if (!watched) return;
    this.watched.delete(document);
    clearTimeout(watched.timer);
    Object.assign(watched, { revision: NaN, timer: undefined });
    watched.child?.kill();
    watched.problems.dispose();
  }
}
