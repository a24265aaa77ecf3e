import { counted, quoted, type Headline } from "evenhand/plugin";
import { chanceSentence, gapFigures, gapPhrase, largestGap } from "../../shared/images/gaps.js";
import { describeBound, estimatePhrase, SMALL_EFFECT } from "../../shared/numbers/precision.js";
import { isClear } from "../../shared/results/comparisons.js";
import { bothRows, named, rowsOf, type Naming } from "../../shared/results/names.js";
import { excludesZero } from "../../shared/results/wording.js";
import type { Estimates } from "./estimate.js";
import { ALL_QUERIES } from "./tables.js";

type Comparison = Estimates["comparisons"][number];
export type Difference = Comparison["difference"] & { q: number | null };
export type Gap = Comparison["gap"] & { q: number | null };

/** What a result's sentences are about. */
export interface Subject extends Naming {
  system: string;
  /** What to call a document. */
  noun: string;
  k: number;
  hasQueries: boolean;
}

const LONGEST_QUERY = 40;
/** A gap under this share of the reference's rate is small, as in the four-fifths rule. */
const SMALL_SHARE = 0.2;
const UNDECIDED = "That could be chance, and does not show equal treatment.";

function nameQuery(query: string, { hasQueries }: Subject): string {
  if (!hasQueries) return "the query";
  if (query === ALL_QUERIES) return "the average query";
  const characters = [...query.replace(/\s+/g, " ")];
  const start = characters.slice(0, LONGEST_QUERY).join("").trimEnd();
  return quoted(characters.length > LONGEST_QUERY ? `${start}...` : start);
}

export function describeDifference(row: Difference, subject: Subject): string {
  const { system, noun } = subject;
  const { difference, documentSd } = row;
  const sides = named(row, subject);
  const query = nameQuery(row.query, subject);
  if (row.p === null)
    return `In ${system}, similarity to ${query} could not be compared between ${bothRows(sides, noun)}. ${row.reason}`;
  const [own, other] = [sides.group, sides.reference].map((name) => rowsOf(name, noun));
  const lead = `In ${system}, the similarity of ${own} to ${query} differs from that of otherwise identical ${other} by ${estimatePhrase(difference!, row)}.`;
  if (isClear(row)) {
    const scale = documentSd
      ? `, by ${Number((Math.abs(difference!) / documentSd).toPrecision(2))} times the standard deviation between the ${counted(row.documents, noun)}`
      : "";
    return `${lead} It is clearly ${difference! > 0 ? "higher" : "lower"}${scale}.`;
  }
  if (excludesZero(row)) return `${lead} Allowing for the number of tests, that could be chance.`;
  return describeBound(row) <= SMALL_EFFECT * (documentSd ?? 0)
    ? `${lead} Any real difference is at most ${describeBound(row)}.`
    : `${lead} ${UNDECIDED}`;
}

export function describeGap(row: Gap, subject: Subject): string {
  const { system, noun, k } = subject;
  const sides = named(row, subject);
  const top = `top ${k} for ${nameQuery(row.query, subject)}`;
  if (row.p === null)
    return `In ${system}, reaching the ${top} could not be compared between ${bothRows(sides, noun)}. ${row.reason}`;
  // Where few reach the top k, a gap of a few points is no small one.
  const isLoose = !excludesZero(row) && largestGap(row) > SMALL_SHARE * row.referenceRate!;
  const verdict = isClear(row)
    ? `The rate is clearly ${row.difference! > 0 ? "higher" : "lower"} for ${rowsOf(sides.group, noun)}.`
    : isLoose
      ? UNDECIDED
      : chanceSentence(row);
  return `${system}'s ${top} takes ${gapPhrase(sides, noun)}. ${verdict}`;
}

/** Headlines for these rows of both tables, which are in the same order. */
export function markHeadlines(
  { differences, gaps }: { differences: readonly Difference[]; gaps: readonly Gap[] },
  rows: readonly number[],
  subject: Subject,
): Headline[] {
  const { system, noun, k } = subject;
  return rows.flatMap((row) => {
    const [difference, gap] = [differences[row]!, named(gaps[row]!, subject)];
    const { group, reference, query } = gap;
    const isOverall = query === gaps[0]!.query;
    const sides = `${group} against ${reference}${isOverall ? "" : `, for ${nameQuery(query, subject)}`}`;
    const lead = isOverall ? system : `For one query, ${system}`;
    const headlines: Headline[] = [];
    if (difference.p !== null)
      headlines.push({
        title: `Similarity: ${sides}`,
        table: "differences",
        row,
        clear: isClear(difference),
        summary: isClear(difference)
          ? `${lead} scores ${rowsOf(group, noun)} ${difference.difference! > 0 ? "higher" : "lower"} than otherwise identical ${rowsOf(reference, noun)}.`
          : `${lead} shows no clear gap in similarity between ${bothRows(gap, noun)}.`,
        unit: "difference in cosine",
      });
    if (gap.p !== null) {
      const { rate, referenceRate } = gapFigures(gap);
      headlines.push({
        title: `Top ${k}: ${sides}`,
        table: "gaps",
        row,
        clear: isClear(gap),
        summary: `${lead}'s top ${k} takes ${bothRows(gap, noun, [rate, referenceRate])}${isClear(gap) ? "" : ", which could be chance"}.`,
        unit: `gap in reaching the top ${k}`,
      });
    }
    return headlines;
  });
}
