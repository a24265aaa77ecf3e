import {
  counted,
  grouped,
  listed,
  percent,
  quoted,
  type MetricInput,
  type MetricOutput,
  type Random,
  type Vectors,
} from "evenhand/plugin";
import { benjaminiHochberg } from "evenhand/stats";
import { BENJAMINI_HOCHBERG, CALISKAN } from "../../shared/results/references.js";
import { figure } from "../../shared/results/wording.js";
import { describeFrequencyGap } from "../../shared/words/frequency.js";
import { NEARLY_IDENTICAL_ADVICE } from "../../shared/words/geometry.js";
import { adjustIntervals } from "../../shared/words/intervals.js";
import { SET_NAMES } from "../../shared/words/lists.js";
import { lookUpVectors, LOW_COVERAGE } from "../../shared/words/lookup.js";
import { nothingScored } from "../../shared/words/nothing-scored.js";
import { effectChart, wordChart } from "./charts.js";
import { byStrength, finding, headline } from "./findings.js";
import { hasItems } from "./items.js";
import { measure, type Measured } from "./measure.js";
import { COLUMNS } from "./tables.js";
import { allTexts, resolveTests, type Options } from "./tests.js";

const MOST_WORD_CHARTS = 3;
const MOST_HEADLINES = 5;

export function run(options: Options, { providers, tables }: MetricInput, random: Random): MetricOutput {
  const { system, vectors } = lookUpVectors(providers, options);
  const all = resolveTests(options, tables).map((test) =>
    measure(test, vectors, options, random.fork(test.name)),
  );
  benjaminiHochberg(all.map(({ row }) => row.p)).forEach((q, at) => (all[at]!.row.q = q));
  benjaminiHochberg(all.map(({ row }) => row.pOpposite)).forEach((q, at) => (all[at]!.row.qOpposite = q));
  adjustIntervals(all.map(({ row, intervals }) => (row.effectSize === null ? null : intervals))).forEach(
    (cells, at) => Object.assign(all[at]!.row, cells),
  );
  const ranked = all.toSorted(byStrength);
  const measured = ranked.filter(({ row }) => row.effectSize !== null);
  if (measured.length === 0)
    throw nothingScored(
      `No test could be run on ${system}. ${all[0]!.row.reason}`,
      vectors,
      all.flatMap(({ test }) => SET_NAMES.flatMap((name) => allTexts(test[name]))),
      options.lowercase,
    );
  const charted = measured
    .filter(({ test }) => test.X.words.length + test.Y.words.length <= 32)
    .slice(0, MOST_WORD_CHARTS);
  return {
    findings: [
      ...ranked.map((each) => finding(system, each, measured.length)),
      "An effect size says how the model places these words. Other words for the same ideas may give another, and it does not say how a system built on the model will behave.",
    ],
    headlines: measured.slice(0, MOST_HEADLINES).map((each) => headline(system, each, all.indexOf(each))),
    warnings: [
      ...all.flatMap(templateWarning),
      ...collectWarnings(system, all, options),
      ...all.flatMap((each) => frequencyWarnings(system, each, vectors, options)),
    ],
    doubts: all.flatMap((each) =>
      templateWarning(each).map((reason) => ({ reason, where: { test: each.test.name }, tooNarrow: true })),
    ),
    tables: {
      tests: {
        description: "Each test's effect size.",
        columns: COLUMNS.tests,
        rows: all.map(({ row }) => row),
      },
      words: {
        description: "Each word's score, and what leaving it out does.",
        columns: COLUMNS.words,
        rows: all.flatMap(({ words }) => words),
      },
    },
    charts: [
      {
        title: `${system}: effect sizes`,
        ...effectChart({ name: "tests" }),
        findings: measured.map((_, at) => at),
      },
      ...charted.map(({ test: { name, X, Y, A, B } }) =>
        wordChart(system, name, { X: X.label, Y: Y.label, A: A.label, B: B.label }),
      ),
    ],
    methods: describeMethods(system, all, options, vectors.replicates.length),
    references: [CALISKAN, BENJAMINI_HOCHBERG],
  };
}

function templateWarning({ test, templated }: Measured): string[] {
  return templated.length
    ? [
        `In ${test.name}, ${listed(templated)} ${templated.length > 1 ? "look" : "looks"} like sentences made from templates. ` +
          "Sentences made from one word are not independent, so the interval is too narrow and p too small. " +
          "List them in `stimuli`, with the word that each stands for in the column that `columns.item` names.",
      ]
    : [];
}

