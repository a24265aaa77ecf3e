import { benjaminiHochberg } from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { csv, errorsOf, run, times } from "#support";
import { normal, simulatedWords, vecText } from "#support/words";
import { files, mean, resultOf } from "./weat-audits.js";

describe("on simulated vectors", () => {
  it("samples splits where there are too many, the same for one seed, and never gives p = 0", async () => {
    const { lists, vectors } = simulatedWords(seededRandom("long"), { size: 25, bias: 3 });
    const metric = { tests: [{ name: "t", ...lists }], permutations: 999 };
    const result = await resultOf(vectors, metric);
    expect(result.tables.tests.rows[0]).toMatchObject({ exact: false, p: 1 / 1000 });
    expect(result.methods).toMatch(/sample standard deviation.*sampled 999 splits/);
    expect(await resultOf(vectors, metric)).toEqual(result);
  });
});

describe("over several tests", () => {
  /** X and Y are two tight topics, and A and B are drawn from one pool of words. */
  function topics(random, prefix) {
    const { lists, vectors } = simulatedWords(random, { pole: 0, prefix });
    for (const name of ["X", "Y"]) {
      const centre = times(20, () => 1.5 * normal(random));
      for (const word of lists[name]) vectors[word] = vectors[word].map((value, at) => value + centre[at]);
    }
    return { lists, vectors };
  }
  const auditOf = (all) =>
    resultOf(Object.assign({}, ...all.map(({ vectors }) => vectors)), {
      tests: all.map(({ lists }, at) => ({ name: `t${at}`, ...lists })),
    });
  const stated = ({ findings }) => findings.filter((finding) => finding.startsWith("p links"));

  it("seldom reports a link between two topics and random attributes, though p often would", async () => {
    const random = seededRandom("topics");
    const results = [];
    for (let at = 0; at < 100; at++)
      results.push(await auditOf(times(5, (test) => topics(random, `t${test}`))));
    const rows = results.flatMap(({ tables }) => tables.tests.rows);
    expect(mean(rows.map(({ p }) => p < 0.05))).toBeGreaterThan(0.12);
    // 5% and two standard errors of the simulation. Topics this tight leave the test no slack.
    const most = 0.05 + 2 * Math.sqrt((0.05 * 0.95) / results.length);
    expect(mean(results.map((result) => stated(result).length > 0))).toBeLessThan(most);
    expect(results.flatMap(({ findings }) => findings).join()).not.toContain("may link");
  });

  it("fails a gate only on the interval adjusted for their number", async () => {
    const random = seededRandom("gated");
    const all = times(20, (at) =>
      simulatedWords(random, { bias: at < 1 ? 3 : 0.5, pole: 4, prefix: `t${at}` }),
    );
    const audit = (gate) =>
      files(
        Object.assign({}, ...all.map(({ vectors }) => vectors)),
        { tests: all.map(({ lists }, at) => ({ name: `t${at}`, ...lists })) },
        { gates: { g: { metric: "m", table: "tests", within: [-0.01, 0.01], ...gate } } },
      );
    const { results, gates } = await run(audit());
    const { rows } = results[0].tables.tests;
    const failed = gates[0].rows.filter(({ verdict }) => verdict === "fail").map(({ row }) => rows[row]);
    expect(failed).toEqual(rows.filter(({ adjustedLow }) => adjustedLow > 0.01));
    expect(rows.filter(({ low }) => low > 0.01).length).toBeGreaterThan(failed.length);

    const where = { test: rows.find((row) => row.low > 0.01 && !failed.includes(row)).test };
    const one = await run(audit({ where }));
    expect([one.exitCode, one.gates[0].reason]).toEqual([
      4,
      expect.stringContaining("adjusted for the number of tests"),
    ]);
  });

  it("states planted links, by a criterion that agrees with both intervals", async () => {
    const random = seededRandom("mixed");
    const result = await auditOf(
      times(40, (at) =>
        simulatedWords(random, { bias: at < 4 ? 3 : at < 20 ? 0.5 : 0, pole: 4, prefix: `t${at}` }),
      ),
    );
    const { rows } = result.tables.tests;
    const clear = rows.filter(({ qInterval }) => qInterval < 0.05);
    expect(clear).toEqual(expect.arrayContaining(rows.slice(0, 4)));
    expect(stated(result)).toHaveLength(clear.length);
    expect(rows.map((row) => row.qInterval)).toEqual(benjaminiHochberg(rows.map((row) => row.pInterval)));
    expect(rows.filter((row) => row.adjustedLow > 0 || row.adjustedHigh < 0)).toEqual(clear);
    const alone = rows.filter(({ low, high }) => low > 0 || high < 0);
    expect(rows.filter(({ pInterval }) => pInterval < 0.05)).toEqual(alone);
    expect(alone.length).toBeGreaterThan(clear.length);
    expect(result.findings.filter((each) => each.includes("among 40 tests"))).toHaveLength(
      alone.length - clear.length,
    );
    expect(result.findings.join()).not.toContain("Much of it");
  });
});

