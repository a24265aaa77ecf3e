import { exactRatio } from "evenhand/stats";
import { describe, expect, it } from "vitest";
import { countStudy, csv, expectClose, run, times } from "#support";
import R from "../../core/test/stats-robust.reference.json";

const simulated = R.data.group.map((_, row) =>
  Object.fromEntries(Object.entries(R.data).map(([name, values]) => [name, values[row]])),
);

async function counts(rows, options = {}, { cluster, gates } = {}) {
  const files = countStudy(rows, { group: "group", reference: "a", ...options });
  const audit = files["audit.yaml"];
  if (cluster) Object.values(audit.datasets)[0].cluster = cluster;
  if (gates)
    audit.gates = { g: { metric: Object.keys(audit.metrics)[0], table: "ratios", within: [0.8, 1.25] } };
  // A gate does not pass on a system that gives every image the same answer, so an uncoded label varies.
  if (gates) files["labels.csv"] += rows.map((_, at) => `\n"i${at}","uncoded ${at % 3}"`).join("");
  const outcome = await run(files);
  const [result] = outcome.results;
  expect(result.error).toBeUndefined();
  return { ...result, ratios: result.tables.ratios.rows, verdict: outcome.gates[0]?.verdict };
}

async function regression(rows, options, { cluster } = {}) {
  const { results } = await run({
    "d.csv": csv(rows),
    "audit.yaml": {
      datasets: { d: { file: "d.csv", ...(cluster && { cluster }) } },
      metrics: { m: { use: "regression", outcome: "y", predictors: ["group"], ...options } },
    },
  });
  expect(results[0].error).toBeUndefined();
  return results[0];
}

const group = (name, size, y, more = () => ({})) =>
  times(size, (at) => ({ group: name, y: y(at), ...more(at) }));

describe.each(["over", "under", "score"])("the errors of the simulated outcome %s", (outcome) => {
  it.each(["rows", "clusters"])("match clubSandwich's, by %s", async (unit) => {
    const rows = simulated.map((row) => ({ ...row, y: row[outcome] }));
    const dataset = unit === "clusters" ? { cluster: "person" } : {};
    const { tables, methods } =
      outcome === "score"
        ? await regression(rows, { predictors: ["group", "site", "year"] }, dataset)
        : await counts(rows, { controls: ["site", "year"] }, dataset);
    expect(tables.coefficients.rows).toHaveLength(6);
    tables.coefficients.rows.forEach((row, at) => {
      for (const [column, values] of Object.entries(R.models[outcome][unit]))
        expectClose(row[column], values[at], `${row.term} ${column}`);
      if (unit === "rows") expectClose(row.se, R.models[outcome].hc2[at], row.term);
    });
    expect(methods).toContain(unit === "rows" ? "HC2" : "CR2");
    expect(methods).not.toMatch(/conservative|we coded/);
  });
});

it.each(R.exact)("the exact ratio matches poisson.test for $given", ({ given, interval, p }) => {
  const found = exactRatio(...given);
  expectClose(found.low, interval[0]);
  if (interval[1] === null) expect(found.high).toBe(Infinity);
  else expectClose(found.high, interval[1]);
  expectClose(found.p, p, "p");
});

