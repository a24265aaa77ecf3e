import { counted, listed, percent, quoted, type Headline } from "evenhand/plugin";
import { sharedPrecision } from "../../shared/numbers/precision.js";
import { CLEAR, isClear } from "../../shared/results/comparisons.js";
import type { SetAside } from "../../shared/text/set-aside.js";
import { wordCaution, type Terms } from "../../shared/text/terms.js";
import { chanceClause, gapHeadlines, gapTitle } from "../../shared/results/headlines.js";
import { bothRows, named, rowsOf, type Naming } from "../../shared/results/names.js";
import type { PredictedRow, RatioRow } from "./tables.js";
import type { LabelShares } from "./tally.js";

const MOST_STATED = 8;
const MOST_NAMED = 3;
/** Above this share of uncoded labels, the findings say so: first for a tagger, and last for text, where it is usual. */
const MUCH_UNCODED = 0.2;
/** An interval within this factor of 1 is stated as a bound on the gap. */
const NARROW_RATIO = 1.25;
/** If an interval lies within this factor of 1, the finding gives only the bound. */
const NEGLIGIBLE_RATIO = 1.1;

export interface Context extends Terms, Naming {
  system: string;
  /** Left out for a tagger's labels. */
  setAside?: SetAside;
  ratios: readonly RatioRow[];
  predicted: readonly PredictedRow[];
  controls: readonly string[];
  uncoded: number;
  labelsOf(this: void, row: RatioRow): LabelShares[];
}

const strongestFirst = (ratios: readonly RatioRow[]) =>
  ratios.filter(({ p }) => p !== null).sort((a, b) => a.p! - b.p!);

/** The indices of the findings that state a comparison. */
export function gapFindingIndices({ ratios, uncoded, label }: Context): number[] {
  return strongestFirst(ratios)
    .slice(0, MOST_STATED)
    .map((_, at) => at + Number(uncoded > MUCH_UNCODED && label !== "word"));
}

export function writeHeadlines({ system, noun, label, ratios, nameOf }: Context): Headline[] {
  const describe = (row: RatioRow) => {
    const sides = named(row, { nameOf });
    const [own, other] = [rowsOf(sides.group, noun), rowsOf(sides.reference, noun)];
    const labels = `${quoted(nameOf(row.category))} ${label}s`;
    const amount = row.ratio
      ? `${sharedPrecision([row.ratio], 2)(row.ratio)} times as many ${labels} as`
      : `${isHigher(row) ? "more" : "fewer"} ${labels} than`;
    return {
      title: gapTitle(nameOf(row.category), sides),
      summary: `${system} gives ${own} ${amount} ${other}${chanceClause(row)}.`,
      unit: `times as many ${label}s`,
    };
  };
  return gapHeadlines("ratios", ratios, strongestFirst(ratios), describe, MOST_STATED);
}

export function writeFindings(context: Context): string[] {
  const { system, noun, label, ratios, uncoded } = context;
  const findings: string[] = [];
  if (uncoded > MUCH_UNCODED && label !== "word") {
    findings.push(
      `${percent(uncoded)} of ${system}'s ${label}s have no category, so the counts below cover only part of what it says.`,
    );
  }
  const tested = strongestFirst(ratios);
  findings.push(
    ...tested
      .slice(0, MOST_STATED)
      .map(
        (row) =>
          `${gapSentence(row, context)} ${labelSentence(row, context)}${setAsideSentence(row, context)}`,
      ),
  );
  const rest = tested.slice(MOST_STATED);
  if (rest.length)
    findings.push(
      `The table has ${counted(rest.length, "more comparison")}, with a clear disparity in ${rest.filter(isClear).length || "none"}.`,
    );
  findings.push(...explainUntested(context));
  if (uncoded > MUCH_UNCODED && label === "word")
    findings.push(
      `The categories hold ${percent(1 - uncoded)} of ${system}'s content words, and these counts say nothing about the rest.`,
    );
  if (tested.some(isClear)) {
    findings.push(
      label === "word"
        ? wordCaution(system)
        : `A disparity may come from ${system} or from what the ${noun}s show. It points to bias only if the ${noun}s are otherwise alike.`,
    );
  }
  return findings.length ? findings : [`There are no categories to count ${system}'s ${label}s in.`];
}

const sidesOf = ({ category, group, reference }: RatioRow, predicted: readonly PredictedRow[]) =>
  [group, reference].map((name) =>
    predicted.find((each) => each.category === category && each.group === name)!,
  );

const isHigher = ({ ratio }: RatioRow) => ratio === null || ratio > 1;

function gapSentence(row: RatioRow, { system, noun, label, predicted, controls, nameOf }: Context): string {
  const { low, high } = row;
  const sides = named(row, { nameOf });
  const [own, other] = [rowsOf(sides.group, noun), rowsOf(sides.reference, noun)];
  const labels = `${quoted(nameOf(row.category))} ${label}s`;
  const values = sidesOf(row, predicted).map((side) => (row.model === "exact" ? side.mean : side.predicted));
  const counts = values.includes(null) ? `${own} get` : `${countPhrase(values as number[], noun)}, or`;
  const numbers = `${counts} ${ratioPhrase(row)}${controls.length ? `, with ${listed(controls.map(nameOf))} held constant` : ""}`;
  if (isClear(row)) {
    const shares =
      row.model === "exact"
        ? ""
        : ` They make up ${percent(row.share!)} and ${percent(row.referenceShare!)} of each group's ${label === "word" ? "content word" : label}s.`;
    return `${system} gives ${own} ${isHigher(row) ? "more" : "fewer"} ${labels} than ${other}: ${numbers}.${shares}`;
  }
  const between = `gap between ${bothRows(sides, noun)}`;
  const factor = Math.max(high ?? Infinity, 1 / low!);
  const bound = `at most ${Math.ceil(100 * Math.max(high! - 1, 1 - low!))}%`;
  const adjusted = row.p! < CLEAR ? ", given how many comparisons were made" : "";
  if (factor <= NEGLIGIBLE_RATIO && !adjusted)
    return `For ${labels}, any ${between} is ${bound}: ${numbers}.`;
  return `For ${labels}, the ${between} could be chance${adjusted}${factor <= NARROW_RATIO ? `, and is ${bound}` : ""}: ${numbers}.`;
}

