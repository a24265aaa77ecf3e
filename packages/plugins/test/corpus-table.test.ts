import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runAudit } from "evenhand";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it, vi } from "vitest";
import { csv, errorsOf, folderWith, run, times } from "#support";
import { lookupAudit, lookupPlugin, vectorsIn } from "../../../test/support/words.js";
import { exportAnswers } from "../../cli/src/commands/export.js";
import { buildCorpus } from "../src/providers/corpus/corpus.js";

const random = seededRandom("articles");
const pick = (list) => list[random.integer(list.length)];
const [A, B] = [
  ["he", "him", "man"],
  ["she", "her", "woman"],
];
/** Simulated rows. Nurses are women in 1950, and men in 2010. */
const articles = times(400, (at) => {
  const [decade, job] = [at % 2 ? 1950 : 2010, pick(["nurse", "police officer"])];
  const person = (job === "nurse") === (decade === 1950) ? B : A;
  const body = times(12, () => pick(pick([person, [job], ["town", "river", "#metoo", "x-ray"]])));
  return { decade, outlet: "herald", body: body.join(" ") };
});
const provider = { use: "corpus", table: "articles.csv", text: "body", dimensions: 4, runs: 0 };
const association = (options, words = ["nurse", "town"], top = {}) => ({
  ...top,
  providers: { p: { ...provider, ...options } },
  metrics: { m: { use: "word-association", words, A, B } },
});
const files = (audit) => ({ "articles.csv": csv(articles), "audit.yaml": audit });
const rowOf = ({ results }, word) => results[0].tables.words.rows.find((row) => row.word === word);
const plugins = [lookupPlugin];

it.each([
  [
    "terms",
    [],
    "African-American #MeToo covid19 @who, 1950 a--b c#d",
    1,
    "african-american #metoo covid19 @who a b c d",
  ],
  [
    "terms",
    [],
    "x-ray x\u2011ray well-to-do _so_ 3rd 我的妈妈2020",
    2,
    "x-ray x-ray well to do so rd 我的 妈妈",
  ],
  ["letters", [], "African-American #MeToo covid19", 1, "african american metoo covid"],
  ["whitespace", [], "U.S. c++ nurse_NOUN 1950 我的妈妈", 9, "u.s. c++ nurse_noun 1950 我的妈妈"],
  [
    "terms",
    ["New York", "new york times", "St. Louis"],
    "New\n York Times, new. York, new yorker, new york; St. Louis",
    9,
    "new_york_times new york new yorker new_york st._louis",
  ],
])("tokenises by %s, with the phrases %j: %j", async (tokenize, phrases, text, minCount, expected) => {
  const { corpus } = await buildCorpus([{ name: "a", text }], {
    tokenize,
    phrases,
    minCount,
    lowercase: true,
  });
  const tokens = [...corpus.ids.keys()];
  expect(Array.from(corpus.words, (id) => tokens[id]).join(" ")).toBe(expected);
});

describe("a corpus from a table", () => {
  it("trains on the chosen rows", async () => {
    const nurse = async (decade) => rowOf(await run(files(association({ where: { decade } }))), "nurse");
    expect((await nurse(1950)).high).toBeLessThan(0);
    expect((await nurse(["2010"])).low).toBeGreaterThan(0);
  });

  it("has the terms and phrases, and nothing from the other columns", async () => {
    const words = ["herald", "body", "#metoo", "x-ray", "ray", "police officer", "officer"];
    const audit = lookupAudit({ ...provider, phrases: ["police officer"] }, words);
    expect(Object.keys(vectorsIn(await run(files(audit), { plugins })))).toEqual([
      "#metoo",
      "x-ray",
      "police officer",
    ]);
  });

  it("reads several columns, and counts rows with no text", async () => {
    const rows = [...articles, { decade: 1950, outlet: "NA", body: "" }];
    const audit = association({ text: ["outlet", "body"] }, ["herald"]);
    const ran = await run({ "articles.csv": csv(rows), "audit.yaml": audit });
    expect(rowOf(ran, "herald").score).not.toBeNull();
    expect(ran.results[0].warnings).toContain("Left out 1 row with no words: line 402.");
  });

  it("widens word-association's intervals by the resampled models", async () => {
    const town = async (runs) => rowOf(await run(files(association({ runs, resample: "rows" }))), "town");
    const [alone, both] = [await town(0), await town(5)];
    expect(both.score).toBe(alone.score);
    expect(both.low).toBeLessThan(alone.low);
    expect(both.high).toBeGreaterThan(alone.high);
  });

  it.each([
    [{ text: undefined }, /which column of articles.csv holds the text.*"body"/],
    [{ text: "bdy" }, /"bdy".*body/],
    [{ where: { decade: 1960 } }, /1960/],
    [{ files: "articles.csv" }, /both `files` and `table`/],
    [{ table: undefined, text: undefined }, /no text to train on/],
    [{ table: undefined, files: "articles.csv" }, /`text` needs a `table`/],
    [{ table: undefined, text: undefined, files: "articles.csv" }, /Which column holds the text.*"body"/],
  ])("refuses faulty options (%#)", async (options, message) => {
    expect(await errorsOf(files(association(options)))).toEqual([expect.stringMatching(message)]);
  });

  const asFile = (text) =>
    run({ "a.txt": text, "audit.yaml": association({ table: undefined, text: undefined, files: "a.txt" }) });

  it.each([
    ["tabs", csv(articles).replaceAll(",", "\t")],
    ["JSON Lines", articles.map((row) => JSON.stringify(row)).join("\n")],
  ])("refuses %s in a .txt file", async (_, text) => {
    await expect(asFile(text)).rejects.toThrow(/a.txt is a table/);
  });

  it("takes prose with a comma in every line", async () => {
    expect((await asFile(articles.map(({ body }) => `Well, ${body}`).join("\n"))).results[0].status).toBe(
      "ok",
    );
  });
});

