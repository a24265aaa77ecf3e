/** Writes the text of a new audit file. */
import { asYaml } from "../assist/yaml.js";
import { findByRole, type Entry } from "../engine/catalogue.js";

/** What a new audit can use. */
export interface Available {
  entries: readonly Entry[];
  /** The audit file's `plugins`, from which the entries that are not built in come. */
  plugins?: readonly string[];
}

export interface ImageAudit {
  table: string;
  id: string;
  group: string;
  image?: string;
  system: { use: string } | { file: string; columns: Record<string, string>; separator?: string | false };
}

export function imageAudit({ table, id, group, image, system }: ImageAudit, available: Available): string {
  return [
    ...headerLines(`Labels by ${group}`, available),
    "datasets:",
    "  images:",
    `    file: ${asYaml(table)}`,
    `    id: ${asYaml(id)}`,
    ...(image === undefined ? [] : [`    image: ${asYaml(image)}`]),
    "",
    "providers:",
    ...providerLines(system, available),
    "",
    ...metricLines("labels", findByRole(available.entries, "label-starter")),
    `    group: ${asYaml(group)}`,
    "",
  ].join("\n");
}

export function vectorAudit(file: string, available: Available): string {
  return [
    ...headerLines("Stereotypes in word vectors", available),
    "providers:",
    "  model:",
    `    use: ${asYaml(findByRole(available.entries, "vector-reader").id)}`,
    `    title: ${asYaml(file.replace(/(\.(vec|bin|txt|gz|zip|csv|tsv))+$/i, ""))}`,
    `    file: ${asYaml(file)}`,
    "",
    ...metricLines("stereotypes", findByRole(available.entries, "vector-starter")),
    "",
  ].join("\n");
}

function headerLines(title: string, { plugins = [] }: Available): string[] {
  const pluginList = plugins.length ? [`plugins: [${plugins.map((each) => asYaml(each)).join(", ")}]`] : [];
  return ["version: 1", `title: ${asYaml(title)}`, ...pluginList, ""];
}

function providerLines(system: ImageAudit["system"], { entries }: Available): string[] {
  if ("use" in system) {
    const name = /[a-z]+/i.exec(system.use)?.[0] ?? "system";
    return [
      `  ${asYaml(name)}:`,
      `    use: ${asYaml(system.use)}`,
      `    title: ${asYaml(name[0]!.toUpperCase() + name.slice(1))}`,
    ];
  }
  const columns = Object.entries(system.columns).map(([key, name]) => `${key}: ${asYaml(name)}`);
  return [
    "  saved:",
    `    use: ${asYaml(findByRole(entries, "label-reader").id)}`,
    "    title: The system # its name, for the findings",
    `    file: ${asYaml(system.file)}`,
    `    columns: { ${columns.join(", ")} }`,
    ...(system.separator === undefined ? [] : [`    separator: ${JSON.stringify(system.separator)}`]),
  ];
}

function metricLines(name: string, { id, starterLines = [] }: Entry): string[] {
  return ["metrics:", `  ${name}:`, `    use: ${asYaml(id)}`, ...starterLines.map((line) => `    ${line}`)];
}
