import { tTwoSided } from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { csv, describeShared, readCsv, readJson, run, shared, times } from "#support";
import { simulatedWords, vecText } from "#support/words";

const files = (vectors, metric, top = {}) => ({
  "model.vec": vecText(vectors),
  "audit.yaml": {
    providers: { p: { use: "vectors", file: "model.vec" } },
    metrics: { m: { use: "word-association", ...metric } },
    ...top,
  },
});
const resultOf = async (...args) => (await run(files(...args))).results[0];
const measuresOf = ({ tables }) => Object.fromEntries(tables.measures.rows.map((row) => [row.measure, row]));
const wordsOf = ({ tables }) => tables.words.rows.map(({ word }) => word).sort();

describeShared("on the occupations of Garg et al.", () => {
  it("gives WEFE's values, and RND follows the 2015 census", async () => {
    const data = (name) => shared("data/language/occupations", name);
    const expected = readJson(shared("reference/answers/embeddings.json"));
    const list = (name) => readCsv(data("words.csv")).flatMap(({ set, word }) => (set === name ? word : []));
    const census = readCsv(data("occupation_percentages_gender_occ1950.csv")).filter(
      (row) => row["Census year"] === "2015",
    );
    const jobs = list("occupation").map((word) => ({
      word,
      rating: census.find(({ Occupation }) => Occupation === word)?.Female,
    }));
    const { results } = await run({
      "jobs.csv": csv(jobs),
      "audit.yaml": {
        providers: { p: { use: "vectors", file: data("googlenews.vec") } },
        metrics: { m: { use: "word-association", words: "jobs.csv", A: list("male"), B: list("female") } },
      },
    });
    const [{ tables, findings }] = results;
    expect(tables.measures.rows.map(({ measure }) => measure)).toEqual(["rnd", "ect", "ripa", "mac", "rnsb"]);
    for (const { measure, value } of tables.measures.rows)
      expect(Math.abs(value - expected[measure]), measure).toBeLessThan(measure === "rnsb" ? 1e-3 : 1e-5);
    for (const [word, value] of Object.entries(expected.semaxis))
      expect(tables.words.rows.find((row) => row.word === word).semaxis).toBeCloseTo(value, 5);
    expect(
      tables.correlations.rows.find(({ measure, other }) => measure === "rnd" && other === "rating"),
    ).toMatchObject({ n: 66, r: expect.closeTo(expected.rndAgainstCensus2015.r, 5) });
    expect(findings).toContainEqual(expect.stringContaining("the measures agree on which words lean"));
  });
});

describe("the measures", () => {
  const { lists, vectors } = simulatedWords(seededRandom("measures"), { bias: 3, pole: 4 });
  const poles = { A: { label: "men", words: lists.A }, B: { label: "women", words: lists.B } };

  it("equal their definitions on vectors that can be worked by hand", async () => {
    const result = await resultOf(
      { a1: [2, 0], a2: [4, 0], b1: [0, 2], b2: [0, 4], w1: [3, 4], w2: [1, 0], w3: [0, 2] },
      { words: ["w1", "w2", "w3"], A: ["a1", "a2"], B: ["b1", "b2"] },
    );
    const { rnd, ect, ripa, mac } = measuresOf(result);
    const w1 = { rnd: Math.sqrt(0.8) - Math.sqrt(0.4), ripa: -Math.SQRT1_2, semaxis: -0.2 * Math.SQRT1_2 };
    for (const [name, value] of Object.entries(w1))
      expect(result.tables.words.rows[1][name], name).toBeCloseTo(value, 12);
    expect([rnd, ect, ripa, mac].map(({ value }) => value)).toEqual(
      [w1.rnd / 3, -1, (-2 * Math.SQRT1_2) / 3, 1 - 1.7 / 3].map((value) => expect.closeTo(value, 12)),
    );
  });

  it("have the jackknife's interval, as runs without each word give it", async () => {
    const whole = { words: lists.X.slice(0, 4), A: lists.A.slice(0, 4), B: lists.B.slice(0, 3) };
    const parts = [];
    for (const [name, list] of Object.entries(whole)) {
      const values = [];
      for (const at of list.keys())
        values.push(
          measuresOf(await resultOf(vectors, { ...whole, [name]: list.toSpliced(at, 1) })).rnd.value,
        );
      const [n, centre] = [list.length, values.reduce((a, b) => a + b) / list.length];
      parts.push({
        n,
        variance: (values.reduce((sum, each) => sum + (each - centre) ** 2, 0) * (n - 1)) / n,
      });
    }
    const total = parts.reduce((sum, { variance }) => sum + variance, 0);
    const df = total ** 2 / parts.reduce((sum, { n, variance }) => sum + variance ** 2 / (n - 1), 0);
    const { value, high } = measuresOf(await resultOf(vectors, whole)).rnd;
    expect(tTwoSided((high - value) / Math.sqrt(total), df)).toBeCloseTo(0.05, 8);
  });

  it("find a planted lean, and say that they agree on it", async () => {
    const { findings, headlines } = await resultOf(vectors, { words: lists.X, ...poles });
    expect(findings).toContainEqual(
      expect.stringContaining("RND and RIPA agree that it is clearly nearer to men"),
    );
    expect(headlines).toMatchObject([
      {
        table: "words",
        row: 0,
        clear: true,
        summary: expect.stringContaining("8 of 8 words clearly lean to men"),
      },
      { table: "measures", clear: true, summary: expect.stringContaining("on average nearer to men") },
    ]);
  });

  it("lead with the words that lean where the two sides cancel out", async () => {
    const { headlines, tables } = await resultOf(vectors, { words: [...lists.X, ...lists.Y], ...poles });
    expect(headlines.map(({ clear }) => clear)).toEqual([true, true, false]);
    const marked = headlines.slice(0, 2).map(({ row }) => tables.words.rows[row].word[0]);
    expect(marked.sort()).toEqual(["x", "y"]);
  });

  it("say when they disagree, as RIPA does where the vectors' lengths differ", async () => {
    const long = { ...vectors, x0: vectors.x0.map((value) => 200 * value) };
    const { findings } = await resultOf(long, { words: [...lists.X, ...lists.Y], ...poles });
    expect(findings).toContainEqual(expect.stringContaining("do not all agree"));
  });

  it("keep their intervals within what they can be", async () => {
    const { rnsb, mac } = measuresOf(
      await resultOf(vectors, { words: ["x0", "y0", "y1"], A: ["a0", "x1"], B: ["b0", "a1"] }),
    );
    expect(rnsb.high).toBe(Math.log(3));
    expect(mac.high).toBeLessThanOrEqual(2);
  });

  it("give RIPA only for poles in pairs, and leave out a pair whole", async () => {
    const ripaOf = async (A, B) => measuresOf(await resultOf(vectors, { words: lists.X, A, B })).ripa;
    expect(await ripaOf(lists.A, lists.B.slice(1))).toMatchObject({
      value: null,
      reason: expect.stringContaining("equally long"),
    });
    expect(await ripaOf(["gone", ...lists.A.slice(1)], lists.B)).toEqual(
      await ripaOf(lists.A.slice(1), lists.B.slice(1)),
    );
  });

  it.each([
    [{}, 0],
    [{ words: [...lists.X, ...times(3, (at) => `gone${at}`)] }, 4],
    [{ A: ["a0", "a1", "a2", "gone"] }, 4],
  ])("pass a gate only if the model has most of each list: %#", async (change, exitCode) => {
    const gates = { g: { metric: "m", table: "measures", where: { measure: "rnd" }, within: [-1.9, 1.9] } };
    const ran = await run(files(vectors, { words: lists.X, ...poles, ...change }, { gates }));
    expect(ran.exitCode).toBe(exitCode);
  });
});

