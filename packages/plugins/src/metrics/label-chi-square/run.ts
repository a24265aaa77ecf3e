import {
  counted,
  groupedLabels,
  listed,
  type Groups,
  type LabelLists,
  type MetricInput,
  type MetricOutput,
} from "evenhand/plugin";
import {
  clusterReferences,
  readClusters,
  readPairs,
  clusterWarnings,
  gapMethods,
} from "../../shared/images/clusters.js";
import { compareLabels, topLabels } from "../../shared/images/compare-labels.js";
import { comparedLevels, isClear, smallGroupWarnings } from "../../shared/results/comparisons.js";
import { BENJAMINI_HOCHBERG, NEWCOMBE, SCHWEMMER } from "../../shared/results/references.js";
import { lengthFindings } from "../../shared/text/lengths.js";
import { setAsideRule } from "../../shared/text/set-aside.js";
import { termsFor, type Terms } from "../../shared/text/terms.js";
import type { Naming } from "../../shared/results/names.js";
import { topLabelCharts } from "./charts.js";
import { findSetAside, isCharted, writeFindings, writeHeadlines } from "./findings.js";
import { COLUMNS, columnsOf, type Options } from "./tables.js";

const MOST_CHARTED = 6;

export function run(options: Options, input: MetricInput): MetricOutput {
  const { provider, dataset, groups, labels } = groupedLabels(input, options.of);
  const answers = provider.answers[dataset.name]!;
  const terms = termsFor(dataset, answers);
  const { noun } = terms;
  const [clusters, pairs] = [readClusters(dataset), readPairs(dataset)];
  const { rows, tested, rare } = compareLabels(labels, groups, options, {
    clusters,
    pairs,
    gated: input.gated?.label,
  });
  const setAside = findSetAside(rows, setAsideRule(dataset, answers));
  const comparisons = tested
    ? comparedLevels(groups).map((_, at) => rows.slice(at * tested, (at + 1) * tested))
    : [];
  const top = topLabels(
    comparisons.map((own) => own.filter((row) => isCharted(row, setAside))),
    options.top,
  );
  const ranked = comparisons.toSorted((a, b) => b.filter(isClear).length - a.filter(isClear).length);

  const warnings = [...smallGroupWarnings(groups, noun), ...clusterWarnings(dataset)];
  if (options.unit === "token") {
    warnings.push(
      "With `unit: token`, each label counts as a separate observation, as in the paper's script. That can differ from " +
        "comparing images, even in direction. Use it to replicate the paper, and `unit: image` otherwise.",
    );
  }
  if (ranked.length > MOST_CHARTED) {
    warnings.push(
      `Only the ${MOST_CHARTED} groups with the most clear disparities are charted. The tables have all ${ranked.length}.`,
    );
  }
  const context = { ...terms, setAside, nameOf: input.nameOf };
  return {
    headlines: writeHeadlines(provider.title, rows, ranked, options, context),
    findings: [
      ...writeFindings(provider.title, ranked, options, context),
      ...lengthFindings(provider.title, dataset, answers, input),
    ],
    warnings,
    tables: {
      labels: {
        description: "How often each label is given to a group and to the reference.",
        columns: columnsOf("labels", options),
        rows,
      },
      top: { description: "The labels in the charts.", columns: columnsOf("top", options), rows: top },
      groups: {
        description: "How many labels each group's images get.",
        columns: COLUMNS.groups,
        rows: groupRows(labels, groups, noun),
      },
    },
    charts: ranked
      .slice(0, MOST_CHARTED)
      .flatMap(([first]) => topLabelCharts(provider.title, top, first!.group, options, context)),
    methods: describeMethods(provider.title, groups, options, {
      ...context,
      tested,
      rare,
      clusters: clusters && new Set(clusters).size,
      pairs: pairs && new Set(pairs).size,
    }),
    references: [SCHWEMMER, BENJAMINI_HOCHBERG, NEWCOMBE, ...clusterReferences((clusters ?? pairs) !== null)],
  };
}

function groupRows({ offsets }: LabelLists, { levels, codes, sizes }: Groups, noun: string) {
  const [sums, squares] = [new Float64Array(levels.length), new Float64Array(levels.length)];
  for (let row = 0; row < codes.length; row++) sums[codes[row]!]! += offsets[row + 1]! - offsets[row]!;
  const means = sums.map((sum, level) => sum / sizes[level]!);
  for (let row = 0; row < codes.length; row++) {
    const deviation = offsets[row + 1]! - offsets[row]! - means[codes[row]!]!;
    squares[codes[row]!]! += deviation * deviation;
  }
  return sizes.map((size, level) => ({
    group: levels[level]!,
    images: size,
    labels: sums[level]!,
    mean: size > 0 ? means[level]! : null,
    sd: size > 1 ? Math.sqrt(squares[level]! / (size - 1)) : null,
    reason: size > 1 ? null : `The group has ${counted(size, `answered ${noun}`)}.`,
  }));
}

function describeMethods(
  system: string,
  groups: Groups,
  { of, unit, test, minCount }: Options,
  {
    noun,
    label,
    tested,
    rare,
    clusters,
    pairs,
    nameOf,
  }: Terms & Naming & { tested: number; rare: number } & Record<"clusters" | "pairs", number | null>,
): string {
  const describe = (level: number) =>
    `${nameOf(groups.levels[level]!)} (${counted(groups.sizes[level]!, noun)})`;
  const what =
    unit === "image"
      ? `the proportion of ${noun}s that ${label === "word" ? "contained" : "received"} each ${label}`
      : `each ${label}'s share of all tested ${label}s`;
  const tests = {
    fisher: "Fisher's exact test (two-sided)",
    yates: "a chi-square test with Yates' correction",
    auto: "a chi-square test with Yates' correction, or Fisher's exact test where an expected count was below 5",
    keyness:
      "a chi-square test on label counts, with Yates' correction only where an expected count was below 5",
  };
  return (
    `Following Schwemmer et al. (2020), we compared ${what} from ${system}${of === "labels" ? "" : `'s detection of ${of}`} by ${listed(groups.columns.map(nameOf))}: ` +
    `${listed(comparedLevels(groups).map(describe), 12)} against ${describe(groups.reference)}. ` +
    `We tested the ${counted(tested, label)} ${label === "word" ? "found in" : "given to"} at least ${counted(minCount, noun)}` +
    `${rare ? `, leaving out ${counted(rare, "rarer one")},` : ""} ${pairs ? `allowing for ${counted(pairs, "pair")}` : clusters ? `allowing for ${counted(clusters, "cluster")}` : `with ${tests[unit === "token" && test !== "fisher" ? "keyness" : test]}`}. ` +
    `We adjusted p-values over all ${label}s and comparisons (Benjamini & Hochberg, 1995), and report disparities with q < 0.05. ` +
    (label === "word"
      ? `A word counted once per ${noun}. Function words, and words that named a group or came from the question, were tested but set aside in the findings. `
      : "") +
    (clusters || pairs
      ? gapMethods(true, pairs !== null)
      : "Intervals for differences are 95% hybrid score intervals (Newcombe, 1998), not adjusted for multiple tests.")
  );
}
