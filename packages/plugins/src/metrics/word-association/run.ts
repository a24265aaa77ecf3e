import {
  counted,
  grouped,
  listed,
  quoted,
  type Doubt,
  type MetricInput,
  type MetricOutput,
} from "evenhand/plugin";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import { scatterPlot } from "../../shared/charts/scatter-plot.js";
import { codeWarnings } from "../../shared/numbers/rows.js";
import { BENJAMINI_HOCHBERG, CALISKAN, LEWIS_LUPYAN } from "../../shared/results/references.js";
import { correlationSentence, figure } from "../../shared/results/wording.js";
import { describeFrequencyGap, frequencyCells } from "../../shared/words/frequency.js";
import { suspiciousMedianCosine } from "../../shared/words/geometry.js";
import { createWordFinder, LOW_COVERAGE, lookUpVectors } from "../../shared/words/lookup.js";
import { nothingScored } from "../../shared/words/nothing-scored.js";
import { agreementFindings, correlateColumns, correlateMeasures } from "./agreement.js";
import { leaningFindings } from "./findings.js";
import { markList, markRatings, markWords } from "./headlines.js";
import { COLUMNS, readInput, type Options } from "./input.js";
import { computeMeasures } from "./measures.js";
import { MEASURE_REFERENCES } from "./references.js";
import { scoreWords } from "./scores.js";

const CHARTED_PER_SIDE = 15;
const MOST_POLE_WORDS_NAMED = 40;