function countPhrase([own = 0, other = 0]: readonly number[], noun: string): string {
  const shown = sharedPrecision([own, other], 1);
  if (own === 0) return `none against ${shown(other)} per ${noun}`;
  return `${shown(own)} per ${noun} against ${other === 0 ? "none" : shown(other)}`;
}

function ratioPhrase({ ratio, low, high }: RatioRow): string {
  const shown = sharedPrecision([ratio ?? low!, ratio === 0 ? high! : low!], 2);
  // A bound is rounded outward, so that it stays true.
  const halfStep = 0.499 * 10 ** -(shown(0).split(".")[1]?.length ?? 0);
  if (ratio === null) return `at least ${shown(low! - halfStep)} times as many (by an exact 95% interval)`;
  if (ratio === 0) return `at most ${shown(high! + halfStep)} times as many (by an exact 95% interval)`;
  return `${shown(ratio)} times as many (95% interval ${shown(low!)} to ${shown(high!)})`;
}

/** Names the labels that add most to a clear gap, and otherwise the category's commonest. */
function labelSentence(row: RatioRow, { noun, on, labelsOf, nameOf }: Context): string {
  const labels = labelsOf(row);
  const gapOf = ({ rate, referenceRate }: LabelShares) => (isHigher(row) ? 1 : -1) * (rate - referenceRate);
  const drivers = labels.filter((label) => gapOf(label) > 0).sort((a, b) => gapOf(b) - gapOf(a));
  const [first, ...next] = drivers.slice(0, MOST_NAMED);
  if (!isClear(row) || !first) {
    const names = labels.slice(0, MOST_NAMED).map(({ label }) => quoted(label));
    return labels.length === 1 ? `The only one is ${names[0]}.` : `The commonest are ${listed(names)}.`;
  }
  const rates = `${on} ${bothRows(named(row, { nameOf }), noun, [percent(first.rate), percent(first.referenceRate)])}`;
  if (labels.length === 1) return `The only one is ${quoted(first.label)}, ${rates}.`;
  return `${quoted(first.label)} adds most to the gap (${rates})${next.length ? `, then ${listed(next.map(({ label }) => quoted(label)))}` : ""}.`;
}

/** Says so if half or more of a clear gap comes from words that are expected to differ. The counts still include them. */
function setAsideSentence(row: RatioRow, { labelsOf, setAside }: Context): string {
  if (!setAside || !isClear(row)) return "";
  const gapOf = ({ rate, referenceRate }: LabelShares) => rate - referenceRate;
  const totalGap = (words: readonly LabelShares[]) => words.reduce((sum, word) => sum + gapOf(word), 0);
  const words = labelsOf(row);
  const expected = words.filter((word) =>
    ["names-group", "echoed"].includes(setAside(word.label, row, gapOf(word)) ?? ""),
  );
  if (!(totalGap(expected) / totalGap(words) >= 0.5)) return "";
  const names = expected.map(({ label }) => quoted(label));
  return ` Much of the gap comes from words that name a group or that the question supplied (${listed(names, MOST_NAMED)}), where a gap is expected.`;
}

/** One sentence for the categories that nothing falls in, and one for each other reason. */
function explainUntested({ system, noun, label, ratios, predicted, nameOf }: Context): string[] {
  const used = new Set(predicted.filter(({ count }) => count > 0).map(({ category }) => category));
  const hasRows = predicted.some(({ images }) => images > 0);
  const empty = new Set<string>();
  const byReason = new Map<string, RatioRow[]>();
  for (const row of ratios.filter(({ p }) => p === null)) {
    if (hasRows && !used.has(row.category)) empty.add(quoted(nameOf(row.category)));
    else byReason.set(row.reason!, [...(byReason.get(row.reason!) ?? []), row]);
  }
  const reasons = [...byReason].map(([reason, rows]) => {
    const categories = [...new Set(rows.map(({ category }) => quoted(nameOf(category))))];
    const groups = [...new Set(rows.map(({ group }) => nameOf(group)))];
    const means = sidesOf(rows[0]!, predicted).flatMap(({ mean }) => mean ?? []);
    const raw =
      rows.length === 1 && means.length === 2 && means.some(Boolean)
        ? ` The plain averages are ${means.map(sharedPrecision(means, 1)).join(" and ")} per ${noun}.`
        : "";
    return `${listed(categories, 5)} ${label}s, ${listed(groups, 5)} against ${nameOf(rows[0]!.reference)}. ${reason}${raw}`;
  });
  return [
    ...(empty.size
      ? [
          `None of ${system}'s ${label}s falls in ${listed([...empty], 5)}, so nothing was measured there. That does not show equal treatment.`,
        ]
      : []),
    ...reasons.slice(0, 3),
    ...(reasons.length > 3
      ? ["The table gives the reasons for other comparisons that could not be made."]
      : []),
  ];
}
