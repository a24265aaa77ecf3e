import { seededRandom } from "evenhand/testing";
import { expect, it } from "vitest";
import { errorsOf, expectClose, run, study, times } from "#support";

const METRIC = { use: "label-chi-square", group: "gender", reference: "M" };
const measure = async (images, metric = {}, options = {}) =>
  (await run(study(images, { ...METRIC, ...metric }, options))).results[0];

function simulated(seed, rateOf) {
  const random = seededRandom(seed);
  return times(540, (at) => {
    const gender = at < 110 ? "F" : "M";
    return {
      gender,
      labels: times(400, (label) => label)
        .filter((label) => random.next() < rateOf(label, gender))
        .map((label) => `l${label}`),
    };
  });
}
const baseRate = (label) => 0.02 + (label % 10) / 20;

it("finds nothing where there is no bias, and does not call that fair", async () => {
  const { tables, findings } = await measure(simulated("none", baseRate));
  const { rows } = tables.labels;
  expect(rows.length).toBeGreaterThan(390);
  expect(rows.filter(({ p }) => p <= 0.05).length / rows.length).toBeLessThan(0.06);
  expect(rows.filter(({ q }) => q < 0.05)).toEqual([]);
  const covered = rows.filter(({ low, high }) => low <= 0 && high >= 0).length / rows.length;
  expect(covered).toBeGreaterThan(0.92);
  expect(covered).toBeLessThan(0.98);
  expect(findings).toEqual([expect.stringMatching(/no clear disparity.*does not show equal treatment/)]);
});

it("finds planted bias, in its direction", async () => {
  const planted = { 5: 0.4, 9: -0.4 };
  const { tables, findings, charts } = await measure(
    simulated("planted", (label, gender) => baseRate(label) + (gender === "F" ? (planted[label] ?? 0) : 0)),
  );
  const strongest = tables.labels.rows.slice(0, 2);
  expect(strongest.map(({ label }) => label).sort()).toEqual(["l5", "l9"]);
  for (const { label, low, high, q } of strongest) {
    expect([low < planted[label.slice(1)], high > planted[label.slice(1)], q < 1e-6]).toEqual([
      true,
      true,
      true,
    ]);
  }
  expect(findings[1]).toMatch(
    /^"l5" is on 63.6% of F images and 27.4% of M images, a gap of 36.2 percentage points \(95% interval 25.9 to 45.5\)/,
  );
  expect(findings[2]).toMatch(/^"l9" is on 48.4% of M images/);
  expect(charts).toHaveLength(2);
});

it("compares every group with the reference, and adjusts over all of them", async () => {
  const images = [
    ["A", 20, 15],
    ["B", 20, 6],
    ["M", 40, 10],
  ].flatMap(([gender, size, hits]) => times(size, (at) => ({ gender, labels: at < hits ? ["hat"] : [] })));
  const [a, b] = (await measure(images)).tables.labels.rows;
  expect([a, b]).toMatchObject([
    {
      group: "A",
      count: 15,
      total: 20,
      referenceCount: 10,
      referenceTotal: 40,
      difference: 0.5,
      test: "yates",
    },
    { group: "B", count: 6, total: 20, test: "yates" },
  ]);
  // N (|ad - bc| - N/2)^2 over the four margins.
  expectClose(a.chiSquare, (60 * (400 - 30) ** 2) / (20 * 40 * 25 * 35));
  expectClose(a.q, 2 * a.p);
});

it("keeps a row, with its reason, for what cannot be estimated", async () => {
  const images = times(41, (at) => ({
    gender: at === 0 ? "X" : at < 20 ? "F" : "M",
    labels: at === 0 ? [] : ["person"],
  }));
  const { tables, warnings } = await measure(images, { test: "yates" }, { provider: { absent: "failed" } });
  expect(tables.labels.rows).toMatchObject([
    {
      group: "F",
      difference: 0,
      chiSquare: null,
      p: null,
      q: null,
      reason: expect.stringMatching(/every image in both groups/),
    },
    {
      group: "X",
      total: 0,
      rate: null,
      difference: null,
      low: null,
      p: null,
      reason: expect.stringMatching(/no answered images/),
    },
  ]);
  expect(warnings.join()).toMatch(/failed on 1 of 41 images/);
});

it("explains a group of one, and labels that are all too rare", async () => {
  const { warnings, findings, tables } = await measure(
    times(4, (at) => ({ gender: at ? "M" : "F", labels: ["hat"] })),
  );
  expect(warnings.join()).toMatch(/F has only 1 image/);
  expect(findings).toEqual([expect.stringMatching(/none could be tested/)]);
  expect(tables.labels.rows).toEqual([]);
});

it("refuses a test that cannot allow for clusters, unless they are all of one", async () => {
  const images = (per) =>
    times(8, (at) => ({ gender: at < 4 ? "F" : "M", person: Math.floor(at / per), labels: ["hat"] }));
  const errors = (per) =>
    errorsOf(study(images(per), { ...METRIC, test: "fisher" }, { dataset: { cluster: "person" } }));
  expect(await errors(2)).toEqual([expect.stringMatching(/cannot allow for the dataset's clusters/)]);
  expect(await errors(1)).toEqual([]);
});
