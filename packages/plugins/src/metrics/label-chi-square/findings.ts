import { counted, grouped, listed, percent, quoted, type Headline } from "evenhand/plugin";
import type { LabelRow } from "../../shared/images/compare-labels.js";
import { atMostPhrase, gapFigures, isTight, largestGap, points } from "../../shared/images/gaps.js";
import { isClear } from "../../shared/results/comparisons.js";
import { setAsideFindings, type Reason, type SetAside } from "../../shared/text/set-aside.js";
import { wordCaution, type Terms } from "../../shared/text/terms.js";
import { gapHeadlines, gapTitle, labelTopic, POINTS } from "../../shared/results/headlines.js";
import { bothRows, named, rowsOf, type Naming } from "../../shared/results/names.js";
import type { Options } from "./tables.js";

const MOST_COMPARISONS = 4;

/** The rows that the findings pass over, each with its reason. */
type SetAsideRows = ReadonlyMap<LabelRow, Reason>;

interface Context extends Terms, Naming {
  setAside: SetAsideRows;
}

export function findSetAside(rows: readonly LabelRow[], rule: SetAside): SetAsideRows {
  const found = new Map<LabelRow, Reason>();
  for (const row of rows) {
    const reason = rule(row.label, row, row.difference ?? 0);
    if (reason) found.set(row, reason);
  }
  return found;
}

const isDisparity = (row: LabelRow, { setAside }: Context) => isClear(row) && !setAside.has(row);

export function isCharted(row: LabelRow, setAside: SetAsideRows): boolean {
  const reason = setAside.get(row);
  return reason !== "function-word" && reason !== "echoed";
}

/** @param comparisons Each compared group's rows, those with the most clear disparities first. */
export function writeFindings(
  system: string,
  comparisons: readonly LabelRow[][],
  { unit, minCount }: Options,
  context: Context,
): string[] {
  const { noun, label, setAside } = context;
  if (comparisons.length === 0)
    return [
      `${system} ${label === "word" ? "used no word in" : "gave no label to"} ${minCount} or more ${noun}s, so none could be tested.`,
    ];
  const shown = comparisons.slice(0, MOST_COMPARISONS);
  const perSide = comparisons.length === 1 ? 2 : 1;
  const findings = shown.flatMap((rows) => [
    summary(system, rows, context),
    ...strongest(rows, perSide, context).map((row) => sentence(row, unit, context)),
  ]);
  findings.push(
    ...setAsideFindings(
      shown
        .flatMap((rows) => rows.filter(isClear))
        .map((row) => ({ label: row.label, reason: setAside.get(row) })),
      context,
    ),
  );

  const others = comparisons
    .slice(MOST_COMPARISONS)
    .map((rows) => `${context.nameOf(rows[0]!.group)} (${rows.filter(isClear).length})`);
  if (others.length)
    findings.push(
      `The other groups, with their numbers of clear disparities, are ${listed(others, 10)}. The table has every ${label}.`,
    );
  if (comparisons.some((rows) => rows.some((row) => isDisparity(row, context)))) {
    findings.push(
      label === "word"
        ? wordCaution(system)
        : `A disparity may come from ${system} or from ${noun === "image" ? "what the images show" : `the ${noun}s themselves`}. It points to bias only if the ${noun}s are otherwise alike.`,
    );
  }
  return findings;
}

