import { counted, InputError, listed, quoted, type MetricInput, type MetricOutput } from "evenhand/plugin";
import { extent, median } from "simple-statistics";
import { sharedPrecision } from "../../shared/numbers/precision.js";
import { codeWarnings, leftOutWarning, providerPrefix, splitWarning } from "../../shared/numbers/rows.js";
import { locateCountries, readOutlines, type Atlas } from "./atlas.js";
import { mapChart, type MappedCountry } from "./chart.js";
import { matchRows, type CountryRow } from "./countries.js";
import { COLUMNS, type Options } from "./tables.js";

const MOST_NAMED = 20;

export async function run(options: Options, { datasets, nameOf }: MetricInput): Promise<MetricOutput> {
  const { table } = datasets[0]!;
  const legend = options.legend ?? nameOf(options.value);
  const [atlas, slices] = [await readOutlines(), await matchRows(table, options)];
  const maps = await Promise.all(
    slices.map(async ({ provider, rows }) => ({
      provider,
      rows,
      prefix: providerPrefix(provider, slices.length > 1),
      drawn: await placeCountries(rows, atlas),
    })),
  );
  const filled = maps.filter(({ drawn }) => drawn.length);
  if (filled.length === 0)
    throw new InputError(`no country on the map has a value for ${quoted(options.value)}.`);
  const domain = extent(filled.flatMap(({ drawn }) => drawn.map(({ value }) => value)));
  const hasNamibia = maps.some(({ rows }) =>
    rows.some(({ written, country }) => written === "NA" && country),
  );
  return {
    findings: filled.map(({ prefix, drawn }) => prefix + describeRange(drawn, legend)),
    warnings: [
      ...splitWarning(table, slices.length),
      ...codeWarnings([{ name: options.value, values: table.numbers(options.value) }]),
      ...maps.flatMap(({ prefix, rows, drawn }) => undrawnWarnings(prefix, rows, drawn, options)),
    ],
    tables: {
      countries: {
        description: "Each row of the dataset, and the country that it was matched to.",
        columns: COLUMNS.countries,
        rows: maps.flatMap(({ provider, rows, drawn }) =>
          rows.map((row) => ({
            provider,
            country: row.written,
            code: row.country?.code ?? null,
            name: row.country?.name ?? null,
            value: row.value,
            drawn: isDrawn(row, drawn),
          })),
        ),
      },
    },
    charts: filled.map(({ prefix, drawn }, at) => ({
      title: `${prefix}${legend}`,
      findings: filled.length > 1 ? [at] : undefined,
      ...mapChart(atlas, drawn, legend, domain),
    })),
    methods: `We mapped ${legend} by country, on Natural Earth's borders in the Equal Earth projection.${hasNamibia ? " We read the code NA as Namibia." : ""}`,
  };
}

/** The countries that have a value, and an outline or a place for a dot. */
async function placeCountries(rows: readonly CountryRow[], atlas: Atlas): Promise<MappedCountry[]> {
  const outlined = new Set(atlas.objects.countries.geometries.map(({ id }) => id));
  const valued = rows.flatMap(({ country, value }) =>
    country && value !== null ? [{ ...country, value }] : [],
  );
  const places = await locateCountries(
    valued.map(({ numeric }) => numeric).filter((code) => !outlined.has(code)),
  );
  return valued
    .filter(({ numeric }) => outlined.has(numeric) || places.has(numeric))
    .map((country) => ({ ...country, place: places.get(country.numeric) }));
}

const isDrawn = ({ country }: CountryRow, drawn: readonly MappedCountry[]) =>
  drawn.some(({ numeric }) => numeric === country?.numeric);

/** It names no highest or lowest country, since without intervals none can be told from the next. */
function describeRange(drawn: readonly MappedCountry[], legend: string): string {
  const values = drawn.map(({ value }) => value);
  const range = extent(values);
  const shown = sharedPrecision([(range[1] - range[0] || range[0]) / 10], 0);
  const [least, most, middle] = [...range, median(values)].map(shown);
  return drawn.length === 1
    ? `Only ${drawn[0]!.name} is on the map, where ${quoted(legend)} is ${middle}.`
    : `Across ${counted(drawn.length, "country", "countries")}, ${quoted(legend)} runs from ${least} to ${most}, with a median of ${middle}. The map does not test whether countries differ by more than chance.`;
}

function undrawnWarnings(
  prefix: string,
  rows: readonly CountryRow[],
  drawn: readonly MappedCountry[],
  options: Options,
): string[] {
  const unmatched = rows.filter(({ country }) => !country).map(({ written }) => quoted(written));
  const undrawn = rows.filter((row) => row.country && !isDrawn(row, drawn));
  const namesOf = (hasValue: boolean) =>
    undrawn.filter(({ value }) => (value !== null) === hasValue).map(({ country }) => country!.name);
  const warnings = leftOutWarning(prefix, namesOf(false), rows.length, [options.value]);
  if (unmatched.length)
    warnings.push(
      `${prefix}The map leaves out ${counted(unmatched.length, "row")} matching no one country: ${listed([...new Set(unmatched)], MOST_NAMED)}. Use ISO 3166 codes, or the dataset's \`recode\`.`,
    );
  if (namesOf(true).length)
    warnings.push(
      `${prefix}The atlas has no separate shape for ${listed(namesOf(true), MOST_NAMED)}, so only the table shows them.`,
    );
  return warnings;
}
