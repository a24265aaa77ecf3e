import { describe, expect, it } from "vitest";
import { csv, errorsOf, run, times } from "#support";
import { placeLabels } from "../src/shared/charts/point-labels.js";

const files = (rows, metric, more = {}) => ({
  "d.csv": csv(rows),
  "audit.yaml": { datasets: { d: { file: "d.csv" } }, metrics: { m: metric } },
  ...more,
});
const resultOf = async (...args) => (await run(files(...args))).results[0];

describe.each([
  { use: "regression", outcome: "y", predictors: ["group"] },
  { use: "group-difference", value: "y", group: "group", reference: "a" },
])("the sentence of $use", (metric) => {
  it.each([
    [20, 0, /by 0.00 \(95% interval -1.\d\d to 1.\d\d\). That could be chance/],
    [1000, 0, /by 0.00 \(95% interval -0.18 to 0.18\). Any real difference is at most 0.18\.$/],
    [1000, -1, /by -1.00 \(95% interval -1.18 to -0.82\). It is clearly lower/],
  ])("leads with the estimate, for %i cases and a gap of %d", async (size, gap, sentence) => {
    const rows = times(size, (at) => ({ group: at % 2 ? "b" : "a", y: (at % 5) + (at % 2) * gap }));
    const audit = { datasets: { d: { file: "d.csv", noun: "case" } }, metrics: { m: metric } };
    const { findings } = await resultOf(rows, metric, { "audit.yaml": audit });
    expect(findings).toContainEqual(expect.stringMatching(sentence));
    expect(findings[0]).toContain(" cases");
    expect(findings.join().includes("an association")).toBe(gap !== 0);
  });
});

describe("correlation", () => {
  const rows = [1, 2, 3, 4, 5, 6].map((x) => ({ key: `k${x}`, x, y: x + (x % 2) * 1.5, same: 1 }));
  const joined = { use: "correlation", x: "x", y: { table: "other.csv", column: "y" }, key: "key" };

  it("matches rows by key, reports the rest, and claims no cause", async () => {
    const other = csv([...rows.slice(1).reverse(), { ...rows[0], key: "stray" }]);
    const { tables, warnings, findings } = await resultOf(rows, joined, { "other.csv": other });
    const direct = await resultOf(rows.slice(1), { use: "correlation", x: "x", y: "y" });
    expect(tables.correlation.rows[0].r).toBeCloseTo(direct.tables.correlation.rows[0].r, 12);
    expect(warnings).toEqual([expect.stringContaining("k1 and stray")]);
    expect(findings).toEqual([
      expect.stringMatching(/95% interval .* across 5 rows/),
      expect.stringContaining("does not show that one causes"),
    ]);
  });

  it.each([
    { use: "correlation", x: "x", y: "y" },
    { use: "regression", outcome: "y", predictors: ["x"] },
    { use: "group-difference", value: "y", group: "key" },
  ])("warns of a code for missing, and of a split by provider, in $use", async (metric) => {
    const coded = [...rows, { ...rows[0], y: -999 }].flatMap((row) =>
      ["a", "b"].map((provider) => ({ ...row, provider })),
    );
    expect((await resultOf(coded, metric)).warnings).toEqual(
      expect.arrayContaining([
        expect.stringContaining("the value -999"),
        expect.stringContaining("analysed apart"),
      ]),
    );
  });

  it("refuses a key that repeats on both sides", async () => {
    const twice = [...rows, ...rows];
    expect(await errorsOf(files(twice, joined, { "other.csv": csv(twice) }))).toEqual([
      expect.stringContaining('several rows for "k1"'),
    ]);
  });

  it("warns when rows share a value through the key", async () => {
    expect((await resultOf(rows, joined, { "other.csv": csv([...rows, ...rows]) })).warnings).toEqual([
      expect.stringContaining("not independent"),
    ]);
  });

  it.each([
    [{ use: "correlation", x: "x", y: "same" }, "correlation", "r"],
    [{ use: "correlation", x: "x", y: "y", controls: ["x"] }, "correlation", "r"],
    [{ use: "regression", outcome: "y", predictors: ["x", "same"] }, "coefficients", "estimate"],
    [{ use: "group-difference", value: "y", group: "key" }, "differences", "p"],
  ])("gives null and a reason for %j", async (metric, table, column) => {
    expect((await resultOf(rows, metric)).tables[table].rows.at(-1)).toMatchObject({
      [column]: null,
      reason: expect.any(String),
    });
  });
});

it("keeps the labels of crowded points apart", () => {
  const spots = times(10, (at) => ({ x: 200 + at, y: 200 - at, radius: 4, text: "Portuguese" }));
  const places = placeLabels(spots, 520, 380);
  const clashes = places.filter((a) =>
    places.some((b) => a !== b && Math.abs(a.x - b.x) < 50 && Math.abs(a.y - b.y) < 10),
  );
  expect([places.length, clashes]).toEqual([10, []]);
});
