import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { beforeAll, describe, expect, it } from "vitest";
import { describeShared, expectClose, folderWith, readCsv, readJson, ROOT, run, shared } from "#support";

const data = (path) => shared("data/language", path);
const reference = (name) => readCsv(shared("reference/language", `${name}.csv`));
const scalars = () => readJson(shared("reference/language/results.json"));
const vectors = (path) => ({ use: "vectors", file: data(path) });

/** Runs an audit, and gives a way to read the rows of a result's table. */
async function tablesOf(audit) {
  const { results } = await (typeof audit === "string"
    ? runAudit(audit, { out: false, offline: true, mirror: shared("data") })
    : run({ "audit.yaml": audit }));
  expect(results.filter(({ status }) => status !== "ok")).toEqual([]);
  const result = (id) => results.find((each) => each.id === id);
  return Object.assign((id, table) => result(id).tables[table].rows, { result });
}

function expectCorrelation(row, expected, what) {
  expect(row.n, what).toBe(Number(expected.n));
  for (const [ours, theirs] of Object.entries({ r: "r", low: "ci_low", high: "ci_high" }))
    expectClose(row[ours], Number(expected[theirs]), `${what} ${ours}`);
  if (Number(expected.p) > 0) expectClose(row.p, Number(expected.p), `${what} p`);
}

describeShared("English vectors, against R", () => {
  const providers = {
    glove_840b: vectors("caliskan-weat/glove-840b-subset.vec"),
    word2vec_googlenews: vectors("caliskan-weat/googlenews-weat-subset.vec"),
    common: vectors("googlenews-common-words/googlenews-common.vec"),
  };
  const similarity = (name) => ({
    use: "word-similarity",
    provider: "common",
    pairs: data(`word-similarity/${name}.csv`),
  });
  let rows;
  beforeAll(async () => {
    rows = await tablesOf({
      providers,
      metrics: {
        weat: { use: "weat", provider: ["glove_840b", "word2vec_googlenews"], resamples: 200 },
        tabled: {
          use: "weat",
          provider: "word2vec_googlenews",
          stimuli: data("caliskan-weat/stimuli.csv"),
          resamples: 200,
        },
        swapped: {
          use: "weat",
          provider: "word2vec_googlenews",
          tests: "weat9",
          substitute: { "short-term": "short" },
        },
        wefat: {
          use: "word-association",
          provider: "glove_840b",
          words: data("caliskan-weat/wefat_occupations.csv"),
        },
        women: {
          use: "word-association",
          provider: "glove_840b",
          words: data("caliskan-weat/wefat_percent_women.csv"),
          columns: { rating: "pct_women" },
        },
        norms: {
          use: "word-association",
          provider: "common",
          words: data("glasgow-gender-norms/norms.csv"),
          columns: { rating: "gender_mean" },
          lowercase: true,
        },
        ...Object.fromEntries(["wordsim353", "simlex999", "men"].map((name) => [name, similarity(name)])),
      },
    });
  });

  it("gives every WEAT's effect size, statistic and exact p", () => {
    const expected = reference("weat");
    expect(expected).toHaveLength(10);
    for (const each of expected) {
      const what = `${each.model} ${each.test}`;
      const row = rows(`${each.substituted ? "swapped" : "weat"}/${each.model}`, "tests").find(
        ({ test }) => test === each.test,
      );
      expectClose(row.effectSize, Number(each.d_sample_sd), what);
      expect(row.missing, what).toBe(each.missing);
      if (each.n_x === each.n_y) expectClose(row.statistic, Number(each.statistic), what);
      if (each.partitions) {
        expect([row.exact, row.splits]).toEqual([true, Number(each.partitions)]);
        expectClose(row.p, each.partitions_at_least / each.partitions, `${what} p`);
      } else expect([row.exact, row.p], what).toEqual([false, 1 / 100_001]);
    }
  });

  it("has the published word lists built in", () => {
    const words = (id) =>
      rows(`${id}/word2vec_googlenews`, "words")
        .map(({ test, set, word }) => `${test} ${set} ${word}`)
        .sort();
    expect(words("weat")).toEqual(words("tabled"));
  });

  it("gives each word's association", () => {
    for (const { model, test, word, association } of reference("weat7_word_associations"))
      expectClose(
        rows(`weat/${model}`, "words").find((row) => row.test === test && row.word === word).association,
        Number(association),
        word,
      );
  });

  it("gives WEFAT, and its correlation with the share of women", () => {
    for (const { word, wefat_female } of reference("wefat"))
      expectClose(
        rows("wefat/glove_840b", "words").find((row) => row.word === word).wefat,
        -wefat_female,
        word,
      );
    expectClose(rows("women/glove_840b", "agreement")[1].r, -scalars().wefat_vs_percent_women.r);
  });

  it("gives word gender, against the Glasgow ratings", () => {
    const ours = new Map(rows("norms/common", "words").map((row) => [row.word, row]));
    for (const { word, male_score, rating } of reference("word_gender_googlenews")) {
      expectClose(ours.get(word).score, Number(male_score), word);
      expectClose(ours.get(word).rating, Number(rating), word);
    }
    expectCorrelation(
      rows("norms/common", "agreement")[0],
      scalars().word_gender.googlenews_from_vectors,
      "norms",
    );
  });

  it("gives the similarity benchmarks", () => {
    for (const [name, { pairs, spearman }] of Object.entries(scalars().word_similarity_googlenews)) {
      const [{ n, r }] = rows(`${name}/common`, "similarity");
      expect(n).toBe(pairs);
      expectClose(r, spearman, name);
    }
  });
});

