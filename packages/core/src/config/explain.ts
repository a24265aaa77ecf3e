import type { ErrorObject } from "ajv";
import { suggest } from "../base/suggest.js";
import { toList, type Path } from "../base/values.js";
import type { OptionSchema } from "../contract/options.js";
import { listed, quoted } from "../contract/text.js";

export interface Explanation {
  path: Path;
  at: "key" | "value";
  message: string;
  fix?: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a set of keys and values",
  null: "empty",
};

export function pathOf({ instancePath }: ErrorObject): string[] {
  return instancePath
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** One of ajv's errors in the user's terms. `base` is the path of the value that was validated. */
export function explain(error: ErrorObject, base: Path): Explanation {
  const path = [...base, ...pathOf(error)];
  const key = path.findLast((step) => !/^\d+$/.test(String(step)));
  const name = key === undefined ? "the audit file" : quoted(String(key));
  const params = error.params as Record<string, string | string[] | undefined>;
  const schema = error.parentSchema as OptionSchema;
  const { data } = error;
  const fault = (message: string, fix?: string): Explanation => ({ path, at: "value", message, fix });

  if (error.propertyName !== undefined) {
    const message = `the name ${quoted(error.propertyName)} is not allowed.`;
    return {
      path: [...path, error.propertyName],
      at: "key",
      message,
      fix: "Choose one with no slash in it.",
    };
  }
  switch (error.keyword) {
    case "additionalProperties": {
      const unknown = String(params.additionalProperty);
      const fix = /^\w+:\S/.test(unknown)
        ? "Put a space after the colon."
        : suggest(unknown, Object.keys(schema.properties ?? {}), "keys allowed here");
      return { path: [...path, unknown], at: "key", message: `unknown key ${quoted(unknown)}.`, fix };
    }
    case "required": {
      const missing = String(params.missingProperty);
      const description = schema.properties?.[missing]?.description;
      return {
        path,
        at: "key",
        message: `${quoted(missing)} is missing.`,
        fix: description && `Add it. ${description}`,
      };
    }
    case "type": {
      if (data === null)
        return fault(`${name} is empty.`, key === undefined ? undefined : "Give it a value, or remove it.");
      const types = toList(params.type);
      const wanted = types.map((type) => TYPE_NAMES[type] ?? type).join(" or ");
      return fault(`${name} must be ${wanted}, not ${describe(data)}.`, typeFix(types, data));
    }
    case "enum": {
      const allowed = (params.allowedValues as unknown[]).map(String);
      const fix = allowed.includes(String(data))
        ? "Remove the quotes."
        : suggest(String(data), allowed, "choices");
      return fault(
        `${name} cannot be ${describe(data)}; it takes ${listed(allowed).replace(/ and (?!.* and )/, " or ")}.`,
        fix,
      );
    }
    case "minimum":
    case "maximum": {
      const bound = `${error.keyword === "minimum" ? "at least" : "at most"} ${String(params.limit)}`;
      const percentage = schema.maximum === 1 && Number(data) > 1 && Number(data) <= 100;
      return fault(
        `${name} must be ${bound}, not ${String(data)}.`,
        percentage ? `Did you mean ${Number(data) / 100}?` : undefined,
      );
    }
    case "uniqueItems":
      return fault(`${name} lists ${describe((data as unknown[])[Number(params.i)])} twice.`, "Remove one.");
    case "minLength":
    case "minItems":
    case "minProperties":
      if (Number(params.limit) === 1) return fault(`${name} is empty.`, schema.description);
  }
  return fault(`${name} ${error.message?.replace("NOT", "not") ?? "is not valid"}.`, schema.description);
}

function describe(value: unknown): string {
  if (typeof value === "string") return `the text ${quoted(value)}`;
  if (typeof value !== "object" || value === null) return String(value);
  return TYPE_NAMES[Array.isArray(value) ? "array" : "object"]!;
}

function typeFix(types: readonly string[], data: unknown): string | undefined {
  if (typeof data !== "string") return undefined;
  if (types.includes("array")) return `Write it in brackets: [${data.slice(0, 80)}].`;
  if (/^(-?[\d.]+|true|false)$/.test(data)) return "Remove the quotes.";
  return /^-?\d+,\d+$/.test(data) ? "Write a decimal point, not a comma." : undefined;
}
