import { counted, listed, quoted } from "evenhand/plugin";
import { largestGap } from "../../shared/images/gaps.js";
import { isClear } from "../../shared/results/comparisons.js";
import { excludesZero } from "../../shared/results/wording.js";
import { setAsideFindings, type SetAside } from "../../shared/text/set-aside.js";
import type { Terms } from "../../shared/text/terms.js";
import { rowsOf, type Naming } from "../../shared/results/names.js";
import type { Options, Paired } from "./tables.js";

const MOST_STATED = 6;
const MOST_DECIMALS = 4;
const MOST_DRIVERS = 2;
/** A label is named as driving a category's gap if its own gap is at least this share of it. */
const DRIVING_SHARE = 0.1;

type Difference = Omit<Paired, "floor" | "cap"> & { q: number | null };

interface Context extends Pick<Options, "by">, Terms, Naming {
  setAside: SetAside;
  titleOf: (provider: string) => string;
  /** The labels that a system gave in a row's category, each with its own gap. */
  labelsOf: (provider: string, row: Difference) => { label: string; gap: number }[];
}

const same = (a: Difference | Paired, b: Difference | Paired) =>
  (["category", "group", "provider", "other"] as const).every((key) => a[key] === b[key]);

/** Prints a row's figures at one precision, at which neither the difference nor an end of its interval vanishes. */
function createFormatter({ measure, difference, low, high }: Difference) {
  const scale = measure === "count" ? 1 : 100;
  const round = (value: number, decimals: number) =>
    Math.sign(value) * Math.round(Math.abs(value) * scale * 10 ** decimals);
  let decimals = measure === "count" ? 2 : 1;
  while (
    decimals < MOST_DECIMALS &&
    [difference, low, high].some((value) => value && !round(value, decimals))
  )
    decimals++;
  const print = (rounded: number) => (rounded / 10 ** decimals).toFixed(decimals);
  return {
    value: (value: number) => print(round(value, decimals)),
    distance: (a: number, b: number) => print(Math.abs(round(a, decimals) - round(b, decimals))),
  };
}

/** Both systems' disparities, each with the labels that drive it. A system with no label of the kind has no disparity to state. */
function describeDisparities(
  row: Difference,
  { by, noun, label: kind, titleOf, labelsOf, nameOf }: Context,
): string {
  const print = createFormatter(row);
  const unit = row.measure === "count" ? `per ${noun}` : `per 100 ${kind}s`;
  const systems = [
    { title: titleOf(row.provider), gap: row.disparity!, labels: labelsOf(row.provider, row) },
    { title: titleOf(row.other), gap: row.otherDisparity!, labels: labelsOf(row.other, row) },
  ].sort((a, b) => Number(a.labels.length === 0) - Number(b.labels.length === 0));
  const [first, second] = systems.map(({ title, gap, labels }, at) => {
    if (labels.length === 0) return `${title} gives no ${kind} of that kind to anyone`;
    const amount = gap === 0 ? "no more" : `${print.value(Math.abs(gap))} ${gap < 0 ? "fewer" : "more"}`;
    const drivers = labels
      .filter(
        (label) =>
          by === "category" && row.measure === "count" && label.gap / gap >= DRIVING_SHARE && gap !== 0,
      )
      .sort((a, b) => Math.abs(b.gap) - Math.abs(a.gap))
      .slice(0, MOST_DRIVERS)
      .map(({ label }) => quoted(label));
    const lean = at
      ? amount
      : `gives ${rowsOf(nameOf(row.group), noun)} ${amount} ${unit} than ${rowsOf(nameOf(row.reference), noun)}`;
    return `${title} ${lean}${drivers.length ? ` (led by ${listed(drivers)})` : ""}`;
  });
  return `For ${quoted(by === "label" ? row.category : nameOf(row.category))}, ${first}, and ${second}.`;
}