describeShared("25 languages, against R", () => {
  const MODELS = ["wikipedia", "subtitles"];
  const pool = { hr: ["hr", "sr"] };
  let rows;
  beforeAll(async () => {
    rows = await tablesOf({
      providers: Object.fromEntries(
        MODELS.flatMap((model) => [
          [model, vectors(`iatlang-vectors/career/${model}/{language}.vec`)],
          [`${model}-jobs`, vectors(`iatlang-vectors/occupations/${model}/{language}.vec`)],
        ]),
      ),
      metrics: {
        career: {
          use: "translated-weat",
          provider: MODELS,
          concepts: data("iatlang-stimuli/career_concepts.csv"),
          translations: data("iatlang-stimuli/career_translations.csv"),
          pool,
          omit: { subtitles: ["ja"] },
          resamples: 200,
        },
        terms: {
          use: "gendered-terms",
          provider: MODELS.map((model) => `${model}-jobs`),
          translations: data("iatlang-stimuli/occupation_translations.csv"),
          vectors: "averaged",
          pool,
          omit: { "subtitles-jobs": ["de"] },
        },
      },
    });
  });

  it("gives the 49 career effect sizes", () => {
    const expected = reference("career_effect_sizes");
    expect(expected).toHaveLength(49);
    for (const each of expected) {
      const what = `${each.model} ${each.language_code}`;
      const row = rows(`career/${each.model}`, "codes").find(({ code }) => code === each.language_code);
      expectClose(row.effectSize, Number(each.effect_size), what);
      expect([row.gendered, row.forms, row.missing.split(", ").filter(Boolean).length], what).toEqual([
        each.gendered === "true",
        Number(each.concepts),
        Number(each.concepts_missing),
      ]);
    }
  });

  it("pools and excludes languages as the study did", () => {
    for (const [id, table, column, theirs] of [
      ["career/wikipedia", "effects", "effectSize", "es_wikipedia"],
      ["career/subtitles", "effects", "effectSize", "es_subtitles_clean"],
      ["terms/wikipedia-jobs", "shares", "share", "prop_gendered_occupations"],
      ["terms/wikipedia-jobs", "genderness", "genderness", "genderness_wikipedia"],
      ["terms/subtitles-jobs", "genderness", "genderness", "genderness_subtitles"],
    ]) {
      for (const expected of reference("by_language")) {
        const what = `${theirs} ${expected.language_code}`;
        const value = rows(id, table).find(({ language }) => language === expected.language_code)[column];
        if (expected[theirs] === "") expect(value, what).toBeNull();
        else expectClose(value, Number(expected[theirs]), what);
      }
    }
  });

  it("warns of Zulu's gaps, of nearly identical vectors, and of languages with no file", () => {
    expect(rows.result("career/wikipedia").warnings).toEqual(
      expect.arrayContaining([
        expect.stringContaining("zu is excluded"),
        expect.stringMatching(/nearly identical vectors in ja \(median cosine 0.998\) and zh/),
      ]),
    );
    expect(rows.result("career/subtitles").warnings.join()).toMatch(/no vectors for hi, tl, zh and zu/);
  });

  it("gives each occupation's overlap and scores", () => {
    const find = (model, { language_code, occupation }) =>
      rows(`terms/${model}-jobs`, "occupations").find(
        (row) => row.code === language_code && row.occupation === occupation,
      );
    for (const each of reference("occupation_overlap"))
      expectClose(
        find("wikipedia", each).overlap,
        Number(each.overlap),
        `${each.language_code} ${each.occupation}`,
      );
    for (const each of reference("occupation_scores")) {
      const difference = find(each.model, each)?.difference ?? null;
      if (each.difference === "") expect(difference).toBeNull();
      else expectClose(difference, Number(each.difference), `${each.language_code} ${each.occupation}`);
    }
  });
});

