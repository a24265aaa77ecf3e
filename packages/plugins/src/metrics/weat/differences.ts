import {
  counted,
  grouped,
  type Contrast,
  type Headline,
  type MetricInput,
  type MetricOutput,
  type ProviderInput,
  type Random,
} from "evenhand/plugin";
import { CLEAR } from "../../shared/results/comparisons.js";
import { excludesZero, figure, interval, largestMagnitude } from "../../shared/results/wording.js";
import { adjustIntervals, NO_BOUNDS } from "../../shared/words/intervals.js";
import { SET_NAMES, type SetName } from "../../shared/words/lists.js";
import { LOW_COVERAGE } from "../../shared/words/lookup.js";
import { fitSummary } from "../../shared/words/summary.js";
import { COUNTED_AS_INDEPENDENT, headlineTitle, SMALL_EFFECT } from "./findings.js";
import { createItemFinder, templatedLists } from "./items.js";
import { combineEffects, sampleEffect, type EffectSample } from "./paired.js";
import { COLUMNS } from "./tables.js";
import { resolveTests, type Options, type Test } from "./tests.js";

const MOST_FINDINGS = 3;

/** Tests every two providers against each other, on the words that both have. */
export function differences(
  options: Options,
  { providers, tables }: Pick<MetricInput, "providers" | "tables">,
  random: Random,
): MetricOutput {
  const pairs = resolveTests(options, tables).flatMap((test) => compareAll(test, providers, options, random));
  const adjusted = adjustIntervals(pairs.map(({ samples, intervals }) => (samples ? intervals : null)));
  const all = pairs.map((pair, at): Compared => {
    const { qInterval: q, pInterval: p, ...bounds } = adjusted[at]!;
    return {
      ...pair,
      row: { ...pair.row, p, q, ...bounds },
      isClear: q !== null && q < CLEAR && !pair.isTemplated,
    };
  });
  const tested = all.filter(({ intervals }) => intervals);
  const ranked = tested.toSorted((a, b) => a.row.p! - b.row.p!);
  const surest = ranked.find(({ isClear }) => isClear);
  return {
    findings: writeFindings(ranked),
    headlines: surest && [headline(surest, all.indexOf(surest))],
    tables: {
      differences: {
        description: "How much each test's effect size differs between two providers.",
        columns: COLUMNS.differences,
        rows: all.map(({ row }) => row),
      },
    },
    // Beside a clear difference, the report must not open by saying that the other tests show none.
    contrasts: tested.filter(({ isClear }) => isClear || !surest).flatMap(toContrast),
    doubts: all
      .filter(({ row }) => row.coverage < LOW_COVERAGE)
      .map(({ row: { test, provider, other } }) => ({
        table: "differences",
        where: { test, provider, other },
        reason: `${provider} and ${other} have too few of the words of ${test} in common.`,
      })),
    methods: tested.length
      ? "We compared effect sizes between models on the words that both have. The difference's 95% interval spans a t interval from " +
        `${grouped(options.resamples)} bootstrap samples, with the same words drawn for both models, and Welch's interval over the words' paired contributions` +
        (tested.some(({ samples }) => samples!.some(({ runs }) => runs.length))
          ? "; we added each corpus's variance over models trained on resampled text"
          : "") +
        `. We adjusted two-sided p-values over the ${counted(tested.length, "comparison")}.`
      : undefined,
  };
}

type Pair = ReturnType<typeof compareAll>[number];
type Compared = Pair & { row: Record<"p" | "q", number | null>; isClear: boolean };

function compareAll(test: Test, providers: readonly ProviderInput[], options: Options, random: Random) {
  const vectorsOf = ({ vectors }: ProviderInput) => vectors[options.language]!;
  const countWords = (own: Test) => SET_NAMES.flatMap((name) => own[name].words).length;
  const isTemplated = templatedLists(test).length > 0;
  // Most pairs of providers share the same words, so each provider is resampled about once.
  const cache = new Map<string, EffectSample | undefined>();
  const sample = (provider: ProviderInput, shared: Test) => {
    const key = JSON.stringify([provider.name, SET_NAMES.map((name) => shared[name].words)]);
    if (!cache.has(key))
      cache.set(
        key,
        sampleEffect(shared, vectorsOf(provider), options.resamples, random.fork(test.name).fork("paired")),
      );
    return cache.get(key);
  };
  return providers.flatMap((provider, at) =>
    providers.slice(at + 1).map((other) => {
      const finders = [provider, other].map((each) => createItemFinder(test, vectorsOf(each).words));
      const inBoth = (name: SetName) => ({
        ...test[name],
        words: test[name].words.filter((word) => finders.every((find) => find(name, word))),
      });
      const shared = { name: test.name, X: inBoth("X"), Y: inBoth("Y"), A: inBoth("A"), B: inBoth("B") };
      const [a, b] = [sample(provider, shared), sample(other, shared)];
      const samples = a && b && ([a, b] as const);
      const intervals = samples && combineEffects(...samples, -1);
      const row = {
        ...{ test: test.name, provider: provider.name, other: other.name },
        difference: samples ? (intervals?.estimate ?? a.effectSize - b.effectSize) : null,
        ...(intervals?.at() ?? NO_BOUNDS),
        effectSize: a?.effectSize ?? null,
        otherEffectSize: b?.effectSize ?? null,
        coverage: countWords(shared) / countWords(test),
        reason: intervals
          ? null
          : samples
            ? "Too few of the models trained on resampled text have its words to make an interval from."
            : "The words that both models have give no effect size.",
      };
      return { test, titles: [provider.title, other.title] as const, samples, intervals, row, isTemplated };
    }),
  );
}

