import * as vscode from "vscode";
import type { Variable } from "../engine/catalogue.js";

const STORAGE_KEY = "keys";

const isVariableName = (text: string) => /^[A-Za-z_]\w*$/.test(text);

/** Vendors' keys, in the editor's secret storage. The engine gets them as environment variables. */
export class Keys {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  async all(): Promise<Record<string, string>> {
    return JSON.parse((await this.secrets.get(STORAGE_KEY)) ?? "{}") as Record<string, string>;
  }

  /** Asks for the values of the variables with these `names`, or of one that the user picks. */
  async ask(declared: readonly Variable[], names?: readonly string[]): Promise<void> {
    for (const name of names ?? (await this.pick(declared))) {
      const value = await vscode.window.showInputBox({
        title: name,
        prompt:
          "It is kept in the editor's secret storage, and given only to audits in workspaces that you trust.",
        password: declared.find((variable) => variable.name === name)?.secret ?? true,
        ignoreFocusOut: true,
      });
      if (!value?.trim()) return;
      await this.secrets.store(STORAGE_KEY, JSON.stringify({ ...(await this.all()), [name]: value.trim() }));
      vscode.window.setStatusBarMessage(`$(key) Stored ${name}`, 5000);
    }
  }

  async remove(): Promise<void> {
    const stored = await this.all();
    if (Object.keys(stored).length === 0)
      return void vscode.window.showInformationMessage("No keys are stored.");
    const name = await vscode.window.showQuickPick(Object.keys(stored), {
      placeHolder: "Which key should be removed?",
    });
    if (name) await this.secrets.store(STORAGE_KEY, JSON.stringify({ ...stored, [name]: undefined }));
  }

  private async pick(declared: readonly Variable[]): Promise<string[]> {
    const stored = await this.all();
    const other = { label: "Another variable…", description: "For a plugin, or for ${env:NAME}" };
    const providers = Object.fromEntries(declared.map(({ name, provider }) => [name, provider]));
    const items = Object.keys({ ...providers, ...stored }).map((label) => ({
      label,
      description: [providers[label], label in stored && "stored"].filter(Boolean).join(", "),
    }));
    const chosen = await vscode.window.showQuickPick([...items, other], {
      placeHolder: "Which key?",
      matchOnDescription: true,
    });
    const name =
      chosen === other
        ? await vscode.window.showInputBox({
            title: "The variable's name",
            validateInput: (text) => (isVariableName(text) ? undefined : "Use letters, digits and _."),
          })
        : chosen?.label;
    return name ? [name] : [];
  }
}
