import { catalogueOf, EXIT } from "@evenhand/core";
import { withBuiltIns } from "../api.js";
import { print, printJson } from "../console.js";

export async function list(target: string | undefined, { json }: { json?: boolean }): Promise<number> {
  const { entries } = await catalogueOf(target, withBuiltIns({}));
  if (json) {
    printJson(entries, 2);
    return EXIT.ok;
  }
  const width = Math.max(...entries.map(({ id }) => id.length));
  const sections = [...new Set(entries.map(({ kind }) => kind))].map((kind) => {
    const lines = entries
      .filter((entry) => entry.kind === kind)
      .flatMap(({ id, plugin, listed, description, options }) => {
        const names = Object.keys(options.properties ?? {});
        const from = listed ? ` (${plugin})` : "";
        return [
          `  ${id.padEnd(width)}  ${description}${from}`,
          ...(names.length ? [`  ${"".padEnd(width)}  options: ${names.join(", ")}`] : []),
        ];
      });
    return [`${kind}s`, ...lines].join("\n");
  });
  print(sections.join("\n\n"));
  return EXIT.ok;
}

export async function schema(target: string | undefined): Promise<number> {
  printJson((await catalogueOf(target, withBuiltIns({}))).schema, 2);
  return EXIT.ok;
}
