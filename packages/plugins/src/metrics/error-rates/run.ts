import { InputError, quoted, type MetricInput, type MetricOutput } from "evenhand/plugin";
import { clusterWarnings } from "../../shared/images/clusters.js";
import {
  baseRateWarnings,
  constantDoubts,
  fewRowsWarnings,
  missingWarnings,
  pooledWarnings,
  reversalWarnings,
} from "./cautions.js";
import { drawCharts } from "./charts.js";
import { estimateAuc, estimateRates, readDesign, tally } from "./estimates.js";
import { writeFindings, writeHeadlines } from "./findings.js";
import { describeMethods } from "./methods.js";
import { readOutcomes, type Options } from "./outcomes.js";
import { buildRows } from "./rows.js";
import { COLUMNS } from "./tables.js";

export function run(options: Options, input: MetricInput): MetricOutput {
  const dataset = input.datasets[0]!;
  const { noun } = dataset;
  const outcomes = readOutcomes(options, dataset.table);
  const { positive } = outcomes;
  const design = readDesign(dataset, outcomes);
  const confusion = tally(design, outcomes);
  const totals = confusion.positives.map(({ total }) => total);
  if (totals.every((total) => total === 0))
    throw new InputError(`no ${noun} has both ${quoted(options.truth)} and ${quoted(options.prediction)}.`);

  const measured = [...estimateRates(design, outcomes, confusion), ...estimateAuc(design, outcomes, totals)];
  const rows = buildRows(measured, dataset.groups!, noun);
  const constant = constantDoubts(options, outcomes, design, noun);
  const subject = { noun, truth: input.nameOf(options.truth), positive, nameOf: input.nameOf };
  return {
    // Where nothing varies, equal rates measure nothing.
    headlines: constant.length ? [] : writeHeadlines(rows, subject),
    // Where nothing varies, that is the first thing for a reader to know.
    findings: [...constant.map(({ reason }) => reason), ...writeFindings(rows, subject)],
    warnings: [
      ...outcomes.doubts.map(({ reason }) => reason),
      ...outcomes.warnings,
      ...pooledWarnings(dataset),
      ...reversalWarnings(options, rows.rates),
      ...missingWarnings(options, dataset, totals),
      ...fewRowsWarnings(rows.rates, noun),
      ...(positive === null || !outcomes.predicted
        ? []
        : baseRateWarnings(options, dataset, positive, confusion.positives)),
      ...clusterWarnings(dataset),
    ],
    doubts: [...outcomes.doubts, ...constant],
    tables: {
      rates: { description: "Each measure in each group.", columns: COLUMNS.rates, rows: rows.rates },
      gaps: {
        description: "Each group's rate minus the reference's.",
        columns: COLUMNS.gaps,
        rows: rows.gaps,
      },
      ratios: {
        description: "Each group's rate over the reference's.",
        columns: COLUMNS.ratios,
        rows: rows.ratios,
      },
    },
    charts: drawCharts(rows, input),
    ...describeMethods(options, outcomes, design),
  };
}
