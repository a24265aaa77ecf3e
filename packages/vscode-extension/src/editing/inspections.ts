import { dirname, join, resolve, sep } from "node:path";
import type { Inspection } from "@evenhand/cli/protocol";
import * as vscode from "vscode";
import { isAudit } from "../audit-files.js";
import type { Entry } from "../engine/catalogue.js";
import type { Engines } from "../engine/engines.js";
import { start, type Child, type Launch } from "../engine/process.js";
import { ProblemList } from "./problems.js";

const PAUSE_MS = 350;
const PATIENCE_MS = 120_000;

interface Watched {
  document: vscode.TextDocument;
  problems: ProblemList;
  /** Goes up with each change, so that an answer about older text is dropped. */
  round: number;
  timer?: NodeJS.Timeout;
  child?: Child;
  checking?: Promise<void>;
  known?: Inspection;
  /** The last failure that the user was told of. */
  told?: string;
}

/** Asks an engine about some text. Each check is a new process, so an edited plugin is seen, and a broken one does no harm. */
export async function inspect(
  launch: Launch,
  file: string,
  text: string,
  { plugins = false, onStart }: { plugins?: boolean; onStart?: (child: Child) => void } = {},
): Promise<Inspection> {
  let found: Inspection | undefined;
  const child = start(
    launch,
    ["inspect", file, "--stdin", ...(plugins ? [] : ["--no-plugins"])],
    (event) => event.type === "inspection" && (found = event),
    text,
  );
  onStart?.(child);
  const timer = setTimeout(() => {
    launch.log(`The check of ${file} took over ${PATIENCE_MS / 1000} s, and was ended.`);
    child.kill();
  }, PATIENCE_MS);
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
  private readonly watched = new Map<vscode.TextDocument, Watched>();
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

  /** The last answer, which may be for slightly older text. Only the first is waited for. */
  async of(document: vscode.TextDocument): Promise<Inspection | undefined> {
    const watched = this.watched.get(document);
    while (watched && !watched.known && (watched.checking ?? watched.timer))
      await (watched.checking ?? new Promise((resolve) => setTimeout(resolve, 50)));
    return watched?.known;
  }

  /** The built-in definitions, and those of the open audit files' plugins. */
  async loadEntries(): Promise<Entry[]> {
    const builtIns = await loadBuiltIns(this.engines);
    return [...builtIns, ...[...this.watched.values()].flatMap(({ known }) => known?.entries ?? [])];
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
    for (const { document, known } of this.watched.values()) {
      const folder = dirname(document.uri.fsPath);
      if (
        fsPath.startsWith(folder + sep) ||
        Object.keys(known?.tables ?? {}).some((table) => resolve(folder, table) === fsPath)
      )
        this.schedule(document, 1000);
    }
  }

  private schedule(document: vscode.TextDocument, delay = PAUSE_MS): void {
    if (!isAudit(document)) return this.forget(document);
    const watched = this.watched.get(document) ?? {
      document,
      problems: new ProblemList(document.uri),
      round: 0,
    };
    this.watched.set(document, watched);
    clearTimeout(watched.timer);
    const round = ++watched.round;
    watched.timer = setTimeout(() => {
      watched.timer = undefined;
      watched.child?.kill();
      const checking = this.check(watched, round).finally(
        () => watched.checking === checking && (watched.checking = undefined),
      );
      watched.checking = checking;
    }, delay);
  }

  private async check(watched: Watched, round: number): Promise<void> {
    const { document, problems } = watched;
    const { uri } = document;
    const plugins = mayLoadPlugins(uri);
    try {
      const launch = plugins ? await this.engines.trusted(uri) : this.engines.bundled("bin");
      const found = await inspect(launch, uri.fsPath, document.getText(), {
        plugins,
        onStart: (child) => (watched.child = child),
      });
      const earlier = watched.known;
      // A table that a slip has hidden for a moment is still worth completing from.
      if (found.parsed || !earlier)
        watched.known = { ...found, tables: { ...earlier?.tables, ...found.tables } };
      watched.told = undefined;
      if (round === watched.round) problems.show(document, found.problems);
    } catch (error) {
      if (round !== watched.round) return;
      const { message } = error as Error;
      problems.show(document, [
        { severity: "warning", file: uri.fsPath, message: `This file was not checked. ${message}` },
      ]);
      if (watched.told !== message) void this.engines.report(error);
      watched.told = message;
    }
  }

  private forget(document: vscode.TextDocument): void {
    const watched = this.watched.get(document);
    if (!watched) return;
    this.watched.delete(document);
    clearTimeout(watched.timer);
    Object.assign(watched, { round: NaN, timer: undefined });
    watched.child?.kill();
    watched.problems.dispose();
  }
}
