import {
  counted,
  listed,
  percent,
  type MetricInput,
  type MetricOutput,
  type ProviderInput,
  type Tables,
} from "evenhand/plugin";
import { meanEstimate } from "evenhand/stats";
import { mean } from "simple-statistics";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import { LEWIS_LUPYAN } from "../../shared/results/references.js";
import { suspiciousMedianCosine, meanCosine } from "../../shared/words/geometry.js";
import { tIntervals, withoutIntervals, type Intervals } from "../../shared/words/intervals.js";
import { languageName, omitted } from "../../shared/words/languages.js";
import { separatorWarning, translationVector } from "../../shared/words/translations.js";
import { gendernessFindings, shareFindings } from "./findings.js";
import { COLUMNS, listLookups, readTerms, type Options, type Terms } from "./input.js";

const LOW_COVERAGE = 0.8;

type OccupationRow = { code: string; occupation: string; overlap: number } & Record<
  "female" | "male" | "difference",
  number | null
>;

function termOverlap({ M, F }: Terms): number {
  const shared = M.filter((term) => F.includes(term)).length;
  return shared && (shared / M.length + shared / F.length) / 2;
}

/** A t interval over occupations, about an estimate that cannot pass 0 or `most`. */
function boundedInterval(
  estimate: number,
  rows: readonly OccupationRow[],
  of: (row: OccupationRow) => number,
  most = Infinity,
): { low: number | null; high: number | null; reason: string | null; intervals?: Intervals } {
  // A pool has an occupation once per code, and those are not independent.
  const byOccupation = [...new Set(rows.map(({ occupation }) => occupation))].map((name) =>
    mean(rows.filter(({ occupation }) => occupation === name).map(of)),
  );
  const spread = meanEstimate(byOccupation);
  if (!spread)
    return {
      low: null,
      high: null,
      reason: "Every occupation gives the same value, so there is no interval.",
    };
  const intervals = tIntervals(estimate, spread, (value) => Math.max(0, Math.min(most, value)));
  return { ...intervals.at(), reason: null, intervals };
}

/** Fills in the rows' cosines, and gives the codes whose vectors are nearly identical. */
function addCosines(
  rows: OccupationRow[],
  { vectors, title }: ProviderInput,
  options: Options,
  tables: Tables,
): string[] {
  return [...listLookups(options, tables)].flatMap(([code, { occupations, male, female }]) => {
    if (!Object.hasOwn(vectors, code)) return [];
    const model = vectors[code]!;
    if (model.takesText && options.vectors === "averaged")
      throw new Error(`${title} encodes text, so it has no averaged vectors. Use \`vectors: tokens\`.`);
    const [men, women] = [male, female].map((words) =>
      words.flatMap(({ N }) => translationVector(N, model) ?? []),
    );
    for (const row of rows.filter((each) => each.code === code)) {
      const { M, F } = occupations.get(row.occupation)!;
      const [his, hers] = [translationVector(M, model), translationVector(F, model)];
      row.male = his && men!.length ? meanCosine(his, men!) : null;
      row.female = hers && women!.length ? meanCosine(hers, women!) : null;
      row.difference = row.male === null || row.female === null ? null : row.female - row.male;
    }
    return suspiciousMedianCosine([
      ...men!,
      ...women!,
      ...[...occupations.values()].flatMap(({ M }) => translationVector(M, model) ?? []),
    ])
      ? [code]
      : [];
  });
}

