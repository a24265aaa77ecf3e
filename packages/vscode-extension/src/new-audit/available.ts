import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as vscode from "vscode";
import { parseOutline, textsAt } from "../assist/yaml.js";
import { inspect, loadBuiltIns, mayLoadPlugins } from "../editing/inspections.js";
import type { Engines } from "../engine/engines.js";
import type { Available } from "./compose.js";

/** Checks the text of an audit file that has yet to be written. Plugins are loaded only where opening the file would load them. */
export const inspectDraft = (engines: Engines, file: string, text: string) =>
  inspect(engines.bundled("bin"), file, text, { plugins: mayLoadPlugins(vscode.Uri.file(file)) });

/** What a new audit in a folder can use: the built-ins, and the plugins that the folder's audit.yaml lists. */
export async function loadAvailable(engines: Engines, folder: string): Promise<Available> {
  const audit = vscode.Uri.file(join(folder, "audit.yaml"));
  const text = mayLoadPlugins(audit) ? await readFile(audit.fsPath, "utf8").catch(() => "") : "";
  const plugins = textsAt(parseOutline(text).value, ["plugins"]);
  if (plugins.length === 0) return { entries: await loadBuiltIns(engines) };
  // The workspace's own engine may be too old to report roles.
  const { entries } = await inspect(engines.bundled("bin"), audit.fsPath, JSON.stringify({ plugins }), {
    plugins: true,
  });
  return { entries, plugins };
}
