import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { run, times } from "#support";
import { normal, simulatedWords } from "#support/words";
import { files, resultOf } from "./weat-audits.js";

const SIZE = 1500;
/** A simulated word, named so that the file is in no alphabetical order. */
const wordAt = (rank) => `w${(rank * 7919) % 10007}`;
const wordsFrom = (rank) => times(8, (at) => wordAt(rank + 3 * at));
const [common, rare] = [wordsFrom(100), wordsFrom(1300)];

/** A model in order of frequency, in which the word at each rank leans to A by `lean`. */
function modelWith(lean) {
  const random = seededRandom("frequency");
  const { lists, vectors } = simulatedWords(random, { pole: 4, dimensions: 8 });
  const words = times(SIZE, (at) => [
    wordAt(at + 1),
    times(8, (axis) => normal(random) + (axis ? 0 : lean(at + 1))),
  ]);
  const metric = (X, Y, more) => ({ tests: [{ name: "t", ...lists, X, Y }], ...more });
  return { vectors: { ...Object.fromEntries(words), ...vectors }, metric };
}

describe("in a file of vectors", () => {
  const { vectors, metric } = modelWith((rank) => (rank < SIZE / 2 ? 3 : -3));

  it("words have their rank, and lists far apart in it draw a warning", async () => {
    const { tables, warnings } = await resultOf(vectors, metric(common, rare));
    expect(tables.words.rows[1]).toMatchObject({ word: wordAt(103), rank: 103, count: null });
    expect(warnings).toEqual([expect.stringMatching(/median rank 111 against 1,311.*`frequencyNull: true`/)]);
    expect((await resultOf(vectors, metric(wordsFrom(600), rare))).warnings).toEqual([]);
  });

  it("random words of the same ranks account for a link that frequency makes", async () => {
    const { tables, findings } = await resultOf(vectors, metric(common, rare, { frequencyNull: true }));
    expect(tables.tests.rows[0].matchedLow).toBeGreaterThan(1.5);
    expect(findings[0]).toMatch(/^p links.*frequency alone could account for (much of )?it/);
  });

  it("they do not account for one that the targets have to themselves", async () => {
    const own = modelWith((rank) => 3 * (common.includes(wordAt(rank)) - rare.includes(wordAt(rank))));
    const { tables, findings } = await resultOf(own.vectors, metric(common, rare, { frequencyNull: true }));
    expect(Math.abs(tables.tests.rows[0].matchedMean)).toBeLessThan(0.3);
    expect(tables.tests.rows[0].pMatched).toBe(2 / 201);
    expect(findings[0]).toContain("frequency alone does not account for it");
  });

  it("an alphabetical order is not taken for frequency", async () => {
    const sorted = Object.fromEntries(Object.entries(vectors).sort(([a], [b]) => (a < b ? -1 : 1)));
    const { tables, warnings } = await resultOf(sorted, metric(common, rare, { frequencyNull: true }));
    expect([tables.tests.rows[0].pMatched, warnings]).toEqual([
      null,
      [expect.stringContaining("alphabetical")],
    ]);
  });

  it("poles far apart in rank draw a warning from word-association", async () => {
    const audit = files(vectors, {});
    audit["audit.yaml"].metrics.m = { use: "word-association", words: wordsFrom(500), A: common, B: rare };
    const [{ warnings, tables }] = (await run(audit)).results;
    expect(warnings).toEqual([expect.stringContaining("median rank 111 against 1,311")]);
    expect(tables.words.rows.map(({ rank }) => rank)).toContain(503);
  });
});

it("in a corpus, words have their count, and the matched words come from its vocabulary", async () => {
  const random = seededRandom("counts");
  const name = (at) => `w${String.fromCharCode(97 + (at % 26), 97 + Math.floor(at / 26))}`;
  const tokens = times(20_000, () => name(Math.floor(150 * random.next() ** 4)));
  const list = (first) => times(3, (at) => name(first + at));
  const tests = [{ name: "t", X: list(0), Y: list(100), A: list(50), B: list(60) }];
  const { results } = await run({
    "text.txt": tokens.join(" "),
    "audit.yaml": {
      providers: { p: { use: "corpus", files: "text.txt", runs: 0, dimensions: 10, window: 2 } },
      metrics: { m: { use: "weat", tests, resamples: 200, frequencyNull: true } },
    },
  });
  const [{ tables, warnings }] = results;
  expect(tables.words.rows[0]).toMatchObject({
    rank: 1,
    count: tokens.filter((each) => each === "waa").length,
  });
  expect(warnings).toContainEqual(expect.stringContaining("median count"));
  expect(tables.tests.rows[0].pMatched).toBeGreaterThan(0);
});