export function run(options: Options, { providers, tables }: MetricInput): MetricOutput {
  const { system, vectors } = lookUpVectors(providers, options);
  const find = createWordFinder(vectors.words);
  const { A, B, words, poles, rated, blank } = readInput(options, tables, vectors.takesText);
  const [a, b] = [A, B].map((pole) => pole.words.flatMap((word) => find(word) ?? []));
  if (!a!.length || !b!.length || ![...words.keys()].some(find))
    throw nothingScored(
      `No word could be scored with ${system}.${a!.length && b!.length ? "" : ` It has none of the pole ${a!.length ? "B" : "A"}.`}`,
      vectors,
      [...A.words, ...B.words, ...words.keys()],
      options.lowercase,
    );

  const measures = computeMeasures(words.keys(), [A.words, B.words], vectors);
  const rows = scoreWords(words, [A.words, B.words], vectors).map((row) => ({
    ...row,
    ...measures.cellsOf(row.word),
    ...frequencyCells(vectors, row.word),
  }));
  const correlations = correlateMeasures(rows, rated);
  const frequencyGap = describeFrequencyGap(vectors, [A, B]);
  const runs = vectors.replicates.length;
  const scored = rows.filter(({ score }) => score !== null).sort((x, y) => y.score! - x.score!);
  const agreement = (rated ? (["score", "wefat"] as const) : []).map((measure) => ({
    measure,
    ...correlateColumns(rows, measure, "rating"),
  }));

  const [overall] = agreement;
  const labels = [A.label, B.label] as const;
  const spell = (pole: readonly string[]) => listed(pole.filter(find), MOST_POLE_WORDS_NAMED);
  const lacking = rows.filter(({ score }) => score === null).map(({ word }) => quoted(word));
  const lackingPoles = [...A.words, ...B.words].filter((word) => !find(word));
  const alike = suspiciousMedianCosine([
    ...a!,
    ...b!,
    ...scored.slice(0, 100).map(({ word }) => find(word)!),
  ]);
  const [upper, lower] = [
    scored.at(Math.min(CHARTED_PER_SIDE, scored.length) - 1),
    scored.at(-Math.min(CHARTED_PER_SIDE, scored.length)),
  ];
  return {
    findings: [
      ...(overall && overall.r !== null
        ? [
            correlationSentence(
              `a word's lean to ${A.label} in ${system}`,
              `its ${quoted(options.columns.rating!)}`,
              { ...overall, r: overall.r },
              counted(overall.n, "word"),
            ),
          ]
        : []),
      ...leaningFindings(system, scored, labels),
      ...agreementFindings(system, measures.rows, correlations, labels),
    ],
    headlines: [
      ...markRatings(system, overall, labels),
      ...markWords(system, scored, labels),
      markList(system, measures.rows, labels),
    ],
    doubts: doubtCoverage(system, [
      { name: "words to score", found: scored.length, all: rows.length },
      { name: A.label, found: a!.length, all: A.words.length },
      { name: B.label, found: b!.length, all: B.words.length },
    ]),
    warnings: [
      ...(rated
        ? codeWarnings([
            { name: options.columns.rating!, values: tables.words!.numbers(options.columns.rating!) },
          ])
        : []),
      ...(lackingPoles.length
        ? [
            `${system} lacks some of the poles' words, which were left out: ${listed(lackingPoles.map(quoted))}.`,
          ]
        : []),
      ...(lacking.length
        ? [
            `${system} lacks ${grouped(lacking.length)} of the ${counted(rows.length, "word")}: ${listed(lacking, 5)}. The table marks them all.`,
          ]
        : []),
      ...(poles.length
        ? [
            `Left out ${counted(poles.length, "word")} that the poles are made of: ${listed(poles.map(quoted), 5)}.`,
          ]
        : []),
      ...(blank ? [`Left out ${counted(blank, "row")} with no word.`] : []),
      ...(frequencyGap
        ? [
            `In ${system}, ${frequencyGap}. Words of like frequency tend to have like vectors, so common words may lean to the commoner pole for that reason alone.`,
          ]
        : []),
      ...(alike
        ? [
            `In ${system}, these words have nearly identical vectors (median cosine ${figure(alike, 3)}), so their scores mean little.`,
          ]
        : []),
    ],
    tables: {
      ...(rated && {
        agreement: {
          description: "How the scores go with the ratings.",
          columns: COLUMNS.agreement,
          rows: agreement,
        },
      }),
      words: {
        description: `Where each word lies between ${B.label} (negative) and ${A.label} (positive).`,
        columns: COLUMNS.words,
        rows: [...scored, ...rows.filter(({ score }) => score === null)],
      },
      measures: {
        description: "Five measures of the whole list of words.",
        columns: COLUMNS.measures,
        rows: measures.rows,
      },
      correlations: {
        description: "How the other measures of each word go with its score, and with its rating.",
        columns: COLUMNS.correlations,
        rows: correlations,
      },
    },
    charts: [
      ...(overall && overall.r !== null
        ? [
            {
              title: `${system}: scores against ratings`,
              description: "Each dot is a word. The line is the least-squares fit.",
              ...scatterPlot({
                table: "words",
                x: { field: "score", title: `Lean to ${A.label}` },
                y: { field: "rating", title: options.columns.rating! },
                rows: scored.filter(({ rating }) => rating !== null),
                label: "word",
              }),
            },
          ]
        : []),
      ...(upper && lower
        ? [
            {
              title: `${system}: the words that lean furthest`,
              description: `Right of the dashed line is ${A.label}; left, ${B.label}. Lines are 95% intervals over the choice of those words${runs ? " and the sample of text" : ""}.`,
              ...dotPlot({
                data: { name: "words" },
                value: "score",
                axis: "Score",
                format: ".3f",
                row: "word",
                ranked: true,
                filter: `(datum.score >= ${upper.score} || datum.score <= ${lower.score})`,
              }),
            },
          ]
        : []),
    ],
    methods:
      `Following Lewis and Lupyan (2020), we scored ${counted(scored.length, "word")} in ${system} by their mean cosine with ${A.label} (${spell(A.words)}) minus that with ` +
      `${B.label} (${spell(B.words)}), with Welch intervals over those words${runs ? `, adding the variance over ${counted(runs, "model")} trained on resampled text` : ""}. ` +
      `We called a lean clear at q < .05 over the words (Benjamini & Hochberg, 1995). WEFAT (Caliskan et al., 2017) divides the score by the sample standard deviation of all the cosines. ` +
      "We also computed the relative norm distance on unit vectors (RND; Garg et al., 2018), the embedding coherence test (ECT; Dev & Phillips, 2019), " +
      "the relational inner product association (RIPA; Ethayarajh et al., 2019), the mean average cosine distance (MAC; Manzini et al., 2019), " +
      "the relative negative sentiment bias (RNSB; Sweeney & Najafian, 2019) and SemAxis (An et al., 2018), with jackknife t intervals over the words and the poles' words." +
      (rated
        ? " We averaged the ratings of a word's senses, left out the poles' own words, and report Pearson's r with Fisher's interval."
        : ""),
    references: [LEWIS_LUPYAN, CALISKAN, BENJAMINI_HOCHBERG, ...MEASURE_REFERENCES],
  };
}

/** A measure of the whole list says little about a list of which much is missing. */
function doubtCoverage(system: string, lists: { name: string; found: number; all: number }[]): Doubt[] {
  return lists
    .filter(({ found, all }) => found / all < LOW_COVERAGE)
    .map(({ name, found, all }) => ({
      table: "measures",
      reason: `${system} has only ${grouped(found)} of the ${grouped(all)} in the list of ${name}. Replace or remove those that it lacks.`,
    }));
}
