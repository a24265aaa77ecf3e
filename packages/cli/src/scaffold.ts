import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { VERSION } from "@evenhand/core";
import { builtIns } from "@evenhand/plugins";

export type PluginKind = "provider" | "coder" | "metric";

const USAGE: Record<PluginKind, string> = {
  provider: 'providers:\n  mine: { use: __ID__, endpoint: "https://tagger.example/tags" }',
  coder: "coders:\n  mine: { use: __ID__, endings: { wear: clothing } }",
  metric: "metrics:\n  mine: { use: __ID__, group: gender, label: smile }",
};

/** The files of a new plugin package, which is named after its folder. */
export async function renderPluginFiles(kind: PluginKind, folder: string): Promise<Record<string, string>> {
  const id = choosePluginId(kind, folder);
  const fill = (text: string) =>
    text.replaceAll("__USAGE__", USAGE[kind]).replaceAll("__ID__", id).replaceAll("__KIND__", kind);
  // The build copies packages/cli/templates beside the bundled code.
  const template = async (name: string) =>
    fill(await readFile(new URL(`templates/${name}`, import.meta.url), "utf8"));
  const manifest = {
    name: `evenhand-plugin-${id}`,
    version: "0.1.0",
    description: `A ${kind} for Evenhand`,
    keywords: ["evenhand-plugin"],
    type: "module",
    exports: "./index.js",
    files: ["index.js"],
    scripts: { test: "node --test", prepublishOnly: "npm test" },
    // The range has no upper bound, since `apiVersion` says whether a later evenhand can load the plugin.
    peerDependencies: { evenhand: `>=${VERSION}` },
  };
  return {
    "package.json": `${JSON.stringify(manifest, null, 2)}\n`,
    "index.js": await template(`${kind}/index.js`),
    "index.test.js": await template(`${kind}/index.test.js`),
    "README.md": await template("README.txt"),
  };
}

function choosePluginId(kind: PluginKind, folder: string): string {
  const words =
    basename(folder)
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? [];
  const id = words.join("-").replace(/^evenhand-plugin(-|$)/, "") || kind;
  const isUnusable =
    id === kind || /^\d|^(true|false|null)$/.test(id) || builtIns[`${kind}s`]?.some((each) => each.id === id);
  return isUnusable ? `my-${id}` : id;
}
