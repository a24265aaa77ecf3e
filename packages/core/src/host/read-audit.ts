import { messageOf, type AuditSource, type Problems } from "../base/problems.js";
import { suggest } from "../base/suggest.js";
import { isObject, mapStrings, replaceAt, valueAt, type Path } from "../base/values.js";
import { DATASET_SCHEMA } from "../config/dataset-schema.js";
import { GATE_SCHEMA, HOST_KEYS, TOP_SCHEMA } from "../config/host-schema.js";
import { marked } from "../config/marks.js";
import type { Audit, Entry, GateConfig, HostSettings, Kind, Section } from "../config/types.js";
import { Validator } from "../config/validate.js";
import type { OptionSchema } from "../contract/options.js";
import { quoted } from "../contract/text.js";
import { closed, entrySchema } from "./audit-schema.js";
import { expandProviders, expandReferences } from "./each.js";
import { loadPlugin } from "./load-plugin.js";
import type { Registry } from "./registry.js";
import { CREDENTIAL_NAME, type SecretMasker } from "./secrets.js";

interface Context {
  source: AuditSource;
  problems: Problems;
  registry: Registry;
  secrets: SecretMasker;
  editing: { withoutPlugins?: boolean };
}

/** Registers the audit file's plugins. False if any could not be loaded. */
export async function loadPlugins({ source, problems, registry, editing }: Context): Promise<boolean> {
  const specifiers = valueAt(source.value, ["plugins"]);
  if (!Array.isArray(specifiers)) return specifiers === undefined;
  if (editing.withoutPlugins && specifiers.length) {
    problems.warning(
      ["plugins"],
      "These plugins were not loaded, so the entries that use them are not checked.",
    );
    return false;
  }
  let all = true;
  for (const [at, specifier] of specifiers.entries()) {
    if (typeof specifier !== "string") continue;
    const loaded = await problems.attempt(["plugins", at], async () => {
      const { plugin, checksum } = await loadPlugin(specifier, source.folder);
      registry.add(plugin, specifier, checksum);
      return true;
    });
    all &&= loaded === true;
  }
  return all;
}

/** Checks the audit file against the schema. What is wrong goes to `problems`; what is right is returned. */
export async function readAudit(context: Context): Promise<Audit | undefined> {
  const { source, problems, registry, secrets } = context;
  const value = withEnvironment(context);
  const validator = new Validator(source, problems);
  validator.check(closed(TOP_SCHEMA), value, []);
  if (!isObject(value)) return undefined;
  const pluginsLoaded = await loadPlugins(context);

  const section = <Item>(key: string, read: (item: unknown, path: Path) => Item | undefined): Section<Item> =>
    new Map(Object.entries(value[key] ?? {}).map(([name, item]) => [name, read(item, [key, name])]));

  const plain = <Item>(key: string, schema: OptionSchema) =>
    section(key, (item, path) =>
      validator.check(schema, item, path) === "invalid" ? undefined : (item as Item),
    );

  const entryReader =
    <K extends Kind>(kind: K, checker = validator) =>
    (item: unknown, path: Path): Entry<K> | undefined => {
      const ids = registry.definitions(kind).map(({ id }) => id);
      const use = valueAt(item, ["use"]);
      if (!isObject(item) || typeof use !== "string") {
        return problems.error(
          path,
          `"use" must say which ${kind} this is.`,
          suggest("", ids, `${kind}s`),
          "key",
        );
      }
      const definition = registry.definition(kind, use);
      if (!definition) {
        // It may well be in the plugin that failed to load, which has been reported.
        if (pluginsLoaded)
          problems.error(
            [...path, "use"],
            `there is no ${kind} ${quoted(use)}.`,
            suggest(use, ids, `${kind}s`),
          );
        return undefined;
      }
      let isValid: boolean;
      try {
        isValid = checker.check(entrySchema(kind, definition), item, path) === "valid";
      } catch (error) {
        const plugin = quoted(registry.pluginOf(definition));
        return problems.error(
          [...path, "use"],
          `the plugin ${plugin} has an invalid option schema: ${messageOf(error)}.`,
        );
      }
      const part = (host: boolean) =>
        Object.fromEntries(
          Object.entries(structuredClone(item)).filter(([key]) => HOST_KEYS.includes(key) === host),
        );
      const entry = {
        name: String(path[1]),
        path,
        definition,
        settings: part(true) as HostSettings[K],
        options: part(false),
        isValid,
      };
      for (const secret of marked(entry, "secret")) {
        secrets.hide(secret.value, "[secret]");
        replaceAt(item, secret.path, "[secret]");
      }
      hideCredentials(entry.options, secrets);
      return entry;
    };

  const expanded = expandProviders(value.providers, source, problems);
  const providers: Audit["providers"] = new Map(
    expanded.map(({ name, item, path, source: filled, variant }) => {
      const read = entryReader("provider", variant ? new Validator(filled, problems) : validator);
      const entry = item === undefined ? undefined : read(item, path);
      return [name, entry && { ...entry, name, variant }];
    }),
  );
  // The record lists the providers under the names that the results use.
  if (isObject(value.providers))
    value.providers = Object.fromEntries(expanded.map(({ name, item }) => [name, item]));
  const writtenPath = (path: Path): Path => {
    const provider = path[0] === "providers" && expanded.find(({ name }) => name === path[1]);
    return provider ? [...provider.path, ...path.slice(2)] : path;
  };

  const sections = {
    datasets: plain("datasets", closed(DATASET_SCHEMA)),
    providers,
    coders: section("coders", entryReader("coder")),
    metrics: section("metrics", entryReader("metric")),
    gates: plain<GateConfig>("gates", closed(GATE_SCHEMA)),
  } satisfies Partial<Record<keyof Audit, unknown>>;
  expandReferences(sections, expanded);
  const record = mapStrings(value, (text, path) => {
    const written = valueAt(source.value, writtenPath(path));
    return typeof written === "string" && written.includes("${env:") ? written : secrets.mask(text);
  });
  return {
    title: String(record.title),
    seed: Number(value.seed),
    budget: value.budget,
    names: value.names,
    images: value.images,
    downloads: value.downloads ?? [],
    ...sections,
    record,
  } as Audit;
}

/** A copy of the audit file's values with `${env:NAME}` filled in. */
function withEnvironment({ source, problems, secrets }: Context): unknown {
  return mapStrings(source.value, (text, path) =>
    text.replace(/\$\{env:(\w+)\}/g, (reference, name: string) => {
      const found = secrets.get(name);
      if (found === undefined)
        problems.error(path, `the environment variable ${name} is not set.`, "Set it, and run again.");
      return found ?? reference;
    }),
  );
}

/** Credentials turn up where no schema marks them: among a program's variables, or in an address's query. */
function hideCredentials(options: unknown, secrets: SecretMasker): void {
  mapStrings(options, (text, path) => {
    if (CREDENTIAL_NAME.test(String(path.at(-1)))) secrets.hide(text, "[secret]");
    for (const [, value] of text.matchAll(
      /[?&][\w-]*(?:key|token|secret|sig|signature|password|code)=([^&#\s]+)/gi,
    ))
      secrets.hide(value!, "[secret]");
    return text;
  });
}
