import { groupedLabels, listed, quoted, type MetricInput, type MetricOutput } from "evenhand/plugin";
import { withQ, Rates } from "evenhand/stats";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import {
  clusterReferences,
  readClusters,
  readPairs,
  clusterWarnings,
  gapMethods,
} from "../../shared/images/clusters.js";
import { gapReason, rateReason } from "../../shared/images/gaps.js";
import { hasAny } from "../../shared/images/labels.js";
import { comparedLevels } from "../../shared/results/comparisons.js";
import { BENJAMINI_HOCHBERG, NEWCOMBE, SCHWEMMER } from "../../shared/results/references.js";
import { capitalised, excludesZero } from "../../shared/results/wording.js";
import { COLUMNS, readConditions, type Options, type Seen } from "./conditions.js";
import { writeFindings, writeHeadlines } from "./findings.js";

export function run(options: Options, input: MetricInput): MetricOutput {
  const { provider, dataset, groups, labels } = groupedLabels(input);
  const { conditions, warnings } = readConditions(options, input);
  const [clusters, pairs] = [readClusters(dataset), readPairs(dataset)];
  const { noun } = dataset;
  const { levels, reference } = groups;

  /** By group, how often the chosen images are hits. */
  function tally({ weights }: Seen, isChosen: (row: number) => boolean, hits: ArrayLike<number>) {
    const cells = groups.codes.map((code, row) => (isChosen(row) ? code : -1));
    const rates = new Rates({ cells, cellCount: levels.length, clusters, pairs, weights });
    const sums = rates.sums(hits);
    const rows = levels.map((group, level) => {
      const rate = rates.rate(sums, level);
      return {
        group,
        count: cells.filter((cell, row) => cell === level && hits[row]).length,
        total: cells.filter((cell) => cell === level).length,
        ...rate,
        reason: rateReason(rate, noun),
      };
    });
    return { rows, gap: (level: number) => rates.gap(sums, level, reference) };
  }

  const strata = conditions.flatMap(({ label, seen }) => {
    const hits = hasAny(labels, [label]);
    return seen.levels.map((condition, code) => ({
      about: { label, given: seen.given, condition },
      ...tally(seen, (row) => seen.codes[row] === code, hits),
      unanimous:
        seen.raters &&
        tally(seen, (row) => seen.codes[row] === code && seen.raters!.unanimous[row] === 1, hits),
    }));
  });
  const rates = strata.flatMap(({ about, rows }) => rows.map((row) => ({ ...about, ...row })));
  const tests = strata.flatMap(({ about, rows, gap, unanimous }) =>
    comparedLevels(groups).map((level) => {
      const [own, sure] = [gap(level), unanimous?.gap(level)];
      return {
        ...about,
        group: levels[level]!,
        reference: levels[reference]!,
        rate: rows[level]!.rate,
        referenceRate: rows[reference]!.rate,
        ...own,
        unanimous: sure ? excludesZero(sure) && sure.difference! * own.difference! > 0 : null,
        reason: gapReason(own, noun),
      };
    }),
  );
  const gaps = withQ(tests);
  const content = [...new Set(conditions.map(({ seen }) => seen))].flatMap((seen) =>
    seen.levels.flatMap((condition, code) =>
      tally(
        seen,
        (row) => seen.codes[row]! >= 0,
        seen.codes.map((each) => Number(each === code)),
      ).rows.map((row) => ({ given: seen.given, condition, ...row })),
    ),
  );

  const weighted = conditions.some(({ seen }) => seen.weights);
  const isRated = conditions.every(({ seen }) => seen.raters);
  const basis = isRated ? "what people saw" : "condition";
  const alike = isRated
    ? "that more than half of the raters judged alike"
    : `alike in ${listed([...new Set(conditions.map(({ seen }) => quoted(input.nameOf(seen.given))))], 12)}`;
  const context = { system: provider.title, noun, conditions, gaps, content, nameOf: input.nameOf };
  return {
    headlines: writeHeadlines(context),
    findings: writeFindings(context),
    warnings: [
      ...warnings,
      ...clusterWarnings(
        dataset,
        [...groups.codes.keys()].filter((row) => conditions.some(({ seen }) => seen.codes[row]! >= 0)),
      ),
    ],
    restsOn: conditions.map(({ label }) => ({ labels: [label], option: "labels", where: { label } })),
    tables: {
      gaps: {
        description: `Each group against the reference, among ${noun}s ${alike}.`,
        columns: COLUMNS.gaps,
        rows: gaps,
      },
      rates: {
        description: `How often each label is returned, by ${basis}.`,
        columns: COLUMNS.rates,
        rows: rates,
      },
      content: { description: "How common each condition is.", columns: COLUMNS.content, rows: content },
    },
    charts: [
      {
        title: `${provider.title}: labels, by ${basis}`,
        description: "With parity, the dots in each row line up. Lines are 95% intervals.",
        ...dotPlot({
          data: { name: "rates" },
          value: "rate",
          axis: capitalised(`${noun}s with the label`),
          row: "case",
          rowOf: "datum.label + ', where ' + datum.given + ': ' + datum.condition",
          series: "group",
          format: ".0%",
        }),
      },
    ],
    methods:
      `We tested conditional demographic parity (Schwemmer et al., 2020): how often ${provider.title} gave ${listed(
        conditions.map(({ label }) => quoted(label)),
        12,
      )} to each group, among ${noun}s ` +
      `${alike}${weighted ? ", weighted by the inverse of their chance of being sampled" : ""}. ` +
      `${gapMethods(clusters !== null || weighted, pairs !== null)} We adjusted p-values over all rows (Benjamini & Hochberg, 1995).`,
    references: [
      SCHWEMMER,
      NEWCOMBE,
      BENJAMINI_HOCHBERG,
      ...clusterReferences((clusters ?? pairs) !== null || weighted),
    ],
  };
}
