import { counted, grouped, listed, type MetricInput, type MetricOutput } from "evenhand/plugin";
import { combineMeans, fitLinear, momentsOf, type Moments } from "evenhand/stats";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import { coefficientRows } from "../../shared/numbers/coefficients.js";
import { codeWarnings, toPredictor } from "../../shared/numbers/rows.js";
import { orNull } from "../../shared/results/columns.js";
import { GREENWALD, LEWIS_LUPYAN } from "../../shared/results/references.js";
import { excludesZero, figure, interval, largestMagnitude } from "../../shared/results/wording.js";
import { NO_BOUNDS, tIntervals, withoutIntervals } from "../../shared/words/intervals.js";
import { languageName } from "../../shared/words/languages.js";
import { rankingSentences } from "../../shared/words/ranking.js";
import { COLUMNS, type Options } from "./options.js";
import { buildSample } from "./people.js";

/** A table of more ready-made scores than this would only repeat the input, and swamp the report. */
const MOST_LISTED = 20_000;

/** The fewest people that a group needs to be ranked. The smallest groups would otherwise be the extremes. */
const FEWEST_RANKED = 10;

/** By convention, a D score nearer to zero than this is little or no preference. */
const SLIGHT_D = 0.15;

interface Cell {
  adjusted: Moments;
  raw: Moments;
}

/** The unweighted mean of some groups' means. */
function averageMeans(cells: readonly Cell[]) {
  const average = (key: keyof Cell) => momentsOf(cells.map((cell) => cell[key].mean)).mean;
  const estimate = combineMeans(
    cells.map(({ adjusted }) => adjusted),
    cells.map(() => 1 / cells.length),
  );
  const { low, high } = estimate ?? NO_BOUNDS;
  const participants = cells.reduce((sum, { raw }) => sum + raw.n, 0);
  return {
    participants,
    mean: orNull(average("adjusted")),
    low,
    high,
    intervals: estimate ? tIntervals(estimate.estimate, estimate) : undefined,
    d: orNull(average("raw")),
    reason: low === null ? "There are too few people for an interval." : null,
  };
}

