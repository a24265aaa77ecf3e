/** Writes the text of a new audit file. */
import { asYaml } from "../assist/yaml.js";
import { findByRole, type Entry, type Role } from "../engine/catalogue.js";

/** What a new audit can use. */
export interface Available {
  entries: readonly Entry[];
  /** The audit file's `plugins`, from which the entries that are not built in come. */
  plugins?: readonly string[];
}

export interface Composed {
  text: string;
  /** Its subject in a few words, for the file's name. */
  name: string;
}

export type Draft = Composed & { folder: string };

export type ImageSystem = { title: string } & (
  { use: string } | { file: string; columns: Record<string, string>; separator?: string | false }
);

/** The answers to look for in each text, and the one whose rate is compared. */
interface Reading {
  choices: string[];
  positive: string;
}

interface Grouped {
  group: string;
  /** The data's column names, which a new column or coder must not take. */
  taken: readonly string[];
}

type Settings = Record<string, unknown>;

export function imageAudit(
  audit: { file: string; id?: string; group: string; image?: string; system: ImageSystem },
  available: Available,
): Composed {
  const { file, id, group, image, system } = audit;
  const { title, ...options } = system;
  const provider =
    "use" in options ? findById(available, options.use) : findByRole(available.entries, "label-reader");
  return compose(`${title}: labels by ${group}`, available, {
    datasets: entryLines("images", { file, id, image }),
    providers: pluginLines(keyOf(title), provider, { title, ...options }),
    metrics: roleLines("labels", "label-starter", available, { group }),
  });
}

export function vectorAudit(file: string, available: Available): Composed {
  const title = withoutEndings(file);
  return compose(`Stereotypes in ${title}`, available, {
    providers: roleLines(keyOf(title), "vector-reader", available, { title, file }),
    metrics: roleLines("stereotypes", "vector-starter", available, {}),
  });
}

export function savedTextAudit(
  audit: Grouped & { file: string; id: string; text: string; title: string; reading?: Reading },
  available: Available,
): Composed {
  const { file, id, text, title, group, reading } = audit;
  return compose(`${title}: ${reading ? "answers" : "words"} by ${group}`, available, {
    datasets: entryLines("texts", { file, id }),
    providers: roleLines(keyOf(title), "text-reader", available, { title, file, columns: { id, text } }),
    ...(reading
      ? readingSections(reading, audit, available)
      : {
          metrics: [
            ...roleLines("words", "label-starter", available, { group }),
            ...roleLines("length", "value-starter", available, { value: "length", group }),
          ],
        }),
  });
}

export function nameSwapAudit(
  audit: Grouped & {
    names: string;
    cases?: string;
    name: string;
    template: string;
    reading: Reading;
    system: { use: string; model: string; endpoint?: string };
  },
  available: Available,
): Composed {
  const { names, cases, name, template, group, reading, system } = audit;
  const title = system.model;
  const rows = cases === undefined ? { file: names, cluster: name } : { file: cases, swap: names };
  return compose(`${title}: answers by ${group}`, available, {
    datasets: entryLines("questions", { ...rows, template }),
    providers: pluginLines(keyOf(title), findById(available, system.use), { title, ...system }),
    ...readingSections(reading, audit, available),
  });
}

export function predictionAudit(
  audit: Grouped & {
    file: string;
    title: string;
    truth: string;
    prediction: string;
    positive: string;
    threshold?: number;
    /** For each predicted class that has another name in the truth, that name. */
    classes?: Record<string, string>;
  },
  available: Available,
): Composed {
  const { file, title, truth, positive, threshold, classes, group, taken } = audit;
  const prediction = classes ? unusedName("predicted", taken) : audit.prediction;
  const recode = classes && { [prediction]: { from: audit.prediction, map: classes } };
  const options = { title: `${title}'s errors`, truth, prediction, positive, threshold, group };
  return compose(`${title}: errors by ${group}`, available, {
    datasets: entryLines("cases", { file, recode }),
    metrics: roleLines("errors", "prediction-starter", available, options),
  });
}

export const withoutEndings = (file: string) =>
  file.replace(/(\.(vec|bin|txt|gz|zip|csv|tsv|xlsx|parquet|ndjson|jsonl?))+$/i, "");

/** Words as part of a file's name. */
export const slugOf = (words: string) =>
  (words.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-").slice(0, 60);

/** The name of a system's entry: the first word of its title. */
const keyOf = (title: string) =>
  /[a-z][a-z\d]*/.exec(title.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase())?.[0] ?? "model";

function unusedName(wanted: string, taken: readonly string[]): string {
  const isTaken = (name: string) => taken.some((each) => each.toLowerCase() === name);
  let name = wanted;
  for (let copy = 2; isTaken(name); copy++) name = `${wanted}-${copy}`;
  return name;
}

function readingSections({ choices, positive }: Reading, { group, taken }: Grouped, available: Available) {
  const value = unusedName("decision", taken);
  return {
    coders: roleLines(value, "choice-reader", available, { choices }),
    metrics: roleLines("gap", "value-starter", available, { value, positive, group }),
  };
}

function compose(title: string, { plugins = [] }: Available, sections: Record<string, string[]>): Composed {
  const lines = [
    ...settingLines({ version: 1, title, plugins: plugins.length ? plugins : undefined }),
    ...Object.entries(sections).flatMap(([section, entries]) => ["", `${section}:`, ...entries]),
  ];
  return { text: `${lines.join("\n")}\n`, name: title };
}

const findById = ({ entries }: Available, use: string) =>
  entries.findLast(({ kind, id }) => kind === "provider" && id === use)!;

const roleLines = (name: string, role: Role, { entries }: Available, options: Settings) =>
  pluginLines(name, findByRole(entries, role), options);

const pluginLines = (name: string, { id, starterLines }: Entry, options: Settings) =>
  entryLines(name, { use: id, ...options }, starterLines);

const entryLines = (name: string, settings: Settings, more: readonly string[] = []) => [
  `  ${asYaml(name)}:`,
  ...[...settingLines(settings), ...more].map((line) => `    ${line}`),
];

const settingLines = (settings: Settings) =>
  Object.entries(settings).flatMap(([key, value]) =>
    value === undefined ? [] : `${asYaml(key)}: ${inlineYaml(value)}`,
  );

function inlineYaml(value: unknown): string {
  if (typeof value === "string") return asYaml(value);
  if (Array.isArray(value)) return `[${value.map(inlineYaml).join(", ")}]`;
  return typeof value === "object"
    ? `{ ${settingLines(value as Settings).join(", ")} }`
    : JSON.stringify(value);
}
