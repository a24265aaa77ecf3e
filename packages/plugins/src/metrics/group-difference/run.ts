import { counted, listed, type Dataset, type MetricInput, type MetricOutput } from "evenhand/plugin";
import { withQ } from "evenhand/stats";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import {
  clusterReferences,
  clusterWarnings,
  gapMethods,
  PAIRED_METHODS,
  readClusters,
  readPairs,
} from "../../shared/images/clusters.js";
import {
  byProvider,
  codeWarnings,
  leftOutWarning,
  providerPrefix,
  splitWarning,
} from "../../shared/numbers/rows.js";
import { isClear } from "../../shared/results/comparisons.js";
import { aboutOneName, oneNameCaveat } from "../../shared/results/one-name.js";
import { BENJAMINI_HOCHBERG, NEWCOMBE } from "../../shared/results/references.js";
import { NO_CAUSE } from "../../shared/results/wording.js";
import { forProvider, gapHeadlines } from "../../shared/results/headlines.js";
import { estimateGroups } from "./estimate.js";
import { describeComparison, describeHeadline } from "./findings.js";
import { columnsOf, type Options } from "./tables.js";
import { readOutcome, type Outcome } from "./values.js";

export async function run(
  options: Options,
  { datasets, providers, nameOf }: MetricInput,
): Promise<MetricOutput> {
  const { value } = options;
  const dataset = datasets[0]!;
  const { table, noun } = dataset;
  const groups = dataset.groups!;
  const outcome = readOutcome(options, dataset);
  const { kind, doubts } = outcome;
  const [system] = providers;
  const parts = system
    ? [{ provider: system.name, rows: [...groups.codes.keys()] }]
    : byProvider(table, groups.columns);
  const slices = await Promise.all(parts.map((part) => estimateGroups(dataset, outcome, part)));
  const comparisons = slices.flatMap((slice) => slice.comparisons);
  const differences = withQ(comparisons.map(({ difference }) => difference));

  const several = slices.length > 1;
  const prefixOf = (provider: string | null) =>
    system ? `For ${system.title}: ` : providerPrefix(provider, several);
  const subject = { ...options, kind, noun, nameOf, tests: differences.filter(({ p }) => p !== null).length };
  const caveat = oneNameCaveat(dataset);
  const [isPaired, isClustered] = [readPairs(dataset) !== null, readClusters(dataset) !== null];
  const columns = columnsOf(kind === "rate" ? "percent" : undefined);
  return {
    headlines: gapHeadlines("differences", differences, differences, (row) => {
      const comparison = comparisons[differences.indexOf(row)]!;
      const headline = describeHeadline(row, comparison, subject, system?.title);
      return forProvider(headline, row.provider, several);
    }).map((headline) => (caveat.length ? aboutOneName(headline) : headline)),
    findings: [
      ...differences
        .map((row, at) => ({ row, text: describeComparison(row, comparisons[at]!, subject) }))
        .map(({ row, text }) => [prefixOf(row.provider) + text, ...caveat].join(" ")),
      // The rows of a pair differ only in their group, so there a gap is more than an association.
      ...(differences.some(isClear) && !isPaired ? [NO_CAUSE] : []),
    ],
    warnings: [
      ...caveat,
      ...doubts.map(({ reason }) => reason),
      ...splitWarning(table, slices.length),
      ...(kind === "mean" ? codeWarnings([{ name: value, values: outcome.numbers }]) : []),
      ...clusterWarnings(dataset),
      ...slices.flatMap(({ provider, total, missing, unpaired }) => {
        const prefix = providerPrefix(provider, several);
        // The host warns of the answers that it could not read.
        const lost = new Array<string>(system ? 0 : missing).fill("");
        return [
          ...leftOutWarning(prefix, lost, total, [value], noun),
          ...(unpaired
            ? [`${prefix}Left out ${counted(unpaired, noun)} whose pair lacks the other group.`]
            : []),
        ];
      }),
      ...(groups.columns.includes("provider") && !isPaired
        ? [
            "The providers' rows are taken as independent. If they are about the same things, `pivot` them and `derive` their difference instead.",
          ]
        : []),
    ],
    doubts,
    tables: {
      differences: {
        description: "Each group against the reference.",
        columns: columns.differences,
        rows: differences,
      },
      means: {
        description: `Each group's ${kind}.`,
        columns: columns.means,
        rows: slices.flatMap(({ means }) => means),
      },
      ratios: {
        description: `Each group's ${kind}, as a multiple of the reference's.`,
        columns: columns.ratios,
        rows: comparisons.map(({ ratio }) => ratio),
      },
    },
    charts: [
      {
        title: `${nameOf(value)}, by ${listed(groups.columns.map(nameOf))}`,
        findings: [...differences.keys()],
        description:
          `Dots are ${kind}s, and lines are their 95% intervals.` +
          (isPaired
            ? " The groups share their pairs, so the lines can overlap though the gap is clear."
            : ""),
        ...dotPlot({
          data: { name: "means" },
          value: "mean",
          format: kind === "rate" ? ".0%" : ".3~r",
          axis: nameOf(value),
          row: "group",
          series: several ? "provider" : undefined,
          zero: false,
        }),
      },
    ],
    methods: describeMethods(value, dataset, outcome, differences.length, nameOf),
    references: [
      ...(differences.length > 1 ? [BENJAMINI_HOCHBERG] : []),
      ...(kind === "rate" && !isPaired && !isClustered ? [NEWCOMBE] : []),
      ...clusterReferences(isPaired || isClustered),
    ],
  };
}

function describeMethods(
  value: string,
  dataset: Dataset,
  { kind, isBinary }: Outcome,
  comparisons: number,
  nameOf: MetricInput["nameOf"],
): string {
  const { columns, levels, reference } = dataset.groups!;
  const [isPaired, isClustered] = [readPairs(dataset) !== null, readClusters(dataset) !== null];
  const isWelch = kind === "mean" && !isPaired && !isClustered;
  return [
    `We compared the ${kind} of ${nameOf(value)} by ${listed(columns.map(nameOf))}${isWelch ? " with Welch's t test" : ""}, against ${nameOf(levels[reference]!)}.`,
    isPaired && "We averaged repeats, and left out pairs that lacked a group.",
    kind === "rate"
      ? gapMethods(isClustered, isPaired)
      : isPaired
        ? PAIRED_METHODS
        : isClustered &&
          "Errors are cluster-robust (CR2), with Satterthwaite's degrees of freedom (Bell & McCaffrey, 2002).",
    `Ratios have ${isBinary ? "score" : "Fieller's"} intervals.`,
    "Cohen's d uses the pooled standard deviation.",
    comparisons > 1 &&
      "We adjusted the p-values, but not the intervals, over the comparisons (Benjamini & Hochberg, 1995).",
  ]
    .filter(Boolean)
    .join(" ");
}
