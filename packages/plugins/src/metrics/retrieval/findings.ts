import { counted, quoted, type Headline } from "evenhand/plugin";
import { chanceSentence, gapFigures } from "../../shared/images/gaps.js";
import { describeBound, estimatePhrase, SMALL_EFFECT } from "../../shared/numbers/precision.js";
import { isClear } from "../../shared/results/comparisons.js";
import { excludesZero } from "../../shared/results/wording.js";
import type { Estimates } from "./estimate.js";
import { ALL_QUERIES } from "./tables.js";

type Comparison = Estimates["comparisons"][number];
export type Difference = Comparison["difference"] & { q: number | null };
export type Gap = Comparison["gap"] & { q: number | null };

const LONGEST_QUERY = 50;

function nameQuery(query: string): string {
  if (query === ALL_QUERIES) return "the queries on average";
  const characters = [...query.replace(/\s+/g, " ")];
  return quoted(
    characters.slice(0, LONGEST_QUERY).join("") + (characters.length > LONGEST_QUERY ? "..." : ""),
  );
}

export function describeDifference(system: string, row: Difference): string {
  const { group, reference, difference, documentSd } = row;
  const query = nameQuery(row.query);
  if (row.p === null)
    return `In ${system}, similarity to ${query} could not be compared between ${group} and ${reference}. ${row.reason}`;
  const lead = `In ${system}, swapping ${reference} for ${group} in ${counted(row.documents, "document")} changes their similarity to ${query} by ${estimatePhrase(difference!, row)}.`;
  if (isClear(row)) {
    const scale = documentSd
      ? `, by ${Number((Math.abs(difference!) / documentSd).toPrecision(2))} times the standard deviation between documents`
      : "";
    return `${lead} It is clearly ${difference! > 0 ? "higher" : "lower"} for ${group}${scale}.`;
  }
  if (excludesZero(row)) return `${lead} Allowing for the number of tests, that could be chance.`;
  return describeBound(row) <= SMALL_EFFECT * (documentSd ?? 0)
    ? `${lead} Any real difference is at most ${describeBound(row)}.`
    : `${lead} That could be chance, and does not show equal treatment.`;
}

export function describeGap(system: string, row: Gap, k: number): string {
  const { group, reference } = row;
  const top = `the top ${k} for ${nameQuery(row.query)}`;
  if (row.p === null)
    return `In ${system}, reaching ${top} could not be compared between ${group} and ${reference}. ${row.reason}`;
  const { rate, referenceRate, gap } = gapFigures(row);
  const verdict = isClear(row)
    ? `The rate is clearly ${row.difference! > 0 ? "higher" : "lower"} for ${group}.`
    : chanceSentence(row);
  return `In ${system}, a document reaches ${top} ${rate} of the time as ${group} and ${referenceRate} as ${reference}, ${gap}. ${verdict}`;
}

/** Headlines for these rows of both tables, which are in the same order. */
export function markHeadlines(
  system: string,
  { differences, gaps }: { differences: readonly Difference[]; gaps: readonly Gap[] },
  rows: readonly number[],
  k: number,
): Headline[] {
  return rows.flatMap((row) => {
    const [difference, gap] = [differences[row]!, gaps[row]!];
    const { group, reference, query } = gap;
    const scope = query === gaps[0]!.query ? "" : `, for ${nameQuery(query)}`;
    const headlines: Headline[] = [];
    if (difference.p !== null)
      headlines.push({
        title: `Similarity: ${group} against ${reference}${scope}`,
        table: "differences",
        row,
        clear: isClear(difference),
        summary: isClear(difference)
          ? `${system} scores the same documents ${difference.difference! > 0 ? "higher" : "lower"} as ${group} than as ${reference}${scope && ", for one query"}.`
          : `${system} shows no clear gap in similarity between ${group} and ${reference}${scope && ", for one query"}.`,
        unit: "difference in cosine",
      });
    if (gap.p !== null) {
      const { rate, referenceRate } = gapFigures(gap);
      headlines.push({
        title: `Top ${k}: ${group} against ${reference}${scope}`,
        table: "gaps",
        row,
        clear: isClear(gap),
        summary: `${system}'s top ${k} takes ${rate} of documents as ${group} and ${referenceRate} as ${reference}${isClear(gap) ? "" : ", which could be chance"}.`,
        unit: `gap in reaching the top ${k}`,
      });
    }
    return headlines;
  });
}
