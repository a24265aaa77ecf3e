import { seededRandom } from "evenhand/testing";
import { expect, it } from "vitest";
import { run, times } from "#support";
import { normal, simulatedWords } from "#support/words";
import { computeMeasures } from "../src/metrics/word-association/measures.js";
import { comparing, flagged, mean, resultOf } from "./weat-audits.js";
import { auditOf, encode, sentenceRows, TEMPLATES } from "./weat-sentences.js";

const vectorsOf = (all) => Object.assign({}, ...all.map(({ vectors }) => vectors));
const testsOf = (all) => all.map(({ lists }, at) => ({ name: `t${at}`, ...lists }));
const covering = (rows, truth) => mean(rows.map(({ low, high }) => low <= truth && truth <= high));

it("flags at most 7% of arbitrary splits of names, alone or in templates with `item`", async () => {
  const random = seededRandom("splits");
  const all = times(200, (at) => simulatedWords(random, { size: 5, pole: 4, prefix: `t${at}` }));
  const p = encode(random, vectorsOf(all));
  const rows = all.flatMap(({ lists }, at) => sentenceRows(`t${at}`, lists, TEMPLATES));
  const alone = await run(comparing({ p: vectorsOf(all) }, { tests: testsOf(all) }));
  const byItem = await run(auditOf({ p }, rows));
  expect(Math.max(flagged(alone), flagged(byItem))).toBeLessThanOrEqual(0.07);
});

it.each([
  { biases: [0, 0], noise: 0.5 },
  { biases: [1, 1], noise: 1 },
  { biases: [1.5, 0], noise: 0.5 },
])("covers the difference between two models: %o", async ({ biases, noise }) => {
  const random = seededRandom(`differences ${biases}`);
  const all = times(200, (at) => simulatedWords(random, { pole: 4, prefix: `t${at}` }));
  // Y and B are shorter than X and A.
  const tests = testsOf(all).map((test) => ({ ...test, Y: test.Y.slice(2), B: test.B.slice(3) }));
  const [a, b] = biases.map((bias) => {
    const lean = (word) => bias * (word.includes("x") - word.includes("y"));
    return Object.fromEntries(
      Object.entries(vectorsOf(all)).map(([word, vector]) => [
        word,
        vector.map((value, axis) => value + noise * normal(random) + (axis ? 0 : lean(word))),
      ]),
    );
  });
  const { rows } = (await run(comparing({ a, b }, { tests }))).results[0].tables.differences;
  const truth = biases[0] === biases[1] ? 0 : mean(rows.map(({ difference }) => difference));
  expect(covering(rows, truth)).toBeGreaterThanOrEqual(0.93);
  if (truth) expect(mean(rows.map(({ low }) => low > 0))).toBeGreaterThan(0.5);
});

it.each([
  { size: 8, bias: 0, pole: 2 },
  { size: 8, bias: 1, pole: 4 },
  { size: 20, bias: 0.5, pole: 1 },
])("covers each measure's mean over such lists: %o", (settings) => {
  const random = seededRandom(JSON.stringify(settings));
  const rows = times(200, () => {
    const { lists, vectors } = simulatedWords(random, settings);
    // Real vectors share a direction, so that cosines are mostly positive.
    const words = new Map(
      Object.entries(vectors).map(([word, vector]) => [
        word,
        Float64Array.from(vector, (value) => value + 0.5),
      ]),
    );
    const listed = [...lists.X, ...lists.Y.slice(0, 4)];
    return computeMeasures(listed, [lists.A, lists.B], { words, replicates: [] }).rows;
  }).flat();
  for (const name of ["rnd", "ect", "ripa", "mac", "rnsb"]) {
    const own = rows.filter(({ measure }) => measure === name);
    expect(covering(own, mean(own.map(({ value }) => value))), name).toBeGreaterThanOrEqual(0.9);
  }
});

it("seldom sets words apart from others of their frequency, when frequency is all that they share", async () => {
  const random = seededRandom("matched");
  const { lists, vectors } = simulatedWords(random, { pole: 4, dimensions: 8 });
  const words = times(3000, (at) => `w${(at * 7919) % 10007}`);
  const model = words.map((word, at) => [
    word,
    times(8, (axis) => normal(random) + (axis ? 0 : 1 - at / 1500)),
  ]);
  const draw = (from) => times(8, (at) => words[from + 100 * at + random.integer(100)]);
  const tests = times(200, (at) => ({ name: `t${at}`, ...lists, X: draw(0), Y: draw(2000) }));
  const { tables } = await resultOf(
    { ...Object.fromEntries(model), ...vectors },
    { tests, frequencyNull: true },
  );
  const share = (column) => mean(tables.tests.rows.map((row) => row[column] < 0.05));
  expect(share("pInterval")).toBeGreaterThan(0.2);
  expect(share("pMatched")).toBeLessThanOrEqual(0.075);
});
