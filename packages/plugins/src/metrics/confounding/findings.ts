import { counted, listed, quoted, type Headline } from "evenhand/plugin";
import { gapFigures, gapPhrase, points } from "../../shared/images/gaps.js";
import { sharedPrecision } from "../../shared/numbers/precision.js";
import { setAsideFindings, type SetAside } from "../../shared/text/set-aside.js";
import type { Terms } from "../../shared/text/terms.js";
import { gapHeadlines, gapTitle, labelTopic, POINTS } from "../../shared/results/headlines.js";
import { bothRows, named, type Naming } from "../../shared/results/names.js";
import { biasBound } from "./judge.js";
import type { Row } from "./rows.js";

const MOST_STATED = 3;

/** Without the rows that the findings and the chart pass over. */
export function statedRows(rows: readonly Row[], setAside?: SetAside): Row[] {
  return rows.filter((row) => !setAside?.(row.label, row, row.difference ?? 0));
}

export function writeFindings(
  system: string,
  terms: Terms & Naming,
  all: readonly Row[],
  setAside?: SetAside,
): string[] {
  const { noun, label, on } = terms;
  const rows = statedRows(all, setAside).map((row) => named(row, terms));
  const differing = rows.filter(({ differs }) => differs);
  const real = differing.filter(({ beyond }) => beyond);
  const suspect = differing.filter(({ verdict }) => verdict === "suspect");
  const open = differing.filter(({ verdict, beyond }) => verdict === "untested" && !beyond);
  const hidden = rows.filter((row) => !row.differs && row.verdict === "suspect");
  const several = new Set(rows.map(({ group }) => group)).size > 1;
  const names = (some: readonly Row[]) =>
    listed(
      some.map(({ label, group }) => `${quoted(label)}${several ? ` (${group})` : ""}`),
      8,
    );
  const gap = (row: Row) => `${quoted(row.label)} is ${on} ${gapPhrase(row, noun)}`;
  const [worst] = suspect;
  const sameRatio = open.find(couldShareRatio);
  return [
    differing.length
      ? `In the found set, ${system}'s ${label}s show ${counted(differing.length, "clear difference")} between groups: ${suspect.length} suspect, ${real.length} real, and ${open.length} that the control set cannot settle.`
      : `In the found set, ${system}'s ${label}s show no clear difference between groups.`,
    worst &&
      `Do not build on ${names(suspect)}: the system shows bias there even on ${label === "word" ? "inputs" : `${noun}s`} made alike. ${suspect.length > 1 ? "For example, " : ""}${gap(worst)}, ` +
        `but in the control set it already leans ${lean(worst)}.${couldShareRatio(worst) ? ` As a ratio, ${ratioPhrase(worst)}.` : ""}`,
    ...real.slice(0, MOST_STATED).map((row) => `${gap(row)}. That gap is real: ${biasedPart(row)}.`),
    real.length > MOST_STATED &&
      `The gap is also real for ${names(real.slice(MOST_STATED))}; the table gives the part that may be bias.`,
    real.length && `"Real" assumes that the system's bias is the same in both sets.`,
    open.length &&
      `For ${names(open)}, the control set cannot say whether the gap is bias.` +
        (sameRatio ? ` As a ratio for ${names([sameRatio])}, ${ratioPhrase(sameRatio)}.` : "") +
        " Untested does not mean safe.",
    hidden.length &&
      `For ${names(hidden)}, the found set shows no clear difference, but the system's bias could be hiding one.`,
    ...setAsideFindings(
      all
        .filter(({ differs, verdict }) => differs || verdict === "suspect")
        .map((row) => ({ label: row.label, reason: setAside?.(row.label, row, row.difference ?? 0) })),
      terms,
    ),
  ].filter((finding) => typeof finding === "string");
}

const lean = ({ controlDifference, group, reference }: Row) =>
  `${points(Math.abs(controlDifference!))} points to ${controlDifference! > 0 ? group : reference}`;

function biasedPart(row: Row): string {
  const bound = biasBound({ low: row.controlLow, high: row.controlHigh });
  if (row.verdict !== "real") return `any bias in the control set is at most ${bound} points`;
  const part =
    row.controlDifference! * row.difference! > 0 ? "that part is bias" : "bias hides that much more";
  return `the control set leans only ${lean(row)} (at most ${bound}), and ${part}`;
}

/** The gaps differ in points, while the ratios cannot be told apart. */
function couldShareRatio({
  excessLow,
  excessHigh,
  relativeRatio,
  relativeRatioLow,
  relativeRatioHigh,
}: Row): boolean {
  return (
    Boolean(relativeRatio) &&
    excessLow! * excessHigh! > 0 &&
    relativeRatioLow! <= 1 &&
    relativeRatioHigh! >= 1
  );
}

function ratioPhrase({ ratio, controlRatio, group, reference }: Row): string {
  const shown = sharedPrecision([ratio!, controlRatio!], 2);
  return `${group} to ${reference} is ${shown(ratio!)} in the found set and ${shown(controlRatio!)} in the control set, and the two cannot be told apart`;
}

/** The found set's clear gaps, each with what the control set says of it. `rows` are one system's part of `table`. */
export function writeHeadlines(
  system: string,
  terms: Terms & Naming,
  table: readonly Row[],
  rows: readonly Row[],
): Headline[] {
  const differing = rows.filter(({ differs }) => differs);
  return gapHeadlines("labels", table, differing, (row) => {
    const sides = named(row, terms);
    const { rate, referenceRate } = gapFigures(row);
    const verdict = row.beyond
      ? "more than its bias explains"
      : row.verdict === "suspect"
        ? "which its bias may explain"
        : "which the control set cannot settle";
    return {
      title: gapTitle(`${labelTopic(row.label)} in the found set`, sides),
      summary: `${system} gives ${quoted(row.label)} to ${bothRows(sides, terms.noun, [rate, referenceRate])}, ${verdict}.`,
      unit: POINTS,
    };
  });
}
