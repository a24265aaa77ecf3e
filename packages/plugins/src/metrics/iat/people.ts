import { InputError, quoted, type Factor, type Tables } from "evenhand/plugin";
import { among, isPresent, readTerm, type Term } from "../../shared/numbers/rows.js";
import type { Options } from "./options.js";
import { scoreTrials } from "./scores.js";

export interface Person {
  id: string;
  /** The person's row in `participants`; -1 if there is none. */
  row: number;
  score: number;
  variants?: number[];
  excluded?: string;
}

export interface Sample {
  people: Person[];
  covariates: Term[];
  countries?: Factor;
  languages?: Factor;
  warnings: string[];
}

/** Everyone with their score, and why any of them is excluded. */
export function buildSample(options: Options, { trials, participants: table }: Tables): Sample {
  const { columns, minParticipants } = options;
  const needs = (option: string, what: string) => new InputError(`\`${option}\` needs ${what}.`, { option });
  if (!trials && !(table && columns.score))
    throw new InputError("it has no scores.", {
      fix: "Name a table of `trials`, or `participants` with `columns.score`.",
    });
  for (const option of ["maxLatency", "maxBlockLatency", "maxErrors"] as const)
    if (!trials && options[option] !== undefined)
      throw needs(option, "`trials`; for ready-made scores, use `limits`");
  if (!table && (options.covariates.length || options.limits))
    throw needs(options.limits ? "limits" : "covariates", "`participants`");
  if (minParticipants > 1 && !(table && columns.country))
    throw needs("minParticipants", "a column of countries in `participants`");
  if (trials && table && !columns.id)
    throw new InputError(`${table.source} has no column "participant".`, {
      option: "participants",
      fix: "Name it with `columns.id`.",
    });
  const stray = [...options.log, ...options.categorical].find((name) => !among(options.covariates, name));
  if (stray) throw new InputError(`${quoted(stray)} is not among the covariates.`, { option: "covariates" });

  const ids = table && columns.id ? table.cells(columns.id) : [];
  const rows = new Map<string, number>();
  ids.forEach((id, row) => {
    if (id !== "" && rows.has(id))
      throw new InputError(`the participant ${quoted(id)} has a second row.`, {
        place: table!.place(row),
        fix: "Keep one row per person.",
      });
    rows.set(id, row);
  });
  const scored = trials && scoreTrials(trials, options);
  const people: Person[] = scored
    ? [
        ...[...scored.scores].map(([id, { variants, excluded }]) => ({
          id,
          row: rows.get(id) ?? -1,
          score: variants[options.variant - 1]!,
          variants,
          excluded,
        })),
        ...[...rows]
          .filter(([id]) => id !== "" && !scored.scores.has(id))
          .map(([id, row]) => ({ id, row, score: NaN, excluded: "No trials" })),
      ]
    : Array.from(table!.numbers(columns.score!), (score, row) => ({
        id: ids[row] ?? String(row + 1),
        row,
        score,
      }));

  const covariates = options.covariates.map((name) => readTerm(table!, name, options));
  const [countries, languages] = [columns.country, columns.language].map((column) =>
    table && column ? table.factor(column) : undefined,
  );
  const limits = Object.entries(options.limits ?? {}).map(([name, most]) => ({
    name,
    most,
    values: table!.numbers(name),
  }));
  const required = [
    ...covariates,
    ...limits,
    ...(countries ? [{ name: columns.country!, values: countries }] : []),
  ];
  for (const person of people) {
    const { row, score } = person;
    if (!Number.isFinite(score)) person.excluded ??= "No score";
    if (row < 0 && required.length) person.excluded ??= `No row in ${table!.source}`;
    if (person.excluded) continue;
    const lacking = required.find((term) => !isPresent(term, row));
    const over = limits.find(({ most, values }) => values[row]! > most);
    person.excluded = lacking
      ? `No value for ${quoted(lacking.name)}`
      : over && `${quoted(over.name)} over ${over.most}`;
  }
  if (countries) {
    const sizes = countries.levels.map(() => 0);
    const kept = people.filter(({ excluded }) => !excluded);
    for (const { row } of kept) sizes[countries.codes[row]!]!++;
    for (const person of kept)
      if (sizes[countries.codes[person.row]!]! < minParticipants)
        person.excluded = `In a country with under ${minParticipants} people`;
  }
  if (countries && languages) {
    const first = new Map<number, number>();
    countries.codes.forEach((country, row) => {
      if (
        country < 0 ||
        (first.get(country) ?? first.set(country, languages.codes[row]!).get(country)) ===
          languages.codes[row]
      )
        return;
      throw new InputError(`the country ${quoted(countries.levels[country]!)} has more than one language.`, {
        place: table!.place(row),
        fix: "Give each country one, with a dataset's `join`.",
      });
    });
  }
  return { people, covariates, countries, languages, warnings: scored?.warnings ?? [] };
}
