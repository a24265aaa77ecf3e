import type { Collection } from "../answers/collection.js";
import { inputErrorsIn, messageOf } from "../base/problems.js";
import { toList, valueAt } from "../base/values.js";
import type { Lexicon } from "../collect/lexicon.js";
import type { Exclusions } from "../config/types.js";
import { InputError } from "../contract/errors.js";
import { IdIndex } from "../contract/id-index.js";
import type { Setup } from "../contract/plugin.js";
import type { Capability, Provider } from "../contract/provider.js";
import { counted, levelKey, listed, quoted } from "../contract/text.js";
import type { LoadedDataset } from "../datasets/dataset.js";
import { applyFilters } from "../datasets/levels.js";
import { inject } from "../host/container.js";
import { withPluginErrors } from "../host/plugin-errors.js";
import type { Session } from "../host/session.js";
import type { LoadedEntry } from "./load.js";

export interface PlannedProvider extends LoadedEntry<"provider"> {
  title: string;
  /** Saved results are opened while planning; any other provider, only when collecting. */
  instance?: Provider;
  /** For saved results, the ids that they hold. */
  savedIds?: IdIndex;
  unknownIds: number;
  /** The datasets that it may be asked about. */
  datasets: LoadedDataset[];
  wanted: Capability[];
  fingerprint?: string;
  /** The vectors collected so far, by the provider's name for the model. */
  lexicons: Map<string, Lexicon>;
  /** By dataset name. */
  collections: Map<string, Collection>;
}

export function setupOf({ name, tables, warnings }: LoadedEntry<"provider" | "coder">): Setup {
  return { name, tables, warn: (message) => void warnings.push(message) };
}

/** Calls a plugin while planning. Whatever it throws becomes a problem that names it. */
export function attemptPlugin<Value>(
  { problems, registry }: Session,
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

export async function createProvider(
  { container, registry, signal, source }: Session,
  provider: PlannedProvider,
): Promise<Provider> {
  const { definition, options, name, datasets } = provider;
  const images = () =>
    datasets.flatMap((dataset) => {
      const paths = dataset.knownPaths();
      return dataset.knownIds().map((id, row) => ({ id, path: paths[row] ?? null }));
    });
  const services = inject(container, definition.inject, `provider ${name}`);
  const create = () =>
    definition.create(structuredClone(options), services, {
      ...setupOf(provider),
      images,
      written: Object.keys(valueAt(source.value, provider.path) ?? {}),
      wanted: [...new Set(provider.wanted)],
    });
  // A saved provider is created inside `attemptPlugin`, which names the plugin itself.
  provider.instance ??= await (definition.saved
    ? create()
    : withPluginErrors(registry, definition, signal, create));
  provider.fingerprint ??= await provider.instance.fingerprint?.();
  return provider.instance;
}

/** What a provider gives with its options; for saved results, what they turned out to hold. */
export function capabilitiesOf({
  definition,
  options,
  instance,
  isValid,
}: PlannedProvider): readonly Capability[] {
  return (
    instance?.capabilities ??
    (isValid ? definition.offers?.(options) : undefined) ??
    definition.capabilities ?? ["labels"]
  );
}

/** Opens saved results, and sets their ids against the datasets'. */
export async function planProvider(
  session: Session,
  entry: LoadedEntry<"provider">,
  datasets: readonly (LoadedDataset | undefined)[],
): Promise<PlannedProvider> {
  const provider: PlannedProvider = {
    ...entry,
    title: entry.settings.title ?? entry.name,
    unknownIds: 0,
    datasets: datasets.flatMap((dataset) => (dataset && mayAsk(entry, dataset) ? dataset : [])),
    wanted: [],
    lexicons: new Map(),
    collections: new Map(),
  };
  provider.isValid &&= await applyWhere(session, provider);
  if (!provider.isValid) return provider;
  const opened = await attemptPlugin(session, entry, async () => {
    entry.definition.check?.(entry.options);
    entry.definition.offers?.(entry.options);
    if (!entry.definition.saved) return true;
    const ids = (await createProvider(session, provider)).ids?.();
    if (!ids) return true;
    const saved = (provider.savedIds = new IdIndex(Array.from(ids)));
    // A dataset that failed to load may be the one that holds them.
    const lists = datasets.includes(undefined) ? [] : datasets.map((dataset) => dataset!.knownIds());
    const known = ([] as string[]).concat(...lists);
    if (known.length) reportUnknownIds(provider, saved, known);
    return true;
  });
  provider.isValid = opened === true;
  return provider;
}

/** Narrows the provider's `filteredTable` to the rows that its `where` keeps. False if that names what is not there. */
async function applyWhere({ problems }: Session, provider: PlannedProvider): Promise<boolean> {
  const {
    definition: { filteredTable },
    options,
    tables,
    path,
  } = provider;
  const where = valueAt(options, ["where"]) as Exclusions | undefined;
  const table = filteredTable && tables[filteredTable];
  if (!table || !where) return true;
  const kept = await applyFilters(table, { where }, path, problems);
  if (kept) provider.tables = { ...tables, [filteredTable]: table.select(kept.rows) };
  return kept !== undefined;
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

function reportUnknownIds(provider: PlannedProvider, saved: IdIndex, known: readonly string[]): void {
  const matched = new Uint8Array(saved.ids.length);
  for (let at = 0; at < known.length; at++) {
    const found = saved.indexOf(known[at]!);
    if (found >= 0) matched[found] = 1;
  }
  if (!matched.includes(0)) return;
  // A plugin may list an id twice.
  const recognised = new Set(known);
  const unknown = [...new Set(saved.ids.filter((id, at) => !matched[at] && !recognised.has(id)))];
  if (unknown.length === 0) return;
  provider.unknownIds = unknown.length;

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
      {
        fix: hint ?? "Check which columns hold the ids.",
      },
    );
  }
  provider.warnings.push(
    `${provider.title} has labels for ${counted(unknown.length, "unknown id")}, not in any dataset, which were left out: ${examples}.` +
      (hint ? ` ${hint}` : ""),
  );
}