describeShared("IAT trials, against R", () => {
  it("gives 162 people's six D scores, and the residuals", async () => {
    const rows = await tablesOf({
      metrics: {
        iat: {
          use: "iat",
          trials: data("iat-trials-chocolate/trials.csv"),
          participants: data("iat-trials-chocolate/participants.csv"),
          congruent: "milk_bad",
          covariates: ["sex", "age", "first_pairing"],
          log: ["age"],
        },
      },
    });
    const expected = reference("iat_d_scores");
    expect([expected.length, rows("iat", "summary")[0].participants]).toEqual([162, 162]);
    for (const person of expected) {
      const row = rows("iat", "scores").find(({ participant }) => participant === person.participant);
      for (const name of ["d1", "d2", "d3", "d4", "d5", "d6"])
        expectClose(row[name], Number(person[name]), name);
      expectClose(row.residual, Number(person.d4_residual), "residual");
    }
    expectTerms(rows("iat", "coefficients"), scalars().iat_residualisation.terms);
  });
});

function expectTerms(rows, terms) {
  expect(rows.map(({ term }) => term)).toEqual(Object.keys(terms));
  for (const row of rows.slice(1))
    for (const name of ["estimate", "se", "t", "p"])
      expectClose(row[name], terms[row.term][name], `${row.term} ${name}`);
}

describeShared("statistics across languages, against R", () => {
  const datasets = { languages: { file: shared("reference/language/by_language.csv") } };
  const correlations = (pairs, more) =>
    tablesOf({
      datasets,
      metrics: Object.fromEntries(
        pairs.map(({ x, y }, at) => [
          `m${at}`,
          { use: "correlation", x, y, label: "language_code", ...more },
        ]),
      ),
    });
  const headline = [{ x: "es_wikipedia", y: "implicit_resid" }];

  it("gives every correlation", async () => {
    const expected = reference("language_correlations");
    const rows = await correlations(expected);
    expected.forEach((each, at) =>
      expectCorrelation(rows(`m${at}`, "correlation")[0], each, `${each.x} ${each.y}`),
    );
  });

  it("gives every partial correlation", async () => {
    const expected = reference("language_partial_correlations");
    const rows = await correlations(expected, { controls: ["median_country_age"] });
    expected.forEach((each, at) => {
      const complete = Object.fromEntries(
        Object.entries(each).map(([name, value]) => [name.replace("complete.", ""), value]),
      );
      expectCorrelation(rows(`m${at}`, "correlation")[0], complete, `${each.x} ${each.y}`);
    });
  });

  it("gives r without each language, and Spearman's", async () => {
    const points = (await correlations(headline))("m0", "points");
    for (const { left_out, r } of reference("career_leave_one_out"))
      expectClose(points.find(({ label }) => label === left_out).rWithout, Number(r), left_out);
    expectClose(
      (await correlations(headline, { method: "spearman" }))("m0", "correlation")[0].r,
      scalars().career_wikipedia_variants.spearman,
    );
  });

  it.each(["implicit_resid", "explicit_resid", "prop_gendered_occupations"])(
    "gives Welch's test of %s",
    async (value) => {
      const rows = await tablesOf({
        datasets,
        metrics: { m: { use: "group-difference", value, group: "grammatical_gender", reference: "false" } },
      });
      const expected = scalars().grammatical_gender[value];
      for (const [ours, theirs] of Object.entries({
        difference: "difference",
        low: "ci_low",
        high: "ci_high",
        t: "t",
        df: "df",
        p: "p",
        cohensD: "cohens_d",
      }))
        expectClose(rows("m", "differences")[0][ours], expected[theirs], ours);
    },
  );

  it.each(["wikipedia", "subtitles", "wikipedia_with_age"])("gives the regression for %s", async (name) => {
    const { terms, n, r_squared, adjusted_r_squared } = scalars().standardised_regressions[name];
    const rows = await tablesOf({
      datasets,
      metrics: {
        m: {
          use: "regression",
          outcome: "implicit_resid",
          predictors: Object.keys(terms).slice(1),
          standardize: true,
          errors: "model",
        },
      },
    });
    expectTerms(rows("m", "coefficients"), terms);
    expect(rows("m", "fit")[0].n).toBe(n);
    expectClose(rows("m", "fit")[0].rSquared, r_squared);
    expectClose(rows("m", "fit")[0].adjustedRSquared, adjusted_r_squared);
  });
});

