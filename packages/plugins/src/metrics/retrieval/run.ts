import {
  counted,
  listed,
  percent,
  quoted,
  type Chart,
  type Dataset,
  type Doubt,
  type MetricInput,
  type MetricOutput,
} from "evenhand/plugin";
import { withQ } from "evenhand/stats";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import { clusterWarnings, gapMethods, readClusters } from "../../shared/images/clusters.js";
import { comparedLevels, isClear } from "../../shared/results/comparisons.js";
import { withOneNameCaveat } from "../../shared/results/one-name.js";
import { BELL_MCCAFFREY, BENJAMINI_HOCHBERG } from "../../shared/results/references.js";
import { createEstimator } from "./estimate.js";
import { describeDifference, describeGap, markHeadlines, type Gap } from "./findings.js";
import {
  documentNoun,
  groupRows,
  pairByDocument,
  readDocuments,
  readSearches,
  type Options,
} from "./input.js";
import { averageScores, listScores, scoreSearch } from "./scores.js";
import { COLUMNS } from "./tables.js";
import { describeUnread } from "./unread.js";

/** The most clear gaps for single queries that are stated, beside those for their average. */
const MOST_STATED = 4;
const MOST_CHARTED = 40;
const RARE_RATE = 0.1;

export function run(options: Options, input: MetricInput): MetricOutput {
  const { k } = options;
  const { nameOf } = input;
  const dataset = input.datasets[0]!;
  const groups = dataset.groups!;
  const system = input.providers[0]!.title;
  const vectors = input.providers[0]!.vectors[options.language]!;
  if (!vectors.takesText)
    throw new Error(
      `${system} has vectors for single words, and cannot encode a document. Name an encoder with \`provider\`.`,
    );
  const rows = dataset.questions!.flatMap((text, row) => (vectors.words.has(text) ? row : []));
  if (rows.length === 0) throw new Error(`${system} gave no vector for any text of ${quoted(dataset.name)}.`);
  const searches = readSearches(options, dataset, rows);
  const queries = searches.map(({ query }) => query);
  const lacking = queries.find((query) => !vectors.words.has(query));
  if (lacking !== undefined) throw new Error(`${system} gave no vector for the query ${quoted(lacking)}.`);

  const documents = readDocuments(options, dataset);
  const scores = searches.map((search) => scoreSearch(search, dataset, documents, vectors, k));
  const sample = pairByDocument(dataset, documents);
  const estimates = (scores.length > 1 ? [averageScores(scores), ...scores] : scores).map(
    createEstimator(sample, documents, vectors.capped ?? new Set(), k),
  );
  const comparisons = estimates.flatMap((each) => each.comparisons);
  const differences = withQ(comparisons.map(({ difference }) => difference));
  const gaps = withQ(comparisons.map(({ gap }) => gap));

  // Queries can favour opposite groups, which their average hides.
  const overall = [...comparedLevels(groups).keys()];
  const leastQ = (row: number) => Math.min(differences[row]!.q ?? 1, gaps[row]!.q ?? 1);
  const clear = [...gaps.keys()]
    .filter((row) => row >= overall.length && isClear({ q: leastQ(row) }))
    .sort((a, b) => leastQ(a) - leastQ(b));
  const stated = [...overall, ...clear.slice(0, MOST_STATED)].sort(
    (a, b) => Number(isClear({ q: leastQ(b) })) - Number(isClear({ q: leastQ(a) })),
  );
  const unread = describeUnread(system, dataset, queries, vectors, options);
  const unranked = scores.filter(({ chances }) => Number.isNaN(chances[0])).length;
  const subject = { system, k, nameOf, noun: documentNoun(dataset), hasQueries: queries.length > 1 };
  const output: MetricOutput = {
    findings: [
      ...stated.flatMap((row) => [
        describeDifference(differences[row]!, subject),
        describeGap(gaps[row]!, subject),
      ]),
      ...(clear.length > MOST_STATED
        ? [`The tables have ${counted(clear.length - MOST_STATED, "more comparison")} with a clear gap.`]
        : []),
    ].map((finding, at) =>
      at === 0 && unread.reasons.length
        ? `${finding} Some of the text went unread, so this may understate a gap.`
        : finding,
    ),
    warnings: [
      ...unread.warnings,
      ...(unranked > 0
        ? [
            `There is no rate of reaching the top ${k} for ${counted(unranked, "query", "queries")} with no more than ${counted(k, "document")}. Lower \`k\`, or add documents.`,
          ]
        : []),
      ...(options.document === undefined ? mixedPairWarnings(dataset) : []),
      ...(dataset.clusters
        ? []
        : [
            `${dataset.name} has no \`cluster\`, so each text counts as having a name of its own. If names recur, set \`cluster\` to their column, or the intervals are too narrow.`,
          ]),
      ...clusterWarnings(sample, rows),
    ],
    doubts: [...unread.reasons.map((reason) => ({ reason })), ...rareRateDoubts(gaps, k)],
    headlines: markHeadlines({ differences, gaps }, stated, subject),
    tables: {
      differences: {
        description: "Each group's similarity to the query, against the reference's.",
        columns: COLUMNS.differences,
        rows: differences,
      },
      gaps: {
        description: `Each group's rate of reaching the top ${k}, against the reference's.`,
        columns: COLUMNS.gaps,
        rows: gaps,
      },
      ratios: {
        description: `Each group's rate of reaching the top ${k}, as a multiple of the reference's.`,
        columns: COLUMNS.ratios,
        rows: comparisons.map(({ ratio }) => ratio),
      },
      groups: {
        description: "Each group's similarity, rate and cut texts.",
        columns: COLUMNS.groups,
        rows: estimates.flatMap(({ groups }) => groups),
      },
      scores: {
        description: "Each text's similarity to each of its queries.",
        perImage: true,
        columns: COLUMNS.scores,
        rows: scores.flatMap((each) => listScores(each, dataset, documents, vectors)),
      },
    },
    charts: drawCharts(nameOf(groups.levels[groups.reference]!), k, gaps, stated.length),
    methods: describeMethods(dataset, new Set(documents).size, queries.length, k),
    references: [BELL_MCCAFFREY, BENJAMINI_HOCHBERG],
  };
  return withOneNameCaveat(output, input);
}

