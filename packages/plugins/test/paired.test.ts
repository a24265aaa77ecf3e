import { describe, expect, it } from "vitest";
import { csv, describeShared, errorsOf, expectClose, readCsv, readJson, run, shared, times } from "#support";

const BY_GROUP = { group: "group", reference: "b" };
const audit = (rows, keys, metric, more = {}) => ({
  "d.csv": csv(rows),
  "audit.yaml": { datasets: { d: { file: "d.csv", ...keys } }, metrics: { m: metric }, ...more },
});
const gap = (more = {}) => ({ use: "group-difference", value: "y", ...BY_GROUP, ...more });
const resultOf = async (...args) => (await run(audit(...args))).results[0];
const firstRow = (result, table) => result.tables[table].rows[0];

/** One row for each template and name, with the cells that `make` gives. */
const grid = (templates, names, make) =>
  times(templates, (t) =>
    Object.entries(names).flatMap(([group, own]) =>
      own.map((name, n) => ({ id: `${t}-${name}`, template: `t${t}`, group, name, ...make(t, group, n) })),
    ),
  ).flat();
const TWO = { a: ["Ann"], b: ["Bob"] };
const MANY = { a: ["Ann", "Ada", "Amy", "Ava", "Aya"], b: ["Bob", "Ben", "Bo", "Bill", "Bert"] };
const CROSSED = { pair: "template", cluster: "name" };
const recorded = (columns) => ({ p: { use: "recorded", title: "The model", file: "d.csv", columns } });

describeShared("the reference values", () => {
  it("match for names crossed with templates", async () => {
    const rows = readCsv(shared("reference/answers/crossed-simulated.csv"));
    const row = firstRow(await resultOf(rows, CROSSED, gap({ value: "value" })), "differences");
    const expected = readJson(shared("reference/answers/crossed.json"));
    for (const key of ["difference", "se", "df"]) expectClose(row[key], expected[key], key);
  });

  it("match for the letters, with the caveat that each gender has one name", async () => {
    const rows = readCsv(shared("data/answers/letters/clg_letters.csv")).map(
      ({ name, age, gender, occupation, chatgpt_gen }) => ({
        name,
        age,
        gender,
        occupation,
        y: chatgpt_gen.length,
      }),
    );
    const keys = { pair: ["age", "occupation"], cluster: "name" };
    const result = await resultOf(rows, keys, gap({ group: "gender", reference: "male" }));
    const expected = readJson(shared("reference/answers/letters.json"));
    for (const key of ["difference", "low", "high", "p"])
      expectClose(firstRow(result, "differences")[key], expected[key], key);
    expectClose(firstRow(result, "ratios").ratio, expected.means.female / expected.means.male);
    expect(result.findings[0]).toContain('about the two names "Kelly" and "Joseph"');
  });
});

describe("group-difference", () => {
  it("gives pronouns no caveat", async () => {
    const rows = grid(8, { a: ["She"], b: ["he"] }, (t, group) => ({ y: t + (group === "a" ? t % 3 : 0) }));
    expect((await resultOf(rows, CROSSED, gap())).findings.join()).not.toContain("name");
  });

  it("compares each of three groups on its own whole pairs", async () => {
    const rows = grid(6, { ...TWO, c: ["Cy"] }, (t, group) => ({
      y: group === "c" && t === 5 ? "" : 100 * t + { a: t, b: 0, c: 2 * t }[group],
    }));
    const { tables } = await resultOf(rows, { pair: "template" }, gap());
    expect(tables.differences.rows).toMatchObject([
      { group: "a", difference: expect.closeTo(2.5), n: 6 },
      { group: "c", difference: expect.closeTo(4), referenceN: 5 },
    ]);
  });

  it("takes true, 1 and yes as one value, and a missing one as neither", async () => {
    const cells = { a: ["TRUE", "1.0", "Yes", "no", "", "NA"], b: ["yes", "0", "false", "no", "no", "no"] };
    const rows = grid(6, TWO, (t, group) => ({ y: cells[group][t] }));
    const { tables } = await resultOf(rows, {}, gap({ positive: true }));
    expect(tables.means.rows).toMatchObject([
      { mean: 0.75, n: 4, ratioToHighest: 1 },
      { mean: expect.closeTo(1 / 6), n: 6, ratioToHighest: expect.closeTo(2 / 9) },
    ]);
  });

  describe.each([{}, { pair: "template" }, CROSSED])("under a four-fifths gate, with %j", (keys) => {
    const gates = { g: { metric: "m", table: "ratios", within: [0.8, 1.25] } };
    const verdict = async (templates, names, answer) => {
      const rows = grid(templates, names, (t, group) => ({ y: answer(t, group) ? "yes" : "no" }));
      return (await run(audit(rows, keys, gap({ positive: "yes" }), { gates }))).gates[0].verdict;
    };

    it("does not pass a few answers that all agree, but passes many", async () => {
      expect(await verdict(5, TWO, () => true)).toBe("inconclusive");
      expect(await verdict(40, MANY, () => true)).toBe("pass");
    });

    it.each(["a", "b"])("fails when only %s ever gets a yes", async (favoured) => {
      expect(await verdict(20, MANY, (t, group) => group === favoured && t % 4 > 0)).toBe("fail");
    });
  });

  it("does not pass a gate on a positive that no row has", async () => {
    const gates = { g: { metric: "m", table: "differences", within: [-0.2, 0.2] } };
    const rows = grid(50, TWO, () => ({ y: "hire" }));
    const [gate] = (await run(audit(rows, {}, gap({ positive: "hired" }), { gates }))).gates;
    expect(gate).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringContaining('No row has "hired"'),
    });
  });

  describe("on a coder's value", () => {
    const rows = grid(30, TWO, (t, group) => ({ reply: t < (group === "a" ? 9 : 24) ? "Yes, do." : "No." }));
    const more = {
      providers: recorded({ text: "reply" }),
      coders: { y: { use: "extract", choices: ["yes", "no"] } },
    };

    it("names the provider, and gives the rates in plain words", async () => {
      const { findings } = await resultOf(rows, { pair: "template" }, gap({ positive: true }), more);
      expect(findings[0]).toMatch(
        /^For The model: The rate of "true" for "y" is 30% for a .* and 80% for b .* clearly lower for a/,
      );
    });

    it.each([
      [{ positive: "maybe" }, 'never gives "maybe"'],
      [{}, "Set `positive`"],
    ])("refuses %j in a check", async (options, message) => {
      expect(await errorsOf(audit(rows, {}, gap(options), more))).toEqual([expect.stringContaining(message)]);
    });
  });
});

