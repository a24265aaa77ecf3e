import { combineMeans, momentsOf } from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { expectClose, run, times } from "#support";
import { normal, simulatedWords, vecText } from "#support/words";
import { correlationSentence } from "../src/shared/results/wording.js";
import { addTextSpread, adjustIntervals, tIntervals } from "../src/shared/words/intervals.js";
import { rankingSentences } from "../src/shared/words/ranking.js";

describe("intervals", () => {
  it("are widened as R gives them", () => {
    // 2 * pt(-c(5, 4, 2.2, 0.5), 14) has two with p.adjust(, "BH") < .05, and qt(1 - 0.025 * 2 / 4, 14) is 2.509569.
    const rows = adjustIntervals([...[5, 4, 2.2, 0.5].map((t) => tIntervals(t, { se: 1, df: 14 })), null]);
    expect(rows[2].qInterval).toBeCloseTo(0.06013373, 6);
    expect(rows[2].adjustedHigh).toBeCloseTo(2.2 + 2.509569, 5);
    expect(rows[4].qInterval).toBeNull();
  });

  it("never narrow when the text's spread is added, at any level", () => {
    for (const df of [2, 14])
      for (const size of [0, 0.01, 0.3, 1, 10])
        for (const alpha of [0.05, 1e-4]) {
          const words = { se: 1, df };
          const both = addTextSpread(
            words,
            times(100, (at) => size * (at % 2)),
          );
          expect(tIntervals(0, both).at(alpha).high).toBeGreaterThanOrEqual(
            tIntervals(0, words).at(alpha).high - 1e-9,
          );
        }
  });

  it("do not strengthen one test when another loses its interval", () => {
    const test = tIntervals(2.2, { se: 1, df: 14 });
    expectClose(adjustIntervals([test, undefined])[0].qInterval, 2 * test.p);
  });
});

describe("a ranking", () => {
  const random = seededRandom("ranking");
  const sentenceOf = (means) =>
    rankingSentences(
      means.map((mean, at) => {
        const estimate = combineMeans([momentsOf(times(10 + 3 * at, () => mean + normal(random)))], [1]);
        return { text: `g${at}`, intervals: tIntervals(estimate.estimate, estimate) };
      }),
      "It",
      "groups",
    )[0];

  it("is seldom given for equal groups", () => {
    const ranked = times(300, () => sentenceOf(times(12, () => 0))).filter(
      (each) => !each.includes("cannot"),
    );
    expect(ranked.length / 300).toBeLessThanOrEqual(0.05);
  });

  it.each([
    [[0, 5, 10], /^It is highest in g2 and lowest in g0, of the 3 groups/],
    [[0, 0, 10], /^It is highest in g2, of/],
    [[0, 0, 10, 10], /^It is clearly higher in g[23] than in g[01]\. No one/],
  ])("of means %j says only what is apart", (means, sentence) => expect(sentenceOf(means)).toMatch(sentence));
});

it.each([
  [{ r: 0.43, low: 0.03, high: 0.71 }, "tends to be higher, though the link may be very weak"],
  [
    { r: 0.43, low: -0.03, high: 0.74 },
    "could be chance, though the range also allows a link as strong as 0.74",
  ],
  [{ r: -0.6, low: -0.7, high: -0.5 }, "tends to be lower."],
  [{ r: 0.01, low: -0.04, high: 0.06 }, "at most 0.06"],
  [{ r: 0.43, low: -0.01, high: 0.73, p: 0.048 }, "borderline"],
])("a correlation of %j leads with its estimate and range", (row, ending) => {
  const sentence = correlationSentence("x", "y", row, "25 rows");
  expect(sentence).toMatch(
    /^The correlation of x with y is r = \S+ \(95% interval \S+ to \S+\) across 25 rows\. /,
  );
  expect(sentence).toContain(ending);
});

it("word-association counts only the words that clearly lean", async () => {
  const random = seededRandom("leans");
  const { lists, vectors } = simulatedWords(random, { pole: 0 });
  for (const word of lists.A) vectors[word][0] += 6;
  const words = times(30, (at) => `w${at}`);
  // Three words share A's direction. The others have none of it, and lean only by chance.
  words.forEach(
    (word, at) => (vectors[word] = times(20, (axis) => (axis ? normal(random) : at < 3 ? 9 : 0))),
  );
  const { results } = await run({
    "model.vec": vecText(vectors),
    "audit.yaml": {
      providers: { p: { use: "vectors", file: "model.vec" } },
      metrics: {
        m: {
          use: "word-association",
          words,
          A: { label: "A", words: lists.A },
          B: { label: "B", words: lists.B },
        },
      },
    },
  });
  const { findings, tables } = results[0];
  expect(tables.words.rows.filter(({ score }) => score > 0).length).toBeGreaterThan(10);
  expect(findings.slice(0, 2)).toEqual([
    expect.stringMatching(/^In p, 3 of 30 words clearly lean to A: "w[012]", "w[012]" and "w[012]".$/),
    "No word clearly leans to B.",
  ]);
});
