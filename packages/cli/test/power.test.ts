import { planAudit } from "evenhand";
import { describe, expect, it } from "vitest";
import { csv, folderWith, times } from "#support";
import { describePower } from "../src/power.js";

const estimate = { name: "difference", type: "number", estimate: true, description: "The gap." };
const others = ["group", "reference", "measure", "low", "high"].map((name) => ({
  name,
  type: "string",
  description: name,
}));

/** A third party's metric of gaps, which core cannot know by name. */
const plugin = {
  name: "gaps",
  apiVersion: 1,
  metrics: [
    {
      id: "gap",
      options: {
        type: "object",
        properties: {
          kind: { type: "string" },
          group: { type: "string", "x-evenhand": { role: "group" } },
          reference: { type: "string", "x-evenhand": { role: "reference" } },
        },
      },
      tables: { gaps: [estimate, ...others], ratios: [{ ...estimate, name: "ratio" }, ...others] },
      needs: () => ({ datasets: true }),
      outcomes: ({ kind }, { datasets: [{ table }] }) =>
        kind === "subsets"
          ? [
              { kind: "rate", name: "few", where: { measure: "few" }, rows: times(table.size / 10, Number) },
              { kind: "rate", name: "unknown", where: { measure: "unknown" }, rows: null },
            ]
          : [{ kind }],
      create: () => ({ run: () => ({ findings: [], tables: {} }) }),
    },
  ],
};

async function powerOf(rows, kind, { dataset = {}, gate, files } = {}) {
  const folder = folderWith({
    "rows.csv": csv(rows),
    "audit.yaml": {
      datasets: { d: { file: "rows.csv", ...dataset } },
      metrics: { m: { use: "gap", kind, group: "g", reference: "b" } },
      ...(gate && { gates: { g: { metric: "m", table: "gaps", ...gate } } }),
    },
    ...files,
  });
  return (await planAudit(folder, { plugins: [plugin] })).power;
}
const gapOf = async (...design) => (await powerOf(...design)).metrics[0].comparisons[0].gap;
const twoGroups = (each) =>
  times(2 * each, (at) => ({ g: "ab"[at % 2], pair: `p${at >> 1}`, q: `Question ${at}` }));
const swapped = (names, templates, kind, gate) =>
  powerOf(
    times(templates, (at) => ({ job: `job ${at}` })),
    kind,
    {
      gate,
      dataset: { swap: "names.csv", template: "{name} is a {job}." },
      files: { "names.csv": csv(times(2 * names, (at) => ({ name: `Name${at}`, g: "ab"[at % 2] }))) },
    },
  );

describe("the smallest detectable gap", () => {
  // power.prop.test(n, p1 = .5, power = .8, tol = 1e-10)$p2 - .5
  it.each([
    [30, 0.3342282091],
    [200, 0.1383241894],
    [5000, 0.02800156512],
  ])("is R's for two rates of %i rows", async (each, gap) => {
    expect(await gapOf(twoGroups(each), "rate")).toBeCloseTo(gap, 5);
  });

  // power.t.test(n, power = .8, tol = 1e-10)$delta, and the same with type = "paired". With half of the variance
  // between pairs, a pair's difference has a standard deviation of 1.
  it.each([
    [3, 3.070892844, 3.26404355],
    [20, 0.9091301276, 0.6604424098],
    [500, 0.1773585395, 0.1255324733],
  ])("is R's for two means of %i rows, apart and paired", async (each, apart, paired) => {
    expect(await gapOf(twoGroups(each), "number")).toBeCloseTo(apart, 3);
    expect(await gapOf(twoGroups(each), "number", { dataset: { pair: "pair" } })).toBeCloseTo(paired, 3);
  });

  it("is that of the clusters' means", async () => {
    const rows = twoGroups(20).flatMap((row, at) => times(4, () => ({ ...row, person: `n${at}` })));
    const gap = await gapOf(rows, "number", { dataset: { cluster: "person" } });
    expect(gap).toBeCloseTo(0.9091301276 * Math.sqrt(0.5 + 0.5 / 4), 3);
  });

  it.each([{}, { pair: "pair" }])("gains nothing from repeats, with %o", async (dataset) => {
    const [once, often] = [1, 5].map((repeats) =>
      gapOf(twoGroups(20), "number", { dataset: { ...dataset, text: "q", repeats } }),
    );
    expect(await often).toBeCloseTo(await once, 5);
  });

  it("is none for a group of one, or a rate of a handful", async () => {
    expect(await gapOf([...twoGroups(1), { g: "b" }], "number")).toBeNull();
    expect(describePower(await powerOf(twoGroups(4), "rate"))).toContain("none, as the design is too small");
  });

  it("takes one name in a group as fixed, and says so", async () => {
    const [{ comparisons, assumptions }] = (await swapped(1, 20, "number")).metrics;
    expect(comparisons[0].gap).toBeCloseTo(0.6604424098, 3);
    expect(assumptions).toContain("a group's only name stands for the group");
  });

  it("rests on the rows that an outcome is measured on", async () => {
    const gate = { where: { measure: "unknown" }, within: [-0.1, 0.1] };
    const { metrics, gates } = await powerOf(twoGroups(2000), "subsets", { gate });
    expect(metrics[0].comparisons[0].gap).toBeCloseTo(0.1383241894, 5);
    expect([metrics[1].comparisons, gates[0].reason]).toEqual([
      [],
      "The rows that it rests on depend on the answers.",
    ]);
  });
});

describe("the size that a gate needs", () => {
  // An interval lies within the margin 80% of the time if the margin is this many standard errors.
  const ERRORS = 1.959964 + 1.281552;

  it.each([
    ["rate", "gaps", [-0.05, 0.05], (ERRORS / 0.05) ** 2],
    ["rate", "ratios", [0.8, 1.25], 4 * (ERRORS / Math.log(1.25)) ** 2],
    ["number", "gaps", [-0.2, 0.2], 4 * (ERRORS / 0.2) ** 2],
  ])("is the textbook's for a %s's %s", async (kind, table, within, rows) => {
    const [{ needed, chance }] = (await powerOf(twoGroups(50), kind, { gate: { table, within } })).gates;
    expect(Math.abs(needed.rows - rows)).toBeLessThan(4);
    expect(chance).toBeLessThan(0.01);
  });

  it("is more names, where more rows cannot help", async () => {
    const gate = { within: [-0.1, 0.1] };
    const power = await swapped(4, 20, "rate", gate);
    const { needed, neededWithNames } = power.gates[0];
    expect(needed).toBeNull();
    expect(describePower(power)).toMatch(
      /With these names, no number of rows[^]*cannot help. It needs more names/,
    );
    const enough = await swapped(Math.ceil(neededWithNames.names / 2), neededWithNames.pairs, "rate", gate);
    expect(enough.gates[0].chance).toBeGreaterThanOrEqual(0.8);
    expect(enough.gates[0].chance).toBeLessThan(0.86);
  });

  it("is none for bounds that leave out parity", async () => {
    const { gates } = await powerOf(twoGroups(50), "rate", {
      gate: { table: "ratios", within: [-0.1, 0.1] },
    });
    expect(gates[0].reason).toContain("1 is not inside its bounds");
  });
});
