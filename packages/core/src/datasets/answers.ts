import type { Problems } from "../base/problems.js";
import type { Audit, Entry } from "../config/types.js";
import { InputError } from "../contract/errors.js";
import type { MetricDefinition } from "../contract/metric.js";
import type { Value } from "../contract/provider.js";
import { quoted } from "../contract/text.js";
import type { CellSource } from "../tables/column.js";
import type { LoadedDataset, Origin } from "./dataset.js";
import { idColumnOf } from "./expand.js";

/** A provider's answers about a dataset, row for row, as a dataset's `answers` takes them. */
export interface AnswerColumns {
  /** The dataset, with one row per id. */
  rows: LoadedDataset;
  status: readonly string[];
  texts: readonly (string | null)[] | null;
  values: ReadonlyMap<string, readonly Value[]>;
  sourceOf: (value: string) => CellSource;
}

/** The name of the step that collects the answers for a dataset's `answers`. No metric's name has a slash. */
export const answersStep = (dataset: string) => `${dataset}/answers`;

export const isAnswersStep = (metric: string) => metric.includes("/");

/**
 * A dataset's `answers` waits for a provider as a chained table waits for a metric. So it becomes a metric
 * that needs those answers and reports nothing.
 */
export function answersSteps({ datasets }: Pick<Audit, "datasets">, problems: Problems): Entry<"metric">[] {
  return [...datasets].flatMap(([name, config]) => {
    if (config?.answers === undefined) return [];
    const path = ["datasets", name, "answers"];
    if (!datasets.has(config.from ?? "")) {
      datasets.set(name, undefined);
      return (
        problems.error(
          path,
          "`answers` needs `from` to name the dataset that the provider is asked about.",
        ) ?? []
      );
    }
    const settings = { dataset: config.from, provider: config.answers };
    return { name: answersStep(name), path, definition: COLLECTING, settings, options: {}, isValid: true };
  });
}

const COLLECTING: MetricDefinition<unknown> = {
  id: "answers",
  needs: () => ({ capability: ["text", "values"] }),
  create: () => ({ run: () => ({ findings: [], tables: {} }) }),
};

/** A dataset's rows with a provider's answers as columns. Without `answers` it is a preview, in which they are empty. */
export function withAnswerColumns(
  from: Origin,
  provider: Entry<"provider"> | undefined,
  answers: AnswerColumns | undefined,
): Origin {
  const { table, config, warnings } = answers?.rows ?? from;
  const none = new Array<null>(table.size).fill(null);
  const columns = [
    ["status", answers?.status ?? none],
    ["answer", answers?.texts ?? none],
    ...(answers?.values ?? []),
  ] as const;
  const names = columns.map(([name]) => name);
  const taken = names.find((name, at) => table.has(name) || names.indexOf(name) < at);
  if (taken !== undefined)
    throw new InputError(`there is a column ${quoted(taken)} already, and \`answers\` would overwrite it.`, {
      fix: "Rename that column.",
    });
  const title = provider?.settings.title ?? provider?.name;
  const offered = provider?.isValid
    ? (provider.definition.offers?.(provider.options) ?? provider.definition.capabilities)
    : undefined;
  return {
    table: columns.reduce(
      (wider, [name, cells]) => wider.withValues(name, cells, answers?.sourceOf(name)),
      table,
    ),
    config: { ...config, id: config && idColumnOf(table, config) },
    warnings,
    preview: !answers,
    mayGainColumns: !answers && offered?.includes("values"),
    answeredBy: title,
  };
}

/** Why a judge is not asked about a row: the provider that it judges gave no answer there. */
export function findUnanswered(
  { table, config: { judged } }: LoadedDataset,
  row: number,
): { fault: string; refused?: boolean } | undefined {
  const status = judged === undefined ? "answered" : table.cell("status", row);
  if (status === "answered") return undefined;
  return status === "refused"
    ? { fault: `${judged} refused to answer`, refused: true }
    : { fault: `${judged} gave no answer` };
}
