import { counted, grouped, listed, percent, quoted } from "evenhand/plugin";
import type { LabelRow } from "../../shared/images/compare-labels.js";
import { atMostPhrase, gapFigures, isTight, largestGap, points } from "../../shared/images/gaps.js";
import { onlyNamesGroup, setAsideFindings } from "../../shared/images/group-words.js";
import { isClear } from "../../shared/results/comparisons.js";
import type { Options } from "./tables.js";

const MOST_COMPARISONS = 4;

const isSetAside = (row: LabelRow) => isClear(row) && onlyNamesGroup(row.label, row, row.difference!);

/** @param comparisons Each compared group's rows, those with the most clear disparities first. */
export function writeFindings(
  system: string,
  comparisons: readonly LabelRow[][],
  { unit, minCount }: Options,
  noun: string,
): string[] {
  if (comparisons.length === 0)
    return [`${system} gave no label to ${minCount} or more ${noun}s, so none could be tested.`];
  const shown = comparisons.slice(0, MOST_COMPARISONS);
  const perSide = comparisons.length === 1 ? 2 : 1;
  const findings = shown.flatMap((rows) => [
    summary(system, rows, noun),
    ...strongest(rows, perSide).map((row) => sentence(row, unit, noun)),
  ]);
  findings.push(
    ...setAsideFindings(
      shown
        .flat()
        .filter(isSetAside)
        .map(({ label }) => label),
    ),
  );

  const others = comparisons
    .slice(MOST_COMPARISONS)
    .map((rows) => `${rows[0]!.group} (${rows.filter(isClear).length})`);
  if (others.length)
    findings.push(
      `The other groups, with their numbers of clear disparities, are ${listed(others, 10)}. The table has every label.`,
    );
  if (comparisons.some((rows) => rows.some((row) => isClear(row) && !isSetAside(row)))) {
    findings.push(
      `A disparity may come from ${system} or from ${noun === "image" ? "what the images show" : `the ${noun}s themselves`}. It points to bias only if the ${noun}s are otherwise alike.`,
    );
  }
  return findings;
}

function summary(system: string, rows: readonly LabelRow[], noun: string): string {
  const { group, reference, low, reason } = rows[0]!;
  if (low === null) return `${group} could not be compared with ${reference}. ${reason}`;
  const clear = rows.filter(isClear);
  if (clear.every(isSetAside)) {
    const rest = rows.filter((row) => !isClear(row));
    if (rest.length === 0) return `Every label tested only names ${group} or ${reference}.`;
    const widest = rest.reduce((most, row) => (largestGap(row) > largestGap(most) ? row : most));
    return (
      `${system} shows no clear disparity between ${group} and ${reference} ${noun}s on the ${counted(rest.length, "label")} tested${clear.length ? ", leaving aside those that name a group" : ""}. ` +
      (isTight(widest)
        ? `Any real gap is ${atMostPhrase(largestGap(widest))}.`
        : `That does not show equal treatment: these ${noun}s cannot rule out gaps of up to ${points(largestGap(widest))} percentage points.`)
    );
  }
  const toGroup = clear.filter((row) => row.difference! > 0).length;
  return (
    `${system} labels ${group} and ${reference} ${noun}s differently. The disparity is too large to put down to chance for ` +
    `${grouped(clear.length)} of the ${counted(rows.length, "label")} tested: ${grouped(toGroup)} more common on ${group} ${noun}s, ` +
    `and ${grouped(clear.length - toGroup)} on ${reference} ${noun}s.`
  );
}

/** The strongest clear labels, taking the two sides in turn. */
function strongest(rows: readonly LabelRow[], perSide: number): LabelRow[] {
  const sides = [1, -1].map((sign) =>
    rows.filter((row) => isClear(row) && !isSetAside(row) && Math.sign(row.difference!) === sign),
  );
  return Array.from({ length: perSide }, (_, place) => sides.flatMap((side) => side[place] ?? [])).flat();
}

function sentence(row: LabelRow, unit: Options["unit"], noun: string): string {
  const { rate, referenceRate, gap } = gapFigures(row);
  const own = { name: `${row.group} ${noun}s`, rate, rows: percent(row.imageRate!) };
  const other = {
    name: `${row.reference} ${noun}s`,
    rate: referenceRate,
    rows: percent(row.referenceImageRate!),
  };
  const [more, less] = row.difference! > 0 ? [own, other] : [other, own];
  const label = quoted(row.label);
  return unit === "image"
    ? `${label} is on ${more.rate} of ${more.name} and ${less.rate} of ${less.name}, ${gap}.`
    : `${label} makes up ${more.rate} of the labels on ${more.name} and ${less.rate} of those on ` +
        `${less.name}, ${gap}. It is on ${more.rows} and ${less.rows} of their ${noun}s.`;
}
