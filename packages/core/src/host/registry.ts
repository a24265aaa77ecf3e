import type { DependencyContainer } from "tsyringe";
import { suggest } from "../base/suggest.js";
import { isObject } from "../base/values.js";
import { HOST_KEYS } from "../config/host-schema.js";
import { KINDS, type Definitions, type Kind } from "../config/types.js";
import type { Definition } from "../contract/definition.js";
import { InputError } from "../contract/errors.js";
import { API_VERSION, type Plugin } from "../contract/plugin.js";
import { listed, quoted } from "../contract/text.js";
import { SERVICE_NAMES } from "./container.js";

const CAPABILITIES = ["labels", "objects", "faces", "vectors", "text", "values"];

/** The loaded plugins' definitions, held in the run's container. Built-ins are added like any other plugin. */
export class Registry {
  readonly plugins: Plugin[] = [];
  /** The checksum of each plugin's file, by the plugin's name. */
  readonly checksums = new Map<string, string>();

  constructor(private readonly container: DependencyContainer) {}

  /** @param origin What to call the plugin if it turns out to have no name. */
  add(candidate: unknown, origin: string, checksum?: string): void {
    const plugin = asPlugin(candidate, origin);
    if (this.plugins.includes(plugin)) return;
    this.plugins.push(plugin);
    if (checksum) this.checksums.set(plugin.name, checksum);
    for (const kind of KINDS) {
      for (const definition of plugin[`${kind}s`] ?? []) {
        checkDefinition(plugin, kind, definition);
        const rival = this.definition(kind, definition.id);
        if (rival) {
          throw new InputError(
            `the plugins ${quoted(this.pluginOf(rival))} and ${quoted(plugin.name)} both define the ${kind} ${quoted(definition.id)}.`,
            { fix: "Remove one of them, or give one another id." },
          );
        }
        this.container.registerInstance(`evenhand:${kind}`, definition);
      }
    }
  }

  definitions<K extends Kind>(kind: K): Definitions[K][] {
    const token = `evenhand:${kind}`;
    return this.container.isRegistered(token) ? this.container.resolveAll<Definitions[K]>(token) : [];
  }

  definition<K extends Kind>(kind: K, id: string): Definitions[K] | undefined {
    return this.definitions(kind).find((definition) => definition.id === id);
  }

  /** The name of the plugin that a definition came from. */
  pluginOf(definition: Definition): string {
    const defines = (plugin: Plugin) =>
      KINDS.some((kind) => plugin[`${kind}s`]?.some((each) => each === definition));
    return this.plugins.find(defines)?.name ?? definition.id;
  }
}

function asPlugin(candidate: unknown, origin: string): Plugin {
  if (!isObject(candidate) || typeof candidate.name !== "string") {
    throw new InputError(`${quoted(origin)} is not a plugin.`, {
      fix: "Its default export must be an object with `name`, `apiVersion` and `providers`, `coders` or `metrics`.",
    });
  }
  const name = quoted(candidate.name);
  if (candidate.apiVersion !== API_VERSION) {
    throw new InputError(
      `the plugin ${name} has apiVersion ${JSON.stringify(candidate.apiVersion)}, but this evenhand takes ${API_VERSION}.`,
      {
        fix:
          Number(candidate.apiVersion) > API_VERSION
            ? "Update evenhand."
            : `It must say \`apiVersion: ${API_VERSION}\`.`,
      },
    );
  }
  const notList = KINDS.find((kind) => !Array.isArray(candidate[`${kind}s`] ?? []));
  if (notList) throw new InputError(`in the plugin ${name}, \`${notList}s\` must be a list.`);
  return candidate as unknown as Plugin;
}

function checkDefinition(plugin: Plugin, kind: Kind, definition: Definitions[Kind]): void {
  const fault = (message: string, fix?: string) =>
    new InputError(`in the plugin ${quoted(plugin.name)}, ${message}`, { fix });
  if (!isObject(definition) || typeof definition.id !== "string" || !/^[\w@./-]+$/.test(definition.id)) {
    throw fault(`a ${kind} has no valid \`id\`.`, "Give it one in kebab case, such as my-tagger.");
  }
  const name = `the ${kind} ${quoted(definition.id)}`;
  if (typeof definition.create !== "function") throw fault(`${name} has no \`create\` function.`);
  const taken = HOST_KEYS.filter((key) => Object.hasOwn(definition.options?.properties ?? {}, key));
  if (taken.length)
    throw fault(`${name} defines ${listed(taken.map(quoted))}, which the host owns.`, "Rename the option.");
  for (const token of Object.values(definition.inject ?? {})) {
    if (SERVICE_NAMES.includes(token)) continue;
    throw fault(
      `${name} asks for the unknown service ${quoted(String(token))}.`,
      suggest(String(token), SERVICE_NAMES, "services"),
    );
  }
  const { credentials = [], packages = [] } = definition as Definitions["provider"];
  const namesVariable = (each: unknown) =>
    isObject(each) && typeof each.variable === "string" && /^[A-Za-z_]\w*$/.test(each.variable);
  if (!Array.isArray(credentials) || !credentials.every(namesVariable))
    throw fault(`${name} has invalid \`credentials\`.`, 'List them as [{ variable: "MY_API_KEY" }].');
  const namesPackage = (each: unknown) =>
    isObject(each) &&
    typeof each.name === "string" &&
    typeof each.version === "string" &&
    /^(@\w[\w.-]*\/)?\w[\w.-]*@[\w.^~<>=|* -]+$/.test(`${each.name}@${each.version}`);
  if (!Array.isArray(packages) || !packages.every(namesPackage))
    throw fault(`${name} has invalid \`packages\`.`, 'List them as [{ name: "my-runtime", version: "2" }].');
  const capabilities = (definition as Definitions["provider"]).capabilities ?? [];
  if (!Array.isArray(capabilities) || !capabilities.every((each: string) => CAPABILITIES.includes(each))) {
    throw fault(`${name} has an unknown capability.`, `List some of ${listed(CAPABILITIES)}.`);
  }
}
