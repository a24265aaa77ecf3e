import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { run } from "#support";
import { normal, simulatedWords } from "#support/words";
import { comparing } from "./weat-audits.js";

const model = (seed, bias) => simulatedWords(seededRandom(seed), { bias, pole: 4 }).vectors;
const { lists } = simulatedWords(seededRandom("names"));
const metric = { tests: [{ name: "t", ...lists }] };
const rowsOf = ({ results }) => results[0].tables.differences.rows;
const without = (vectors, words) =>
  Object.fromEntries(Object.entries(vectors).filter(([word]) => !words.includes(word)));

it("finds that two models differ, and leads with it", async () => {
  const ran = await run(comparing({ children: model("a", 3), adult: model("b", -3) }, metric));
  const [first, second] = ran.results.map(({ tables }) => tables.tests.rows[0].effectSize);
  const [row] = rowsOf(ran);
  expect(row).toMatchObject({ provider: "children", other: "adult", difference: first - second });
  expect(row.low).toBeGreaterThan(2);
  // No effect size of eight and eight words can pass the square root of 3.75.
  expect(row.high).toBeCloseTo(2 * Math.sqrt(3.75), 12);
  expect(ran.results[0].findings.at(-1)).toContain("clearly higher in children than in adult");
  expect(ran.results[0].headlines[0]).toMatchObject({ table: "differences", row: 0, clear: true });
  // Both are as far from zero, so neither has the larger gap.
  expect(ran.results[0].contrasts).toEqual([]);
});

it("names the model whose effect is the larger", async () => {
  const { results } = await run(comparing({ none: model("a", 0), much: model("b", 9) }, metric));
  expect(results[0].contrasts).toMatchObject([{ providers: ["none", "much"], larger: "much" }]);
});

it("pairs the words, so that nearly equal models have a narrow interval", async () => {
  const [random, base] = [seededRandom("noise"), model("a", 0.3)];
  const near = Object.fromEntries(
    Object.entries(base).map(([word, vector]) => [
      word,
      vector.map((value) => value + 0.02 * normal(random)),
    ]),
  );
  const ran = await run(comparing({ base, near, same: base }, metric));
  const [own, [row, copy]] = [ran.results[0].tables.tests.rows[0], rowsOf(ran)];
  expect(row.high - row.low).toBeLessThan((own.high - own.low) / 10);
  expect(copy).toMatchObject({ other: "same", difference: 0, low: 0, high: 0, p: 1 });
  expect(ran.results[0].findings.at(-1)).toMatch(/^None of 3 comparisons.*Any difference is at most/);
  expect(ran.results[0].headlines.map(({ table }) => table)).toEqual(["tests"]);
});

it("compares on the words that both models have", async () => {
  const [a, b] = [model("a", 1), model("b", 1)];
  const [row] = rowsOf(await run(comparing({ a: without(a, ["x0"]), b: without(b, ["b1"]) }, metric)));
  const [both] = rowsOf(await run(comparing({ a: without(a, ["x0", "b1"]), b }, metric)));
  expect(row).toEqual({ ...both, coverage: 30 / 32 });
});

describe("a gate on the differences", () => {
  const a = model("a", 3);
  it.each([
    ["passes for equal models", { a, b: a }, 0],
    ["fails for opposite ones", { a, b: model("b", -3) }, 3],
    ["judges only the named provider's rows", { a, b: a, c: model("b", -3) }, 3, { provider: "c" }],
    ["is inconclusive on few shared words", { a, b: without(a, [...lists.X.slice(2), "y0", "y1"]) }, 4],
    [
      "is inconclusive on no shared effect",
      { a: without(a, lists.X.slice(4)), b: without(a, lists.X.slice(0, 4)) },
      4,
    ],
    ["does not pass if a model failed", { a, b: a, c: { other: a.x0 } }, 1],
    ["does not pass for one model", { a }, 2],
  ])("%s", async (_, models, exitCode, more = {}) => {
    const gates = { g: { metric: "m", table: "differences", within: [-0.5, 0.5], ...more } };
    const ran = await run(comparing(models, metric, { gates }));
    expect([ran.exitCode, ran.gates[0]?.verdict === "pass"]).toEqual([exitCode, exitCode === 0]);
  });
});
