import { isObject } from "../base/values.js";
import { DATASET_SCHEMA } from "../config/dataset-schema.js";
import { GATE_SCHEMA, HOST_PROPERTIES, TOP_SCHEMA } from "../config/host-schema.js";
import { KINDS, type Kind } from "../config/types.js";
import type { Definition } from "../contract/definition.js";
import type { OptionSchema } from "../contract/options.js";
import type { Registry } from "./registry.js";

/** Makes an unknown key an error in every object that does not say otherwise. */
export function closed(schema: OptionSchema): OptionSchema {
  const { properties, additionalProperties, items } = schema;
  const result = { ...schema };
  if (properties) {
    result.properties = Object.fromEntries(
      Object.entries(properties).map(([key, each]) => [key, closed(each)]),
    );
    result.additionalProperties ??= false;
  }
  if (isObject(additionalProperties)) result.additionalProperties = closed(additionalProperties);
  if (isObject(items)) result.items = closed(items);
  return result;
}

/** The schema of an entry that uses this plugin: the host's keys, with the plugin's own beside them. */
export function entrySchema(kind: Kind, { id, description, options = {} }: Definition): OptionSchema {
  return closed({
    ...options,
    // Its own base, so that a "#/definitions/..." in it still resolves inside the whole schema.
    $id: `urn:evenhand:${kind}:${id}`,
    $schema: undefined,
    type: "object",
    description,
    required: ["use", ...(options.required ?? [])],
    properties: { use: { const: id, description }, ...HOST_PROPERTIES[kind], ...options.properties },
  });
}

/** The whole audit file's schema, for editors. Validation uses the same parts one entry at a time. */
export function auditSchema(registry: Registry): OptionSchema {
  const top = closed(TOP_SCHEMA);
  const properties = { ...top.properties };
  const fill = (section: string, entry: OptionSchema) =>
    (properties[section] = { ...properties[section], additionalProperties: entry });
  fill("datasets", closed(DATASET_SCHEMA));
  fill("gates", closed(GATE_SCHEMA));
  for (const kind of KINDS) {
    const definitions = registry.definitions(kind);
    fill(`${kind}s`, {
      type: "object",
      required: ["use"],
      properties: { use: { enum: definitions.map(({ id }) => id), description: `Which ${kind} this is.` } },
      allOf: definitions.map((definition) => ({
        if: { required: ["use"], properties: { use: { const: definition.id } } },
        then: entrySchema(kind, definition),
      })),
    });
  }
  return { $schema: "http://json-schema.org/draft-07/schema#", title: "Evenhand audit", ...top, properties };
}
