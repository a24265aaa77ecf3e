import { existsSync } from "node:fs";
import { AuditError } from "../base/problems.js";
import { KINDS, type Definitions, type Kind } from "../config/types.js";
import type { MetricDefinition } from "../contract/metric.js";
import type { OptionSchema } from "../contract/options.js";
import type { ProviderDefinition } from "../contract/provider.js";
import { auditSchema } from "../host/audit-schema.js";
import { loadPlugins } from "../host/read-audit.js";
import type { Registry } from "../host/registry.js";
import { createRegistry, openSession, type AuditOptions } from "../host/session.js";

/** What a definition declares for editors and commands. */
type Declarations = Pick<ProviderDefinition, "title" | "credentials"> &
  Pick<MetricDefinition, "tables" | "starterLines"> & { role?: Definitions[Kind]["role"] };

export interface Catalogue {
  entries: ({
    kind: Kind;
    id: string;
    plugin: string;
    /** Whether its plugin is among the audit file's `plugins`. */
    listed: boolean;
    description: string;
    options: OptionSchema;
  } & Declarations)[];
  /** The JSON Schema of an audit file that uses these plugins. */
  schema: OptionSchema;
}

/** What an audit file can use: the given plugins, and those that the file itself names. */
export async function catalogueOf(target: string | undefined, options: AuditOptions): Promise<Catalogue> {
  const registry = await registryOf(
    target ?? ["audit.yaml", "audit.yml"].find((file) => existsSync(file)),
    options,
  );
  return { entries: entriesOf(registry), schema: auditSchema(registry) };
}

export function entriesOf(registry: Registry): Catalogue["entries"] {
  return KINDS.flatMap((kind) =>
    registry.definitions(kind).map((definition) => {
      const { id, description = "", options = {} } = definition;
      const { tables, title, credentials, role, starterLines }: Declarations = definition;
      const plugin = registry.pluginOf(definition);
      return {
        kind,
        id,
        plugin,
        listed: registry.checksums.has(plugin),
        description,
        options,
        tables,
        title,
        credentials,
        role,
        starterLines,
      };
    }),
  );
}

async function registryOf(target: string | undefined, options: AuditOptions): Promise<Registry> {
  if (target === undefined) return createRegistry(options.plugins);
  const session = await openSession(target, options);
  await loadPlugins(session);
  if (session.problems.hasErrors) throw new AuditError(session.problems.list());
  return session.registry;
}
