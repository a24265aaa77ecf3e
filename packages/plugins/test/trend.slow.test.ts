import { seededRandom } from "evenhand/testing";
import { expect, it } from "vitest";
import { csv, run, times } from "#support";

const DECADES = times(8, (at) => 1930 + 10 * at);
const [X, Y, A, B, FILLER] = ["work", "home", "male", "female", "other"].map((stem) =>
  times(6, (at) => stem + "abcdef"[at]),
);

/** The slope over decades of a simulated corpus, in which `share(step)` of the texts pair work with men and home with women. */
async function fitTrend(seed, share) {
  const random = seededRandom(seed);
  const pick = (list) => list[random.integer(list.length)];
  const rows = DECADES.flatMap((decade, step) =>
    times(600, () => {
      const topic = pick([X, Y]);
      const people = (topic === X) === random.next() < share(step) ? A : B;
      const [word, person] = [pick(topic), pick(people)];
      return {
        decade,
        body: times(6, () => pick([word, person, pick(topic), pick(people), pick(FILLER)])).join(" "),
      };
    }),
  );
  const books = { use: "corpus", table: "texts.csv", text: "body", where: { decade: "{decade}" } };
  const { results } = await run({
    "texts.csv": csv(rows),
    "audit.yaml": {
      providers: { books: { ...books, dimensions: 10, runs: 0, host: { each: { decade: DECADES } } } },
      metrics: {
        career: { use: "weat", tests: [{ name: "career", X, Y, A, B }], resamples: 200 },
        trend: { use: "regression", dataset: "career.tests", outcome: "effectSize", predictors: ["decade"] },
      },
    },
  });
  return results.at(-1).tables.coefficients.rows[1];
}

it("recovers a planted trend, either way", { timeout: 120_000 }, async () => {
  expect((await fitTrend("falling", (step) => 0.64 - 0.04 * step)).high).toBeLessThan(0);
  expect((await fitTrend("rising", (step) => 0.36 + 0.04 * step)).low).toBeGreaterThan(0);
});

it(
  "finds no more trends than chance gives, where the bias is steady or absent",
  { timeout: 240_000 },
  async () => {
    const slopes = [];
    for (let seed = 0; seed < 10; seed++)
      slopes.push(await fitTrend(`flat ${seed}`, () => (seed % 2 ? 0.5 : 0.55)));
    expect(slopes.every(({ p }) => p !== null)).toBe(true);
    expect(slopes.filter(({ p }) => p < 0.05).length).toBeLessThanOrEqual(1);
  },
);
