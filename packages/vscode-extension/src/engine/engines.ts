import { dirname } from "node:path";
import * as vscode from "vscode";
import type { Keys } from "../running/keys.js";
import { installedEngine, VersionMismatch } from "./locate.js";
import type { LaunchOptions } from "./process.js";
import { proxyVariables, type ProxySettings } from "./proxy.js";
import { createMask } from "./secrets.js";

/** Chooses the engine to start, and logs and shows its errors. */
export class Engines {
  readonly log = vscode.window.createOutputChannel("Evenhand", { log: true });
  /** Hides the secrets that the latest engine was given. */
  private mask = createMask([], process.env);

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly keys: Keys,
  ) {
    context.subscriptions.push(this.log);
  }

  /** One of the extension's own scripts, with no keys, started away from the workspace. */
  bundled(name: "bin" | "render"): LaunchOptions {
    return {
      node: vscode.workspace.getConfiguration("evenhand").get<string>("nodePath") || process.execPath,
      script: this.context.asAbsolutePath(`engine/${name}.js`),
      cwd: this.context.extensionPath,
      env: process.env,
      log: (line) => this.log.info(this.mask(line)),
    };
  }

  /** The engine for an audit file whose code may be run. */
  async trusted(audit: vscode.Uri): Promise<LaunchOptions> {
    const bundled = this.bundled("bin");
    const root = vscode.workspace.getWorkspaceFolder(audit)?.uri.fsPath;
    const prefersInstalled =
      root && vscode.workspace.getConfiguration("evenhand", audit).get("engine") !== "bundled";
    const keys = await this.keys.all();
    const http = vscode.workspace.getConfiguration().get<ProxySettings>("http", {});
    const env = { ...process.env, ...proxyVariables(http, process.env), ...keys };
    const mask = (this.mask = createMask(Object.values(keys), env));
    return {
      node: bundled.node,
      script: (prefersInstalled ? installedEngine(dirname(audit.fsPath), root) : undefined) ?? bundled.script,
      cwd: dirname(audit.fsPath),
      env,
      log: (line) => this.log.info(mask(line)),
    };
  }

  async showError(error: unknown): Promise<void> {
    const message = this.mask((error as Error).message);
    this.log.error(message);
    const [bundled, log] = ["Use the Extension's Engine", "Show Log"];
    const choice = await vscode.window.showErrorMessage(
      escapeLinks(message),
      ...(error instanceof VersionMismatch ? [bundled, log] : [log]),
    );
    if (choice === log) this.log.show();
    if (choice === bundled) await vscode.workspace.getConfiguration("evenhand").update("engine", "bundled");
  }
}

/** Breaks up `[text](command:...)`, which a notification would make a link. Messages quote users' files. */
export const escapeLinks = (message: string) => message.replaceAll("](", "]\u200b(");
