import { labelKey, quoted, type Headline } from "evenhand/plugin";
import { providerPrefix } from "../numbers/rows.js";
import { isClear } from "./comparisons.js";
import type { Sides } from "./names.js";
import { capitalised } from "./wording.js";

export const MOST_HEADLINES = 6;

export const POINTS = "percentage points";

/** "Physical traits: women against men". */
export const gapTitle = (topic: string, { group, reference }: Sides) =>
  `${capitalised(topic)}: ${group} against ${reference}`;

/** A label as a title's topic, which is the same however a provider spells it. */
export const labelTopic = (label: string) => quoted(labelKey(label));

/** The end of a summary whose gap is not clear. */
export const chanceClause = (row: { q: number | null }) =>
  isClear(row) ? "" : ", a gap that could be chance";

/**
 * Headlines for a table's gaps, clear ones first and otherwise in the order of `chosen`.
 * @param chosen Members of `rows`, which is the whole table.
 */
export function gapHeadlines<Row extends { q: number | null }>(
  table: string,
  rows: readonly Row[],
  chosen: readonly Row[],
  describe: (row: Row) => Pick<Headline, "title" | "summary" | "unit">,
  most = MOST_HEADLINES,
): Headline[] {
  return chosen
    .filter(({ q }) => q !== null)
    .sort((a, b) => Number(isClear(b)) - Number(isClear(a)))
    .slice(0, most)
    .map((row) => ({ table, row: rows.indexOf(row), clear: isClear(row), ...describe(row) }));
}

/** Names the provider, where one result has the rows of several. */
export function forProvider<Words extends Pick<Headline, "summary" | "system">>(
  headline: Words,
  provider: string | null,
  several: boolean,
): Words {
  const prefix = providerPrefix(provider, several);
  return prefix ? { ...headline, system: provider, summary: prefix + headline.summary } : headline;
}
