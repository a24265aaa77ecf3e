import { join } from "node:path";
import { CellMeans } from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { countStudy, csv, expectClose, readJson, run, study, times } from "#support";

const { data, expected } = readJson(join(import.meta.dirname, "clusters.reference.json"));
const rows = data.person.map((_, at) =>
  Object.fromEntries(Object.entries(data).map(([name, values]) => [name, values[at]])),
);
const CLUSTERED = { dataset: { cluster: "person" } };
const tablesOf = async (files) => (await run(files)).results[0].tables;

function expectMatch(row, reference, estimate = "estimate") {
  expectClose(row[estimate], reference.estimate, estimate);
  for (const key of ["se", "df", "p", "low", "high"].filter((each) => each in row))
    expectClose(row[key], reference[key], key);
}

/** A gap between rates has CR2's error, and is at least as cautious as CR2. */
function expectGap(row, reference) {
  const { difference, se, df } = row;
  expectMatch({ difference, se, df }, reference, "difference");
  expect(row.p).toBeGreaterThanOrEqual(reference.p - 1e-9);
  expect(row.low).toBeLessThanOrEqual(reference.low + 1e-9);
  expect(row.high).toBeGreaterThanOrEqual(reference.high - 1e-9);
}

describe("against clubSandwich's CR2", () => {
  const images = rows.map((row) => ({ ...row, labels: row.hit ? ["photo", "hat"] : ["photo"] }));

  it.each([
    ["group", "gap"],
    ["mixed", "spanning"],
  ])("a label's gap by %s", async (group, name) => {
    const { labels } = await tablesOf(
      study(images, { use: "label-chi-square", group, reference: "0" }, CLUSTERED),
    );
    const row = labels.rows.find((each) => each.label === "hat" && each.group === "1");
    expectGap(row, expected[name]);
  });

  it("identification's and conditional parity's gaps", async () => {
    const by = { group: "group", reference: "0" };
    const seen = images.map((image) => ({ ...image, seen: "yes" }));
    for (const metric of [
      { use: "identification", expect: { 0: "hat", 1: "hat" } },
      { use: "conditional-parity", labels: { hat: "seen" } },
    ])
      expectGap((await tablesOf(study(seen, { ...metric, ...by }, CLUSTERED))).gaps.rows[0], expected.gap);
  });

  it.each([
    [CLUSTERED, "paired"],
    [{}, "pairedRows"],
  ])("a paired difference between providers (%#)", async (more, name) => {
    const files = study(
      images,
      { use: "provider-comparison", by: "label", group: "group", reference: "0" },
      more,
    );
    files["other.csv"] = csv(rows.flatMap(({ other }, at) => (other ? { id: `i${at}`, label: "Hat" } : [])));
    files["audit.yaml"].providers.q = { use: "recorded", file: "other.csv" };
    expectMatch((await tablesOf(files)).differences.rows[0], expected[name], "difference");
  });

  it("a count model's terms", async () => {
    const terms = async (control) =>
      (
        await tablesOf(
          countStudy(
            rows.map(({ count, ...row }) => ({ ...row, y: count })),
            { group: "group", reference: "0", controls: [control] },
            CLUSTERED,
          ),
        )
      ).coefficients.rows;
    const [byAge, byLight] = [await terms("age"), await terms("light")];
    expectMatch(byAge[1], expected.counts);
    expectMatch(byAge[3], expected.countsAge);
    expectMatch(byLight[1], expected.countsVarying);
    // clubSandwich's glm method takes another square root there, which is as valid.
    expect(byLight[1].se / expected.countsVaryingGlm.se).toBeCloseTo(1, 3);
  });

  it("a weighted gap, whose correction is close to but not the same as clubSandwich's", () => {
    const means = new CellMeans({
      cells: data.group,
      cellCount: 3,
      clusters: data.person,
      weights: data.weight,
    });
    const { estimate, se, df } = means.contrast(1, 0)(means.sums(data.hit));
    expectClose(estimate, expected.weighted.estimate);
    expect([se / expected.weighted.se, df / expected.weighted.df]).toEqual([
      expect.closeTo(1, 1),
      expect.closeTo(1, 1),
    ]);
  });
});

describe("a rare label", () => {
  it("that one person has on every image is no finding, though it would be without `cluster`", async () => {
    const images = times(1000, (at) => ({
      person: Math.floor(at / 40),
      gender: at < 200 ? "F" : "M",
      labels: at < 40 ? ["photo", "horse"] : ["photo"],
    }));
    const result = async (more) =>
      (await run(study(images, { use: "label-chi-square", group: "gender" }, more))).results[0];
    const horse = ({ tables }) => tables.labels.rows.find(({ label }) => label === "horse");
    const [plain, clustered] = [await result({}), await result(CLUSTERED)];
    expect([horse(plain).p < 1e-20, horse(clustered).p > 0.2]).toEqual([true, true]);
    expect(clustered.warnings).toContainEqual(
      expect.stringMatching(/Too few clusters.*F has only 5 clusters/),
    );
  });
});

it("gives no test for a group that is one cluster", async () => {
  const images = times(60, (at) => ({
    person: at < 20 ? 0 : Math.floor(at / 2),
    gender: at < 20 ? "F" : "M",
    y: 1 + (at % 3),
    labels: at % 3 ? ["hat"] : [],
  }));
  const [label] = (await tablesOf(study(images, { use: "label-chi-square", group: "gender" }, CLUSTERED)))
    .labels.rows;
  const [ratio] = (
    await tablesOf(
      countStudy(
        images.map(({ labels, ...row }) => row),
        { group: "gender" },
        CLUSTERED,
      ),
    )
  ).ratios.rows;
  for (const row of [label, ratio])
    expect(row).toMatchObject({ p: null, low: null, reason: expect.stringContaining("only one cluster") });
});

it("warns where one cluster holds most of a group", async () => {
  const images = times(400, (at) => ({
    gender: at < 200 ? "F" : "M",
    person: at < 150 ? "one" : `p${at}`,
    labels: ["photo", `hat ${at % 2}`],
  }));
  const { results } = await run(
    study(images, { use: "label-chi-square", group: "gender" }, { dataset: { cluster: "person" } }),
  );
  expect(results[0].warnings).toContainEqual(
    expect.stringContaining("F has 51 so unequal that they are worth about 2."),
  );
});

it.each([
  ["lie within one cell", (row) => row % 60],
  ["span both cells", (row) => row >> 3],
  ["are single rows", (row) => row],
])("gives a contrast from sparse sums as from full ones, where clusters %s", (_name, clusterOf) => {
  const random = seededRandom("sparse");
  const rows = times(480, (row) => row);
  const means = new CellMeans({
    cells: rows.map((row) => (row % 6) % 3),
    cellCount: 3,
    clusters: rows.map(clusterOf),
  });
  const test = means.contrast(0, 2);
  for (const share of [0.01, 0.1, 0.5, 0.99]) {
    const [having, minus] = [share, 0.05].map((chance) => rows.filter(() => random.next() < chance));
    const full = test(means.sums(rows.map((row) => having.includes(row) - minus.includes(row))));
    const sparse = test(means.sparseSums(having, minus));
    for (const key of ["estimate", "se", "p"]) expectClose(sparse[key], full[key], key);
  }
  expect([[], rows, rows.filter((row) => row % 3 === 0)].map((same) => test(means.sparseSums(same)))).toEqual(
    [null, null, null],
  );
});
