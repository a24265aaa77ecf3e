import { inputErrorsIn, messageOf, type Problems } from "../base/problems.js";
import { toList, valueAt } from "../base/values.js";
import type { Exclusions } from "../config/types.js";
import { InputError } from "../contract/errors.js";
import { IdIndex } from "../contract/id-index.js";
import type { Capability } from "../contract/provider.js";
import { counted, levelKey, listed, quoted } from "../contract/text.js";
import type { LoadedDataset } from "../datasets/dataset.js";
import { applyFilters } from "../datasets/levels.js";
import type { Session } from "../host/session.js";
import type { LoadedEntry } from "./load.js";
import { knownIdsOf, type ProviderPool } from "./provider-pool.js";

export interface PlannedProvider extends LoadedEntry<"provider"> {
  title: string;
  /** Its tables as they were loaded, before `where`. */
  unfilteredTables: LoadedEntry<"provider">["tables"];
  /** What it gives with its options; for saved results, what they turned out to hold. */
  capabilities: readonly Capability[];
  /** Saved results score every label on every row, so a metric needs a `minScore`. */
  needsMinScore?: boolean;
  /** For saved results, the names of their values. */
  valueNames?: readonly string[];
  /** For saved results, the ids that they hold. */
  savedIds?: IdIndex;
  /** How many of those are in no dataset. */
  unknownIds: number;
  /** The datasets that it may be asked about. */
  datasets: LoadedDataset[];
}

/** Calls a plugin while planning. Whatever it throws becomes a problem that names it. */
export function attemptPlugin<Value>(
  { problems, registry }: Pick<Session, "problems" | "registry">,
  { path, definition }: LoadedEntry<"provider" | "coder" | "metric">,
  call: () => Value | Promise<Value>,
): Promise<Value | undefined> {
  return problems.attempt(path, async () => {
    try {
      return await call();
    } catch (error) {
      if (inputErrorsIn(error).length) throw error;
      throw new InputError(`the plugin ${quoted(registry.pluginOf(definition))} failed: ${messageOf(error)}`);
    }
  });
}

/** Finds what a provider offers. Saved results are opened, and their ids set against the datasets'. */
export async function planProvider(
  tools: Pick<Session, "problems" | "registry">,
  pool: ProviderPool,
  entry: LoadedEntry<"provider">,
  datasets: readonly (LoadedDataset | undefined)[],
): Promise<PlannedProvider> {
  const { definition, options } = entry;
  const tables = entry.isValid ? await filterTables(entry, tools.problems) : undefined;
  const provider: PlannedProvider = {
    ...entry,
    tables: tables ?? entry.tables,
    unfilteredTables: entry.tables,
    title: entry.settings.title ?? entry.name,
    capabilities: definition.capabilities ?? ["labels"],
    unknownIds: 0,
    datasets: datasets.flatMap((dataset) => (dataset && mayAsk(entry, dataset) ? dataset : [])),
  };
  const open = async (): Promise<PlannedProvider> => {
    definition.check?.(options);
    const capabilities = definition.offers?.(options) ?? provider.capabilities;
    if (!definition.saved)
      return {
        ...provider,
        capabilities,
        warnings: [...entry.warnings, ...warnOfRepeats(provider, tools.problems)],
      };
    const { instance } = await pool.open(provider, []);
    const ids = instance.ids?.();
    const savedIds = ids && new IdIndex(Array.isArray(ids) ? (ids as string[]) : Array.from(ids));
    // A dataset that failed to load may be the one that holds the ids.
    const known = ids && datasets.every((dataset) => dataset !== undefined) ? knownIdsOf(datasets) : [];
    const unknown = known.length ? findUnknownIds(provider.title, savedIds!, known) : undefined;
    return {
      ...provider,
      capabilities: instance.capabilities ?? capabilities,
      needsMinScore: instance.needsMinScore,
      valueNames: instance.valueNames,
      savedIds,
      unknownIds: unknown?.count ?? 0,
      warnings: [...entry.warnings, ...toList(unknown?.warning)],
    };
  };
  return (tables && (await attemptPlugin(tools, entry, open))) ?? { ...provider, isValid: false };
}

