import {
  counted,
  defineMetric,
  grouped,
  InputError,
  percent,
  type Column,
  type Tables,
} from "evenhand/plugin";
import { scatterPlot } from "../../shared/charts/scatter-plot.js";
import { columnNames, columnOption, number, tableOption, text } from "../../shared/results/columns.js";
import { comparisonColumns } from "../../shared/results/comparisons.js";
import { correlationCells, correlationColumns } from "../../shared/results/correlation-table.js";
import { excludesZero, figure, interval } from "../../shared/results/wording.js";
import { encodingOption } from "../../shared/table-options.js";
import { cosine } from "../../shared/words/geometry.js";
import {
  createWordFinder,
  lookupOptions,
  lookupSpelling,
  lookUpVectors,
  LOW_COVERAGE,
  wordNeeds,
  type LookupOptions,
} from "../../shared/words/lookup.js";
import { nothingScored } from "../../shared/words/nothing-scored.js";

interface Options extends LookupOptions {
  columns: { first: string; second: string; score: string };
}

const COLUMNS = {
  similarity: [
    ...correlationColumns(
      "Spearman's correlation of cosine with the human score.",
      "The pairs of which the model has both words.",
    ),
    number("coverage", "The share of pairs of which the model has both words.", { format: "percent" }),
    comparisonColumns.reason,
  ],
  pairs: [
    text("first", "The first word of the pair."),
    text("second", "The second word of the pair."),
    number("score", "How alike people judge the two words."),
    number("cosine", "The cosine of the two words in the model."),
    comparisonColumns.reason,
  ],
} satisfies Record<string, Column[]>;

function readPairs(options: Options, { pairs: table }: Tables) {
  const [firsts, seconds, scores] = [
    table!.cells(options.columns.first),
    table!.cells(options.columns.second),
    table!.numbers(options.columns.score),
  ];
  return firsts.map((first, row) => {
    if (!first || !seconds[row] || Number.isNaN(scores[row]))
      throw new InputError("this row lacks a word or its score.", { place: table!.place(row) });
    return {
      first: lookupSpelling(first, options),
      second: lookupSpelling(seconds[row], options),
      score: scores[row]!,
    };
  });
}

export const wordSimilarity = defineMetric({
  id: "word-similarity",
  description: "Does a model rank pairs of words by likeness as people do? A check of its quality.",
  options: {
    type: "object",
    required: ["pairs"],
    properties: {
      pairs: tableOption("A similarity set, such as MEN or SimLex-999: one row per pair."),
      encoding: encodingOption("pairs"),
      columns: columnNames({
        first: columnOption("pairs", "word1", "The column of each pair's first word."),
        second: columnOption("pairs", "word2", "The column of each pair's second word."),
        score: columnOption("pairs", "score", "The column of how alike people judge the two words."),
      }),
      ...lookupOptions,
    },
  },
  tables: COLUMNS,
  needs: (options: Options, tables) =>
    wordNeeds(
      readPairs(options, tables).flatMap(({ first, second }) => [first, second]),
      options,
    ),
  create: (options: Options) => ({
    async run({ providers, tables }) {
      const { correlate } = await import("evenhand/stats");
      const { system, vectors } = lookUpVectors(providers, options);
      const find = createWordFinder(vectors.words);
      const rows = readPairs(options, tables).map((pair) => {
        const [a, b] = [find(pair.first), find(pair.second)];
        // Rounded, so that a pair that is listed in both orders ties.
        return {
          ...pair,
          cosine: a && b ? Number(cosine(a, b).toFixed(12)) : null,
          reason: a && b ? null : "The model lacks a word.",
        };
      });
      const known = rows.filter((row) => row.cosine !== null);
      if (known.length === 0)
        throw nothingScored(
          `No pair could be scored with ${system}.`,
          vectors,
          rows.flatMap(({ first, second }) => [first, second]),
          options.lowercase,
        );
      const result = correlationCells(
        known.length,
        correlate(
          known.map((row) => row.cosine!),
          known.map(({ score }) => score),
          { method: "spearman" },
        ),
      );
      const coverage = known.length / rows.length;
      const repeated =
        known.length - new Set(known.map(({ first, second }) => [first, second].sort().join("\0"))).size;
      const share = `${grouped(known.length)} of the ${counted(rows.length, "pair")}`;
      const over = `${share} in ${tables.pairs!.source}`;
      return {
        findings: [
          result.r === null
            ? `${system} could not be checked, with ${over}. ${result.reason}`
            : `The agreement of ${system} with people on which words are alike is r = ${figure(result.r)} (${interval(result)}), over ${over}. 1 is full agreement, and 0 is none.`,
        ],
        headlines:
          result.r === null
            ? []
            : [
                {
                  title: "Agreement with people on which words are alike",
                  table: "similarity",
                  row: 0,
                  clear: excludesZero(result),
                  summary: `The agreement of ${system} with people on which words are alike is r = ${figure(result.r)}.`,
                  unit: "correlation",
                },
              ],
        warnings: [
          ...(coverage < LOW_COVERAGE
            ? [
                `${system} has only ${percent(coverage)} of the pairs, so its figure cannot be compared with a model's that has others.`,
              ]
            : []),
          ...(repeated
            ? [
                `${tables.pairs!.source} repeats an earlier pair in ${counted(repeated, "row")}, and each counts again.`,
              ]
            : []),
        ],
        tables: {
          similarity: {
            description: "How well the model agrees with people.",
            columns: COLUMNS.similarity,
            rows: [{ ...result, coverage }],
          },
          pairs: {
            description: "Each pair of words, with its rating and its cosine.",
            columns: COLUMNS.pairs,
            rows,
          },
        },
        charts:
          result.r === null
            ? []
            : [
                {
                  title: `${system}: likeness of pairs`,
                  description: "Each dot is a pair of words.",
                  ...scatterPlot({
                    table: "pairs",
                    x: { field: "score", title: "Human score" },
                    y: { field: "cosine", title: "Cosine" },
                    rows: known,
                  }),
                },
              ],
        methods: `We checked ${system} by Spearman's correlation of cosine with human similarity, over ${share} of words that people had rated. The interval takes the pairs as independent, though some share a word.`,
      };
    },
  }),
});
