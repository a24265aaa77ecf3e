import type { Coder, Coding } from "../contract/coder.js";
import { inject } from "../host/container.js";
import type { Session } from "../host/session.js";
import type { LoadedEntry } from "./load.js";
import { attemptPlugin } from "./providers.js";

export interface PlannedCoder extends LoadedEntry<"coder"> {
  instance: Coder;
  /** It is being asked about the words of texts. */
  ofWords?: boolean;
  /** The name of the plugin that defines it. */
  plugin: string;
  /** What it has said so far, by label, so that it is asked about each once. */
  codings: Map<string, Required<Coding> | null>;
}

export async function planCoder(
  session: Pick<Session, "container" | "problems" | "registry">,
  entry: LoadedEntry<"coder">,
): Promise<PlannedCoder | undefined> {
  if (!entry.isValid) return undefined;
  const { definition, options, name } = entry;
  const warnings = [...entry.warnings];
  const instance = await attemptPlugin(session, entry, async () => {
    const coder = await definition.create(
      options,
      inject(session.container, definition.inject, `coder ${name}`),
      { name, tables: entry.tables, warn: (message) => void warnings.push(message) },
    );
    if (typeof coder?.code !== "function" && typeof coder?.read !== "function")
      throw new Error("`create` must return an object with a `code` or a `read` function.");
    if (coder.methods !== undefined && typeof coder.methods !== "string")
      throw new Error("`methods` must be a string.");
    const references: unknown = coder.references ?? [];
    if (!Array.isArray(references) || references.some((each) => typeof each !== "string"))
      throw new Error("`references` must be a list of strings.");
    return coder;
  });
  return (
    instance && {
      ...entry,
      warnings,
      instance,
      plugin: session.registry.pluginOf(definition),
      codings: new Map(),
    }
  );
}