/** Warns, before anything is paid, of repeats that would all get one answer. Gives the warnings, for the results too. */
function warnOfRepeats(
  { definition, options, datasets, title, path }: PlannedProvider,
  problems: Problems,
): string[] {
  const repeats = Math.max(1, ...datasets.map(({ config }) => config.repeats ?? 1));
  const reason = repeats > 1 && definition.whyDeterministic?.(options);
  if (!reason) return [];
  const warning = `${title} is asked each question ${repeats} times, but ${reason}, so the repeats add calls and almost no evidence. Remove \`repeats\`, or let the answers vary.`;
  problems.warning(path, warning);
  return [warning];
}

/** The provider's tables, its `filteredTable` cut to the rows that its `where` keeps. Undefined if that names what is not there. */
async function filterTables(
  { definition: { filteredTable }, options, tables, path }: LoadedEntry<"provider">,
  problems: Problems,
) {
  const where = valueAt(options, ["where"]) as Exclusions | undefined;
  const table = filteredTable && tables[filteredTable];
  if (!table || !where) return tables;
  const kept = await applyFilters(table, { where }, path, problems);
  return kept && { ...tables, [filteredTable]: kept.rows ? table.select(kept.rows) : table };
}

/** Whether a provider has anything to say about a dataset. */
export function covers(provider: PlannedProvider, dataset: LoadedDataset): boolean {
  const { savedIds } = provider;
  if (!mayAsk(provider, dataset)) return false;
  return !savedIds || dataset.table.size === 0 || dataset.knownIds().some((id) => savedIds.indexOf(id) >= 0);
}

function mayAsk({ settings }: LoadedEntry<"provider">, { name }: LoadedDataset): boolean {
  return settings.dataset === undefined || toList(settings.dataset).includes(name);
}

/** The saved ids that are in no dataset, as a count and a warning. Throws if none of them is in one. */
function findUnknownIds(
  title: string,
  saved: IdIndex,
  known: readonly string[],
): { count: number; warning: string } | undefined {
  const matched = new Uint8Array(saved.ids.length);
  for (let at = 0; at < known.length; at++) {
    const found = saved.indexOf(known[at]!);
    if (found >= 0) matched[found] = 1;
  }
  if (!matched.includes(0)) return undefined;
  // A plugin may list an id twice.
  const recognised = new Set(known);
  const unknown = [...new Set(saved.ids.filter((id, at) => !matched[at] && !recognised.has(id)))];
  if (unknown.length === 0) return undefined;

  // The usual near misses: case, a folder, an extension, or zeros that a spreadsheet has dropped.
  const loose = (id: string) =>
    levelKey(id.replace(/^.*[/\\]/, "").replace(/\.(jpe?g|png|gif|webp)$/i, "")).replace(/^0+/, "");
  const unmatched = new Map(known.filter((id) => saved.indexOf(id) < 0).map((id) => [loose(id), id]));
  const near = unknown.find((id) => unmatched.has(loose(id)));
  const hint =
    near &&
    `${quoted(near)} is probably the dataset's ${quoted(unmatched.get(loose(near))!)}: write them alike.`;
  const examples = listed(unknown.map(quoted), 3);
  if (!matched.includes(1)) {
    throw new InputError(
      `none of its ids is in a dataset. It has ${examples}; the datasets have ids like ${quoted(known[0]!)}.`,
      { fix: hint ?? "Check which columns hold the ids." },
    );
  }
  const warning = `${title} has labels for ${counted(unknown.length, "unknown id")}, not in any dataset, which were left out: ${examples}.`;
  return { count: unknown.length, warning: hint ? `${warning} ${hint}` : warning };
}
