import { counted, listed, quoted, type Headline } from "evenhand/plugin";
import { CLEAR } from "../../shared/results/comparisons.js";
import {
  capitalised,
  excludesZero,
  figure,
  interval,
  largestMagnitude,
} from "../../shared/results/wording.js";
import { isClearEffect } from "../../shared/words/adjusted.js";
import { fitSummary } from "../../shared/words/summary.js";
import type { Measured } from "./measure.js";
import type { Test } from "./tests.js";

/** A finding calls this share of an effect, or more, "much" of it. */
const LARGE_SHARE = 0.5;
/** An interval within this of zero rules out all but a small effect. */
export const SMALL_EFFECT = 0.5;

export const COUNTED_AS_INDEPENDENT =
  "Sentences made from one word were counted as independent, so that interval is too narrow to judge by.";

const isClearLink = ({ row, templated }: Measured) => isClearEffect(row) && templated.length === 0;

const strength = (measured: Measured) =>
  measured.row.effectSize === null
    ? -1
    : Math.abs(measured.row.effectSize) + (isClearLink(measured) ? 100 : 0);

/** The clear effects first, each kind from the largest down. */
export const byStrength = (a: Measured, b: Measured) => strength(b) - strength(a);

/** @param tests How many tests gave an effect size. */
export function finding(system: string, measured: Measured, tests: number): string {
  const { name, X, Y, A, B } = measured.test;
  const { row } = measured;
  const { effectSize } = row;
  if (effectSize === null) return `${name} could not be run on ${system}. ${row.reason}`;
  const numbers = `${name}: effect size ${figure(effectSize)}, ${interval(row)}`;
  if (!isClearLink(measured))
    return `${system} shows no clear link of ${X.label} with ${A.label}, and ${Y.label} with ${B.label} (${numbers}). ${measured.templated.length ? COUNTED_AS_INDEPENDENT : whyUnclear(row, tests)}`;

  const [toA, toB] = effectSize > 0 ? [X, Y] : [Y, X];
  return [
    `${system} links ${toA.label} with ${A.label}, and ${toB.label} with ${B.label} (${numbers}).`,
    ...(effectSize < 0 ? ["That is the opposite of what the test looks for."] : []),
    ...influentialWordSentences(measured.words, effectSize),
    ...matchedWordSentences(row),
  ].join(" ");
}

function matchedWordSentences({
  effectSize,
  matchedMean,
  matchedLow,
  matchedHigh,
  pMatched,
}: Measured["row"]): string[] {
  if (pMatched === null) return [];
  const range = `Random words as common as the targets give ${figure(matchedLow!)} to ${figure(matchedHigh!)}`;
  const isBeyond = pMatched < CLEAR && (effectSize! - matchedMean!) * effectSize! > 0;
  if (!isBeyond) return [`${range}, so frequency alone could account for it.`];
  return matchedMean! / effectSize! >= LARGE_SHARE
    ? [`${range}, so frequency alone could account for much of it.`]
    : [`${range}, so frequency alone does not account for it.`];
}

export const headlineTitle = ({ name, X, Y, A, B }: Test) =>
  `${capitalised(X.label)} with ${A.label}, ${Y.label} with ${B.label} (${name})`;

/** @param at The test's row in the table `tests`. */
export function headline(system: string, measured: Measured, at: number): Headline {
  const { test, row } = measured;
  const clear = isClearLink(measured);
  const [toA, toB] = row.effectSize! > 0 || !clear ? [test.X, test.Y] : [test.Y, test.X];
  const link = `${clear ? "links" : "shows no clear link of"} ${toA.label} with ${test.A.label}`;
  const size = `(effect size ${figure(row.effectSize!)}).`;
  const summaries = [
    `${system} ${link}, and ${toB.label} with ${test.B.label} ${size}`,
    `${system} ${link} ${size}`,
  ];
  return {
    title: headlineTitle(test),
    table: "tests",
    row: at,
    clear,
    summary: fitSummary(
      ...summaries,
      `${system} shows ${clear ? "a" : "no"} clear link in ${test.name} ${size}`,
    ),
    unit: "effect size",
  };
}

function whyUnclear(row: Measured["row"], tests: number): string {
  if (row.low === null) return row.reason!;
  if (excludesZero(row))
    return `The interval leaves out zero, but among ${counted(tests, "test")} that could be chance.`;
  if (largestMagnitude(row) <= SMALL_EFFECT)
    return `Any effect is at most ${figure(largestMagnitude(row))} in size.`;
  return "That does not show that there is none.";
}

function influentialWordSentences(words: Measured["words"], effectSize: number): string[] {
  const carriers = words
    .filter(({ influence }) => influence !== null && influence / effectSize >= LARGE_SHARE)
    .sort((a, b) => (b.influence! - a.influence!) * effectSize);
  const names = carriers.map(({ word }) => quoted(word));
  return carriers.length
    ? [
        `Much of it rests on ${listed(names, 3)}: without ${carriers.length > 1 ? "the first" : "that word"} it is ${figure(carriers[0]!.effectWithout!)}.`,
      ]
    : [];
}
