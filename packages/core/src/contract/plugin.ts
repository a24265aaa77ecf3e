import type { CoderDefinition } from "./coder.js";
import type { MetricDefinition } from "./metric.js";
import type { ProviderDefinition } from "./provider.js";

export const API_VERSION = 1;

/** The default export of a plugin module. */
export interface Plugin {
  name: string;
  apiVersion: typeof API_VERSION;
  version?: string;
  /** Its providers' errors are written for users, so the host does not add the plugin's name and advice to update it. */
  explainsErrors?: boolean;
  providers?: readonly ProviderDefinition<unknown>[];
  coders?: readonly CoderDefinition<unknown>[];
  metrics?: readonly MetricDefinition<unknown>[];
}

export function definePlugin(plugin: Plugin): Plugin {
  return plugin;
}
