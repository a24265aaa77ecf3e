import { isObject, toList, valueAt } from "../base/values.js";
import { labelKey, listed, quoted } from "../contract/text.js";
import type { Result, Results } from "../results/types.js";
import { both, type Both } from "./pairs.js";
import { flattenSettings } from "./settings.js";

/** How one result put labels into categories. */
export interface Coding {
  /** Its coders in order, each with its name in the audit and its settings. */
  coders: { name: string; use: string; settings: string }[];
  /** By label key, null for an uncoded label. Empty if the result has no table `coding`. */
  categories: Map<string, string | null>;
}

/** An entry's settings, with those of any dataset that it names, such as a codebook's. */
function expandSettings(entry: unknown, run: Results, seen: readonly string[] = []): string[] {
  const { datasets } = run.provenance.config;
  return flattenSettings(entry, run).flatMap(([path, value]) =>
    path !== "use" && isObject(datasets) && Object.hasOwn(datasets, value) && !seen.includes(value)
      ? expandSettings(datasets[value], run, [...seen, value]).map((inner) => `${path}.${inner}`)
      : [`${path}=${value}`],
  );
}

export function readCoding(run: Results, { metric, tables }: Result): Coding {
  const { config } = run.provenance;
  const entries = isObject(config.coders) ? config.coders : {};
  // A metric that names no coder uses the audit's only one.
  const named = toList(valueAt(config, ["metrics", metric, "coder"]) as string | string[] | undefined);
  return {
    coders: (named.length ? named : Object.keys(entries)).map((name) => ({
      name,
      use: String(valueAt(entries, [name, "use"])),
      settings: expandSettings(entries[name], run).sort().join("\n"),
    })),
    categories: new Map(
      tables.coding?.rows.map(({ label, category }) => [
        labelKey(String(label)),
        typeof category === "string" ? category : null,
      ]),
    ),
  };
}

/** Why two results' categories do not mean the same, as a clause. Undefined if they do. */
export function coderMismatch(codings: Both<Coding>): string | undefined {
  const uses = both(codings, ({ coders }) => coders.map(({ use }) => use).join(" then "));
  if (uses[0] !== uses[1]) return `the first run's coder is ${uses[0]}, and the second's is ${uses[1]}`;
  const [before, after] = codings;
  const changed = after.coders.find(({ settings }, at) => settings !== before.coders[at]?.settings);
  if (changed)
    return `the coder ${quoted(changed.name)} has another codebook or other options in the second run`;
  // Equal settings can still code differently, in another release of the coder.
  const moved = [...after.categories]
    .filter(([label, category]) => before.categories.has(label) && before.categories.get(label) !== category)
    .map(([label]) => quoted(label));
  return moved.length ? `the runs' coders put ${listed(moved, 3)} in different categories` : undefined;
}
