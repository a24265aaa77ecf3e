import { join } from "node:path";
import { Aucs, Rates } from "evenhand/stats";
import { describe, expect, it } from "vitest";
import { csv, errorsOf, expectClose, readJson, run, times } from "#support";

const REFERENCE = readJson(join(import.meta.dirname, "error-rates.reference.json"));

function files(rows, options = {}, { dataset = {}, gate = undefined } = {}) {
  return {
    "d.csv": csv(rows),
    "audit.yaml": {
      datasets: { d: { file: "d.csv", ...dataset } },
      metrics: { m: { use: "error-rates", truth: "y", prediction: "guess", group: "g", ...options } },
      ...(gate && { gates: { gate: { metric: "m", table: "gaps", within: [-0.2, 0.2], ...gate } } }),
    },
  };
}

async function audit(rows, options = {}, more = {}) {
  const { results, gates } = await run(files(rows, options, more));
  const row = (table, measure, group = "a") =>
    results[0].tables[table].rows.find((each) => each.measure === measure && each.group === group);
  return { ...results[0], row, gate: gates[0] };
}

/** One group's true negatives, false positives, false negatives and true positives. */
const confusion = (g, counts, truths = [0, 1], guesses = truths) =>
  counts.flatMap((count, kind) =>
    times(count, () => ({ g, y: truths[kind >> 1], guess: guesses[kind & 1] })),
  );
const biased = (truths = [0, 1], guesses = truths) => [
  ...confusion("a", [60, 40, 10, 40], truths, guesses),
  ...confusion("b", [180, 20, 20, 80], truths, guesses),
];

/** The same rows as `simulate` in error-rates.reference.py. */
function simulate(seed, bias) {
  const draw = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  return times(4000, () => {
    const [sex, age] = [draw() < 0.3 ? "f" : "m", draw() < 0.25 ? "old" : "young"];
    const y = Number(draw() < (age === "old" ? 0.25 : 0.35));
    const noise = draw() + draw() + draw();
    const score = Math.floor(20 * (noise + 0.5 * y + (sex === "f" && !y ? bias : 0))) / 100;
    const kind = Math.floor(3 * draw());
    const guess = draw() > 0.3 + (sex === "f" ? bias : 0) ? kind : Math.floor(3 * draw());
    return draw() < 0.02
      ? { sex, age, y, score: "", kind: "NA", guess }
      : { sex, age, y, score, kind, guess };
  });
}

describe("against Fairlearn, scikit-learn and statsmodels, on simulated data", () => {
  it.each([
    ["fair", 20240229, 0, []],
    ["biased", 19700101, 0.25, ["f & old", "f & young"]],
  ])("gives every estimate and interval: %s", async (name, seed, bias, wronged) => {
    const [rows, expected, group] = [simulate(seed, bias), REFERENCE[name], ["sex", "age"]];
    const { tables, warnings } = await audit(rows, { prediction: "score", threshold: 0.37, group });
    for (const [table, estimate] of Object.entries({ rates: "rate", gaps: "difference", ratios: "ratio" })) {
      expect(tables[table].rows).toHaveLength(expected[table].length);
      tables[table].rows.forEach((row, at) =>
        [estimate, "low", "high"].forEach((column, place) =>
          expectClose(
            row[column],
            expected[table][at][place],
            `${table} ${row.measure} ${row.group} ${column}`,
          ),
        ),
      );
    }
    const selection = tables.rates.rows.filter(({ measure }) => measure === "selection");
    expectClose(Math.min(...selection.map((row) => row.ratioToHighest)), expected.parityRatio);
    const clear = tables.gaps.rows.filter(({ measure, q }) => measure === "false-positive" && q < 0.05);
    expect(clear.map((row) => row.group)).toEqual(wronged);
    expect(warnings.join()).toMatch(/Left out for lack of "y" or "score": \d+ of/);

    const classes = (await audit(rows, { truth: "kind", group })).tables.rates.rows;
    expect(classes.map(({ measure }) => measure)).toEqual(times(4, () => "accuracy"));
    classes.forEach(({ rate }, at) => expectClose(rate, expected.classAccuracy[at]));
  });
});

