import { Ajv, type ErrorObject } from "ajv";
import type { AuditSource, Problems } from "../base/problems.js";
import { isObject, replaceAt, toList, type Path } from "../base/values.js";
import type { OptionSchema } from "../contract/options.js";
import { explain, pathOf } from "./explain.js";

/** Checks parts of the audit file against their schemas, filling in defaults. */
export class Validator {
  private readonly ajv = new Ajv({
    allErrors: true,
    useDefaults: true,
    verbose: true,
    strict: false,
    strictNumbers: true,
    validateFormats: false,
    // Compiling the meta-schema would take longer than the rest of a check; a bad keyword still throws.
    validateSchema: false,
    meta: false,
    addUsedSchema: false,
    // Each compiled validator runs once, so optimising it would not pay.
    code: { optimize: false },
  });

  constructor(
    private readonly source: AuditSource,
    private readonly problems: Problems,
  ) {}

  /** Reports every fault, and removes the keys that hold one, so that what is left can be trusted. */
  check(schema: OptionSchema, value: unknown, base: Path): "valid" | "unknown-keys" | "invalid" {
    const validate = this.ajv.compile(pruneSchema(schema, value));
    const run = () => (validate(value) ? [] : (validate.errors ?? []));
    let errors = run();
    if (this.restoreText(errors, value, base)) errors = run();

    const explained = errors
      .filter(
        ({ keyword, schemaPath }) => keyword !== "propertyNames" && !/\/(any|one)Of\/\d/.test(schemaPath),
      )
      .map((error) => ({ error, ...explain(error, base) }));
    for (const { error, path, at, message, fix } of explained) {
      // A misspelt key is one mistake, not an unknown key and a missing one.
      const misspelt = explained.some(
        (other) => other.fix === `Did you mean "${error.params.missingProperty}"?`,
      );
      if (!misspelt) this.problems.error(path, message, fix, at);
      if (path.length > base.length && isObject(value) && error.propertyName === undefined) {
        replaceAt(value, [path[base.length]!], undefined);
      }
    }
    if (errors.length === 0) return "valid";
    const isUnknownKey = ({ keyword, instancePath }: ErrorObject) =>
      keyword === "additionalProperties" && instancePath === "";
    return errors.every(isUnknownKey) ? "unknown-keys" : "invalid";
  }

  /** Where text is wanted, `2020`, `007`, `true` and a list's `null` are text as typed, not YAML's values. */
  private restoreText(errors: ErrorObject[], value: unknown, base: Path): boolean {
    const isNullWord = (error: ErrorObject) =>
      error.data === null &&
      /\/\d+$/.test(error.instancePath) &&
      /^null$/i.test(this.source.typed([...base, ...pathOf(error)]) ?? "");
    const scalars = errors.filter(
      (error) =>
        error.keyword === "type" &&
        error.instancePath !== "" &&
        toList<unknown>(error.params.type).includes("string") &&
        (typeof error.data === "number" || typeof error.data === "boolean" || isNullWord(error)),
    );
    for (const error of scalars) {
      replaceAt(value, pathOf(error), this.source.typed([...base, ...pathOf(error)]) ?? String(error.data));
    }
    return scalars.length > 0;
  }
}

/** The schema without the rules for keys that the value lacks. Compiling those would be most of a small check's time. */
function pruneSchema(schema: OptionSchema, value: unknown): OptionSchema {
  if (!schema.properties || !isObject(value) || JSON.stringify(schema).includes('"$ref"')) return schema;
  const applies = (key: string, rules: OptionSchema) =>
    key in value || rules.default !== undefined || toList<unknown>(schema.required).includes(key);
  const properties = Object.entries(schema.properties).map(
    ([key, rules]) => [key, applies(key, rules) ? rules : {}] as const,
  );
  return { ...schema, properties: Object.fromEntries(properties) };
}
