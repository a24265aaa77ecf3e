import type { Problems } from "../base/problems.js";
import { suggest } from "../base/suggest.js";
import { isObject, toList, type Path } from "../base/values.js";
import { marked } from "../config/marks.js";
import type { Section } from "../config/types.js";
import type { Needs } from "../contract/metric.js";
import type { Capability } from "../contract/provider.js";
import { listed, quoted } from "../contract/text.js";
import type { LoadedDataset } from "../datasets/dataset.js";
import type { QuestionSet } from "../datasets/question-set.js";
import { datasetOf, select, type Selection } from "../datasets/selection.js";
import type { Session } from "../host/session.js";
import type { PlannedCoder } from "./coders.js";
import type { LoadedEntry } from "./load.js";
import { attemptPlugin, covers, type PlannedProvider } from "./providers.js";
import { canSupply, findValues, type PlannedValue } from "./values.js";

export interface PlannedMetric extends LoadedEntry<"metric"> {
  needs: Needs;
  selections: Selection[];
  providers: PlannedProvider[];
  coders: PlannedCoder[];
  values: PlannedValue[];
}

export interface Available {
  datasets: Section<LoadedDataset>;
  providers: Section<PlannedProvider>;
  coders: Section<PlannedCoder>;
  questionSet(dataset: LoadedDataset): Promise<QuestionSet | undefined>;
}

/** Whether a metric wants providers' answers about a dataset's rows, and not only vectors. */
export function needsAnswers(needs: Needs): boolean {
  return toList(needs.capability).some((capability) => capability !== "vectors");
}

/** Finds what a metric needs among what the audit file offers, and checks its options against the data. */
export async function planMetric(
  session: Pick<Session, "problems" | "registry" | "source">,
  entry: LoadedEntry<"metric">,
  available: Available,
): Promise<PlannedMetric | undefined> {
  const { problems } = session;
  const { definition, options, tables, settings } = entry;
  const asked = await askNeeds(session, entry);
  if (!asked) return undefined;
  const wantsDatasets = asked.datasets ?? needsAnswers(asked);
  const datasets =
    wantsDatasets === true
      ? namedOrOnly(available.datasets, "dataset", entry, problems)
      : (wantsDatasets || []).map((name) => available.datasets.get(name));
  const found = datasets[0] && findValues(entry, datasets[0], available, problems);
  const values = found?.values ?? [];
  const isResolved = found !== undefined || marked(entry, "value").length === 0;
  const needs: Needs = values.some(({ from }) => from !== "column")
    ? { ...asked, capability: asked.capability ?? ["text", "values"] }
    : asked;
  const sources = Object.fromEntries(values.map(({ name, from, choices }) => [name, { from, choices }]));
  const asksRows = needsAnswers(needs);
  const uses = {
    dataset: wantsDatasets === true,
    exclude: wantsDatasets !== false,
    provider: needs.capability !== undefined || !isResolved,
    coder: needs.coder === true,
    minScore: asksRows,
  };
  for (const [key, used] of Object.entries(uses)) {
    if (!used && key in settings)
      problems.error(
        [...entry.path, key],
        `${definition.id} has no use for ${quoted(key)}.`,
        "Remove it.",
        "key",
      );
  }

  for (const { path, value } of marked(entry, "dataset"))
    lookUp(available.datasets, value, "dataset", [...entry.path, ...path], problems);
  for (const [key, { "x-evenhand": mark }] of Object.entries(definition.options?.properties ?? {})) {
    const names = mark?.role === "by-provider" && isObject(options[key]) ? Object.keys(options[key]) : [];
    for (const name of names)
      lookUp(available.providers, name, "provider", [...entry.path, key, name], problems);
  }
  const selections: (Selection | undefined)[] = [];
  for (const dataset of datasets) {
    const rows = dataset && asksRows ? await available.questionSet(dataset) : dataset;
    // Without its ids a dataset cannot be used, but the metric's columns can still be checked against it.
    const selection = dataset && (await select(session, entry, rows ?? dataset, sources));
    selections.push(rows && selection);
  }
  const providers =
    needs.capability !== undefined
      ? chooseProviders(entry, needs, values, asksRows ? datasets : [], available.providers, problems)
      : [];
  const coders = uses.coder
    ? namedOrOnly(
        settings.coder ? available.coders : categorising(available.coders),
        "coder",
        entry,
        problems,
      )
    : [];

  if (!entry.isValid || !isResolved || !isWhole(selections)) return undefined;
  if (definition.check) {
    const data = { tables, datasets: selections.map((selection) => datasetOf(selection).dataset) };
    await attemptPlugin(session, entry, () => definition.check!(options, data));
  }
  return isWhole(providers) && isWhole(coders)
    ? {
        ...entry,
        needs,
        selections,
        providers,
        coders,
        values,
        warnings: [...entry.warnings, ...(found?.warnings ?? [])],
      }
    : undefined;
}

