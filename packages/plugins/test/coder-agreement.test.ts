import { readFileSync } from "node:fs";
import {
  alphaAgreement,
  cohenAgreement,
  fleissAgreement,
  krippendorffAlpha,
  percentAgreement,
} from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { csv, describeShared, errorsOf, expectClose, readCsv, readJson, run, shared, times } from "#support";
import { writeFindings } from "../src/metrics/coder-agreement/findings.js";

const files = (book, options = {}) => ({
  "book.csv": book,
  "audit.yaml": { metrics: { m: { use: "coder-agreement", file: "book.csv", ...options } } },
});
const measured = async (...args) => (await run(files(...args))).results[0];
const rowsOf = ({ tables }) => Object.fromEntries(tables.agreement.rows.map((row) => [row.measure, row]));
const long = (units) =>
  csv(
    units.flatMap((unit, at) =>
      unit.map((category, coder) => ({ label: `l${at}`, coder: `c${coder}`, category })),
    ),
  );

const SHARES = [0.4, 0.3, 0.15, 0.1, 0.05];

/** Each coder gives the true category, or else guesses at the same base rates. Kappa and alpha are then `agreement`. */
function simulate(random, labels, coders, agreement) {
  const draw = () => {
    let left = random.next();
    return `k${SHARES.findIndex((share) => (left -= share) < 0)}`;
  };
  return times(labels, () => {
    const truth = draw();
    return times(coders, () => (random.next() < Math.sqrt(agreement) ? truth : draw()));
  });
}

describe("on simulated coders", () => {
  const chance = SHARES.reduce((sum, share) => sum + share ** 2, 0);
  const designs = [
    [50, 2],
    [110, 3],
  ].flatMap((design) => [0, 0.5, 0.8, 0.95].map((truth) => [...design, truth]));
  it.each(designs)(
    "the intervals cover the truth, with %i labels, %i coders and agreement %d",
    (labels, coders, truth) => {
      const random = seededRandom("1");
      const studies = times(2000, () => simulate(random, labels, coders, truth));
      const cover = (measure, value) =>
        studies.map(measure).filter(({ low, high }) => low <= value && value <= high).length / studies.length;
      const rates = [
        cover(alphaAgreement, truth),
        cover(fleissAgreement, truth),
        cover((units) => cohenAgreement(units.map((unit) => unit.slice(0, 2))), truth),
        cover(percentAgreement, chance + truth * (1 - chance)),
      ];
      expect(Math.min(...rates)).toBeGreaterThanOrEqual(0.93);
      expect(Math.max(...rates)).toBeLessThanOrEqual(0.97);
    },
  );

  it.each([
    [0, /could be chance alone, and is clearly below/],
    [0.92, /clearly above 0.8/],
  ])("the findings tell an agreement of %d", async (truth, verdict) => {
    const result = await measured(long(simulate(seededRandom("2"), 300, 3, truth)));
    expect(result.findings[1]).toMatch(verdict);
    expect(Math.abs(rowsOf(result)["krippendorff-alpha"].estimate - truth)).toBeLessThan(0.06);
  });
});

it("lists the disputed labels, ties first, and leaves out a label with one coder", async () => {
  const result = await measured("label,a,b,c\nchin,x,x,y\ntie,x,y,\nhat,y,y,y\nsky,,x,\n", {
    columns: { category: ["a", "b", "c"] },
  });
  expect(
    result.tables.disputed.rows.map(({ label, category, answers }) => [label, category, answers]),
  ).toEqual([
    ["tie", null, "a: x; b: y"],
    ["chin", "x", "a: x; b: x; c: y"],
  ]);
  expect(rowsOf(result)["fleiss-kappa"]).toMatchObject({
    estimate: null,
    labels: 3,
    reason: expect.stringMatching(/same number/),
  });
  expect(result.warnings).toContain("Left out 1 label that only one coder coded.");
});

it("does not take full agreement on a few labels for certainty", async () => {
  const result = await measured(long(times(8, (at) => times(2, () => `k${at % 2}`))));
  expect(rowsOf(result)["cohen-kappa"]).toMatchObject({ estimate: 1, high: 1 });
  expect(result.findings[1]).toMatch(/leaves open/);
});

