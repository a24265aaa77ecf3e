import { LIMITS } from "../base/limits.js";
import type { AuditSource, Problems } from "../base/problems.js";
import { isObject, toList, valueAt, type Path } from "../base/values.js";
import { EACH_SCHEMA } from "../config/host-schema.js";
import type { Audit, Variant } from "../config/types.js";
import { Validator } from "../config/validate.js";
import { grouped, levelKey, quoted } from "../contract/text.js";

/** A provider before validation: as it is written, or one of those that its `host.each` makes. */
export interface ExpandedProvider {
  name: string;
  /** Undefined if its `host.each` is at fault, which has been reported. */
  item: unknown;
  /** Where it is written. */
  path: Path;
  /** The audit file, in which a placeholder reads as if its value had been typed there. */
  source: AuditSource;
  variant?: Variant;
}

/** One value of a key, and its text as typed: `1.10` is the number 1.1, but names the file `1.10.vec`. */
interface Choice {
  value: unknown;
  text: string;
}

type Combination = ReadonlyMap<string, Choice>;

/** The providers of the audit file, with each that has `host.each` replaced by one for each combination of values. */
export function expandProviders(
  written: unknown,
  source: AuditSource,
  problems: Problems,
): ExpandedProvider[] {
  const entries: [string, unknown][] = Object.entries(written ?? {});
  const taken = new Set(entries.map(([name]) => name));
  return entries.flatMap(([name, item]): ExpandedProvider[] => {
    const path = ["providers", name];
    const plain = { name, item, path, source };
    if (!isObject(item) || !isObject(item.host) || item.host.each === undefined) return [plain];
    const { each, ...host } = item.host;
    const template = { ...item, host };
    const eachPath = [...path, "host", "each"];
    const combinations = readCombinations(each, template, eachPath, source, problems);
    const made = (combinations ?? []).map((combination) => buildVariant(plain, template, combination));
    const clash = made.find((provider) => taken.has(provider.name) || !taken.add(provider.name));
    if (clash)
      problems.error(
        eachPath,
        `\`each\` would make a second provider named ${quoted(clash.name)}.`,
        "Rename the other provider, or remove the repeated value.",
        "key",
      );
    return combinations && !clash ? made : [{ ...plain, item: undefined }];
  });
}

/** Every combination of the keys' values, the last key changing fastest. Undefined after a fault. */
function readCombinations(
  each: unknown,
  template: Record<string, unknown>,
  path: Path,
  source: AuditSource,
  problems: Problems,
): Combination[] | undefined {
  if (new Validator(source, problems).check(EACH_SCHEMA, each, path) !== "valid") return undefined;
  const lists = Object.entries(each as Record<string, unknown[]>);
  const errorsBefore = problems.errorCount;
  for (const [key] of lists) {
    const reject = (message: string, fix: string) => problems.error([...path, key], message, fix, "key");
    if (levelKey(key) === "provider")
      reject('an `each` key cannot be "provider", which chained tables have as a column.', "Rename it.");
    else if (!usesKey({ ...template, title: undefined }, key))
      reject(
        `no option uses the \`each\` key ${quoted(key)}, so its providers would all be the same.`,
        `Write {${key}} where its value goes.`,
      );
  }
  const count = lists.reduce((product, [, values]) => product * values.length, 1);
  if (count > LIMITS.variants)
    problems.error(
      path,
      `\`each\` would make ${grouped(count)} providers; the limit is ${LIMITS.variants}.`,
      "List fewer values.",
      "key",
    );
  if (problems.errorCount > errorsBefore) return undefined;
  return lists.reduce<Combination[]>(
    (earlier, [key, values]) =>
      earlier.flatMap((combination) =>
        values.map((value, at) => {
          const text =
            typeof value === "string" ? value : (source.typed([...path, key, at]) ?? String(value));
          return new Map([...combination, [key, { value, text }]]);
        }),
      ),
    [new Map()],
  );
}

/** The key of a value that is one placeholder and nothing else. YAML reads an unquoted `{decade}` as `{ decade: null }`. */
function soleKeyOf(value: unknown): string | undefined {
  if (typeof value === "string") return /^\{([^{}]+)\}$/.exec(value)?.[1];
  const [first, second] = isObject(value) ? Object.entries(value) : [];
  return first?.[1] === null && !second ? first[0] : undefined;
}

function usesKey(value: unknown, key: string): boolean {
  if (typeof value === "string") return value.includes(`{${key}}`);
  if (typeof value !== "object" || value === null) return false;
  return soleKeyOf(value) === key || Object.values(value).some((item) => usesKey(item, key));
}

/** A copy with the placeholders filled in. One that stands alone keeps its value's type, so it can fill a number. */
function fillPlaceholders(value: unknown, combination: Combination): unknown {
  const sole = combination.get(soleKeyOf(value) ?? "");
  if (sole) return sole.value;
  if (typeof value === "string")
    return value.replace(/\{([^{}]+)\}/g, (whole, key: string) => combination.get(key)?.text ?? whole);
  if (Array.isArray(value)) return value.map((item) => fillPlaceholders(item, combination));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, fillPlaceholders(item, combination)]),
  );
}

function buildVariant(
  { name, path, source }: ExpandedProvider,
  template: Record<string, unknown>,
  combination: Combination,
): ExpandedProvider {
  const choices = [...combination];
  const item = fillPlaceholders(template, combination) as Record<string, unknown>;
  // Findings tell providers apart by title, so it must show every value.
  const unshown = choices.filter(([key]) => !usesKey(template.title, key)).map(([, { text }]) => text);
  const title = item.title ?? name;
  if (unshown.length && (typeof title === "string" || typeof title === "number"))
    item.title = `${title} (${unshown.join(", ")})`;
  return {
    // A provider's name becomes part of a result's id, which a slash divides.
    name: [name, ...choices.map(([, { text }]) => text.replaceAll("/", "-"))].join("-"),
    item,
    path,
    source: {
      ...source,
      typed: (at) => combination.get(soleKeyOf(valueAt(source.value, at)) ?? "")?.text ?? source.typed(at),
    },
    variant: { original: name, values: Object.fromEntries(choices.map(([key, { text }]) => [key, text])) },
  };
}

/** Wherever a metric or gate names a provider that has `host.each`, names those made from it instead. */
export function expandReferences(
  { metrics, gates }: Pick<Audit, "metrics" | "gates">,
  providers: readonly ExpandedProvider[],
): void {
  const namesFor = (name: string) =>
    providers
      .filter((each) => each.name === name || each.variant?.original === name)
      .map((each) => each.name);
  const isOriginal = (name: string) => providers.some(({ variant }) => variant?.original === name);

  for (const settings of [...[...metrics.values()].map((entry) => entry?.settings), ...gates.values()]) {
    const named = toList(settings?.provider);
    if (!settings || !named.some(isOriginal)) continue;
    const found = named.map(namesFor);
    // An unknown name keeps its place in the list, so that its error points to it.
    settings.provider = found.some(({ length }) => length === 0)
      ? named.map((name, at) => found[at]![0] ?? name)
      : [...new Set(found.flat())];
  }
  for (const entry of metrics.values()) {
    for (const [key, schema] of Object.entries(entry?.definition.options?.properties ?? {})) {
      const byProvider = entry!.options[key];
      if (schema["x-evenhand"]?.role !== "by-provider" || !isObject(byProvider)) continue;
      for (const original of Object.keys(byProvider).filter(isOriginal)) {
        for (const name of namesFor(original)) byProvider[name] ??= byProvider[original];
        delete byProvider[original];
      }
    }
  }
}
