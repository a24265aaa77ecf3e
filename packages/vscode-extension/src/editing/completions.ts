import { readdir } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import * as vscode from "vscode";
import { complete, escapeSnippet, type Suggestion } from "../assist/completion.js";
import { asYaml } from "../assist/yaml.js";
import { AUDIT_SELECTOR, rangeOf } from "../audit-files.js";
import type { Inspections } from "./inspections.js";

const { Property, EnumMember, Module, Reference, Field, Value, Snippet, File, Folder } =
  vscode.CompletionItemKind;
const ICONS: Record<Suggestion["kind"], vscode.CompletionItemKind> = {
  key: Property,
  choice: EnumMember,
  plugin: Module,
  name: Reference,
  column: Field,
  level: Value,
  entry: Snippet,
  file: File,
  folder: Folder,
};
const MAX_FILES = 500;

export function registerCompletions(inspections: Inspections): vscode.Disposable {
  const provider: vscode.CompletionItemProvider = {
    async provideCompletionItems(document, position, _token, { triggerCharacter }) {
      const inspection = await inspections.latest(document);
      const text = document.getText();
      const found = inspection && complete(text, document.offsetAt(position), inspection);
      // A space that only indents a line must not open the suggestions.
      if (!found || (triggerCharacter === " " && found.token.at === "key" && !found.token.flow))
        return undefined;
      const { token, suggestions } = found;
      const files = found.files ? await suggestFiles(dirname(document.uri.fsPath), token.text) : [];
      const quote = token.end > token.start ? (/["']/.exec(text[token.start]!)?.[0] ?? "") : "";
      return [...suggestions, ...files].map(
        ({ label, kind, snippet, detail, documentation, continues }, at) => {
          const item = new vscode.CompletionItem({ label, description: detail }, ICONS[kind]);
          item.insertText = new vscode.SnippetString(snippet);
          item.range = rangeOf(document, token);
          item.filterText = quote + label;
          item.sortText = String(at).padStart(5, "0");
          item.documentation = documentation ? new vscode.MarkdownString(documentation) : detail;
          if (continues) item.command = { command: "editor.action.triggerSuggest", title: "Suggest" };
          return item;
        },
      );
    },
  };
  return vscode.languages.registerCompletionItemProvider(AUDIT_SELECTOR, provider, " ", "[", "/", "{");
}

async function suggestFiles(folder: string, typed: string): Promise<Suggestion[]> {
  const stem = typed.replace(/[^/]*$/, "");
  const entries = await readdir(resolve(folder, stem), { withFileTypes: true }).catch(() => []);
  return entries
    .filter(({ name }) => !/^\.|^node_modules$|\.ya?ml$/.test(name))
    .slice(0, MAX_FILES)
    .map((entry) => {
      const label = stem + entry.name + (entry.isDirectory() ? "/" : "");
      return { label, kind: entry.isDirectory() ? "folder" : "file", snippet: escapeSnippet(asYaml(label)) };
    });
}
