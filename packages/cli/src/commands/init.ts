import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { AuditError, EXIT } from "@evenhand/core";
import { listed } from "@evenhand/core/results";
import { print, displayPath } from "../console.js";
import { checkOutFolder } from "../run-folder.js";
import { renderPluginFiles, type PluginKind } from "../scaffold.js";
import { writeFiles } from "../write-files.js";

/** The build copies examples/quickstart here, beside the bundled code. */
const TEMPLATE = fileURLToPath(new URL("quickstart", import.meta.url));

type Files = Record<string, string | Buffer>;

export async function init(target: string, { plugin }: { plugin?: PluginKind }): Promise<number> {
  const folder = resolve(target);
  const where = displayPath(folder);
  const argument = /\s/.test(where) ? `"${where}"` : where;
  if (plugin) {
    const files = await renderPluginFiles(plugin, folder);
    await writeNewFiles(folder, files, `evenhand init --plugin ${plugin} my-${plugin}`);
    print(`Wrote ${listed(Object.keys(files))}: a working ${plugin} to make your own.`);
    print(
      `Next: ${where === "." ? "" : `cd ${argument}, then `}follow README.md to install, test and publish it.`,
    );
  } else {
    const files: Files = {};
    for (const name of (await readdir(TEMPLATE)).sort()) files[name] = await readFile(join(TEMPLATE, name));
    await writeNewFiles(folder, files, "evenhand init my-audit");
    print(`Wrote ${listed(Object.keys(files))}: a working audit to run, and then to point at your own data.`);
    print(`Next: evenhand run${where === "." ? "" : ` ${argument}`}`);
  }
  return EXIT.ok;
}

/** Writes all of the files, or none if one exists. */
async function writeNewFiles(folder: string, files: Files, exampleCommand: string): Promise<void> {
  const taken = Object.keys(files)
    .map((name) => join(folder, name))
    .filter((file) => existsSync(file));
  if (taken.length) {
    throw new AuditError(
      taken.map((file) => ({
        severity: "error",
        file,
        message: "this file already exists, so nothing was written.",
        fix: `Start in another folder: \`${exampleCommand}\`.`,
      })),
    );
  }
  await checkOutFolder(folder);
  await writeFiles(folder, new Map(Object.entries(files)));
}
