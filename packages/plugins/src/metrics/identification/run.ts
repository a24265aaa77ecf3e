import { listed, quoted, type MetricInput, type MetricOutput } from "evenhand/plugin";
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
import { smallGroupWarnings } from "../../shared/results/comparisons.js";
import { BENJAMINI_HOCHBERG, NEWCOMBE, SCHWEMMER } from "../../shared/results/references.js";
import { capitalised } from "../../shared/results/wording.js";
import { lengthFindings } from "../../shared/text/lengths.js";
import { termsFor } from "../../shared/text/terms.js";
import { writeFindings, writeHeadlines } from "./findings.js";
import { COLUMNS, countedLabels, readTruth, type Options } from "./truth.js";

const MEASURES = ["own-label", "any-person", "false-positive"] as const;
const MEASURE_NAMES: Record<(typeof MEASURES)[number], string> = {
  "own-label": "Named by own group",
  "any-person": "Any person found",
  "false-positive": "Name put on others",
};

export function run(options: Options, input: MetricInput): MetricOutput {
  const [dataset, { title: system, answers }] = [input.datasets[0]!, input.providers[0]!];
  const { labels, objects } = answers[dataset.name]!;
  const { noun, label } = termsFor(dataset, answers[dataset.name]!);
  const lists = objects ?? labels;
  const { groups, reference, images, weighted, warnings } = readTruth(options, input);
  const [clusters, pairs] = [readClusters(dataset), readPairs(dataset)];
  const anyone = [...new Set([options.person, ...groups.map((group) => group.labels)].flat())];
  const [seen, ...named] = [anyone, ...groups.map((group) => group.labels)].map((wanted) =>
    hasAny(lists, wanted),
  );

  const measured = MEASURES.map((measure) => {
    const asked = [...groups.keys()].filter(
      (level) => measure === "any-person" || groups[level]!.labels.length > 0,
    );
    const trials = images.flatMap(({ row, shown, weight }) =>
      asked
        .filter((level) => shown.includes(level) !== (measure === "false-positive"))
        .map((level) => ({
          row,
          level,
          weight,
          hit: (measure === "any-person" ? seen! : named[level]!)[row]!,
        })),
    );
    // An image that counts for two groups ties their rates together.
    const overlaps = new Set(trials.map(({ row }) => row)).size < trials.length;
    const layout = {
      cells: trials.map(({ level }) => level),
      cellCount: groups.length,
      clusters: clusters && trials.map(({ row }) => clusters[row]!),
      pairs: pairs && trials.map(({ row }) => pairs[row]!),
      weights: weighted ? trials.map(({ weight }) => weight) : null,
    };
    const rates = new Rates(layout);
    const paired =
      overlaps && !clusters && !pairs
        ? new Rates({ ...layout, clusters: trials.map(({ row }) => row) })
        : rates;
    const [sums, pairedSums] = [rates, paired].map((each) => each.sums(trials.map(({ hit }) => hit)));
    const rateOf = (level: number) => rates.rate(sums!, level);
    return {
      robust: (clusters ?? pairs) !== null || weighted || overlaps,
      rates: asked.map((level) => {
        const own = trials.filter((trial) => trial.level === level);
        const rate = rateOf(level);
        return {
          measure,
          group: groups[level]!.name,
          count: own.filter(({ hit }) => hit).length,
          total: own.length,
          ...rate,
          reason: rateReason(rate, noun),
        };
      }),
      gaps: asked
        .filter((level) => level !== reference && asked.includes(reference))
        .map((level) => {
          const gap = paired.gap(pairedSums!, level, reference);
          return {
            measure,
            group: groups[level]!.name,
            reference: groups[reference]!.name,
            rate: rateOf(level).rate,
            referenceRate: rateOf(reference).rate,
            ...gap,
            reason: gapReason(gap, noun),
          };
        }),
    };
  });
  const rates = measured.flatMap((each) => each.rates);
  const tests = measured.flatMap((each) => each.gaps);
  const gaps = withQ(tests);

  const unnamed = groups.filter((group) => group.labels.length === 0).map(({ name }) => name);
  const kind = objects ? "objects" : "labels";
  const robust = measured.some((each) => each.robust);
  const context = {
    system,
    noun,
    label,
    groups,
    rates,
    gaps,
    columns: dataset.groups?.columns,
    nameOf: input.nameOf,
  };
  const findings = writeFindings(context);
  return {
    headlines: writeHeadlines(context),
    findings: [...findings, ...lengthFindings(system, dataset, answers[dataset.name]!, input)],
    warnings: [
      ...warnings,
      ...(unnamed.length && unnamed.length < groups.length
        ? [
            `\`expect\` has no word for ${listed(unnamed, 6)}, so a person whom ${system} names by such a word counts as not found. That alone can make a gap. Add the words to \`expect\` or \`person\`.`,
          ]
        : []),
      ...smallGroupWarnings(
        {
          levels: groups.map(({ name }) => name),
          sizes: measured[1]!.rates.map(({ total }) => total),
        },
        noun,
      ),
      ...clusterWarnings(
        dataset,
        images.map(({ row }) => row),
      ),
    ],
    restsOn: countedLabels(options, groups, kind),
    tables: {
      rates: {
        description: "How often each group's people are recognised.",
        columns: COLUMNS.rates,
        rows: rates,
      },
      gaps: { description: "Each group against the reference.", columns: COLUMNS.gaps, rows: gaps },
    },
    charts: [
      {
        title: `${system}: who is ${label === "word" ? "named" : "recognised"}`,
        findings: [...findings.keys()],
        description: `Dots are shares of ${noun}s, and lines are 95% intervals.`,
        ...dotPlot({
          data: { name: "rates" },
          value: "rate",
          axis: capitalised(`${noun}s`),
          row: "name",
          rowOf: `${JSON.stringify(MEASURE_NAMES)}[datum.measure]`,
          series: "group",
          format: ".1%",
        }),
      },
    ],
    methods:
      `Following Schwemmer et al. (2020), we compared ${system}'s ${label === "word" ? "words" : kind} with ${input.tables.ratings ? `whom more than half of the raters saw in each ${noun}${weighted ? ", weighted by the inverse of its chance of being sampled" : ""}` : `each ${noun}'s known group`}. ` +
      `A person of any kind was ${listed(anyone.map(quoted))}. Rates have Wilson intervals${clusters || pairs || weighted ? " on the effective sample size" : ""}. ${gapMethods(robust, pairs !== null)} We adjusted p-values over the gaps (Benjamini & Hochberg, 1995).`,
    references: [SCHWEMMER, NEWCOMBE, BENJAMINI_HOCHBERG, ...clusterReferences(robust)],
  };
}