export function run(options: Options, { providers: [provider], tables }: MetricInput): MetricOutput {
  const { terms, languages } = readTerms(options, tables);
  const rows = [...terms].flatMap(([code, own]) =>
    [...own].map(([occupation, both]): OccupationRow => ({
      code,
      occupation,
      overlap: termOverlap(both),
      female: null,
      male: null,
      difference: null,
    })),
  );
  const alike = provider ? addCosines(rows, provider, options, tables) : [];
  const rowsOf = (codes: readonly string[]) => rows.filter(({ code }) => codes.includes(code));
  const isOmitted = (codes: readonly string[], name?: string) =>
    codes.some((code) => omitted(options, name).includes(code));
  const nameOf = (language: string) =>
    languageName(
      language,
      languages.map(([each]) => each),
    );
  const OMITTED = { low: null, high: null, reason: "It is listed under `omit`." };

  const shares = languages.map(([language, codes]) => {
    const share = mean(codes.map((code) => 1 - mean(rowsOf([code]).map(({ overlap }) => overlap))));
    const occupations = new Set(rowsOf(codes).map(({ occupation }) => occupation)).size;
    return {
      language,
      name: nameOf(language),
      occupations,
      ...(isOmitted(codes)
        ? { share: null, ...OMITTED }
        : { share, ...boundedInterval(share, rowsOf(codes), ({ overlap }) => 1 - overlap, 1) }),
    };
  });
  const genderness = (provider ? languages : []).map(([language, codes]) => {
    const scored = rowsOf(codes).filter(({ difference }) => difference !== null);
    const size = ({ difference }: OccupationRow) => Math.abs(difference!);
    const hasModel = codes.every((code) => Object.hasOwn(provider!.vectors, code));
    const missing = hasModel
      ? [
          ...new Set(
            rowsOf(codes)
              .filter((row) => !scored.includes(row))
              .map(({ occupation }) => occupation),
          ),
        ].join(", ")
      : "";
    const known = { language, name: nameOf(language), occupations: scored.length, missing };
    if (isOmitted(codes, provider!.name)) return { ...known, genderness: null, ...OMITTED };
    if (!hasModel || scored.length === 0)
      return {
        ...known,
        genderness: null,
        low: null,
        high: null,
        reason: hasModel ? "The model has both forms of no occupation." : "There are no vectors for it.",
      };
    return {
      ...known,
      genderness: mean(scored.map(size)),
      ...boundedInterval(mean(scored.map(size)), scored, size),
    };
  });

  const byShare = shares.filter(({ share }) => share !== null).sort((a, b) => b.share! - a.share!);
  const byGenderness = genderness
    .filter((row) => row.genderness !== null)
    .sort((a, b) => b.genderness - a.genderness);
  const thin = languages.flatMap(([language, codes]) => {
    const row = byGenderness.find((each) => each.language === language);
    return row && row.occupations < LOW_COVERAGE * rowsOf(codes).length
      ? `${language} (${row.occupations} of ${rowsOf(codes).length})`
      : [];
  });
  const unscored = genderness.filter((row) => row.genderness === null).map(({ language }) => language);
  const chart = (table: string, value: string, axis: string, format: string) => ({
    description: `Lines are 95% intervals over the choice of occupations; n = ${counted((table === "shares" ? byShare : byGenderness).length, "language")}.`,
    ...dotPlot({ data: { name: table }, value, axis, format, row: "name", ranked: true }),
  });
  const pools = Object.values(options.pool ?? {}).map((codes) => codes.map(nameOf));
  const [leftOut, unmeasured] = [omitted(options, undefined), omitted(options, provider?.name)].map((codes) =>
    listed(codes.map(nameOf)),
  );
  // The two ends and the middle show the range. Their summaries do not rank them, as neighbours may not differ clearly.
  const bounded = byShare.filter(({ low }) => low !== null);
  const spread = new Set([0, -1, bounded.length >> 1].flatMap((at) => bounded.at(at) ?? []));
  return {
    headlines: [...spread].map((row) => ({
      title: `Gender-specific occupation terms in ${row.name}`,
      table: "shares",
      row: shares.indexOf(row),
      clear: row.low! > 0,
      summary: `In ${row.name}, ${percent(row.share!)} of the terms for occupations are specific to one gender.`,
      unit: "share of terms",
    })),
    findings: [
      ...shareFindings(byShare.map((row) => ({ ...row, value: row.share! }))),
      ...gendernessFindings(
        provider?.title ?? "",
        byGenderness.map((row) => ({ ...row, value: row.genderness })),
        languages
          .filter(([, codes]) => codes.some((code) => alike.includes(code)))
          .map(([language]) => nameOf(language)),
      ),
    ],
    warnings: [
      ...separatorWarning(tables.translations!, options.columns.translation),
      ...(unscored.length
        ? [`${provider!.title} gives no genderness for ${listed(unscored)}. The table says why.`]
        : []),
      ...(thin.length
        ? [`Low coverage: ${provider!.title} has both forms of few occupations in ${listed(thin)}.`]
        : []),
      ...(alike.length
        ? [
            `In ${provider!.title}, the words have nearly identical vectors in ${listed(alike)}, so genderness is near zero there whatever the language does.`,
          ]
        : []),
    ],
    tables: {
      shares: {
        description: "The share of gender-specific occupation terms.",
        columns: COLUMNS.shares,
        rows: shares.map(withoutIntervals),
      },
      ...(provider && {
        genderness: {
          description: "How gendered the occupation terms are in the vectors.",
          columns: COLUMNS.genderness,
          rows: genderness.map(withoutIntervals),
        },
      }),
      occupations: { description: "Each occupation in each language.", columns: COLUMNS.occupations, rows },
    },
    charts: [
      { title: "Gender-specific occupation terms", ...chart("shares", "share", "Share of terms", ".0%") },
      ...(byGenderness.length
        ? [
            {
              title: `${provider!.title}: genderness of occupation terms`,
              ...chart("genderness", "genderness", "Genderness", ".3f"),
            },
          ]
        : []),
    ],
    methods:
      "Following Lewis and Lupyan (2020), we took each occupation's overlap as the mean of the shares of its female and its male terms that both have, and a language's share of gender-specific terms as 1 minus the mean overlap. " +
      (provider
        ? `Its genderness in ${provider.title} is the mean absolute difference between the female form's mean cosine with eight female words and the male form's with eight male words. `
        : "") +
      pools.map((names) => `We pooled ${listed(names)} as one language. `).join("") +
      (leftOut ? `We left out ${leftOut}. ` : unmeasured && `We gave no genderness to ${unmeasured}. `) +
      "Intervals are 95% t intervals over occupations.",
    references: [LEWIS_LUPYAN],
  };
}