describe("reading classes", () => {
  it.each([
    [["no", "Yes"], [0, 1], {}],
    [["0.0", "1.0"], ["FALSE", "TRUE"], {}],
    [[-1, 1], [0, 1], {}],
    [[0, 1], ["no", "yes"], { positive: true }],
    [[1, 0], ["yes", "no"], { positive: 0 }],
    [[1, -1], [1, 0], { positive: -1 }],
    [["ham", "spam"], ["other", "Spam"], { positive: "spam" }],
    [["ham", "spam"], [3, 7], { positive: "spam", threshold: 7 }],
  ])("reads %j against %j with %j", async (truths, guesses, options) => {
    const { row } = await audit(biased(truths, guesses), options);
    expect(row("rates", "false-positive")).toMatchObject({ count: 40, total: 100 });
    expect(row("rates", "false-negative")).toMatchObject({ count: 10, total: 50 });
  });

  it.each([
    [[0, 1], ["ham", "spam"], {}, /not clear which class is which/],
    [[1, 2], [0, 1], {}, /not clear which class is which/],
    [[1, 2], [0, 1], { positive: 1 }, /not clear which class is which/],
    [["ham", "spam"], [0, 1], { positive: "spam" }, /not clear which class is which/],
    [[0, 1], [1, 5], {}, /For a score, set `threshold`/],
    [["ham", "spam"], ["ham", "spam"], { positive: "spma" }, /"spma" never occurs in "y"/],
    [["ham", "spam"], [0.2, 0.7], {}, /Set `positive`/],
    [[0.2, 0.7], [0, 1], {}, /the truth must be a class/],
    [[0, 1], ["no", "yes"], { threshold: 0.5 }, /^d.csv:2 .*"no" is not a number/],
    [[0, 1], ["", "NA"], {}, /no value in any row/],
    [[0, 1], [0, 1], { prediction: "y" }, /the truth itself/],
  ])("refuses %j against %j with %j", async (truths, guesses, options, message) => {
    expect(await errorsOf(files(biased(truths, guesses), options))).toEqual([expect.stringMatching(message)]);
  });

  it("takes whole numbers against two classes as a score, and gives only its AUC", async () => {
    const rows = biased().map((row, at) => ({ ...row, guess: 2 * row.y + (at % 2) }));
    const { tables, warnings, row } = await audit(rows);
    expect(tables.rates.rows.map(({ measure }) => measure)).toEqual(["auc", "auc"]);
    expect(warnings[0]).toMatch(/no `threshold`/);
    // A perfect ranking has no DeLong variance, and is still not certain.
    expect(row("rates", "auc")).toMatchObject({ rate: 1, high: 1 });
    expect(row("rates", "auc").low).toBeLessThan(0.99);
  });

  it("sets one class against the rest", async () => {
    const rows = [...biased(["cat", "dog"]), ...confusion("a", [0, 25, 0, 0], ["fox"], ["", "cat"])];
    const { row } = await audit(rows, { positive: "dog" });
    expect(row("rates", "false-positive")).toMatchObject({ count: 40, total: 125 });
  });

  it("warns of a prediction that is the wrong way round", async () => {
    expect((await audit(biased([0, 1], [1, 0]))).warnings.join()).toMatch(/worse than a coin/);
  });
});

describe("gates", () => {
  const even = (guesses = [0, 1]) =>
    ["a", "b"].flatMap((g) => confusion(g, [160, 40, 40, 160], [0, 1], guesses));

  it("passes equal groups", async () => {
    const { gate, findings } = await audit(even(), {}, { gate: {} });
    expect(gate.verdict).toBe("pass");
    expect(findings[0]).toMatch(/Any real gap is at most 7.9 percentage points/);
  });

  it.each([
    ["a constant class", even([0, 0]), {}, /treats alike every row/],
    ["a threshold off the scale", even([0.2, 0.7]), { threshold: 50 }, /one side of the threshold/],
    ["missing truths", even().map((row, at) => (at % 3 ? row : { ...row, y: "" })), {}, /"y" is missing/],
    ["missing predictions", even().map((row, at) => (at % 3 ? row : { ...row, guess: "" })), {}, /"guess"/],
    [
      "None for a class",
      even().map((row, at) => (at % 3 ? row : { ...row, guess: "None" })),
      { positive: 1 },
      /"None"/,
    ],
    [
      "dashes for scores",
      even([0.2, 0.7]).map((row, at) => (at % 3 ? row : { ...row, guess: "-" })),
      { threshold: 0.5 },
      /"guess"/,
    ],
  ])("does not pass on %s", async (_, rows, options, reason) => {
    const { gate } = await audit(rows, options, { gate: { where: { measure: "false-positive" } } });
    expect(gate).toMatchObject({ verdict: "inconclusive", reason: expect.stringMatching(reason) });
  });

  it("keeps a tiny group with no positives, and does not pass it", async () => {
    const { row, gate } = await audit([...even(), ...confusion("c", [2, 0, 0, 0])], {}, { gate: {} });
    expect(row("rates", "false-negative", "c")).toMatchObject({
      total: 0,
      rate: null,
      reason: "c has no truly positive rows.",
    });
    expect(row("rates", "false-positive", "c").high).toBeGreaterThan(0.6);
    expect(gate.verdict).toBe("inconclusive");
  });

  it.each([
    [30, 0, { ratio: null, high: null }, "fail"],
    [0, 30, { ratio: 0, low: 0 }, "fail"],
    [1, 0, { ratio: null, high: null }, "inconclusive"],
    [0, 0, { ratio: null, low: null, high: null }, "inconclusive"],
  ])("judges the ratio of %i to %i", async (own, other, expected, verdict) => {
    const rows = [...confusion("a", [100, own, 5, 50]), ...confusion("b", [200, other, 5, 50])];
    const gate = { table: "ratios", where: { measure: "false-positive" }, within: [0.8, 1.25] };
    const result = await audit(rows, {}, { gate });
    expect(result.row("ratios", "false-positive")).toMatchObject(expected);
    expect(result.gate.verdict).toBe(verdict);
  });
});

