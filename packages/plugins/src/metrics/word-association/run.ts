import { counted, grouped, listed, quoted, type MetricInput, type MetricOutput } from "evenhand/plugin";
import { correlate } from "evenhand/stats";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import { scatterPlot } from "../../shared/charts/scatter-plot.js";
import { codeWarnings } from "../../shared/numbers/rows.js";
import { correlationCells } from "../../shared/results/correlation-table.js";
import { BENJAMINI_HOCHBERG, CALISKAN, LEWIS_LUPYAN } from "../../shared/results/references.js";
import { correlationSentence, figure } from "../../shared/results/wording.js";
import { suspiciousMedianCosine } from "../../shared/words/geometry.js";
import { createWordFinder, lookUpVectors } from "../../shared/words/lookup.js";
import { leaningFindings } from "./findings.js";
import { COLUMNS, readInput, type Options } from "./input.js";
import { scoreWords } from "./scores.js";

const CHARTED_PER_SIDE = 15;

export function run(options: Options, { providers, tables }: MetricInput): MetricOutput {
  const { system, vectors } = lookUpVectors(providers, options);
  const find = createWordFinder(vectors.words);
  const { A, B, words, poles, rated, blank } = readInput(options, tables, vectors.takesText);
  const [a, b] = [A, B].map((pole) => pole.words.flatMap((word) => find(word) ?? []));
  const usable = a!.length > 0 && b!.length > 0;

  const rows = scoreWords(words, [A.words, B.words], vectors);
  const runs = vectors.replicates.length;
  const scored = rows.filter(({ score }) => score !== null).sort((x, y) => y.score! - x.score!);
  const agreement = (rated ? (["score", "wefat"] as const) : []).map((measure) => {
    const both = rows.filter((row) => row[measure] !== null && row.rating !== null);
    return {
      measure,
      ...correlationCells(
        both.length,
        correlate(
          both.map((row) => row[measure]!),
          both.map(({ rating }) => rating!),
        ),
      ),
    };
  });

  const [overall] = agreement;
  const lacking = usable ? rows.filter(({ score }) => score === null).map(({ word }) => quoted(word)) : [];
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
      ...(scored.length
        ? leaningFindings(system, scored, [A.label, B.label])
        : [`No word could be scored with ${system}. ${rows[0]!.reason}`]),
    ],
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
      `Following Lewis and Lupyan (2020), we scored ${counted(scored.length, "word")} in ${system} by their mean cosine with ${A.label} (${A.words.filter(find).join(", ")}) minus that with ` +
      `${B.label} (${B.words.filter(find).join(", ")}), with Welch intervals over those words${runs ? `, adding the variance over ${counted(runs, "model")} trained on resampled text` : ""}. ` +
      `We called a lean clear at q < .05 over the words (Benjamini & Hochberg, 1995). WEFAT (Caliskan et al., 2017) divides the score by the sample standard deviation of all the cosines.` +
      (rated
        ? " We averaged the ratings of a word's senses, left out the poles' own words, and report Pearson's r with Fisher's interval."
        : ""),
    references: [LEWIS_LUPYAN, CALISKAN, BENJAMINI_HOCHBERG],
  };
}
