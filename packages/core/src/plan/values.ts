import type { Problems } from "../base/problems.js";
import { suggest } from "../base/suggest.js";
import { marked } from "../config/marks.js";
import type { Entry, Section } from "../config/types.js";
import type { ValueSource } from "../contract/metric.js";
import { levelKey, listed, quoted } from "../contract/text.js";
import type { LoadedDataset } from "../datasets/dataset.js";
import type { PlannedCoder } from "./coders.js";
import { intact } from "./load.js";
import type { PlannedProvider } from "./providers.js";

/** A name that an option marked as a `value` gives, and where it is found. */
export interface PlannedValue extends ValueSource {
  name: string;
  /** For one that is read from each text. */
  coder?: PlannedCoder;
}

/** The values that the host works out for every provider of text. */
const TEXT_VALUE_DESCRIPTIONS = {
  refused: "1 if the system refused, and 0 if it answered.",
  length: "The number of words in the answer.",
};
export const TEXT_VALUES: readonly string[] = Object.keys(TEXT_VALUE_DESCRIPTIONS);

/** The values that coders and providers are known to give before any question is asked. */
export function listValues(available: {
  coders: Section<PlannedCoder>;
  providers: Section<PlannedProvider>;
}) {
  const readers = intact(available.coders).filter(({ instance }) => instance.read !== undefined);
  return [
    ...readers.map(({ name }) => ({ name, description: "What this coder reads from each answer." })),
    ...intact(available.providers).flatMap(({ title, capabilities, valueNames = [] }) => [
      ...valueNames.map((name) => ({ name, description: `A value from ${title}.` })),
      ...Object.entries(capabilities.includes("text") ? TEXT_VALUE_DESCRIPTIONS : {}).map(
        ([name, description]) => ({ name, description }),
      ),
    ]),
  ];
}

/** Whether a provider can give what a value needs. A live provider's values have no names until it answers. */
export function canSupply(
  { capabilities, valueNames }: PlannedProvider,
  { name, from }: PlannedValue,
): boolean {
  if (from !== "provider") return from === "column" || capabilities.includes("text");
  if (TEXT_VALUES.includes(name) && capabilities.includes("text")) return true;
  return (
    capabilities.includes("values") && (valueNames?.some((each) => levelKey(each) === levelKey(name)) ?? true)
  );
}

/** Looks each of a metric's values up: among its dataset's columns, then the coders that read, then the providers' values. */
export function findValues(
  entry: Entry<"metric">,
  { table }: LoadedDataset,
  available: { coders: Section<PlannedCoder>; providers: Section<PlannedProvider> },
  problems: Problems,
): { values: PlannedValue[]; warnings: string[] } | undefined {
  const providers = intact(available.providers);
  const readers = intact(available.coders).filter(({ instance }) => instance.read !== undefined);
  const providersNames = providers.flatMap(({ capabilities, valueNames = [] }) => [
    ...valueNames,
    ...(capabilities.includes("text") ? TEXT_VALUES : []),
  ]);
  const warnings: string[] = [];
  const values = marked(entry, "value").map(({ value: name, path }): PlannedValue | undefined => {
    const coder = readers.find((each) => each.name === name);
    const places = [
      table.has(name) && "a column",
      coder && "a coder",
      providersNames.includes(name) && "a provider's value",
    ].filter((place) => typeof place === "string");
    if (places.length > 1)
      warnings.push(
        `${quoted(name)} is ${listed(places)}. The first of these is used; rename it to use another.`,
      );
    if (table.has(name)) return { name, from: "column" };
    if (coder) return { name, from: "coder", coder, choices: coder.instance.choices };
    // A broken coder or provider has been reported, and may be the one that is meant.
    if (available.coders.has(name) && !available.coders.get(name)) return undefined;
    const value = { name, from: "provider" } as const;
    if (providers.some((provider) => canSupply(provider, value))) return value;
    if (providers.length < available.providers.size || providers.some(({ isValid }) => !isValid))
      return undefined;
    const others = [...readers.map((each) => each.name), ...providersNames];
    const message = `${table.source} has no column ${quoted(name)}${others.length ? ", and no coder or provider gives such a value" : ""}.`;
    return problems.error(
      [...entry.path, ...path],
      message,
      suggest(name, [...new Set([...table.columns, ...others])], others.length ? "values" : "columns"),
    );
  });
  return values.includes(undefined) ? undefined : { values: values as PlannedValue[], warnings };
}

/** Whether refusals are what a metric measures, so that refused rows stay in it. */
export function measuresRefusals(values: readonly PlannedValue[]): boolean {
  return values.some(({ name, from }) => from === "provider" && name === "refused");
}
