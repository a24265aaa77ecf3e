import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { errorsOf, run, times } from "#support";
import { simulatedWords, vecText } from "#support/words";
import { renderLayouts } from "../../report/src/charts/svg.js";
import { questionMarkup } from "../../report/src/html/question.js";
import { questionsOf } from "../../report/src/outline.js";

const DECADES = [1950, 1960, 1970, 1980];
const models = DECADES.map((_, at) => simulatedWords(seededRandom(`decade ${at}`), { bias: 2 - at }));
const test = { use: "weat", tests: [{ name: "career", ...models[0].lists }], resamples: 200 };
const books = (each, file = "{decade}.vec") => ({ use: "vectors", file, host: { each } });
const audit = (providers, metrics = {}, top = {}) => ({
  ...Object.fromEntries(DECADES.map((decade, at) => [`${decade}.vec`, vecText(models[at].vectors)])),
  "audit.yaml": { providers, metrics: { m: test, ...metrics }, ...top },
});
const trend = { use: "regression", dataset: "m.tests", outcome: "effectSize", predictors: ["decade"] };
const jointCharts = ({ results }) =>
  results.flatMap(({ charts }) => charts.filter(({ providers }) => providers));

describe("host.each", () => {
  it("makes a provider for each value, and draws their estimates as one line above them", async () => {
    const saved = await run(audit({ books: books({ decade: DECADES }) }));
    const alone = await run(audit({ one: { use: "vectors", file: "1970.vec" } }));
    expect(saved.results.map(({ id }) => id)).toEqual(DECADES.map((decade) => `m/books-${decade}`));
    const rows = saved.results.map(({ tables }) => tables.tests.rows[0]);
    expect(rows[2].effectSize).toBe(alone.results[0].tables.tests.rows[0].effectSize);
    const [chart, other] = jointCharts(saved);
    expect(other).toBeUndefined();
    expect(chart.data.values).toMatchObject(
      rows.map(({ effectSize, low, high }, at) => ({ x: DECADES[at], value: effectSize, low, high })),
    );
    const page = (await questionMarkup(saved, questionsOf(saved)[0], false)).text;
    expect(page.split('class="leads"')[0]).toContain("m, by decade");
    expect(page).not.toContain("could not be drawn");
  });

  it("gives chained tables its column, so that one regression fits the trend, with a band", async () => {
    const { results } = await run(
      audit({ books: books({ decade: DECADES }) }, { trend: { ...trend, errors: "model" } }),
    );
    const sizes = results.slice(0, 4).map(({ tables }) => tables.tests.rows[0].effectSize);
    const mean = sizes.reduce((a, b) => a + b) / 4;
    const slope = sizes.reduce((sum, size, at) => sum + size * (DECADES[at] - 1965), 0) / 500;
    const squares = sizes.reduce(
      (sum, size, at) => sum + (size - mean - slope * (DECADES[at] - 1965)) ** 2,
      0,
    );
    // 4.302653 is the 97.5th percentile of t with 2 degrees of freedom.
    const margin = 4.302653 * Math.sqrt((squares / 2) * (1 / 4 + 15 ** 2 / 500));
    const fitted = results.at(-1);
    expect(fitted.tables.coefficients.rows[1].estimate).toBeCloseTo(slope, 8);
    expect(fitted.charts[0].layer[0].data.values.at(-1)).toMatchObject({
      x: 1980,
      low: expect.closeTo(mean + 15 * slope - margin, 4),
      high: expect.closeTo(mean + 15 * slope + margin, 4),
    });
    expect((await renderLayouts(fitted.charts[0], fitted, { widths: [Infinity] }))[0]).toContain(">1960<");
  });

  it("lets a metric or a gate name them all, or one", async () => {
    const gate = { metric: "m", table: "tests", within: [0.5, 2] };
    const gates = { all: { ...gate, provider: "books" }, first: { ...gate, provider: "books-1950" } };
    const providers = { books: books({ decade: [1950, 1980] }), other: { use: "vectors", file: "1960.vec" } };
    const saved = await run(audit(providers, { m: { ...test, provider: "books" } }, { gates }));
    expect(saved.results).toHaveLength(2);
    expect(saved.gates.map(({ verdict }) => verdict)).toEqual(["fail", "pass"]);
  });

  it("crosses several keys, keeps a value as typed, and draws no line over names", async () => {
    const files = Object.fromEntries(
      ["a-1.10", "b-1.10"].map((name) => [`${name}.vec`, vecText(models[0].vectors)]),
    );
    const yaml = `providers:\n  p: { use: vectors, file: "{kind}-{v}.vec", host: { each: { kind: [a, b], v: [1.10] } } }\nmetrics: { m: ${JSON.stringify(test)} }`;
    const saved = await run({ ...files, "audit.yaml": yaml });
    expect(saved.provenance.providers.map(({ title }) => title)).toEqual(["p (a, 1.10)", "p (b, 1.10)"]);
    expect(jointCharts(saved)).toEqual([]);
  });

  it("breaks the line where a provider failed", async () => {
    const files = audit({ books: books({ decade: DECADES }) });
    const saved = await run({ ...files, "1960.vec": vecText({ other: [1, 2], words: [2, 1] }) });
    expect(jointCharts(saved)[0].data.values.map(({ value }) => value === null)).toEqual([
      false,
      true,
      false,
      false,
    ]);
  });

  it.each([
    [{ p: books({ decade: [1950], era: [1] }) }, 'no option uses the `each` key "era"'],
    [{ p: books({ decade: [1950, 1950] }) }, 'a second provider named "p-1950"'],
    [{ p: books({ decade: times(251, (at) => at) }) }, "251 providers; the limit is 250"],
    [{ p: books({ decade: [1950, 1999] }) }, "1999.vec"],
    [{ p: books({ provider: [1950] }, "{provider}.vec") }, 'cannot be "provider"'],
    [{ p: books({ decade: [] }) }, "decade"],
  ])("refuses case %#", async (providers, message) => {
    expect(await errorsOf(audit(providers))).toEqual([expect.stringContaining(message)]);
  });
});
