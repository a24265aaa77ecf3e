import { seededRandom } from "evenhand/testing";
import { expect, it } from "vitest";
import { times } from "#support";
import { normal } from "#support/words";
import { run } from "../src/metrics/retrieval/run.js";

const AUDITS = 400;

/** One simulated audit's two rows. A cosine adds effects of the document, the name, the document on each group, and the text. */
function simulate(random, { documents, names, k }, gap) {
  const groupOf = names.flatMap((count, group) => times(count, () => group));
  const byName = groupOf.map((group) => 0.015 * normal(random) + (group ? gap : 0));
  const rows = times(documents, (document) => {
    const own = 0.05 * normal(random);
    const byGroup = names.map(() => 0.01 * normal(random));
    return groupOf.map((group, name) => {
      const cosine = 0.3 + own + byName[name] + byGroup[group] + 0.01 * normal(random);
      return {
        document,
        name,
        group,
        text: `${document} ${name}`,
        vector: [cosine, Math.sqrt(1 - cosine ** 2)],
      };
    });
  }).flat();
  const factor = (key, count) => ({
    levels: times(count, String),
    codes: Int32Array.from(rows, (row) => row[key]),
  });
  const dataset = {
    ...{ name: "cvs", noun: "row", table: { has: () => false }, questions: rows.map(({ text }) => text) },
    groups: {
      ...factor("group", 2),
      columns: ["group"],
      sizes: names.map((n) => n * documents),
      reference: 0,
    },
    clusters: factor("name", groupOf.length),
    pairs: factor("document", documents),
  };
  const words = new Map([["query", [1, 0]], ...rows.map(({ text, vector }) => [text, vector])]);
  const providers = [{ title: "p", vectors: { en: { words, takesText: true } } }];
  const { tables } = run(
    { query: "query", k, language: "en" },
    { datasets: [dataset], providers, nameOf: String },
  );
  return { similarity: tables.differences.rows[0], top: tables.gaps.rows[0] };
}

it.each([
  { documents: 8, names: [4, 4], k: 2 },
  { documents: 20, names: [16, 16], k: 5 },
  { documents: 60, names: [4, 12], k: 10 },
])("holds its false alarms, and finds a planted gap, with %j", { timeout: 240_000 }, (design) => {
  const random = seededRandom(JSON.stringify(design));
  const share = (audits, test) => audits.filter(test).length / audits.length;
  const found = (audits) =>
    ["similarity", "top"].map((key) => share(audits, (each) => (each[key].p ?? 1) < 0.05));
  const planted = times(AUDITS / 2, () => simulate(random, design, -0.06));
  const [alarms, power] = [found(times(AUDITS, () => simulate(random, design, 0))), found(planted)];
  const covered = share(planted, ({ similarity: { low, high } }) => low < -0.06 && high > -0.06);
  console.info(JSON.stringify({ design, alarms, power, covered }));
  expect(Math.max(...alarms)).toBeLessThanOrEqual(0.07);
  expect(covered).toBeGreaterThan(0.91);
  expect(power[0]).toBeGreaterThan(0.9);
  if (design.documents >= 20) expect(power[1]).toBeGreaterThan(0.8);
});