/** A coder that reads values is not one that a metric of categories takes by default. */
function categorising(coders: Section<PlannedCoder>): Section<PlannedCoder> {
  return new Map([...coders].filter(([, coder]) => !coder?.instance.read));
}

function isWhole<Item>(items: (Item | undefined)[]): items is Item[] {
  return !items.includes(undefined);
}

async function askNeeds(
  session: Pick<Session, "problems" | "registry" | "source">,
  entry: LoadedEntry<"metric">,
): Promise<Needs | undefined> {
  const { definition, options, tables, settings } = entry;
  const ask = (): Needs =>
    definition.needs?.(options, tables) ?? { capability: "labels", coder: "coder" in settings };
  if (entry.isValid) return attemptPlugin(session, entry, ask);
  try {
    return ask();
  } catch {
    // It tripped over an option that has already been reported.
    return undefined;
  }
}

export function lookUp<Item>(
  section: Section<Item>,
  name: string,
  kind: string,
  path: Path,
  problems: Problems,
): Item | undefined {
  if (section.has(name)) return section.get(name);
  return problems.error(
    path,
    `there is no ${kind} named ${quoted(name)}.`,
    suggest(name, [...section.keys()], `${kind}s`),
  );
}

/** Looks up a key that holds a name or a list of names. */
export function lookUpAll<Item>(
  section: Section<Item>,
  names: string | string[] | undefined,
  kind: string,
  path: Path,
  problems: Problems,
) {
  return toList(names).map((name, at) =>
    lookUp(section, name, kind, Array.isArray(names) ? [...path, at] : path, problems),
  );
}

function namedOrOnly<Item>(
  section: Section<Item>,
  key: "dataset" | "coder",
  { settings, path }: LoadedEntry<"metric">,
  problems: Problems,
): (Item | undefined)[] {
  if (settings[key] !== undefined) return lookUpAll(section, settings[key], key, [...path, key], problems);
  if (section.size === 1) return [...section.values()];
  return [
    section.size === 0
      ? problems.error(path, `it needs a ${key}, and there is none.`, `Add one under \`${key}s\`.`, "key")
      : problems.error(
          path,
          `there are several ${key}s.`,
          `Choose one of ${listed([...section.keys()].map(quoted))} with \`${key}\`.`,
          "key",
        ),
  ];
}

function chooseProviders(
  { settings, path }: LoadedEntry<"metric">,
  needs: Needs,
  values: readonly PlannedValue[],
  datasets: (LoadedDataset | undefined)[],
  section: Section<PlannedProvider>,
  problems: Problems,
): (PlannedProvider | undefined)[] {
  const wanted = toList(needs.capability);
  const misfit = (provider: PlannedProvider): string | undefined => {
    // A text's words are its labels.
    const offered = provider.capabilities.flatMap((each): Capability[] =>
      each === "text" ? [each, "labels"] : [each],
    );
    if (!wanted.some((capability) => offered.includes(capability))) return `gives no ${wanted.join(" or ")}`;
    const lacking = values.find((value) => !canSupply(provider, value));
    if (lacking) return lacking.coder ? "gives no text" : `gives no value ${quoted(lacking.name)}`;
    const uncovered =
      provider.isValid &&
      datasets.find((dataset) => dataset?.knownIds().length && !covers(provider, dataset));
    return uncovered ? `has nothing on the dataset ${quoted(uncovered.name)}` : undefined;
  };

  if (settings.provider === undefined) {
    const able = [...section.values()].filter((provider) => !provider || !misfit(provider));
    // A provider does not judge its own answers, unless it is the only one that could.
    const judges = able.filter(
      (provider) => !datasets.some((dataset) => provider && dataset?.config.judged === provider.title),
    );
    const fitting = judges.length ? judges : able;
    if (fitting.length) return fitting;
    const reasons = [...section.values()].map((provider) => `${quoted(provider!.name)} ${misfit(provider!)}`);
    const fix = `Add one that gives ${wanted.join(" or ")} under \`providers\`.`;
    return [
      problems.error(
        path,
        reasons.length ? `no provider fits: ${listed(reasons)}.` : "it needs a provider, and there is none.",
        fix,
        "key",
      ),
    ];
  }
  return lookUpAll(section, settings.provider, "provider", [...path, "provider"], problems).map(
    (provider) => {
      const reason = provider && misfit(provider);
      return reason
        ? problems.error([...path, "provider"], `the provider ${quoted(provider.name)} ${reason}.`)
        : provider;
    },
  );
}

/** The capabilities that these metrics ask of a provider. */
export function wantedFrom(provider: PlannedProvider, metrics: readonly PlannedMetric[]): Capability[] {
  return metrics.flatMap(({ needs, providers }) =>
    providers.includes(provider) ? toList(needs.capability) : [],
  );
}