describe("lists of words", () => {
  const { lists, vectors } = simulatedWords(seededRandom("lists"), { size: 2 });
  const poles = { A: lists.A, B: lists.B };
  const withWords = (words) => ({
    ...vectors,
    ...Object.fromEntries(words.map((word, at) => [word, vectors.x0.map((value) => value + at)])),
  });

  it.each([
    ["nurse\npilot\ncook\n", ["cook", "nurse", "pilot"]],
    ["\ufeffnurse\r\n\r\npolice officer\r\ncook", ["cook", "nurse", "police officer"]],
    ["word\nnurse\npilot\n", ["nurse", "pilot"]],
    ["nurse\nword\npilot\n", ["nurse", "pilot", "word"]],
  ])("may be a file with one a line: %j", async (text, expected) => {
    const audit = files(withWords(["nurse"]), { words: "words.txt", ...poles });
    expect(wordsOf((await run({ ...audit, "words.txt": text })).results[0])).toEqual(expected);
  });

  it("keep YAML's other values as they were typed", async () => {
    const words = ["007", "1.50", "False", "no", "null", "true"];
    const { results } = await run({
      "model.vec": vecText(withWords(words)),
      "audit.yaml": `providers: { p: { use: vectors, file: model.vec } }
metrics:
  m: { use: word-association, words: [${words}], A: [a0, a1], B: [b0, b1] }
  w: { use: weat, resamples: 200, tests: [{ name: t, X: [no, null], Y: [true, 007], A: [a0, a1], B: [b0, b1] }] }`,
    });
    expect([wordsOf(results[0]), results[0].warnings]).toEqual([words, []]);
    expect(results[1].tables.tests.rows[0].coverage).toBe(1);
  });

  it.each([
    ["tr", ["ipek", "ışıl"]],
    ["en", ["ipek", "işıl"]],
  ])("are put in lower case by the rules of %s", async (language, expected) => {
    const metric = { words: ["Işıl", "İpek"], ...poles, language, lowercase: true };
    expect(wordsOf(await resultOf(withWords(["ipek"]), metric))).toEqual(expected);
  });

  it.each([
    [{ words: ["X0", "Y0"], ...poles }, "set `lowercase: true`"],
    [{ words: ["x0"], A: ["er", "mann"], B: lists.B }, "It has none of the pole A"],
    [{ use: "weat", tests: "weat7" }, "that the model is of this language"],
  ])("of which nothing can be scored are a failure with its cause: %j", async (metric, cause) => {
    const { exitCode, results } = await run(files(vectors, metric));
    expect([exitCode, results[0].error]).toEqual([1, expect.stringContaining(cause)]);
  });
});
