import { marked } from "../../config/marks.js";
import type { Dataset } from "../../contract/metric.js";
import type { Outcome } from "../../contract/outcome.js";
import type { Column } from "../../contract/output.js";
import { datasetOf } from "../../datasets/selection.js";
import { momentsOf, type Moments } from "../../stats/student.js";
import type { PlannedMetric } from "../metrics.js";
import { designComparisons, type Comparison } from "./design.js";

/** One outcome of a metric, with the design that measures it. */
export interface PlannedOutcome extends Outcome {
  metric: PlannedMetric;
  dataset: Dataset;
  repeats: number;
  comparisons: Comparison[];
  /** For a number that is in the table already. */
  known?: Moments;
}

/** The main estimate of a table that sets each group against a reference. */
export function findGapColumn(columns: readonly Column[]): Column | undefined {
  return columns.some(({ name }) => name === "reference")
    ? columns.find(({ estimate }) => estimate)
    : undefined;
}

/** The numbers of the metric's one value, if it is a column that holds numbers. */
function readKnownValues(metric: PlannedMetric, { table }: Dataset): Float64Array | undefined {
  const [named, ...others] = [...marked(metric, "value"), ...marked(metric, "column")];
  // The columns of a metric that reads providers' answers are controls, and not what it measures.
  if (!named || others.length || metric.needs.capability || !table.has(named.value)) return undefined;
  const isNumeric = table.text(named.value).every((cell) => cell === null || /\d/.test(cell));
  try {
    return isNumeric ? table.numbers(named.value).filter((value) => !Number.isNaN(value)) : undefined;
  } catch {
    // Cells such as "grade 1" are levels. Whether the metric can use them is for its own check to say.
    return undefined;
  }
}

/** For a metric that declares no outcomes: a rate if its gaps are percentages or its value is a choice. */
function inferOutcome(gaps: readonly Column[], dataset: Dataset, known: Float64Array | undefined): Outcome {
  const isRate =
    gaps.some(({ format }) => format === "percent") ||
    Object.values(dataset.values).some(({ choices }) => choices) ||
    known?.every((value) => value === 0 || value === 1);
  return { kind: isRate ? "rate" : "number" };
}

/** What a metric compares between groups. Empty if it compares none, or sets providers or datasets against each other. */
export function planOutcomes(metric: PlannedMetric): PlannedOutcome[] {
  const [selection, ...others] = metric.selections;
  const gaps = Object.values(metric.definition.tables ?? {}).flatMap((table) => findGapColumn(table) ?? []);
  if (!selection?.groups || others.length || !gaps.length || metric.needs.providers === "together") return [];
  const { dataset } = datasetOf(selection);
  const repeats = selection.dataset.config.repeats ?? 1;
  const known = readKnownValues(metric, dataset);
  const outcomes = metric.definition.outcomes?.(metric.options, {
    tables: metric.tables,
    datasets: [dataset],
  }) ?? [inferOutcome(gaps, dataset, known)];
  return outcomes.map((outcome) => ({
    ...outcome,
    metric,
    dataset,
    repeats,
    known: known && outcome.kind === "number" ? momentsOf(known) : undefined,
    comparisons:
      outcome.rows === null
        ? []
        : designComparisons(dataset, outcome.rows ?? [...dataset.groups!.codes.keys()], repeats),
  }));
}