export function run(options: Options, { tables }: MetricInput): MetricOutput {
  const { people, covariates, countries, languages, warnings } = buildSample(options, tables);
  const kept = people.filter(({ excluded }) => !excluded);
  const rows = kept.map(({ row }) => row);
  const scores = kept.map(({ score }) => score);
  const predictors = covariates.map((term) => toPredictor(term, rows));
  const fit = covariates.length && kept.length ? fitLinear(scores, predictors) : undefined;
  const adjusted = fit?.residuals ?? scores;
  const cellOf = (members: readonly number[]): Cell => ({
    adjusted: momentsOf(members.map((at) => adjusted[at]!)),
    raw: momentsOf(members.map((at) => scores[at]!)),
  });

  // With no countries, each language is one group of its own.
  const units = countries ?? languages;
  const members = units?.levels.map((): number[] => []) ?? [];
  if (units) rows.forEach((row, at) => members[units.codes[row] ?? -1]?.push(at));
  const groups = members.flatMap((own, code) =>
    own.length
      ? [
          {
            name: units!.levels[code]!,
            language: languages?.levels[languages.codes[rows[own[0]!]!]!] ?? null,
            cell: cellOf(own),
          },
        ]
      : [],
  );
  const byCountry =
    countries &&
    groups.map(({ name, language, cell }) => ({ country: name, language, ...averageMeans([cell]) }));
  const byLanguage = languages?.levels.flatMap((language) => {
    const cells = groups.filter((group) => group.language === language).map(({ cell }) => cell);
    return cells.length
      ? [{ language, countries: countries ? cells.length : null, ...averageMeans(cells) }]
      : [];
  });
  const {
    d: _d,
    intervals: _intervals,
    ...overall
  } = averageMeans([{ adjusted: momentsOf(scores), raw: momentsOf(scores) }]);

  const causes = new Map<string, number>();
  for (const { excluded } of people) if (excluded) causes.set(excluded, (causes.get(excluded) ?? 0) + 1);
  const exclusions = listed(
    [...causes].map(([cause, count]) => `${grouped(count)} (${cause[0]!.toLowerCase()}${cause.slice(1)})`),
  );
  const ranking = (plural: string, all: ({ name: string } & ReturnType<typeof averageMeans>)[] = []) => {
    const ranked = all.filter(({ participants, intervals }) => participants >= FEWEST_RANKED && intervals);
    const describe = (row: (typeof ranked)[number]) =>
      `${row.name} (${figure(row.mean!, 3)}, ${interval(row, 3)}; ${counted(row.participants, "person", "people")})`;
    return rankingSentences(
      ranked.map((row) => ({ text: describe(row), intervals: row.intervals! })),
      fit ? `After adjusting for ${listed(covariates.map(({ name }) => name))}, the score` : "The score",
      ranked.length < all.length ? `${plural} with at least ${FEWEST_RANKED} people` : plural,
      "for",
    );
  };
  const chart = (table: string, row: string) => ({
    title: `${fit ? "Adjusted" : "Mean"} score by ${row}`,
    description: `Lines are 95% intervals.${fit ? " Zero is what the covariates predict, not the absence of an association." : ""}`,
    ...dotPlot({
      data: { name: table },
      value: "mean",
      format: ".3f",
      axis: fit ? "Mean residual" : "Mean score",
      row,
      ranked: true,
    }),
  });
  const residuals = new Map(fit ? kept.map((person, at) => [person, fit.residuals[at]!]) : []);
  const listsPeople = tables.trials !== undefined || people.length <= MOST_LISTED;
  const direction = !tables.trials
    ? ""
    : excludesZero(overall)
      ? ` On average they were ${overall.mean! > 0 ? "faster" : "slower"} in the pairing ${options.congruent}.`
      : largestMagnitude(overall) <= SLIGHT_D
        ? ` Any lean to either pairing is at most ${figure(largestMagnitude(overall))}.`
        : " Neither pairing was clearly faster.";
  const noLanguage = languages
    ? groups.filter(({ language }) => language === null).map(({ name }) => name)
    : [];
  const mean = `The mean ${tables.trials ? "D " : ""}score of ${counted(kept.length, "person", "people")}`;
  return {
    headlines:
      overall.low === null
        ? []
        : [
            {
              title: "Mean score on the Implicit Association Test",
              table: "summary",
              row: 0,
              clear: excludesZero(overall),
              summary: `${mean} is ${figure(overall.mean!)}, which ${excludesZero(overall) ? "clearly differs" : "cannot be told"} from zero.`,
              unit: "mean score",
            },
          ],
    findings: [
      kept.length
        ? `${mean} is ${figure(overall.mean!)} (${interval(overall)}).${direction}`
        : "Everyone was excluded.",
      ...ranking(
        "countries",
        byCountry?.map((row) => ({ ...row, name: row.country })),
      ),
      ...ranking(
        "languages",
        byLanguage?.map((row) => ({ ...row, name: languageName(row.language, languages!.levels) })),
      ),
      ...(units
        ? ["These are the people who took the test, who may not be like others where they live."]
        : []),
    ],
    warnings: [
      ...warnings,
      ...(countries?.levels.includes("NA")
        ? ["The country NA was read as Namibia. If it means no country, empty those cells."]
        : []),
      ...codeWarnings([
        { name: options.columns.score ?? "d", values: Float64Array.from(scores) },
        ...covariates,
      ]),
      ...(causes.size
        ? [
            `Excluded ${grouped(people.length - kept.length)} of ${counted(people.length, "person", "people")}: ${exclusions}.`,
          ]
        : []),
      ...(noLanguage.length
        ? [
            `${listed(noLanguage, 8)} ${noLanguage.length > 1 ? "have" : "has"} no language, and so no part in the means by language.`,
          ]
        : []),
    ],
    tables: {
      summary: {
        description: "Everyone together.",
        columns: COLUMNS.summary,
        rows: [{ ...overall, excluded: people.length - kept.length }],
      },
      ...(byCountry && {
        countries: {
          description: "Each country's mean.",
          columns: COLUMNS.countries,
          rows: byCountry.map(withoutIntervals),
        },
      }),
      ...(byLanguage && {
        languages: {
          description: "Each language's mean.",
          columns: COLUMNS.languages,
          rows: byLanguage.map(withoutIntervals),
        },
      }),
      ...(listsPeople && {
        scores: {
          description: "Each person's score.",
          columns: COLUMNS.scores,
          rows: people.map((person) => ({
            ...{
              participant: person.id,
              d: person.excluded ? null : person.score,
              residual: residuals.get(person) ?? null,
            },
            ...Object.fromEntries(person.variants?.map((value, at) => [`d${at + 1}`, orNull(value)]) ?? []),
            ...{ excluded: person.excluded !== undefined, reason: person.excluded ?? null },
          })),
        },
      }),
      ...(fit && {
        coefficients: {
          description: "The model that adjusts the scores.",
          columns: COLUMNS.coefficients,
          rows: coefficientRows(fit, covariates, predictors),
        },
      }),
    },
    charts: [
      ...(byCountry?.length ? [chart("countries", "country")] : []),
      ...(byLanguage?.length ? [chart("languages", "language")] : []),
      ...(listsPeople && kept.length
        ? [
            {
              title: "People's scores",
              description: "Before any adjustment.",
              ...{
                data: { name: "scores" },
                transform: [{ filter: "isValid(datum.d)" }],
                width: 360,
                height: 180,
                mark: "bar",
              },
              encoding: {
                x: { field: "d", bin: { maxbins: 24 }, title: "Score" },
                y: { aggregate: "count", title: "People" },
              },
            },
          ]
        : []),
    ],
    methods:
      (tables.trials
        ? `We scored the Implicit Association Test (IAT) as D${options.variant} (Greenwald et al., 2003), with ${options.congruent} as the congruent pairing, dropping trials over 10,000 ms and people with over 10% of trials under 300 ms. `
        : `We took each person's score from the column ${options.columns.score}. `) +
      (causes.size
        ? `We excluded ${exclusions}, leaving ${counted(kept.length, "person", "people")}. `
        : "") +
      (fit
        ? `Following Lewis and Lupyan (2020), we regressed everyone's score on ${listed(covariates.map(({ name }) => name))} in one least-squares model, and averaged the residuals. `
        : "") +
      (countries && languages
        ? "A language's score is the unweighted mean of its countries'; its interval takes those countries as given. "
        : "") +
      "Intervals are 95% t intervals.",
    references: [...(tables.trials ? [GREENWALD] : []), ...(fit ? [LEWIS_LUPYAN] : [])],
  };
}
