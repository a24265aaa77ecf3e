import { messageOf } from "../base/problems.js";
import { valueAt } from "../base/values.js";
import type { Capability, Provider } from "../contract/provider.js";
import type { LoadedDataset } from "../datasets/dataset.js";
import { inject } from "../host/container.js";
import { withPluginErrors } from "../host/plugin-errors.js";
import type { Session } from "../host/session.js";
import type { LoadedEntry } from "./load.js";

export interface OpenProvider {
  instance: Provider;
  /** Identifies its model or script, if it says. */
  fingerprint?: string;
  /** What it has asked to be said of every result that rests on it. */
  warnings: string[];
}

type PoolTools = Pick<Session, "container" | "registry" | "signal" | "source" | "emit">;

/** Creates each of a run's providers when it is first needed, and closes them all at the end. */
export class ProviderPool {
  private readonly opened = new Map<string, OpenProvider>();

  constructor(private readonly tools: PoolTools) {}

  /** @param wanted What the audit's metrics ask of it. */
  async open(
    provider: LoadedEntry<"provider"> & {
      datasets: readonly LoadedDataset[];
      unfilteredTables: LoadedEntry<"provider">["tables"];
    },
    wanted: readonly Capability[],
  ): Promise<OpenProvider> {
    const { container, registry, signal, source } = this.tools;
    const { definition, options, name, path, tables, datasets } = provider;
    if (!this.opened.has(name)) {
      const warnings: string[] = [];
      const create = () =>
        definition.create(
          structuredClone(options),
          inject(container, definition.inject, `provider ${name}`),
          {
            name,
            tables,
            releaseTables() {
              for (const held of [tables, provider.unfilteredTables])
                for (const key of Object.keys(held)) delete held[key];
            },
            warn: (message) => void warnings.push(message),
            images: () => datasets.flatMap(listImages),
            ids: () => knownIdsOf(datasets),
            written: Object.keys(valueAt(source.value, path) ?? {}),
            hasTexts: datasets.some(({ config }) => config.text !== undefined),
            wanted: [...new Set(wanted)],
          },
        );
      // A saved provider is created while planning, which names the plugin in any error itself.
      const instance = await (definition.saved
        ? create()
        : withPluginErrors(registry, definition, signal, create));
      this.opened.set(name, { instance, warnings });
    }
    const opened = this.opened.get(name)!;
    opened.fingerprint ??= await opened.instance.fingerprint?.();
    return opened;
  }

  async close(): Promise<void> {
    for (const [name, { instance }] of this.opened) {
      try {
        await instance.close?.();
      } catch (error) {
        const message = `Failed to close: ${messageOf(error)}`;
        this.tools.emit({ type: "log", level: "info", source: `provider ${name}`, message });
      }
    }
  }
}

/** Every id in these datasets' files. */
export function knownIdsOf(datasets: readonly LoadedDataset[]): readonly string[] {
  const lists = datasets.map((dataset) => dataset.knownIds());
  return lists.length === 1 ? lists[0]! : ([] as string[]).concat(...lists);
}

function listImages(dataset: LoadedDataset) {
  const paths = dataset.knownPaths();
  return dataset.knownIds().map((id, row) => ({ id, path: paths[row] ?? null }));
}