describe("a group with no label of a category", () => {
  it.each(["robust", "model"])("fails a gate against many, with %s errors", async (errors) => {
    const { ratios, verdict, findings } = await counts(
      [...group("a", 80, () => 3), ...group("b", 60, () => 0)],
      { errors },
      { gates: true },
    );
    expect(ratios).toMatchObject([{ ratio: 0, low: 0, model: "exact", reason: null }]);
    // Three labels that always come together count once: 0 of 60 against 80 of 80.
    expectClose(ratios[0].high, ((0.025 ** (-1 / 80) - 1) * 80) / 60);
    expect([verdict, ratios[0].q < 1e-10]).toEqual(["fail", true]);
    expect(findings.join()).toMatch(
      /gives b images fewer "c" labels than a images: none against 3.0 per image, or at most 0.06\d times/,
    );
  });

  it("gives a lower bound alone when it is the reference, and nothing against another such group", async () => {
    const { ratios, findings } = await counts([
      ...group("a", 50, () => 0),
      ...group("b", 50, (at) => at % 3),
      ...group("c", 50, () => 0),
    ]);
    expect(ratios).toMatchObject([
      { ratio: null, high: null, model: "exact", reason: expect.stringContaining("only a lower bound") },
      { ratio: null, low: null, high: null, p: null, q: null, model: "not_estimable" },
    ]);
    expect([ratios[0].low > 5, ratios[0].q < 1e-6]).toEqual([true, true]);
    expect(findings.join()).toMatch(
      /more "c" labels than a images: 0.98 per image against none, or at least/,
    );
  });

  it("leaves a third group its ratio, and the paper's q", async () => {
    const two = [...group("a", 50, (at) => at % 4), ...group("b", 50, (at) => at % 5)];
    const { ratios } = await counts([...two, ...group("c", 50, () => 0)], { errors: "model" });
    const [alone] = (await counts(two, { errors: "model" })).ratios;
    for (const column of ["ratio", "low", "q"]) expectClose(ratios[0][column], alone[column]);
    expect([ratios[1].ratio, ratios[1].q < 1e-6]).toEqual([0, true]);
  });

  it("is no finding when the many are on a few images, or on a few people", async () => {
    const bursts = await counts([...group("a", 100, (at) => (at < 2 ? 30 : 0)), ...group("b", 100, () => 0)]);
    expect(bursts.ratios[0].p).toBeCloseTo(0.5, 6);
    const people = [
      ...group(
        "a",
        400,
        (at) => Number(at < 20),
        (at) => ({ person: `a${at}` }),
      ),
      ...group(
        "b",
        500,
        () => 0,
        (at) => ({ person: `b${at % 25}` }),
      ),
    ];
    expect((await counts(people)).ratios[0].p).toBeLessThan(1e-6);
    expect((await counts(people, {}, { cluster: "person" })).ratios[0].p).toBeGreaterThan(0.5);
  });

  it("is no finding when a control accounts for it", async () => {
    const rows = (shared) => [
      ...group(
        "a",
        100,
        (at) => Number(at < 50),
        (at) => ({ site: at < 50 ? "x" : "y" }),
      ),
      ...group(
        "b",
        100,
        () => 0,
        (at) => ({ site: at < shared ? "x" : "y" }),
      ),
    ];
    expect((await counts(rows(1), { controls: ["site"] })).ratios[0].p).toBeGreaterThan(0.5);
    expect((await counts(rows(0), { controls: ["site"] })).ratios).toMatchObject([
      { p: null, reason: expect.stringContaining("controls alone") },
    ]);
  });
});

describe("robust errors do not trust", () => {
  it("one label in a small group", async () => {
    const { ratios } = await counts([
      ...group("a", 2000, (at) => Number(at < 10)),
      ...group("b", 20, (at) => Number(at < 1)),
    ]);
    expect(ratios).toMatchObject([{ ratio: expect.closeTo(10), test: "exact" }]);
    expectClose(ratios[0].p, 2 * (1 - (100 / 101) ** 11));
  });

  it("a small group whose counts happen to be alike", async () => {
    const rows = [...group("a", 1000, (at) => Number(at % 10 > 0)), ...group("b", 20, () => 1)];
    expect((await counts(rows)).ratios[0].p).toBeGreaterThan(0.1);
    expect((await regression(rows)).tables.coefficients.rows[1].p).toBeGreaterThan(0.1);
    const large = await counts([...rows, ...group("b", 400, () => 1)]);
    expect(large.ratios[0].p).toBeLessThan(1e-6);
  });

  it.each([
    [4, "inconclusive"],
    [200, "pass"],
  ])("two groups of %i with one count throughout to be exactly equal", async (size, expected) => {
    const { ratios, verdict, tables } = await counts(
      [...group("a", size, () => 2), ...group("b", size, () => 2)],
      {},
      { gates: true },
    );
    expect([verdict, ratios[0].high > 1.005, tables.predicted.rows[0].high > 2.005]).toEqual([
      expected,
      true,
      true,
    ]);
  });

  it("a level with one row, or with one cluster", async () => {
    const many = group(
      "a",
      60,
      (at) => at % 7,
      (at) => ({ person: at % 20 }),
    );
    const single = [...many, { group: "b", y: 5, person: 99 }];
    const [robust, model] = await Promise.all(
      ["robust", "model"].map(
        async (errors) => (await regression(single, { errors })).tables.coefficients.rows[1],
      ),
    );
    expectClose(robust.se, model.se);
    const { tables } = await regression(
      [
        ...many,
        ...group(
          "b",
          9,
          (at) => at,
          () => ({ person: 99 }),
        ),
      ],
      {},
      { cluster: "person" },
    );
    expect(tables.coefficients.rows[1]).toMatchObject({
      p: null,
      reason: expect.stringContaining("single cluster"),
    });
  });
});