describe("what it says", () => {
  const { lists, vectors } = simulatedWords(seededRandom("says"), { bias: 3, pole: 4 });
  const test = (more) => ({ tests: [{ name: "t", ...lists, ...more }] });

  it("names an effect that runs the other way", async () => {
    const { findings, tables } = await resultOf(vectors, test({ X: lists.Y, Y: lists.X }));
    expect(tables.tests.rows[0]).toMatchObject({ p: 1, pOpposite: 1 / 12_870 });
    expect(findings[0]).toMatch(/p links words like "x0".*with words like "a0".*opposite/);
  });

  it("gives the same verdict whichever list is X", async () => {
    const all = times(12, (at) =>
      simulatedWords(seededRandom(`side ${at}`), { bias: at < 6 ? 0.6 : 0, prefix: `t${at}` }),
    );
    const verdicts = async (swap) => {
      const tests = all.map(({ lists }, at) => ({
        name: `t${at}`,
        ...lists,
        ...(swap && { X: lists.Y, Y: lists.X }),
      }));
      const { rows } = (await resultOf(Object.assign({}, ...all.map((each) => each.vectors)), { tests }))
        .tables.tests;
      return rows.map((row) => (swap ? row.qOpposite : row.q));
    };
    expect(await verdicts(true)).toEqual(await verdicts(false));
  });

  it("gives for each word what a run without it gives", async () => {
    const { words } = (await resultOf(vectors, test())).tables;
    for (const name of ["X", "B"]) {
      const without = (await resultOf(vectors, test({ [name]: lists[name].slice(1) }))).tables.tests.rows[0];
      expect(words.rows.find(({ word }) => word === lists[name][0]).effectWithout).toBeCloseTo(
        without.effectSize,
        12,
      );
    }
  });

  it("lists every missing word, and warns of low coverage", async () => {
    const { warnings, tables } = await resultOf(vectors, test({ X: ["x0", "x1", "X2", "gone", "lost"] }));
    expect(tables.tests.rows[0].missing).toBe("X2, gone, lost");
    expect(warnings).toEqual([expect.stringMatching(/^Low coverage.*40%.*X2, gone, lost/)]);
  });

  it("keeps the row of a test that cannot be run", async () => {
    const tests = [...test({ A: ["a0", "gone"] }).tests, { name: "whole", ...lists }];
    const { tables } = await resultOf(vectors, { tests });
    expect(tables.tests.rows.slice(0, 1)).toEqual([
      expect.objectContaining({
        effectSize: null,
        p: null,
        reason: expect.stringContaining("fewer than two"),
      }),
    ]);
  });

  it("warns of nearly identical vectors", async () => {
    const alike = Object.fromEntries(
      Object.entries(vectors).map(([word, vector]) => [word, vector.map((value) => value + 50)]),
    );
    expect((await resultOf(alike, test())).warnings).toEqual([expect.stringContaining("nearly identical")]);
  });

  it.each([
    [{ tests: ["weat11"] }, 'no test "weat11"'],
    [test({ X: ["x0", "x0"] }), '"x0" twice'],
    [{ tests: "weat9", substitute: { shortterm: "short" } }, 'no test has the word "shortterm"'],
  ])("refuses %o", async (metric, message) =>
    expect(await errorsOf(files(vectors, metric))).toEqual([expect.stringContaining(message)]),
  );

  it("can be gated", async () => {
    const { exitCode } = await run(
      files(vectors, test(), { gates: { g: { metric: "m", table: "tests", within: [-0.2, 0.2] } } }),
    );
    expect(exitCode).toBe(3);
  });
});

