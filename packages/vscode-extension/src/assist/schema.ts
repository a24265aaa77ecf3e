import type { Inspection } from "@evenhand/cli/protocol";
import { isRecord, valueAt, type Path } from "./yaml.js";

export type Schema = Inspection["schema"];

const listOf = (value: unknown) => (Array.isArray(value) ? (value as Schema[]) : []);

export const allows = ({ type }: Schema, name: string) => [type].flat().includes(name);

/** The schema of the value at a path, with the options of the plugin that its entry uses. */
export function schemaAt(root: Schema, value: unknown, path: Path): Schema | undefined {
  let base = root;

  const flatten = (schema: Schema, own: unknown, depth = 0): Schema => {
    if (schema.$id) base = schema;
    if (depth > 8) return schema;
    const target =
      typeof schema.$ref === "string" ? valueAt(base, schema.$ref.split("/").slice(1)) : undefined;
    const parts = [
      ...listOf(schema.allOf),
      ...listOf(schema.anyOf),
      ...listOf(schema.oneOf),
      ...listOf(isRecord(target) ? [target] : []),
    ].flatMap((part): Schema[] => {
      if (!part.if) return [part];
      return valueAt(part, ["if", "properties", "use", "const"]) === valueAt(own, ["use"]) &&
        isRecord(part.then)
        ? [part.then]
        : [];
    });
    return parts.reduce<Schema>((whole, part) => {
      const more = flatten(part, own, depth + 1);
      const choices = [...(whole.enum ?? []), ...(more.enum ?? []), ...("const" in more ? [more.const] : [])];
      return {
        ...more,
        ...whole,
        ...((whole.properties ?? more.properties) && {
          properties: { ...more.properties, ...whole.properties },
        }),
        required: [...(whole.required ?? []), ...(more.required ?? [])],
        enum: choices.length ? choices : undefined,
      };
    }, schema);
  };

  let schema = flatten(root, value);
  for (const [at, step] of path.entries()) {
    const inner =
      typeof step === "number"
        ? { "x-evenhand": schema["x-evenhand"], description: schema.description, ...schema.items }
        : (valueAt(schema.properties, [step]) ?? schema.additionalProperties);
    if (!isRecord(inner)) return undefined;
    schema = flatten(inner, valueAt(value, path.slice(0, at + 1)));
  }
  return schema;
}

/** A schema's description, choices and default, in Markdown. */
export function describeSchema(schema: Schema): string {
  const code = (value: unknown) => `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;
  const hasDefault = schema.default !== undefined && !isRecord(schema.default);
  return [
    schema.description,
    schema.enum && schema.enum.length > 1 && `One of ${schema.enum.map(code).join(", ")}.`,
    hasDefault && `Default: ${code(schema.default)}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
