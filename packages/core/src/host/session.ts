import { resolve } from "node:path";
import type { DependencyContainer } from "tsyringe";
import type { Estimate } from "../base/estimate.js";
import type { Emit } from "../base/events.js";
import { AuditError, inputErrorsIn, Problems, type AuditSource } from "../base/problems.js";
import { mapStrings } from "../base/values.js";
import { findAuditFile, readAuditSource } from "../config/source.js";
import type { Plugin } from "../contract/plugin.js";
import { Http } from "../contract/services.js";
import type { Table } from "../contract/table.js";
import { runContainer, type Services } from "./container.js";
import { InputFiles } from "./files.js";
import { createHttp } from "./http.js";
import type { MissingPackage } from "./packages.js";
import { hideProxyCredentials } from "./proxy.js";
import { Registry } from "./registry.js";
import { SecretMasker } from "./secrets.js";

export interface AuditOptions {
  /** Plugins to load besides those that the audit file names. */
  plugins?: readonly Plugin[];
  /** Only these metrics, with those whose tables they read, and their gates. Default: all. */
  metrics?: readonly string[];
  /** Use no network. */
  offline?: boolean;
  /** A folder to take `downloads` from, by checksum. */
  mirror?: string;
  /** Collect every live answer anew. The earlier ones stay in the store. */
  refresh?: boolean;
  /** Ask again about the images that a system rejected or refused. */
  retryFailed?: boolean;
  /** The `redis://` or `rediss://` address of a queue. Its workers then make the calls. */
  queue?: string;
  /** Asked before a run that costs money, or may. False calls it off. Left out, the run goes ahead. */
  confirm?: (estimate: Estimate) => Promise<boolean> | boolean;
  /** Asked when the store is an empty file. True starts a new store, and pays again. Left out, the run is refused. */
  confirmNewStore?: (file: string) => Promise<boolean> | boolean;
  /** Called when calls cannot be made for lack of these packages. If it installs them, the run goes on with them. */
  onMissingPackages?: (missing: MissingPackage[]) => Promise<void> | void;
  /** If the store is damaged, replace it with one that has every answer that can still be read. */
  repairStore?: boolean;
  /** Default: `process.env`. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Replacements for the services that plugins inject. */
  services?: Partial<Services>;
  /** Cancels the run. No new call starts, and those under way are waited for and their answers stored. */
  signal?: AbortSignal;
  /** Cancels the run without waiting for the calls under way, which may then be billed again. */
  abandon?: AbortSignal;
  onEvent?: Emit;
}

/** How an editor's check differs from the command line's. */
export interface Editing {
  /** Unsaved text, to take in place of the file's. */
  text?: string;
  /** Load none of the file's plugins, and say nothing of the entries that may use them. */
  withoutPlugins?: boolean;
  /** Told of every table that is read, under the name that the audit file gives it. */
  onTable?(reference: string, table: Table): void;
  /** Told what an option with the role `value` can name, apart from columns. */
  onValues?(values: { name: string; description: string }[]): void;
}

/** The host's tools for one audit file. The steps of the pipeline share these, and nothing else. */
export interface Session {
  options: AuditOptions;
  editing: Editing;
  source: AuditSource;
  container: DependencyContainer;
  registry: Registry;
  files: InputFiles;
  secrets: SecretMasker;
  problems: Problems;
  /** Aborted by either kind of cancel. */
  signal: AbortSignal;
  abandon: AbortSignal;
  emit: Emit;
}

export function createRegistry(plugins: readonly Plugin[] = [], container = runContainer()): Registry {
  const registry = new Registry(container);
  plugins.forEach((plugin, at) => registry.add(plugin, `plugins[${at}]`));
  return registry;
}

export async function openSession(
  target: string,
  options: AuditOptions,
  editing: Editing = {},
): Promise<Session> {
  const source = await readSource(target, editing.text);
  const container = runContainer();
  const secrets = new SecretMasker(options.env ?? process.env);
  const { signal: cancel = new AbortController().signal, abandon } = options;
  const signal = abandon ? AbortSignal.any([cancel, abandon]) : cancel;
  // A proxy belongs to the machine, so a caller that passes only credentials in `env` keeps it.
  const network = { ...process.env, ...options.env };
  hideProxyCredentials(network, secrets);
  container.registerInstance(Http, createHttp(network, signal));
  return {
    options,
    editing,
    source,
    container,
    registry: createRegistry(options.plugins, container),
    files: new InputFiles(source.folder),
    secrets,
    problems: new Problems(source, secrets.mask),
    signal,
    abandon: abandon ?? new AbortController().signal,
    emit: (event) =>
      options.onEvent?.(mapStrings(event, (text, [key]) => (key === "type" ? text : secrets.mask(text)))),
  };
}

async function readSource(target: string, text: string | undefined): Promise<AuditSource> {
  try {
    return await readAuditSource(text === undefined ? await findAuditFile(target) : resolve(target), text);
  } catch (error) {
    const [fault] = inputErrorsIn(error);
    if (!fault) throw error;
    throw new AuditError([
      { severity: "error", file: resolve(target), ...fault.place, message: fault.message, fix: fault.fix },
    ]);
  }
}