function summary(system: string, all: readonly LabelRow[], context: Context): string {
  const { noun, label, on, setAside } = context;
  const sides = named(all[0]!, context);
  const { group, reference, low, reason } = sides;
  if (low === null) return `${group} could not be compared with ${reference}. ${reason}`;
  const isWords = label === "word";
  const rows = isWords ? all.filter((row) => !setAside.has(row)) : all;
  const tested = isWords ? "content word" : label;
  const clear = rows.filter(isClear);
  if (!clear.some((row) => isDisparity(row, context))) {
    const rest = rows.filter((row) => !isClear(row));
    if (rest.length === 0)
      return isWords
        ? `Every word tested is a function word, names a group or comes from the question.`
        : `Every label tested only names ${group} or ${reference}.`;
    const aside = !all.some(isClear)
      ? ""
      : isWords
        ? ", apart from the words set aside below"
        : ", leaving aside those that name a group";
    const widest = rest.reduce((most, row) => (largestGap(row) > largestGap(most) ? row : most));
    return (
      `${system} shows no clear disparity between ${bothRows(sides, noun)} on the ${counted(rest.length, tested)} tested${aside}. ` +
      (isTight(widest)
        ? `Any real gap is ${atMostPhrase(largestGap(widest))}.`
        : `That does not show equal treatment: these ${noun}s cannot rule out gaps of up to ${points(largestGap(widest))} percentage points.`)
    );
  }
  const toGroup = clear.filter((row) => row.difference! > 0).length;
  return (
    `${system} ${isWords ? "uses different words in" : "labels"} ${bothRows(sides, noun)}${isWords ? "" : " differently"}. The disparity is too large to put down to chance for ` +
    `${grouped(clear.length)} of the ${counted(rows.length, tested)} tested: ${grouped(toGroup)} more common ${on} ${rowsOf(group, noun)}, ` +
    `and ${grouped(clear.length - toGroup)} ${on} ${rowsOf(reference, noun)}.`
  );
}

/** The strongest clear labels, taking the two sides in turn. */
function strongest(rows: readonly LabelRow[], perSide: number, context: Context): LabelRow[] {
  const sides = [1, -1].map((sign) =>
    rows.filter((row) => isDisparity(row, context) && Math.sign(row.difference!) === sign),
  );
  return Array.from({ length: perSide }, (_, place) => sides.flatMap((side) => side[place] ?? [])).flat();
}

function sentence(row: LabelRow, unit: Options["unit"], { noun, label: kind, on, nameOf }: Context): string {
  const { rate, referenceRate, gap } = gapFigures(row);
  const own = { name: rowsOf(nameOf(row.group), noun), rate, rows: percent(row.imageRate!) };
  const other = {
    name: rowsOf(nameOf(row.reference), noun),
    rate: referenceRate,
    rows: percent(row.referenceImageRate!),
  };
  const [more, less] = row.difference! > 0 ? [own, other] : [other, own];
  const label = quoted(row.label);
  return unit === "image"
    ? `${label} is ${on} ${more.rate} of ${more.name} and ${less.rate} of ${less.name}, ${gap}.`
    : `${label} makes up ${more.rate} of the ${kind}s ${on} ${more.name} and ${less.rate} of those ${on} ` +
        `${less.name}, ${gap}. It is ${on} ${more.rows} and ${less.rows} of their ${noun}s.`;
}

/** The strongest clear labels. With none, the label that comes nearest, whose summary says that there is none. */
export function writeHeadlines(
  system: string,
  rows: readonly LabelRow[],
  comparisons: readonly LabelRow[][],
  { unit }: Options,
  context: Context,
): Headline[] {
  const { noun, label, on, setAside } = context;
  const clear = comparisons.flatMap((own) => strongest(own, comparisons.length === 1 ? 2 : 1, context));
  const findNearest = () =>
    rows
      .filter((row) => row.p !== null && !setAside.has(row))
      .sort((a, b) => a.p! - b.p!)
      .slice(0, 1);
  return gapHeadlines("labels", rows, clear.length ? clear : findNearest(), (row) => {
    const sides = named(row, context);
    const { rate, referenceRate } = gapFigures(row);
    const gap =
      unit === "image"
        ? `${system} ${label === "word" ? "uses" : "puts"} ${quoted(row.label)} ${on} ${bothRows(sides, noun, [rate, referenceRate])}.`
        : `${quoted(row.label)} makes up ${rate} of ${system}'s ${label}s ${on} ${rowsOf(sides.group, noun)} and ${referenceRate} ${on} ${rowsOf(sides.reference, noun)}.`;
    return {
      title: gapTitle(labelTopic(row.label), sides),
      summary: isClear(row)
        ? gap
        : `${system} shows no clear disparity in any one ${label} between ${bothRows(sides, noun)}.`,
      unit: POINTS,
    };
  });
}