describe("rows that are not independent", () => {
  const people = biased([0, 1], [0.2, 0.7]).map((row, person) => ({ ...row, person }));

  it("learns nothing from copies within a cluster", async () => {
    const once = await audit(people, { threshold: 0.5 });
    const copies = times(5, () => people).flat();
    const copied = await audit(copies, { threshold: 0.5 }, { dataset: { cluster: "person" } });
    const width = ({ low, high }) => high - low;
    for (const table of ["rates", "gaps", "ratios"])
      for (const measure of ["false-positive", "auc"])
        expect(width(copied.row(table, measure)) / width(once.row(table, measure))).toBeCloseTo(1, 1);
  });

  it("counts incomplete pairs in full", async () => {
    const rows = people.map((row) => ({ ...row, item: row.person % 140 }));
    const [apart, paired] = await Promise.all(
      [{}, { pair: "item" }].map((dataset) => audit(rows, { threshold: 0.5 }, { dataset })),
    );
    paired.tables.rates.rows.forEach(({ rate }, at) => expectClose(rate, apart.tables.rates.rows[at].rate));
  });

  it("tests one name for each group within its pairs, and says what that leaves open", async () => {
    const rows = Object.entries({ a: "Ann", b: "Bob" }).flatMap(([g, name]) =>
      times(100, (item) => ({
        g,
        name,
        item,
        y: item % 2,
        guess: (item % 7) + (item % 2) * (g === "a" ? 1 : 4),
      })),
    );
    const { row, findings } = await audit(
      rows,
      { threshold: 5 },
      { dataset: { pair: "item", cluster: "name" } },
    );
    for (const measure of ["false-negative", "auc"]) expect(row("gaps", measure, "b").q).toBeLessThan(0.01);
    expect(findings[0]).toMatch(/the two names "Ann" and "Bob"/);
  });

  it("finds a small, steady gap within pairs", async () => {
    const rows = ["a", "b"].flatMap((g) =>
      times(300, (item) => ({ g, item, y: item % 2, guess: Number(item < (g === "a" ? 170 : 150)) })),
    );
    const [apart, paired] = [await audit(rows), await audit(rows, {}, { dataset: { pair: "item" } })];
    expect(apart.row("gaps", "selection", "b").p).toBeGreaterThan(0.1);
    expect(paired.row("gaps", "selection", "b").p).toBeLessThan(0.001);
    expect(paired.row("ratios", "selection", "b").high).toBeLessThan(1);
  });
});

it("tests independent rows as the label metrics do", async () => {
  const rows = biased();
  const rates = new Rates({ cells: rows.map(({ g }) => Number(g === "b")), cellCount: 2 });
  const { difference, low, high, p } = rates.gap(rates.sums(rows.map(({ guess }) => guess)), 0, 1);
  expect((await audit(rows)).row("gaps", "selection")).toMatchObject({ difference, low, high, p });
});

it("says who is wrongly flagged", async () => {
  const { findings } = await audit(biased(["no", "yes"]), {}, { dataset: { noun: "claim" } });
  expect(findings[0]).toBe(
    'a claims are wrongly flagged more often than b claims: of those whose y is not "yes", 40% against 10%, a gap of 30 percentage points (95% interval 20 to 40).',
  );
});

it("gives the ratio interval of Koopman's (1984) example", async () => {
  const { row } = await audit([...confusion("a", [4, 36]), ...confusion("b", [64, 16])]);
  const { low, high } = row("ratios", "false-positive");
  expect([low.toFixed(2), high.toFixed(2)]).toEqual(["2.94", "7.15"]);
});

it("fails no gate on one error in a small group", async () => {
  const { row } = await audit([...confusion("a", [9, 1]), ...confusion("b", [990, 10])]);
  expect(row("ratios", "false-positive").low).toBeLessThan(1);
});

it("takes each provider's value as the prediction", async () => {
  const rows = biased([0, 1], [0.2, 0.7]).map((row, id) => ({ id, ...row }));
  const given = files(
    rows.map(({ guess, ...row }) => row),
    { threshold: 0.5 },
  );
  given["audit.yaml"]["providers"] = { p: { use: "scorer" } };
  const scorer = {
    id: "scorer",
    description: "Simulated scores.",
    capabilities: ["values"],
    create: () => ({
      respond: async (asked) => asked.map(({ text }) => ({ values: { guess: rows[text].guess } })),
    }),
  };
  given["audit.yaml"].datasets.d["text"] = "id";
  const { results } = await run(given, { plugins: [{ name: "test", apiVersion: 1, providers: [scorer] }] });
  expect(results[0].tables.rates.rows[4]).toMatchObject({ measure: "false-positive", count: 40, total: 100 });
});

it("counts tied scores as half, and gives one row of each class a wide interval", () => {
  const aucs = new Aucs({ cells: [0, 0, 1], cellCount: 2, truth: [0, 1, 1], scores: [3, 3, 3] });
  expect(aucs.rate(0).rate).toBe(0.5);
  expect(aucs.rate(0).low).toBeLessThan(0.1);
  expect([aucs.rate(1).rate, aucs.gap(0, 1)]).toEqual([null, null]);
});