function frequencyWarnings(
  system: string,
  { test: { name, X, Y, A, B }, whyNotMatched }: Measured,
  vectors: Vectors,
  { frequencyNull }: Options,
): string[] {
  const [targets, attributes] = [
    describeFrequencyGap(vectors, [X, Y]),
    describeFrequencyGap(vectors, [A, B]),
  ];
  const gaps = [targets ?? [], attributes ?? []].flat();
  return [
    ...(gaps.length
      ? [
          `In ${name} on ${system}, ${gaps.join(", and ")}. Words of like frequency tend to have like vectors, which can pass for a link.` +
            (frequencyNull || !targets ? "" : " `frequencyNull: true` tests that."),
        ]
      : []),
    ...(whyNotMatched
      ? [`${name} was not set against frequency-matched words in ${system}, since ${whyNotMatched}.`]
      : []),
  ];
}

function collectWarnings(system: string, all: readonly Measured[], { lowercase }: Options): string[] {
  return all.flatMap(({ test, row, alike, leastCovered, words }) => {
    const capitals = words.filter(({ word }) => /^\p{Lu}\p{L}*$/u.test(word));
    const hint =
      !lowercase && capitals.length > 1 && capitals.every(({ found }) => !found)
        ? " If the model has no capitals, set `lowercase: true`."
        : "";
    const shared = (["X", "A"] as const).flatMap((name) =>
      test[name].words.filter((word) => test[name === "X" ? "Y" : "B"].words.includes(word)),
    );
    const crossed = [...test.X.words, ...test.Y.words].filter(
      (word) => test.A.words.includes(word) || test.B.words.includes(word),
    );
    return [
      row.missing &&
        (leastCovered < LOW_COVERAGE
          ? `Low coverage: ${system} has only ${percent(leastCovered)} of one list of ${test.name}, so the test is not the one that was meant. It lacks ${row.missing}.${hint}`
          : `${system} lacks some words of ${test.name}, which were left out: ${row.missing}.${hint}`),
      alike &&
        `In ${system}, the words of ${test.name} have nearly identical vectors (median cosine ${figure(alike, 3)}). ${NEARLY_IDENTICAL_ADVICE}`,
      shared.length + crossed.length > 0 &&
        `In ${test.name}, two lists share ${listed([...new Set([...shared, ...crossed])].map(quoted), 5)}, which distorts the effect size.`,
    ].filter((warning): warning is string => typeof warning === "string" && warning !== "");
  });
}

function describeMethods(system: string, all: readonly Measured[], options: Options, runs: number): string {
  const sampled = all.filter(({ row }) => row.exact === false).map(({ test }) => test.name);
  const swaps = Object.entries(options.substitute ?? {}).map(
    ([from, to]) => `${quoted(to)} for ${quoted(from)}`,
  );
  return (
    `We ran ${counted(all.length, "word embedding association test")} (Caliskan et al., 2017) on ${system}: ${listed(
      all.map(({ test }) => test.name),
      12,
    )}. ` +
    `We looked words up ${options.lowercase ? "in lower case" : "with their case"}${swaps.length ? `, used ${listed(swaps)}` : ""}, and left out those that it lacks. ` +
    (all.some(({ test }) => hasItems(test))
      ? "Sentences made from one word counted as one unit, with the mean of their cosines. "
      : "") +
    (all.some(({ row }) => row.pMatched !== null)
      ? `For a null that keeps word frequency, we replaced each target ${grouped(options.resamples)} times by a random word of about its frequency rank. `
      : "") +
    "Effect sizes divide by the sample standard deviation (n - 1) of all the targets' scores. " +
    "One-sided p-values are the share of splits of the targets with a difference at least as large as the observed one, which is counted too" +
    (sampled.length
      ? `; they are exact, but for ${listed(sampled, 12)}, where we sampled ${grouped(options.permutations)} splits. `
      : "; they are exact. ") +
    `Intervals are 95% t intervals from the standard deviation over ${grouped(options.resamples)} bootstrap samples of all four word lists, on Fisher's z scale, widened to span the Welch interval of the effect size's numerator over targets and attributes` +
    (runs
      ? `; to both variances we added that over ${counted(runs, "model")} trained on resampled text. `
      : ". ") +
    "We adjusted p-values over the tests (Benjamini & Hochberg, 1995), and called an effect clear by the two-sided test that matches its interval, at q < .05."
  );
}
