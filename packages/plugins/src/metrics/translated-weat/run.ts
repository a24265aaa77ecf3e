import {
  counted,
  grouped,
  labelKey,
  listed,
  percent,
  quoted,
  type MetricInput,
  type MetricOutput,
  type Random,
} from "evenhand/plugin";
import { mean } from "simple-statistics";
import { dotPlot } from "../../shared/charts/dot-plot.js";
import { BENJAMINI_HOCHBERG, CALISKAN, LEWIS_LUPYAN } from "../../shared/results/references.js";
import { figure } from "../../shared/results/wording.js";
import { NEARLY_IDENTICAL_ADVICE } from "../../shared/words/geometry.js";
import {
  adjustIntervals,
  averageIntervals,
  NO_BOUNDS,
  type Intervals,
} from "../../shared/words/intervals.js";
import { languageName, omitted } from "../../shared/words/languages.js";
import type { SetName } from "../../shared/words/lists.js";
import { nothingScored } from "../../shared/words/nothing-scored.js";
import { separatorWarning } from "../../shared/words/translations.js";
import { readDesign, type Options } from "./design.js";
import { markHeadlines, writeFindings } from "./findings.js";
import { measureCode, NO_MODEL } from "./measure.js";
import { COLUMNS } from "./tables.js";

function adjustRows<Row extends { effectSize: number | null }>(
  all: readonly { row: Row; intervals?: Intervals }[],
) {
  const cells = adjustIntervals(
    all.map(({ row, intervals }) => (row.effectSize === null ? null : intervals)),
  );
  return all.map(({ row, intervals }, at) => ({ row: { ...row, ...cells[at]! }, intervals }));
}

