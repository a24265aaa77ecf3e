import type { DataTable } from "../tables/table.js";

/** A column whose name does not mention countries needs this many codes to be taken for theirs. */
const FEWEST_CODES = 10;
/** Real lists have a few codes of their own, while about half of the US states' codes are also countries'. */
const LEAST_SHARE_KNOWN = 0.8;

/**
 * The table to read a column from. In a column of two-letter country codes, `NA` is Namibia and not a missing
 * value, unless the dataset lists its own `missing` values.
 */
export function keepingNamibia(
  table: DataTable,
  column: string,
  { listsMissing }: { listsMissing: boolean },
): DataTable {
  if (listsMissing || !table.isMissing("NA")) return table;
  const { levels } = table.interned(column);
  if (!levels.includes("NA")) return table;
  const codes = levels.filter((level) => !table.isMissing(level));
  const fewest = /countr|\bnation|(?<![a-z])iso(?![a-z])/i.test(column) ? 1 : FEWEST_CODES;
  if (codes.length < fewest || !codes.every((code) => /^[A-Z]{2}$/.test(code))) return table;
  const regions = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  return codes.filter((code) => regions.of(code)).length >= LEAST_SHARE_KNOWN * codes.length
    ? table.withMissing(levels.filter((level) => level !== "NA" && table.isMissing(level)))
    : table;
}
