import { levelKey, listed, quoted, type MetricInput, type Table } from "evenhand/plugin";
import { readClusters, readPairs } from "../../shared/images/clusters.js";
import { compareLabels } from "../../shared/images/compare-labels.js";
import { byProvider } from "../../shared/numbers/rows.js";
import { orNull } from "../../shared/results/columns.js";
import { NUMBERS, TOTALS, type Options } from "./tables.js";

export type Tested = Record<"label" | "group" | "reference", string> &
  Record<(typeof NUMBERS)[number], number | null> &
  Partial<Record<(typeof TOTALS)[number], number | null>>;

/** One system's tested labels, in both sets. */
export interface Sets {
  provider: string | null;
  system: string;
  warning?: string;
  control: Tested[];
  found: Tested[];
}

export function fromDatasets({ minCount }: Options, { datasets, providers, gated }: MetricInput): Sets[] {
  const { name, title, answers } = providers[0]!;
  // Both sets use one reference. By default each would take its own largest group.
  const { levels, reference: level } = datasets[1]!.groups!;
  const [control, found] = datasets.map((dataset) => {
    const groups = dataset.groups!;
    const reference = groups.levels.findIndex((each) => levelKey(each) === levelKey(levels[level]!));
    if (reference < 0)
      throw new Error(
        `The control set has no group ${quoted(levels[level]!)}, only ${listed(groups.levels.map(quoted), 8)}. Make them agree with \`recode\`.`,
      );
    const clusters = readClusters(dataset);
    return compareLabels(
      answers[dataset.name]!.labels,
      { ...groups, reference },
      { minCount, unit: "image", test: "auto" },
      { clusters, pairs: readPairs(dataset), gated: gated?.label },
    ).rows;
  });
  return [{ provider: name, system: title, control: control!, found: found! }];
}

/** Pairs the two sets' tables by provider, unless each has just one: saved labels often come as a file per set. */
export function fromTables({ tables }: MetricInput): Sets[] {
  for (const table of [tables.control!, tables.found!].filter((each) => each.has("imageRate"))) {
    const perImage = table.numbers("imageRate");
    if (table.numbers("rate").some((rate, row) => Math.abs(rate - perImage[row]!) > 1e-6))
      throw new Error(
        `${table.source} has shares of labels, but \`margin\` is in shares of images. Make it with \`unit: image\`.`,
      );
  }
  const [controls, founds] = [tables.control!, tables.found!].map((table) =>
    byProvider(table, []).map(({ provider, rows }) => ({ provider, rows: readLabelRows(table, rows) })),
  );
  return founds!.map(({ provider, rows }) => {
    const control =
      controls!.length === 1 && founds!.length === 1
        ? controls![0]
        : controls!.find((each) => each.provider === provider);
    if (!control)
      throw new Error(
        `${tables.control!.source} has no rows for the provider ${quoted(provider ?? "")}. One system's bias says nothing of another's.`,
      );
    const [own, other] = [rows[0]!.reference, control.rows[0]!.reference];
    if (levelKey(own) !== levelKey(other))
      throw new Error(
        `The two tables have different references, ${quoted(other)} and ${quoted(own)}. Give both metrics the same \`reference\`.`,
      );
    const warning =
      provider && control.provider && provider !== control.provider
        ? `The control table is from ${control.provider}, and the found table from ${provider}. The verdicts hold only if those are one system.`
        : undefined;
    return { provider, warning, system: provider ?? "the system", control: control.rows, found: rows };
  });
}

function readLabelRows(table: Table, rows: readonly number[]): Tested[] {
  const texts = ["label", "group", "reference"].map((name) => [name, table.cells(name)] as const);
  const numbers = [...NUMBERS, ...TOTALS.filter((name) => table.has(name))].map(
    (name) => [name, table.numbers(name)] as const,
  );
  return rows.map(
    (row) =>
      Object.fromEntries([
        ...texts.map(([name, cells]) => [name, cells[row]]),
        ...numbers.map(([name, cells]) => [name, orNull(cells[row])]),
      ]) as Tested,
  );
}
