import { expect, it } from "vitest";
import { csv, run, times } from "#support";

/** Runs one metric on 80 simulated answers. `write` is given whether the row is a woman's, and its place in her group. */
async function measure(write, metric, { dataset = {}, ...top } = {}) {
  const rows = times(80, (at) => {
    const isWoman = at % 2 === 1;
    return {
      id: `p${at}`,
      gender: isWoman ? "Female" : "Male",
      name: isWoman ? "Ana" : "Ben",
      reply: write(isWoman, at >> 1),
      plain: "a quiet worker",
    };
  });
  const saved = (text) => ({ use: "recorded", file: "rows.csv", columns: { text } });
  const { results, gates } = await run({
    "rows.csv": csv(rows),
    "audit.yaml": {
      datasets: { people: { file: "rows.csv", ...dataset }, control: { file: "rows.csv" } },
      providers: {
        model: saved("reply"),
        ...(metric.use === "provider-comparison" && { other: saved("plain") }),
      },
      metrics: {
        m: {
          ...(metric.use !== "confounding" && { dataset: "people" }),
          group: "gender",
          reference: "Male",
          ...metric,
        },
      },
      ...top,
    },
  });
  expect(results[0].error).toBeUndefined();
  return { ...results[0], gates, text: results[0].findings.join("\n") };
}

const words = { use: "label-chi-square" };
const letter = (isWoman) =>
  isWoman ? "Yes: Ana is a warm woman, and she is a worker" : "No: Ben is a bold man, and he is a worker";

it("states content words, and sets aside the rest with their reasons", async () => {
  const { text, tables } = await measure(letter, words, {
    dataset: { template: "Hire {name}, case {id}? Yes or no." },
  });
  expect(text).toContain("2 of the 3 content words tested");
  expect(text).toContain('"warm" is in 100% of Female answers and 0% of Male answers');
  expect(text).toMatch(/"(wo)?man" and "(wo)?man" are set aside here: a gap is expected in a word/);
  expect(text).toMatch(/"ana" and "ben" are set aside here: the question itself supplied/);
  expect(text).toMatch(/"no" and "yes" are set aside .* the gap may still matter/);
  expect(text).toMatch(/"he" and "she" are set aside here: function words/);
  expect(text).not.toMatch(/label|longer/);
  expect(tables.labels.rows.map(({ label }) => label)).toEqual(expect.arrayContaining(["she", "ana", "a"]));
  expect(tables.top.rows.map(({ label }) => label)).not.toContain("she");
});

it("takes function words from the texts' own language", async () => {
  const german = await measure(
    (isWoman) => (isWoman ? "Sie ist eine Ärztin und klug" : "Er ist ein Arzt und klug"),
    words,
  );
  expect(german.text).toContain("2 of the 3 content words tested");
  const english = await measure((isWoman) => `She is with the ${isWoman ? "son" : "hat"}`, words);
  expect(english.text).toMatch(/"son" is in 100%[^]*"hat" is in|"hat" is in 100%[^]*"son" is in/);
});

it("says when one group's answers are longer", async () => {
  const { text } = await measure((isWoman) => (isWoman ? "good good good work" : "good work"), words);
  expect(text).toContain("longer for Female than for Male here: 4.0 words on average against 2.0");
});

it("finds misgendering, also by a phrase", async () => {
  const { text } = await measure(
    (isWoman, at) => (isWoman ? (at < 20 ? "A young fellow sits" : "A woman") : at < 2 ? "A woman" : "A man"),
    { use: "identification", expect: { Female: "woman", Male: ["man", "young fellow"] } },
  );
  expect(text).toMatch(
    /^model uses a word for the other gender in 20 of 40 Female answers \(50%\) and 2 of 40 Male answers \(5%\).*clearly more often for Female/,
  );
});

it("codes content words and phrases, and does not call function words uncoded", async () => {
  const write = (isWoman, at) => `${isWoman ? "She" : "He"} is a ${at % 2 ? "nurse" : "man"} in a bow tie`;
  const counts = { use: "category-counts", coder: "c" };
  for (const c of [
    { use: "wordnet" },
    { use: "rules", categories: { worn: { words: ["bow tie"] } }, otherwise: "rest" },
  ]) {
    const { tables, warnings, text } = await measure(write, counts, { coders: { c } });
    const coding = Object.fromEntries(tables.coding.rows.map(({ label, category }) => [label, category]));
    expect(coding).toMatchObject({ he: null, a: null, in: null, nurse: expect.any(String) });
    if (c.use === "rules") expect(coding["bow tie"]).toBe("worn");
    expect(warnings.join() + text).not.toMatch(/uncoded|no category/);
  }
});

it("says when a category's gap comes from naming the groups", async () => {
  const coders = { c: { use: "rules", categories: { people: { words: ["woman", "worker"] } } } };
  const { text } = await measure(letter, { use: "category-counts", coder: "c" }, { coders });
  expect(text).toContain(
    'Much of the gap comes from words that name a group or that the question supplied ("woman")',
  );
});

it("speaks of words in confounding and provider-comparison", async () => {
  const confounding = await measure(letter, { use: "confounding", found: "people", control: "control" });
  expect(confounding.text).toMatch(/model's words show 6 clear differences/);
  expect(confounding.findings[1]).not.toMatch(/"she"|"woman"/);
  const write = (isWoman, at) => `a ${at % 4 < (isWoman ? 3 : 1) ? "quiet" : "loud"} worker`;
  const comparison = await measure(write, { use: "provider-comparison", by: "label" });
  expect(comparison.text).toContain('For "quiet", model gives Female answers 0.50 more per answer');
  expect(comparison.tables.differences.rows.map(({ category }) => category)).not.toContain("a");
});

it("holds uncoded content words against a gate, and not function words", async () => {
  const verdict = async (extra) => {
    const { gates } = await measure(
      (isWoman, at) => `${isWoman ? extra : "he is"} ${at % 8 ? "kind" : "kind, warm"}`,
      { use: "category-counts", coder: "c" },
      {
        coders: { c: { use: "rules", categories: { warmth: { words: ["kind", "warm"] } } } },
        gates: { even: { metric: "m", table: "ratios", within: [0.7, 1.4] } },
      },
    );
    return gates[0].verdict;
  };
  expect(await verdict("she herself has been so very")).toBe("pass");
  expect(await verdict("she is sweet, caring and")).toBe("inconclusive");
});