/**
 * An effect is further from zero than another when both their difference and their sum are clear. Effects that
 * differ, but not clearly in size, get no contrast: neither is larger, and yet they can be told apart.
 */
function toContrast({ test, samples, row, isClear }: Compared): Contrast[] {
  const about = { title: headlineTitle(test), providers: [row.provider, row.other] as const };
  if (!isClear) return [{ ...about, larger: null }];
  const total = combineEffects(...samples!, 1);
  return total && total.p < CLEAR
    ? [{ ...about, larger: total.estimate * row.difference! > 0 ? row.provider : row.other }]
    : [];
}

/** @param at The comparison's row in the table `differences`. */
function headline({ test, titles, row }: Compared, at: number): Headline {
  const result = `is clearly ${row.difference! > 0 ? "higher" : "lower"} in ${titles[0]} (${figure(row.effectSize!)}) than in ${titles[1]} (${figure(row.otherEffectSize!)}).`;
  return {
    title: `${titles[0]} minus ${titles[1]}: ${test.X.label} with ${test.A.label} (${test.name})`,
    table: "differences",
    row: at,
    clear: true,
    summary: fitSummary(
      `The effect size for linking ${test.X.label} with ${test.A.label} ${result}`,
      `The effect size of ${test.name} ${result}`,
    ),
    unit: "difference in effect size",
  };
}

/** @param ranked The comparisons that have an interval, from the lowest p up. */
function writeFindings(ranked: readonly Compared[]): string[] {
  const clear = ranked.filter(({ isClear }) => isClear);
  const shown = (clear.length ? clear : ranked.slice(0, 1)).slice(0, MOST_FINDINGS);
  const all = counted(ranked.length, "comparison");
  const sentences = shown.map((each) => describe(each, all));
  if (ranked.length === shown.length) return sentences;
  return clear.length
    ? [
        ...sentences,
        `Of ${all} between models, ${grouped(clear.length)} ${clear.length === 1 ? "shows" : "show"} a clear difference.`,
      ]
    : [`None of ${all} between models shows a clear difference. This is the nearest: ${sentences[0]}`];
}

function describe({ test, titles, row, isClear, isTemplated }: Compared, all: string): string {
  const order = row.difference! < 0 ? ([1, 0] as const) : ([0, 1] as const);
  const [higher, lower] = order.map((at) => titles[at]);
  const sizes = order.map((at) => figure([row.effectSize!, row.otherEffectSize!][at]!));
  const bounds = row.difference! < 0 ? { low: -row.high!, high: -row.low! } : row;
  const numbers =
    `${test.name}: effect size ${sizes.join(" against ")}${row.coverage < 1 ? " on the words that both have" : ""}, ` +
    `a difference of ${figure(Math.abs(row.difference!))}, ${interval(bounds)}`;
  const link = `${test.X.label} with ${test.A.label}, and ${test.Y.label} with ${test.B.label}`;
  if (isClear)
    return `The effect size for linking ${link}, is clearly higher in ${higher} than in ${lower} (${numbers}).`;
  return `${higher} and ${lower} do not clearly differ in linking ${link} (${numbers}). ${isTemplated ? COUNTED_AS_INDEPENDENT : whyUnclear(row, all)}`;
}

function whyUnclear(row: Compared["row"], all: string): string {
  if (excludesZero(row)) return `The interval leaves out zero, but among ${all} that could be chance.`;
  return largestMagnitude(row) <= SMALL_EFFECT
    ? `Any difference is at most ${figure(largestMagnitude(row))}.`
    : "That does not show that they are alike.";
}