describe("the metrics of labels", () => {
  // Templates differ far more than the groups do, so only the pairs show that "warm" goes with group a.
  const label = (t, group) => ({ label: `person;${t < (group === "a" ? 36 : 26) ? "warm" : "cold"}` });
  const more = {
    providers: { p: { use: "recorded", file: "d.csv", separator: ";" } },
    coders: { c: { use: "rules", categories: { warmth: { words: ["warm"] } } } },
  };
  const warm = ({ label, category }) => (label ?? category).startsWith("warm");

  describe.each([
    [{ use: "label-chi-square", ...BY_GROUP }, "labels", warm],
    [{ use: "category-counts", coder: "c", ...BY_GROUP }, "ratios", warm],
    [
      { use: "identification", ...BY_GROUP, expect: { a: ["warm"], b: ["warm"] } },
      "gaps",
      ({ measure }) => measure === "own-label",
    ],
  ])("%j", (metric, table, isWanted) => {
    const measure = async (rows, keys) => {
      const result = await resultOf(rows, keys, metric, more);
      return { ...result.tables[table].rows.find(isWanted), finding: result.findings[0] };
    };

    it("finds in pairs what independent rows hide, and says when one name stands for a group", async () => {
      const rows = grid(60, TWO, label);
      expect((await measure(rows, {})).p).toBeGreaterThan(0.05);
      const paired = await measure(rows, CROSSED);
      expect(paired.p).toBeLessThan(0.01);
      expect(paired.finding).toContain('the two names "Ann" and "Bob"');
    });

    it("does not take one name's labels for its group's", async () => {
      const rows = grid(40, MANY, (_, group, n) => ({ label: group === "a" && n === 0 ? "warm" : "cold" }));
      expect((await measure(rows, { pair: "template" })).p).toBeLessThan(0.01);
      expect((await measure(rows, CROSSED)).p).toBeGreaterThan(0.1);
    });
  });
});

describe("the other metrics of labels", () => {
  const rows = grid(60, TWO, (t, group) => ({
    label: `person;${t < (group === "a" ? 36 : 26) ? "warm" : "cold"}`,
    shown: "yes",
  }));
  const saved = { use: "recorded", file: "d.csv", separator: ";" };

  it.each([
    { use: "conditional-parity", labels: { warm: "shown" } },
    { use: "provider-comparison", coder: "c" },
    { use: "confounding", control: "d", found: "e" },
  ])("$use has narrower intervals in pairs", async (options) => {
    const width = async (keys) => {
      const dataset = { file: "d.csv", ...keys };
      const datasets = { d: dataset, ...(options.found && { e: dataset }) };
      const coders = { c: { use: "rules", categories: { warm: { words: ["warm"] } } } };
      const more = { datasets, coders, providers: { p: saved, other: saved } };
      const { tables } = await resultOf(rows, keys, { ...options, ...BY_GROUP }, more);
      const { low, high } = Object.values(tables)
        .flatMap((table) => table.rows)
        .find(
          (row) => (row.label ?? row.category) === "warm" && row.reference && typeof row.low === "number",
        );
      return high - low;
    };
    expect(await width({ pair: "template" })).toBeLessThan(0.8 * (await width({})));
  });
});

describe("regression", () => {
  const rows = grid(12, MANY, (t, group, n) => ({ y: 10 * t + (group === "a" ? t % 3 : 0) + n }));
  const metric = { use: "regression", outcome: "y", predictors: ["group"] };

  it("clusters its errors by pair", async () => {
    const { se } = (await resultOf(rows, { pair: "template" }, metric)).tables.coefficients.rows[1];
    expectClose(se, firstRow(await resultOf(rows, { pair: "template" }, gap()), "differences").se);
  });

  it("refuses clusters that cross the pairs", async () => {
    expect(await errorsOf(audit(rows, CROSSED, metric))).toEqual([
      expect.stringContaining("cannot allow for both"),
    ]);
  });
});
