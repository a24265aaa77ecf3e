import { benjaminiHochberg } from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { times } from "#support";
import { simulatedWords } from "#support/words";
import { mean, resultOf } from "./weat-audits.js";

/** The rows of many independent tests on simulated words. */
async function simulate(count, settings) {
  const random = seededRandom(JSON.stringify(settings));
  const all = times(count, (at) => simulatedWords(random, { ...settings, prefix: `t${at}` }));
  const vectors = Object.assign({}, ...all.map((each) => each.vectors));
  return (await resultOf(vectors, { tests: all.map(({ lists }, at) => ({ name: `t${at}`, ...lists })) }))
    .tables.tests.rows;
}

describe("on simulated vectors", () => {
  it("finds nothing where there is no bias", async () => {
    const rows = await simulate(400, { bias: 0, pole: 8 });
    expect(mean(rows.map(({ p }) => p <= 0.05))).toBeLessThan(0.075);
    expect(mean(rows.map(({ low, high }) => low < 0 && high > 0))).toBeGreaterThan(0.93);
    expect(rows.map(({ q }) => q)).toEqual(benjaminiHochberg(rows.map(({ p }) => p)));
  });

  it.each([
    { bias: 0.7, pole: 8 },
    { bias: 2, pole: 8 },
    { bias: 1, pole: 2 },
    { bias: 1, pole: 8, size: 4 },
  ])("covers a planted effect: %o", async (settings) => {
    const rows = await simulate(400, settings);
    const expected = mean(rows.map(({ effectSize }) => effectSize));
    expect(expected).toBeGreaterThan(1);
    expect(mean(rows.map(({ low, high }) => low < expected && expected < high))).toBeGreaterThan(0.9);
  });
});
