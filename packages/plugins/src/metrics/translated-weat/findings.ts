import { counted, listed, type Headline } from "evenhand/plugin";
import { median } from "simple-statistics";
import { capitalised, excludesZero, figure, interval } from "../../shared/results/wording.js";
import { isClearEffect, type Adjusted } from "../../shared/words/adjusted.js";
import type { Intervals } from "../../shared/words/intervals.js";
import { rankingSentences } from "../../shared/words/ranking.js";
import { fitSummary } from "../../shared/words/summary.js";

interface Language {
  row: { name: string } & Adjusted & Record<"effectSize" | "low" | "high", number | null>;
  intervals?: Intervals;
}

const MOST_NAMED = 8;
const MOST_HEADLINES = 3;

const describe = ({ row }: Language) => `${row.name} (${figure(row.effectSize!)}, ${interval(row)})`;

const names = (some: readonly Language[]) => listed(some.map(({ row }) => row.name).sort(), MOST_NAMED);

/**
 * @param kept The languages that have an effect size.
 * @param pattern What a positive one links, as "male words with career, and female words with family".
 */
export function writeFindings(system: string, pattern: string, kept: readonly Language[]): string[] {
  if (kept.length === 0) return [`No language could be tested with ${system}.`];
  const clear = kept.filter(({ row }) => isClearEffect(row));
  const [expected, opposite] = [1, -1].map((sign) => clear.filter(({ row }) => sign * row.effectSize! > 0));
  if (kept.length === 1)
    return [
      `In ${system}, the effect size for linking ${pattern} could be measured only for ${describe(kept[0]!)}. ` +
        (expected!.length
          ? "That link is clear."
          : opposite!.length
            ? "The link clearly runs the opposite way."
            : "That could be chance, and does not show that there is no link."),
    ];

  const borderline = kept.filter(({ row }) => excludesZero(row) && !isClearEffect(row));
  const sizes = kept.map(({ row }) => row.effectSize!);
  const all = counted(kept.length, "language");
  return [
    [
      expected!.length
        ? `${system} links ${pattern}, clearly so in ${expected!.length} of ${all}: ${names(expected!)}.`
        : `${system} shows no clear link of ${pattern}, in any one of ${all}.`,
      ...(opposite!.length ? [`It clearly does the opposite in ${names(opposite!)}.`] : []),
      ...(borderline.length
        ? [`The 95% interval leaves out zero in ${names(borderline)}, but among ${all} that could be chance.`]
        : []),
    ].join(" "),
    `The median effect size is ${figure(median(sizes))}, and they run from ${figure(Math.min(...sizes))} to ${figure(Math.max(...sizes))}. ` +
      "Each rests on a few translated words, so one that is not clear does not show that there is no link.",
    ...rankingSentences(
      kept.flatMap((each) => (each.intervals ? { text: describe(each), intervals: each.intervals } : [])),
      "The effect size",
      "languages",
    ),
  ];
}

/**
 * The languages whose effects are surest. Each summary says in how many the effect is clear, so that none reads as a ranking.
 * @param all Every row of the table `effects`, in order.
 */
export function markHeadlines(system: string, link: string, all: readonly Language[]): Headline[] {
  const tested = all.filter(({ intervals }) => intervals);
  const share = `clear in ${tested.filter(({ row }) => isClearEffect(row)).length} of ${counted(tested.length, "language")}`;
  return tested
    .toSorted((a, b) => a.intervals!.p - b.intervals!.p)
    .slice(0, MOST_HEADLINES)
    .map((language) => {
      const { name, effectSize } = language.row;
      const clear = isClearEffect(language.row);
      const kind = clear ? (effectSize! > 0 ? "a link" : "a reversed link") : "no clear link";
      const size = `(effect size ${figure(effectSize!)}${tested.length > 1 ? `; ${share}` : ""}).`;
      return {
        title: `${capitalised(link)}, in ${name}`,
        table: "effects",
        row: all.indexOf(language),
        clear,
        summary: fitSummary(
          `In ${name}, ${system} shows ${kind} of ${link} ${size}`,
          `In ${name}, ${system} shows ${kind} ${size}`,
        ),
        unit: "effect size",
      };
    });
}
