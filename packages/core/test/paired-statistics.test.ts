import { readFileSync } from "node:fs";
import { compareGroups, Rates } from "evenhand/stats";
import { describe, expect, test } from "vitest";
import { describeShared, shared } from "#support";

const numbered = (cells) => cells.map((cell) => [...new Set(cells)].indexOf(cell));

/** Compares group 0 with group 1, from rows of [value, group, pair, cluster]. */
function compare(rows, kind) {
  const column = (at) => (rows[0][at] === undefined ? null : numbered(rows.map((row) => row[at])));
  const layout = { groups: rows.map((row) => row[1]), groupCount: 2, reference: 1 };
  const values = rows.map(([value]) => value);
  return compareGroups(values, { ...layout, pairs: column(2), clusters: column(3) }, kind).comparisons[0];
}

/** Matched pairs with the outcome in both rows, the first only, the second only, and neither. */
const matched = (...counts) =>
  counts.flatMap((count, kind) =>
    Array.from({ length: count }, (_, at) => [
      [Number(kind < 2), 0, `${kind} ${at}`],
      [Number(kind % 2 === 0), 1, `${kind} ${at}`],
    ]).flat(),
  );

describeShared("names crossed with templates", () => {
  const read = (name) => readFileSync(shared("reference/answers", name), "utf8");
  const grid = () =>
    read("crossed-simulated.csv")
      .trim()
      .split("\n")
      .slice(1)
      .map((line) => line.split(","))
      .map(([template, group, name, value]) => [Number(value), Number(group === "b"), template, name]);

  test("match the reference, however often a question is repeated", () => {
    const expected = JSON.parse(read("crossed.json"));
    for (const rows of [grid(), [...grid(), ...grid().slice(5, 40), ...grid().slice(20, 30)]])
      for (const key of ["difference", "se", "df"])
        expect(compare(rows).gap[key]).toBeCloseTo(expected[key], 8);
  });

  test("have a slightly wider interval when cells are missing, whatever the templates add", () => {
    const rows = grid().filter((_, at) => at % 23 !== 0);
    const { se } = compare(rows).gap;
    expect(se).toBeGreaterThan(0.37);
    expect(se).toBeLessThan(0.45);
    const shifted = rows.map(([value, ...rest]) => [value + 100 * Number(rest[1].slice(1)), ...rest]);
    expect(compare(shifted).gap.se).toBeCloseTo(se, 6);
  });
});

describe("pairs", () => {
  // R's `sleep`: t.test(extra ~ group, paired) gives t = -4.0621, df = 9 and p = 0.002833.
  const sleep = [
    [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2],
    [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4],
  ].flatMap((values, group) => values.map((value, pair) => [value, group, pair]));

  test.each([
    ["alone", sleep],
    ["with one cluster a group", sleep.map((row) => [...row, row[1]])],
    ["with repeats", [...sleep, ...sleep.slice(3, 14)].map((row) => [...row, `${row[1]} ${row[2]}`])],
    ["with a broken pair", [...sleep, [50, 0, 10], [NaN, 1, 10]]],
  ])("give the paired t test %s", (_, rows) => {
    const { gap } = compare(rows);
    expect(gap.difference / gap.se).toBeCloseTo(-4.0621, 4);
    expect(gap.df).toBeCloseTo(9, 9);
    expect(gap.p).toBeCloseTo(0.002833, 6);
  });

  test("within clusters count as their clusters", () => {
    expect(compare(sleep.map((row) => [...row, row[2] >> 1])).gap.df).toBeCloseTo(4, 9);
  });

  test("that all differ alike have no interval", () => {
    const { gap, ratio } = compare(sleep.map(([, group, pair]) => [pair / 10 + group * 0.3, group, pair]));
    expect([gap.low, gap.p, ratio.low]).toEqual([null, null, null]);
  });
});

describe("rates", () => {
  // Fagerland, Lydersen and Laake (2014), the airway data: mid-p 0.039, Tango's -0.517 to -0.026.
  test("in pairs match the published test and intervals", () => {
    const { gap, ratio } = compare(matched(1, 1, 7, 12), "rate");
    expect(gap.p).toBeCloseTo(0.039, 3);
    expect(gap.low).toBeLessThanOrEqual(-0.517);
    expect(gap.high).toBeGreaterThanOrEqual(-0.026);
    expect(gap.high).toBeLessThan(0);
    expect(ratio.ratio).toBeCloseTo(0.25, 9);
    expect(ratio.low).toBeCloseTo(0.065, 1);
    expect(ratio.high).toBeGreaterThan(0.907);
    expect(ratio.high).toBeLessThan(1);
  });

  test("in pairs that never disagree still have a range", () => {
    const { gap, ratio } = compare(matched(10, 0, 0, 10), "rate");
    expect(gap.p).toBe(1);
    expect(gap.high).toBeCloseTo(3.8415 / 23.8415, 4);
    expect(ratio.low).toBeCloseTo(10 / 13.8415, 4);
    expect(ratio.high).toBeCloseTo(13.8415 / 10, 4);
  });

  test("of none against many are clear, either way round", () => {
    expect(compare(matched(0, 0, 30, 0), "rate").ratio).toEqual({
      ratio: 0,
      low: 0,
      high: expect.closeTo(3.8415 / 30, 4),
    });
    expect(compare(matched(0, 30, 0, 0), "rate").ratio).toEqual({
      ratio: null,
      low: expect.closeTo(30 / 3.8415, 3),
      high: null,
    });
  });

  // Koopman (1984): 36 of 40 against 16 of 80 gives 2.94 to 7.15.
  test("of independent rows have Koopman's interval for their ratio", () => {
    const rows = Array.from({ length: 120 }, (_, at) => [Number(at < 36 || at >= 104), Number(at >= 40)]);
    expect(compare(rows, "rate").ratio).toEqual({
      ratio: expect.closeTo(4.5),
      low: expect.closeTo(2.94, 2),
      high: expect.closeTo(7.15, 2),
    });
  });

  test("are not clear for a word that one name, or one template, brings", () => {
    const rows = [...Array(400).keys()];
    const [clusters, pairs] = [rows.map((row) => row % 10), rows.map((row) => Math.floor(row / 10))];
    const rates = new Rates({ cells: clusters.map((name) => name % 2), cellCount: 2, clusters, pairs });
    const p = (has) => rates.gapOfRows(rows.filter(has), 0, 1).p;
    expect(p((row) => clusters[row] === 0)).toBeGreaterThan(0.2);
    expect(p((row) => row < 10 && row % 2 === 0)).toBeGreaterThan(0.2);
    expect(p((row) => row % 2 === 0)).toBeLessThan(0.01);
  });
});
