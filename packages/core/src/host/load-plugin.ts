import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { sha256Of } from "../base/checksum.js";
import { sentence } from "../base/fault.js";
import { messageOf } from "../base/problems.js";
import { valueAt } from "../base/values.js";
import { InputError } from "../contract/errors.js";
import { quoted } from "../contract/text.js";
import { importModule } from "./import-module.js";

/** The default export of a package or local file, looked for from the audit file's folder. */
export async function loadPlugin(
  specifier: string,
  folder: string,
): Promise<{ plugin: unknown; checksum: string }> {
  const url = await locate(specifier, folder);
  try {
    const module = await importModule(url);
    const exported = (module as { default?: unknown } | undefined)?.default ?? module;
    // An ES module compiled to CommonJS nests its default export.
    return {
      plugin: valueAt(exported, ["default"]) ?? exported,
      checksum: await sha256Of(fileURLToPath(url)),
    };
  } catch (error) {
    const cause = messageOf(error)
      .replace(/\nRequire stack:[^]*/, "")
      .replace(/\s+/g, " ");
    throw new InputError(`the plugin ${quoted(specifier)} failed to load: ${sentence(cause)}`, {
      fix: /^Cannot find (package|module) '[^./]/.test(cause)
        ? "Install that package where the plugin is."
        : "Correct or update the plugin, or remove it from `plugins`.",
    });
  }
}

async function locate(specifier: string, folder: string): Promise<string> {
  const file = resolve(folder, specifier);
  const namesFile = /\.[cm]?[jt]s$/.test(specifier) && existsSync(file);
  if (namesFile || /^([./\\]|[a-z]:[/\\])/i.test(specifier)) {
    if (existsSync(file)) return pathToFileURL(file).href;
    throw new InputError(`the plugin file ${specifier} does not exist.`, {
      fix: "Paths are relative to the audit file.",
    });
  }
  const { moduleResolve } = await import("import-meta-resolve");
  // Beside the audit file first; then beside evenhand, which is where a global install puts it.
  for (const parent of [pathToFileURL(join(folder, "audit.yaml")), new URL(import.meta.url)]) {
    try {
      const url = moduleResolve(specifier, parent, new Set(["node", "import", "require"]));
      if (url.protocol === "file:") return url.href;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND") continue;
      throw new InputError(
        `the plugin ${quoted(specifier)} cannot be resolved: ${sentence(messageOf(error))}`,
        { fix: "Its package.json must name its module under `exports` or `main`." },
      );
    }
  }
  throw new InputError(`the plugin package ${quoted(specifier)} is not installed.`, {
    fix: `Run \`npm install ${specifier}\` in the audit file's folder. A local file's path starts with ./`,
  });
}