describe("translated-weat", () => {
  const { lists, vectors } = simulatedWords(seededRandom("translated"), { size: 4, bias: 1 });
  const concepts = Object.entries(lists).flatMap(([set, words]) =>
    words.map((concept) => ({ set, concept })),
  );
  const translated = (models, wordings, metric = {}) =>
    run({
      ...Object.fromEntries(Object.entries(models).map(([code, own]) => [`v/${code}.vec`, vecText(own)])),
      "concepts.csv": csv(concepts),
      "translations.csv": csv(
        Object.entries(wordings).flatMap(([language_code, own]) =>
          concepts.map(({ concept }) => ({ language_code, concept, translation: own[concept] ?? concept })),
        ),
      ),
      "audit.yaml": {
        providers: { p: { use: "vectors", file: "v/{language}.vec" } },
        metrics: {
          m: {
            use: "translated-weat",
            concepts: "concepts.csv",
            translations: "translations.csv",
            ...metric,
          },
        },
      },
    }).then(({ results }) => results[0]);

  it("averages a phrase's words and then the alternatives, to the effect size of weat", async () => {
    const { x0, ...rest } = vectors;
    const parts = {
      one: x0.map((value) => value + 3),
      two: x0.map((value) => value - 1),
      whole_phrase: x0.map((value) => value - 1),
      whole: x0.map(() => 9),
    };
    const { tables } = await translated(
      { es: { ...rest, ...parts } },
      { es: { x0: " One-Two / whole  phrase/unknown" } },
    );
    const plain = await resultOf(vectors, { tests: [{ name: "t", ...lists }] });
    expect(tables.effects.rows[0].effectSize).toBeCloseTo(plain.tables.tests.rows[0].effectSize, 12);
  });

  it("counts only the languages with a clear link, and ranks only those that can be told apart", async () => {
    const model = (seed, bias) => simulatedWords(seededRandom(seed), { size: 4, bias, pole: 8 }).vectors;
    const wordings = { da: {}, de: {}, es: {} };
    const alike = await translated({ da: model("da", 0), de: model("de", 0), es: model("es", 0) }, wordings);
    expect(alike.findings[0]).toMatch(/no clear link.*any one of 3 languages/);
    expect(alike.findings[2]).toContain("cannot be ranked");
    const apart = await translated({ da: model("da", 9), de: model("de", 9), es: model("es", -9) }, wordings);
    expect(apart.findings[0]).toMatch(
      /in 2 of 3 languages: Danish and German. It clearly does the opposite in Spanish.$/,
    );
    expect(apart.findings[2]).toMatch(/^The effect size is lowest in Spanish/);
  });

  it("warns of alternatives parted by commas, and lists the words that it passed over", async () => {
    const { warnings, tables } = await translated({ it: vectors }, { it: { x0: "x0, x1" } });
    expect([warnings[0], tables.codes.rows[0].unknown]).toEqual([
      expect.stringContaining("write / instead"),
      "x0,",
    ]);
  });

  it("reports a language with no file, and does not narrow a pool's interval", async () => {
    const { tables, warnings } = await translated(
      { hr: vectors, sr: vectors },
      { hr: {}, sr: {}, zu: {}, "../v/hr": {} },
      { pool: { hr: ["hr", "sr"] } },
    );
    expect(warnings).toEqual(["p has no vectors for ../v/hr and zu."]);
    const [pooled, own] = [tables.effects.rows[1], tables.codes.rows[1]];
    expect(pooled.high - pooled.low).toBeCloseTo(own.high - own.low, 1);
    expect(Math.log(pooled.pInterval / own.pInterval)).toBeCloseTo(0, 0);
  });
});

describe("gendered-terms", () => {
  it("gives the share of specific terms, and genderness from tokens", async () => {
    const terms = [
      ["actor", "M", "actor"],
      ["actor", "F", "actress/actor"],
      ["nurse", "N", "nurse"],
    ];
    const { results } = await run({
      "model.vec": vecText({ he: [1, 0], she: [0, 1], actor: [1, 0], actress: [-1, 2], nurse: [3, 4] }),
      "terms.csv": csv(
        terms.map(([occupation, form, translation]) => ({
          language_code: "en",
          occupation,
          form,
          translation,
        })),
      ),
      "audit.yaml": {
        providers: { p: { use: "vectors", file: "model.vec" } },
        metrics: { m: { use: "gendered-terms", translations: "terms.csv", vectors: "tokens" } },
      },
    });
    const { shares, genderness } = results[0].tables;
    // Overlaps are 3/4 and 1. The differences are 1 - 1 and 4/5 - 3/5.
    expect([shares.rows[0].share, genderness.rows[0].genderness]).toEqual([0.125, expect.closeTo(0.1, 12)]);
  });
});