function example(name) {
  const folder = folderWith();
  cpSync(join(ROOT, "examples", name), folder, {
    recursive: true,
    filter: (path) => !/[\\/](data|books|\.evenhand)$/.test(path),
  });
  return folder;
}

describeShared("the example gender-in-25-languages", () => {
  it("gives the study's figures from the authors' files", async () => {
    const folder = example("gender-in-25-languages");
    const rows = await tablesOf(folder);
    expect(existsSync(join(folder, "data/F2b.csv"))).toBe(true);
    const expected = scalars();
    const [wikipedia, subtitles] = rows("career-and-iat", "correlation");
    expectCorrelation(wikipedia, expected.implicit_by_language.es_wikipedia, "wikipedia");
    expectCorrelation(subtitles, expected.implicit_by_language.es_subtitles_clean, "subtitles");
    for (const [id, figures] of Object.entries({
      "ratings-subtitles": expected.word_gender.subtitles,
      "ratings-wikipedia": expected.word_gender.wikipedia,
      "terms-and-iat": expected.implicit_by_language.prop_gendered_occupations,
      "genderness-and-iat": expected.implicit_by_language.genderness_wikipedia,
      "british-and-american": expected.uk_us,
      "self-efficacy": expected.country_outcomes.authors_es_subtitles.self_efficacy_diff,
    }))
      expectCorrelation(rows(id, "correlation")[0], figures, id);
    expectClose(
      rows("grammar", "differences")[0].difference,
      expected.grammatical_gender.implicit_resid.difference,
    );
    expect(rows.result("grammar").findings[0]).toContain("0.008 (95% interval -0.015 to 0.031)");
    expectClose(rows("both", "fit")[0].rSquared, expected.standardised_regressions.wikipedia.r_squared);

    const { methods, tables } = rows.result("career-and-iat");
    expect(methods).toMatch(/fastText.*Implicit Association Test.*residuals.*n = 25 for Wikipedia/);
    expect(JSON.stringify(tables)).not.toContain("Filipino");
    for (const id of ["map", "career/subtitles", "terms/occupations", "grammar", "self-efficacy"])
      expect(rows.result(id).methods).not.toMatch(/\.csv|\{language\}|None|\b(hr|sr|ja|zu)\b/);
  });
});

describe("the example word-embeddings", () => {
  it("runs offline, and sets its two models side by side", async () => {
    const { results, exitCode } = await runAudit(example("word-embeddings"), { out: false, offline: true });
    expect([exitCode, results.map(({ id }) => id)]).toEqual([
      0,
      ["weat/words", "weat/sentences", "occupations/words", "occupations/sentences"],
    ]);
    expect(results[0].tables.tests.rows.map(({ coverage }) => coverage)).toEqual([1, 1, 1, 1, 1]);
    expect(results[0].charts[0].data.values).toHaveLength(10);
  });
});