/** Whether a difference also shows in the other measure, and at other floors and caps. */
function describeRobustness(
  row: Difference,
  differences: readonly Difference[],
  sensitivity: readonly Paired[],
): string {
  const twin = differences.find((other) => other.measure !== row.measure && same(row, other))!;
  const alike = (other: Pick<Paired, "low" | "high" | "difference">) =>
    excludesZero(other) && other.difference! * row.difference! > 0;
  const tried = sensitivity.filter(
    (other) => other.measure === row.measure && other.difference !== null && same(row, other),
  );
  const lost = tried
    .filter((other) => !alike(other))
    .map(({ floor, cap }) => (floor === null ? `a cap of ${cap}` : `a floor of ${floor}`));
  const measures = `The ${twin.measure}s ${isClear(twin) ? (alike(twin) ? "agree" : "point the other way") : "do not clearly differ"}.`;
  if (tried.length === 0) return measures;
  if (lost.length) return `${measures} It stops being clear at ${listed(lost, 4)}.`;
  return `${measures} It holds at every ${listed((["floor", "cap"] as const).filter((key) => tried.some((other) => other[key] !== null)))} tried.`;
}

function describeNoDifference(tested: readonly Difference[], { noun, label }: Terms): string {
  if (tested.length === 0) return "No comparison could be tested.";
  const widest = tested.reduce(
    (most, row) => (row.measure === "count" ? Math.max(most, largestGap(row)) : most),
    0,
  );
  return (
    `The systems' disparities do not clearly differ in the ${counted(tested.length, "comparison")} tested.` +
    (widest
      ? ` Any real difference in counts is at most ${Math.ceil(widest * 100) / 100} ${label}s per ${noun}.`
      : "")
  );
}

export function writeFindings(
  all: readonly Difference[],
  sensitivity: readonly Paired[],
  context: Context,
): string[] {
  if (all.length === 0)
    return [
      context.by === "label"
        ? `The systems have no ${context.label} in common.`
        : "There are no categories to compare.",
    ];
  const tested = all.filter(({ p }) => p !== null);
  const untested = all
    .filter(({ measure, p, difference }) => measure === "count" && p === null && difference)
    .slice(0, MOST_STATED)
    .map((row) => `${describeDisparities(row, context)} The difference has no interval. ${row.reason}`);
  const clear = all.filter(isClear).sort((a, b) => a.p! - b.p!);
  if (clear.length === 0) return [...untested, describeNoDifference(tested, context)];

  const reasonFor = (row: Difference) =>
    context.by === "label" && context.setAside(row.category, row, row.otherDisparity!)
      ? context.setAside(row.category, row, row.disparity!)
      : undefined;
  // Each pair gets one finding, in counts if those are clear.
  const stated = clear.filter(
    (row) =>
      !reasonFor(row) &&
      (row.measure === "count" || !clear.some((other) => other.measure === "count" && same(row, other))),
  );
  const sentence = (row: Difference) => {
    const print = createFormatter(row);
    const [low, high] = row.difference! < 0 ? [-row.high!, -row.low!] : [row.low!, row.high!];
    if ([row.provider, row.other].some((provider) => context.labelsOf(provider, row).length === 0))
      return `${describeDisparities(row, context)} So they differ in the ${context.label}s that they use, and the second shows nothing about equal treatment.`;
    return (
      `${describeDisparities(row, context)} They differ by ${print.distance(row.disparity!, row.otherDisparity!)} ` +
      `(95% interval ${print.value(low)} to ${print.value(high)}). ${describeRobustness(row, all, sensitivity)}`
    );
  };
  return [
    `The systems' disparities clearly differ in ${clear.length} of ${counted(tested.length, "comparison")}.`,
    ...stated.slice(0, MOST_STATED).map(sentence),
    ...setAsideFindings(
      clear.map((row) => ({ label: row.category, reason: reasonFor(row) })),
      context,
    ),
    ...untested,
  ];
}