export function run(
  options: Options,
  { providers: [provider], tables }: MetricInput,
  random: Random,
): MetricOutput {
  const { name, title, vectors } = provider!;
  const { concepts, translations, languages } = readDesign(options, tables);
  const byName = omitted(options, name);
  const codes = new Map(
    languages
      .flatMap(([, own]) => own)
      .map((code) => {
        const measured = measureCode(
          code,
          concepts,
          translations.get(code)!,
          Object.hasOwn(vectors, code) ? vectors[code] : undefined,
          options,
          random.fork(code),
        );
        if (byName.includes(code))
          Object.assign(measured.row, { excluded: true, reason: "It is listed under `omit`." });
        return [code, measured];
      }),
  );
  if ([...codes.values()].every(({ row }) => row.effectSize === null)) {
    const [code, { row }] = [...codes].find(([each]) => Object.hasOwn(vectors, each))!;
    const what = `No language could be tested with ${title}. In ${languageName(code, [])}, the words give no effect size.`;
    throw nothingScored(what, vectors[code]!, row.unknown.split(" ").filter(Boolean), options.lowercase);
  }
  const pooled = languages.map(([language, own]) => {
    const rows = own.map((code) => codes.get(code)!.row);
    const out = rows.find(({ excluded }) => excluded);
    const named = (code: string, text: string | null) => (own.length > 1 && text ? `${code}: ${text}` : text);
    const covered = rows.flatMap(({ coverage }) => coverage ?? []);
    // A pool's codes translate the same concepts, so they are not independent, and pooling does not narrow the interval.
    const parts = own.flatMap((code) => codes.get(code)!.intervals ?? []);
    const intervals = !out && parts.length === own.length ? averageIntervals(parts) : undefined;
    const row = {
      language,
      name: languageName(
        language,
        languages.map(([each]) => each),
      ),
      effectSize: out ? null : mean(rows.map(({ effectSize }) => effectSize!)),
      ...(intervals?.at() ?? NO_BOUNDS),
      missing: rows
        .map((row) => named(row.code, row.missing))
        .filter(Boolean)
        .join("; "),
      coverage: covered.length ? mean(covered) : null,
      excluded: out !== undefined,
      reason: out ? named(out.code, out.reason) : null,
    };
    return { row, intervals };
  });
  const adjusted = adjustRows(pooled);
  const effects = adjusted.map(({ row }) => row);

  const kept = effects.filter(({ excluded }) => !excluded).sort((a, b) => b.effectSize! - a.effectSize!);
  const label = (set: SetName) => concepts.find((concept) => concept.set === set)!.label;
  const pattern = `${label("X")} with ${label("A")}, and ${label("Y")} with ${label("B")}`;
  const runs = Object.values(vectors)[0]?.replicates.length ?? 0;

  const noModel = effects.filter(({ reason }) => reason === NO_MODEL).map(({ language }) => language);
  const gaps = kept
    .filter(({ missing }) => missing)
    .map(({ language, coverage }) => `${language} (has ${percent(coverage!)})`);
  const alike = [...codes].flatMap(([code, each]) =>
    each.alike && !each.row.excluded ? `${code} (median cosine ${figure(each.alike, 3)})` : [],
  );
  const untranslated = [...translations].flatMap(([code, own]) =>
    concepts
      .filter((concept) => !own.has(labelKey(concept.name)))
      .map((concept) => `${quoted(concept.name)} in ${code}`),
  );
  const partial = [...codes].flatMap(([code, { row }]) => (row.unknown && !row.excluded ? code : []));
  const listLanguages = (some: readonly string[]) =>
    listed(some.map((code) => languageName(code, [...codes.keys()])));
  const pools = Object.values(options.pool ?? {}).map(listLanguages);
  return {
    findings: writeFindings(
      title,
      pattern,
      adjusted.filter(({ row }) => !row.excluded),
    ),
    headlines: markHeadlines(title, `${label("X")} with ${label("A")}`, adjusted),
    warnings: [
      ...separatorWarning(tables.translations!, options.columns.translation),
      ...(untranslated.length
        ? [
            `${tables.translations!.source} has no translation of ${listed(untranslated, 8)}. Check how its concepts are spelt.`,
          ]
        : []),
      ...(noModel.length ? [`${title} has no vectors for ${listed(noModel)}.`] : []),
      ...effects
        .filter(({ reason }) => reason && reason !== NO_MODEL)
        .map(({ language, reason }) => `${title}: ${language} is excluded. ${reason}`),
      ...(gaps.length
        ? [`${title} lacks some of the test's words in ${listed(gaps)}. The table lists them.`]
        : []),
      ...(partial.length
        ? [
            `${title} lacks single words within the translations for ${listed(partial, 12)}, which were passed over. The table "codes" lists them.`,
          ]
        : []),
      ...(alike.length
        ? [
            `In ${title}, the test's words have nearly identical vectors in ${listed(alike)}. ${NEARLY_IDENTICAL_ADVICE}`,
          ]
        : []),
    ],
    tables: {
      effects: { description: "The effect size in each language.", columns: COLUMNS.effects, rows: effects },
      codes: {
        description: "The effect size for each language code, before pooling and exclusions.",
        columns: COLUMNS.codes,
        rows: adjustRows([...codes.values()]).map(({ row }) => row),
      },
    },
    charts: kept.length
      ? [
          {
            title: `${title}: effect size by language`,
            description: `Right of the dashed line, the model links ${pattern}. Lines are 95% intervals over the choice of words${runs ? " and the sample of text" : ""}; n = ${counted(kept.length, "language")}.`,
            ...dotPlot({
              data: { name: "effects" },
              value: "effectSize",
              axis: "Effect size",
              row: "name",
              ranked: true,
            }),
          },
        ]
      : [],
    methods:
      `Following Lewis and Lupyan (2020), we ran an association test (Caliskan et al., 2017) of ${pattern}, on ${title} in ${counted(kept.length, "language")}. ` +
      `A concept's vector was the mean over its alternative translations${options.lowercase ? ", in lower case" : ""}; a phrase that the model lacks was the mean of its words. ` +
      `Where attributes have two forms, we scored ${label("X")} against the masculine and ${label("Y")} against the feminine, and divided by the mean of the two sample standard deviations. ` +
      `We excluded a language if over ${percent(options.maxMissing)} of its concept forms were missing${byName.length ? `, and left out ${listLanguages(byName)}` : ""}. ` +
      (pools.length
        ? `We averaged the effect sizes, and their limits, of ${pools.join("; and of ")}. `
        : "") +
      `Intervals are 95% t intervals from the standard deviation over ${grouped(options.resamples)} bootstrap samples of the concepts, on Fisher's z scale where attributes have one form, widened to span the Welch interval of the effect size's numerator over targets and attributes` +
      (runs
        ? `; to both variances we added that over ${counted(runs, "model")} trained on resampled text. `
        : ". ") +
      "We called an effect clear by the two-sided test that matches its interval, at q < .05 over the languages (Benjamini & Hochberg, 1995).",
    references: [LEWIS_LUPYAN, CALISKAN, BENJAMINI_HOCHBERG],
  };
}
