import { InputError, listed, quoted, type Table } from "evenhand/plugin";
import { byProvider } from "../../shared/numbers/rows.js";
import type { Options } from "./tables.js";

export interface Country {
  code: string;
  /** The three digits by which the atlas knows it. */
  numeric: string;
  name: string;
}

export interface CountryRow {
  written: string;
  country: Country | undefined;
  value: number | null;
}

/** Case, accents, punctuation and a number's leading zeros do not count. */
const keyOf = (text: string) =>
  text
    .normalize("NFD")
    .toLowerCase()
    .replaceAll("&", "and")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .replace(/^0+/, "");

/** Countries by each of their codes and names. A name that two share, such as "Congo", finds neither. */
async function indexCountries(): Promise<Map<string, Country | undefined>> {
  const { default: iso } = await import("i18n-iso-countries");
  const everyday = new Intl.DisplayNames("en", { type: "region" });
  const index = new Map<string, Country | undefined>();
  for (const [code, names] of Object.entries(iso.getNames("en", { select: "all" }))) {
    const country = { code, numeric: iso.alpha2ToNumeric(code)!, name: names[0]! };
    const spellings = [code, iso.alpha2ToAlpha3(code)!, country.numeric, everyday.of(code)!, ...names];
    for (const key of new Set(spellings.map(keyOf))) index.set(key, index.has(key) ? undefined : country);
  }
  return index;
}

/** Each provider's rows, with their countries. Throws if a country has two rows, or if no row has one. */
export async function matchRows(
  table: Table,
  options: Options,
): Promise<{ provider: string | null; rows: CountryRow[] }[]> {
  const index = await indexCountries();
  const [cells, values] = [table.cells(options.country), table.numbers(options.value)];
  // Among two-letter codes NA is Namibia. Among names or longer codes, it is a missing value.
  const others = cells.filter((cell) => !table.isMissing(cell) && cell !== "NA");
  const hasShortCodes = others.filter(({ length }) => length === 2).length * 2 >= others.length;
  const countries = cells.map((cell) =>
    (cell === "NA" ? hasShortCodes : !table.isMissing(cell)) ? index.get(keyOf(cell)) : undefined,
  );
  if (!countries.some(Boolean))
    throw new InputError(
      `column ${quoted(options.country)} names no country; it has ${listed([...new Set(cells)].map(quoted), 3)}.`,
      { option: "country", fix: "Use ISO 3166 codes or English names." },
    );
  return byProvider(table, []).map(({ provider, rows }) => {
    const seen = new Set<Country>();
    return {
      provider,
      rows: rows.map((row) => {
        const country = countries[row];
        if (country && seen.has(country))
          throw new InputError(
            `${country.name} (${quoted(cells[row]!)}) has more than one row, and a map needs one.`,
            {
              place: table.place(row),
              fix: "Keep one with the dataset's `where`, or `aggregate` by country.",
            },
          );
        if (country) seen.add(country);
        return { written: cells[row]!, country, value: Number.isNaN(values[row]) ? null : values[row]! };
      }),
    };
  });
}
