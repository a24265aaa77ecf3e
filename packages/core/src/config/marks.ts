import { isObject, type Path } from "../base/values.js";
import type { OptionMark, OptionSchema } from "../contract/options.js";

export interface Marked<Role extends OptionMark["role"] = OptionMark["role"]> {
  mark: Extract<OptionMark, { role: Role }>;
  /** The path from the entry to one string. An option that holds a list is marked once per item. */
  path: Path;
  value: string;
}

/** The strings among an entry's options that its schema marks with this role, in the schema's order. */
export function marked<Role extends OptionMark["role"]>(
  entry: { definition: { options?: OptionSchema }; options: unknown },
  role: Role,
): Marked<Role>[] {
  const walk = (schema: unknown, value: unknown, path: Path, inherited?: OptionMark): Marked[] => {
    const own: OptionSchema = isObject(schema) ? schema : {};
    const mark = own["x-evenhand"] ?? inherited;
    if (typeof value === "string") return mark ? [{ mark, path, value }] : [];
    if (Array.isArray(value)) return value.flatMap((item, at) => walk(own.items, item, [...path, at], mark));
    if (!isObject(value)) return [];
    const properties = own.properties ?? {};
    return [...new Set([...Object.keys(properties), ...Object.keys(value)])].flatMap((key) =>
      walk(Object.hasOwn(properties, key) ? properties[key] : own.additionalProperties, value[key], [
        ...path,
        key,
      ]),
    );
  };
  const all = walk(entry.definition.options, entry.options, []);
  return all.filter((each): each is Marked & Marked<Role> => each.mark.role === role);
}
