import { sha256 } from "../base/checksum.js";
import { isObject, mapStrings, replaceAt } from "../base/values.js";
import { marked } from "../config/marks.js";
import type { Entry } from "../config/types.js";
import type { OptionSchema } from "../contract/options.js";
import { compareText } from "../contract/text.js";
import type { Session } from "../host/session.js";

/** Everything but the item that an answer depends on. Two entries that agree on it share their answers. */
export interface System {
  key: string;
  use: string;
  /** What the key was made from, as JSON with secrets masked. */
  settings: string;
  /** The checksum of the plugin's file. It is no part of the key, since most edits change no answer. */
  plugin: string | null;
}

/**
 * Builds the key under which a provider's answers are stored. It must not change between releases, or users would
 * pay again. Defaults are part of it, so an option added to a released provider must have none in its schema.
 */
export async function identifySystem(
  { files, secrets, registry }: Pick<Session, "files" | "secrets" | "registry">,
  entry: Entry<"provider"> & { fingerprint?: string },
  policy: object,
): Promise<System> {
  const options = structuredClone(entry.options);
  for (const { path } of marked(entry, "secret").reverse()) replaceAt(options, path, undefined);
  // By content or relative path, so that a project can be moved with its answers.
  for (const { path, value } of marked(entry, "path")) replaceAt(options, path, files.name(value));
  for (const { path, value } of [...marked(entry, "file"), ...marked(entry, "table")]) {
    replaceAt(options, path, (await files.checksum(value)) ?? value);
  }
  const { id, options: schema = {} } = entry.definition;
  const settings = JSON.stringify({
    use: id,
    fingerprint: entry.fingerprint,
    options: canonical(mapStrings(options, secrets.maskCredentials), schema),
    policy: canonical(policy, {}),
  });
  return {
    key: sha256(settings),
    use: id,
    settings: secrets.mask(settings),
    plugin: registry.checksums.get(registry.pluginOf(entry.definition)) ?? null,
  };
}

/** A form of the value that is the same for any order of its keys, or of a set of choices. */
function canonical(value: unknown, schema: OptionSchema): unknown {
  if (Array.isArray(value)) {
    const items = value.map((item) => canonical(item, schema.items ?? {}));
    return schema.uniqueItems && schema.items?.enum ? items.sort() : items;
  }
  if (!isObject(value)) return value;
  const names = Object.keys(value).sort(compareText);
  return Object.fromEntries(
    names.map((name) => [name, canonical(value[name], schema.properties?.[name] ?? {})]),
  );
}
