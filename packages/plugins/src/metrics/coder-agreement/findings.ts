import { counted, grouped, listed, percent, quoted } from "evenhand/plugin";
import type { Agreement } from "evenhand/stats";
import { figure, interval } from "../../shared/results/wording.js";

/** Krippendorff's customary floors for alpha. */
export const ALPHA_THRESHOLDS = { reliable: 0.8, tentative: 0.667 };

interface Summary {
  coders: number;
  labels: number;
  percent: Agreement;
  alpha: Agreement | null;
  byCategory: { category: string; alpha: number | null; low: number | null; high: number | null }[];
  disputed: { label: string; category: string | null }[];
}

export function writeFindings({
  coders,
  labels,
  percent: raw,
  alpha,
  byCategory,
  disputed,
}: Summary): string[] {
  const names = (rows: Summary["disputed"]) =>
    listed(
      rows.map(({ label }) => quoted(label)),
      5,
    );
  const tied = disputed.filter(({ category }) => category === null);
  return [
    `${coders === 2 ? "The two coders" : `Any two of the ${grouped(coders)} coders`} gave a label the same category ${percent(raw.estimate)} of the time${coders === 2 ? "" : " on average"} (95% interval ${percent(raw.low)} to ${percent(raw.high)}), over ${counted(labels, "label")}.`,
    alpha
      ? `On a scale where 0 is chance and 1 is full agreement (Krippendorff's alpha), they reach ${figure(alpha.estimate)} (${interval(alpha)}). ${describeAlpha(alpha)}`
      : "Every answer is the same category, so this says nothing about how well they can tell categories apart.",
    ...(byCategory.length > 2 ? weakCategories(byCategory) : []),
    disputed.length
      ? `They differ on ${counted(disputed.length, "label")}: ${names(disputed)}.`
      : "No label is disputed.",
    ...(tied.length
      ? [
          `The codebook leaves ${counted(tied.length, "tied label")} uncoded until the coders settle ${tied.length === 1 ? "it" : "them"}: ${names(tied)}.`,
        ]
      : []),
  ];
}

/** Names the weakest category only if its interval lies below all the others', and else those clearly short of the standard. */
function weakCategories(byCategory: Summary["byCategory"]): string[] {
  const measured = byCategory.filter((row) => row.alpha !== null).sort((a, b) => a.alpha! - b.alpha!);
  const weak = measured.filter(({ high }) => high! < ALPHA_THRESHOLDS.reliable);
  if (weak.length === 0) return [];
  const described = weak.map((row) => `${quoted(row.category)} (${figure(row.alpha!)}, ${interval(row)})`);
  const [weakest, ...others] = measured;
  const standsOut = others.length > 0 && others.every(({ low }) => low! > weakest!.high!);
  return [
    `Their agreement is clearly below ${ALPHA_THRESHOLDS.reliable} on what belongs in ${listed(described, 4)}.` +
      (standsOut ? ` They agree least on ${quoted(weakest!.category)}.` : ""),
  ];
}

/** The verdict rests on the interval, so that a few labels cannot pass for a reliable codebook. */
function describeAlpha({ low, high }: Agreement): string {
  const { reliable, tentative } = ALPHA_THRESHOLDS;
  if (low >= reliable) return `That is clearly above ${reliable}, the usual standard for reliable coding.`;
  if (high < tentative)
    return `${low <= 0 && high >= 0 ? "That could be chance alone, and" : "That"} is clearly below ${tentative}, the usual minimum: define the categories better, and code again.`;
  if (low >= tentative)
    return `That is enough for tentative conclusions (${tentative}), but ${high < reliable ? "below" : "not clearly above"} the usual standard for reliable coding (${reliable}).`;
  if (high < reliable)
    return `That is clearly below ${reliable}, the usual standard for reliable coding, and leaves open whether they reach ${tentative}, the usual minimum.`;
  return `That leaves open whether they reach ${tentative}, the usual minimum; coding more labels would tell.`;
}