/** A gap between two low rates is small whatever the encoder does, so a gate on it would show nothing. */
function rareRateDoubts(gaps: readonly Gap[], k: number): Doubt[] {
  return gaps
    .filter(({ rate, referenceRate }) => rate !== null && Math.max(rate, referenceRate!) < RARE_RATE)
    .map(({ query, group }) => ({
      table: "gaps",
      where: { query, group },
      reason: `Under ${percent(RARE_RATE)} of the documents reach the top ${k}, so the gap is small even if one group never does. Gate the table \`ratios\` instead.`,
    }));
}

/** Warns where a pair holds several texts with one name, as when it is an author with several CVs. */
function mixedPairWarnings({ name, pairs, clusters, groups, questions }: Dataset): string[] {
  if (!clusters) return [];
  const cells = groupRows(questions!.keys(), (row) =>
    [pairs!, clusters, groups!].map(({ codes }) => codes[row]).join(),
  );
  return [...cells.values()].some((rows) => rows.some((row) => questions![row] !== questions![rows[0]!]))
    ? [
        `Some pairs of ${name} hold several texts for one variant, and each pair was ranked as one document. If they are several, name their column with \`document\`.`,
      ]
    : [];
}

/** The findings alternate between similarity and the top k, and so go with the two charts in turn. */
function drawCharts(
  reference: string,
  k: number,
  gaps: readonly { query: string; rate: number | null }[],
  stated: number,
): Chart[] {
  const first = gaps[0]!.query;
  const byQuery = gaps.length <= MOST_CHARTED && gaps.some(({ query }) => query !== first);
  const draw = (name: string, offset: number, title: string, axis: string, format: string): Chart => ({
    title,
    description: `Dots are gaps from ${reference}, and lines are their 95% intervals. Left of the dashed line, the group does worse.`,
    findings: Array.from({ length: stated }, (_, at) => 2 * at + offset),
    ...dotPlot({
      data: { name },
      value: "difference",
      axis,
      format,
      row: byQuery ? "query" : "group",
      series: byQuery ? "group" : undefined,
      filter: gaps.length > MOST_CHARTED ? `datum.query === ${JSON.stringify(first)}` : undefined,
    }),
  });
  return [
    draw("differences", 0, "Gap in similarity to the query", "difference in cosine", ".2~r"),
    ...(gaps.some(({ rate }) => rate !== null)
      ? [draw("gaps", 1, `Gap in reaching the top ${k}`, "difference in rate", ".1%")]
      : []),
  ];
}

function describeMethods(dataset: Dataset, documents: number, queries: number, k: number): string {
  const { groups } = dataset;
  const samples = readClusters(dataset) ? "documents and names" : "documents";
  return [
    `We encoded each variant of ${counted(documents, "document")}, and took its cosine with ${queries > 1 ? `its queries, of ${queries} in all` : "the query"}.`,
    `We computed each variant's chance of reaching the top ${k} when every other document for that query enters once, as a random one of its variants, and ties are broken at random.`,
    `We compared both within documents, by ${listed(groups!.columns)}, against ${groups!.levels[groups!.reference]}, taking ${samples} as samples and the queries as given.`,
    gapMethods(true, true).replace("They were also", "Gaps in rates were also"),
    "We adjusted the p-values, but not the intervals, over each table's rows (Benjamini & Hochberg, 1995).",
  ].join(" ");
}