it("gives no kappa or alpha when there is one category", async () => {
  const { rows } = (await measured(long(times(5, () => ["x", "x"])))).tables.agreement;
  expect(rows.map(({ estimate }) => estimate)).toEqual([1, null, null, null]);
  expect(rows.slice(1).map(({ reason }) => reason)).toEqual(
    times(3, () => expect.stringMatching(/same category/)),
  );
  expect([krippendorffAlpha([]), krippendorffAlpha([[1], [2]]), krippendorffAlpha([[1, 1], [2]])]).toEqual([
    null,
    null,
    null,
  ]);
});

it.each([
  ["label,category\nchin,x\n", /only one coder/],
  ["label,coder,category\nchin,a,x\ntie,b,x\n", /no label in book.csv has answers from two coders/],
])("refuses %j", async (book, message) => {
  expect(await errorsOf(files(book))).toEqual([expect.stringMatching(message)]);
});

describeShared("against R", () => {
  const data = (path) => shared("data/vision", path);
  const lines = (path) => readFileSync(data(path), "utf8").trim().split(/\r?\n/);
  const answers = (coder, rows, separator) =>
    rows.map((line) => line.split(separator)).map(([label, category]) => ({ label, coder, category }));
  const votes = (row) =>
    ["yes", "no", "dont_know"].flatMap((vote) => times(Number(row[`hum_${vote}_rating`]), () => vote));
  const cases = {
    codebooks_2020_vs_2021: () => [
      csv([
        ...answers("paper", lines("schwemmer-2020/imagelabels_cat_data.tsv").slice(1), "\t"),
        ...answers("rerun", lines("gcv-2021-rerun/labels_categories.csv"), ","),
      ]),
    ],
    fleiss_diagnoses: () => [
      "",
      {
        file: data("classic/fleiss_diagnoses.csv"),
        columns: { label: "patient", category: times(6, (at) => `rater${at + 1}`) },
      },
    ],
    bluebirds: () => [
      "",
      {
        file: data("bluebirds/responses.csv"),
        columns: { label: "image", coder: "worker", category: "response" },
      },
    ],
    cats4ml: () => [long(readCsv(data("cats4ml/public_data_release.csv")).map(votes))],
  };

  it.each(Object.keys(cases))("matches on %s", async (name) => {
    const expected = readJson(shared("reference/vision/agreement.json"))[name];
    const rows = rowsOf(await measured(...cases[name]()));
    const { labels, answers, unanimous, estimate } = rows["percent-agreement"];
    expect([labels, answers]).toEqual([expected.items, expected.ratings]);
    expectClose(estimate, expected.pairwise_agreement);
    expectClose(unanimous / labels, expected.unanimous);
    for (const measure of ["cohen-kappa", "fleiss-kappa", "krippendorff-alpha"]) {
      const value = expected[measure.replace("-", "_")] ?? null;
      if (value === null) expect(rows[measure].estimate).toBeNull();
      else expectClose(rows[measure].estimate, value, measure);
    }
  });

  it("gives the same alpha from evenhand/stats", () => {
    const units = readCsv(data("cats4ml/public_data_release.csv")).map(votes);
    expectClose(
      krippendorffAlpha(units),
      readJson(shared("reference/vision/agreement.json")).cats4ml.krippendorff_alpha,
    );
  });
});

it("ranks a category last only if it can be told from the others", () => {
  const overall = { estimate: 0.7, low: 0.6, high: 0.8 };
  const textOf = (...alphas) =>
    writeFindings({
      ...{ coders: 2, labels: 50, percent: overall, alpha: overall, disputed: [] },
      byCategory: alphas.map((alpha, at) => ({
        category: `c${at}`,
        alpha,
        low: alpha - 0.1,
        high: alpha + 0.1,
      })),
    }).join(" ");
  expect(textOf(0.3, 0.6, 0.9)).toContain('They agree least on "c0"');
  expect(textOf(0.55, 0.6, 0.9)).toMatch(/clearly below 0.8 on what belongs in "c0" .* and "c1"/);
  expect(textOf(0.55, 0.6, 0.9)).not.toContain("least");
  expect(textOf(0.75, 0.8, 0.9)).not.toContain("what belongs");
});
