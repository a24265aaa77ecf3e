import { join } from "node:path";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { errorsOf, ROOT, run } from "#support";
import { simulatedWords } from "#support/words";
import { CAREER, FAMILY } from "../src/shared/words/lists.js";
import { templatedLists } from "../src/metrics/weat/items.js";
import { PUBLISHED } from "../src/metrics/weat/published.js";
import { flagged, mean } from "./weat-audits.js";
import { auditOf, encode, halvesOf, sentenceRows, TEMPLATES, withoutItems } from "./weat-sentences.js";

describe("arbitrary splits of one group's names", () => {
  it.each(["words", "sentences"])("are seldom flagged in MiniLM's saved %s", async (name) => {
    const attributes = { A: CAREER.words, B: FAMILY.words };
    const tests = ["X", "Y"]
      .flatMap((list) => halvesOf(PUBLISHED.weat6[list].words))
      .map((halves, at) => ({ name: `t${at}`, ...halves, ...attributes }));
    const ran = await run({
      "audit.yaml": {
        providers: { p: { use: "vectors", file: join(ROOT, `examples/word-embeddings/minilm-${name}.csv`) } },
        metrics: { m: { use: "weat", tests, resamples: 200 } },
      },
    });
    expect(ran.results[0].tables.tests.rows).toHaveLength(70);
    expect(flagged(ran)).toBeLessThanOrEqual(0.07);
  });
});

describe("sentences with items", () => {
  const random = seededRandom("items");
  const { lists, vectors } = simulatedWords(random, { size: 6, bias: 3, pole: 4 });
  const [p, rows] = [encode(random, vectors), sentenceRows("t", lists, TEMPLATES)];

  it("show a planted link, with each item's mean score and the splits of items", async () => {
    const [byItem, bySentence] = await Promise.all(
      [rows, withoutItems(rows)].map(async (own) => (await run(auditOf({ p }, own))).results[0]),
    );
    const scores = ({ tables }) => tables.words.rows.filter(({ word }) => word.includes("x0"));
    expect(scores(byItem)).toMatchObject([
      { word: "x0", association: expect.closeTo(mean(scores(bySentence).map((row) => row.association)), 12) },
    ]);
    expect(byItem.tables.tests.rows[0].splits).toBe(924);
    expect([byItem.headlines[0].clear, byItem.warnings]).toEqual([true, []]);
  });

  it("are asked for where they are missing, and no gate passes or difference is stated without them", async () => {
    const q = encode(random, simulatedWords(random, { size: 6, bias: -3, pole: 4 }).vectors);
    const gate = (table) => ({ metric: "m", table, within: [-9, 9] });
    const gates = { own: gate("tests"), between: gate("differences") };
    const ran = await run(auditOf({ p, q }, withoutItems(rows), { gates }));
    expect(ran.results[0].warnings).toEqual([expect.stringContaining("`columns.item`")]);
    expect(ran.gates.map(({ verdict }) => verdict)).toEqual(["inconclusive", "inconclusive"]);
    expect(ran.results[0].findings[0]).toMatch(/^p shows no clear link.*too narrow/);
    expect(ran.results[0].findings.at(-1)).toMatch(/do not clearly differ.*too narrow/);
  });

  it("fail a gate only with their items, since without them the interval is too narrow", async () => {
    const q = encode(random, simulatedWords(random, { size: 6, bias: -3, pole: 4 }).vectors);
    const gate = (table) => ({ metric: "m", table, within: [-0.1, 0.1] });
    const gates = { own: gate("tests"), between: gate("differences") };
    const [byItem, bySentence] = await Promise.all(
      [rows, withoutItems(rows)].map((own) => run(auditOf({ p, q }, own, { gates }))),
    );
    expect(byItem.gates.map(({ verdict }) => verdict)).toEqual(["fail", "fail"]);
    for (const { verdict, reason, rows: judged } of bySentence.gates) {
      expect(new Set([verdict, ...judged.map((row) => row.verdict)])).toEqual(new Set(["inconclusive"]));
      expect(reason).toMatch(/wholly outside -0.1 to 0.1, but is too narrow to fail.*`columns.item`/);
    }
  });

  it("do not shield another test's failure when they lack their items", async () => {
    const named = rows.map((row) => ({ ...row, test: "named" }));
    const gates = { own: { metric: "m", table: "tests", within: [-0.1, 0.1] } };
    const ran = await run(
      auditOf({ p }, [...named, ...rows.map((row) => ({ ...row, item: "" }))], { gates }),
    );
    expect(ran.gates[0].rows.map(({ verdict }) => verdict)).toEqual(["fail", "inconclusive"]);
    expect(ran.gates[0].reason).toMatch(/in 1 of 2 rows. For test "named"/);
  });

  it("need two items in a list", async () => {
    const one = rows.map((row) => (row.set === "X" ? { ...row, item: "x" } : row));
    expect(await errorsOf(auditOf({ p }, one))).toEqual([expect.stringContaining("at least two items")]);
  });
});

it.each([
  [["This is John.", "This is Paul.", "John is here.", "Paul is here."], true],
  [["John", "Paul", "This is John.", "This is Paul."], true],
  [["I met Mary Ann.", "I met Jo.", "Mary Ann left.", "Jo left."], true],
  [["This is John.", "This is Paul.", "This is Mike."], false],
  [["police officer", "army officer", "police", "judge", "bus driver"], false],
  [PUBLISHED.weat9.A.words, false],
])("%j look templated: %s", (words, expected) => {
  const test = { ...PUBLISHED.weat6, X: { label: "X", words } };
  expect(templatedLists(test)).toEqual(expected ? ["X"] : []);
});