describe("stored models", () => {
  async function runIn(folder, audit) {
    if (audit) writeFileSync(join(folder, "audit.yaml"), JSON.stringify(audit));
    let trained = 0;
    const onEvent = ({ message }) => void (trained += Number(/^Training/.test(message)));
    const ran = await runAudit(folder, { out: false, onEvent });
    return { trained, nurse: rowOf(ran, "nurse") };
  }

  it("are reused until the text, an option or the seed changes", async () => {
    const folder = folderWith(files(association({ runs: 3 })));
    const first = await runIn(folder);
    expect(first.trained).toBe(4);
    expect(await runIn(folder)).toEqual({ ...first, trained: 0 });
    const trained = async (...args) => (await runIn(folder, association(...args))).trained;
    expect(await trained({ runs: 3 }, ["nurse", "river"])).toBe(0);
    expect(await trained({ runs: 4 })).toBe(1);
    expect(await trained({ runs: 3, resample: "rows" })).toBe(3);
    for (const change of [
      { window: 3 },
      { dimensions: 3 },
      { tokenize: "letters" },
      { where: { decade: 1950 } },
    ])
      expect(await trained(change)).toBe(1);
    expect(await trained({}, undefined, { seed: 99 })).toBe(1);
    writeFileSync(join(folder, "articles.csv"), csv(articles.slice(1)));
    expect(await trained({})).toBe(1);
  });

  it.each([
    ["emptied", (file) => truncateSync(file, 0)],
    ["cut short", (file) => truncateSync(file, statSync(file).size - 3)],
    ["overwritten", (file) => writeFileSync(file, readFileSync(file).fill(7, 40, 44))],
  ])("are trained again if %s", async (_, damage) => {
    const folder = folderWith(files(association({})));
    const first = await runIn(folder);
    const store = join(folder, ".evenhand/models");
    damage(join(store, readdirSync(store)[0]));
    expect(await runIn(folder)).toEqual(first);
    expect([(await runIn(folder)).trained, readdirSync(store).length]).toEqual([0, 1]);
  });

  it("are done without where they cannot be written", async () => {
    const folder = folderWith({ ...files(association({})), ".evenhand/models": "a file" });
    expect((await runIn(folder)).nurse.score).toBeTypeOf("number");
  });

  it("are exported as word2vec text that `vectors` reads back", async () => {
    const audit = association({ phrases: ["police officer"] }, ["nurse", "police officer"]);
    const folder = folderWith(files(audit));
    const trained = await runAudit(folder, { out: false });
    const quiet = [process.stdout, process.stderr].map((stream) =>
      vi.spyOn(stream, "write").mockReturnValue(true),
    );
    const codes = [
      await exportAnswers(folder, {}),
      await exportAnswers(folder, { provider: "p", out: join(folder, "one.vec") }),
    ];
    for (const spy of quiet) spy.mockRestore();
    const text = readFileSync(join(folder, "export/p.vec"), "utf8");
    expect([codes, text.split("\n")[0], readFileSync(join(folder, "one.vec"), "utf8")]).toEqual([
      [0, 0],
      "12 4",
      text,
    ]);
    const read = await run({
      "p.vec": text,
      "audit.yaml": { ...audit, providers: { p: { use: "vectors", file: "p.vec" } } },
    });
    for (const word of ["nurse", "police officer"])
      expect(rowOf(read, word).score).toBeCloseTo(rowOf(trained, word).score, 7);
  });
});
