import { join } from "node:path";
import { Rates, withQ } from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { describe, expect, it } from "vitest";
import { expectClose, readJson, run, study, times } from "#support";

/** Each group is a list of clusters, as `[rows, hits]`. */
function gapOf(groups) {
  const rows = groups.flatMap((clusters, cell) =>
    clusters.flatMap(([size, hits], at) =>
      times(size, (row) => ({ cell, cluster: 2 * at + cell, hit: Number(row < hits) })),
    ),
  );
  const rates = new Rates({
    cells: rows.map(({ cell }) => cell),
    cellCount: 2,
    clusters: rows.map(({ cluster }) => cluster),
  });
  return rates.gap(rates.sums(rows.map(({ hit }) => hit)), 0, 1);
}

/** Beta-binomial clusters, by Pólya's urn. */
const drawClusters = (random, [people, size], rate, correlation) =>
  times(people, () => {
    const weight = 1 / correlation - 1;
    let hits = 0;
    for (let row = 0; row < size; row++) if (random.next() * (weight + row) < rate * weight + hits) hits++;
    return [size, hits];
  });

describe("a gap between clustered rates", () => {
  it.each(Object.entries(readJson(join(import.meta.dirname, "clusters-unequal.reference.json"))))(
    "equals R's for %s",
    (_name, { groups, expected }) => {
      const gap = gapOf(groups);
      expect(gap.test).toBe(expected.test);
      for (const key of ["difference", "p", "low", "high"]) expectClose(gap[key], expected[key], key);
    },
  );

  it("has an interval that holds the estimate, misses zero just when p < .05, and turns with the groups", () => {
    const random = seededRandom("agree");
    const gaps = times(400, () => {
      const rate = [0, 0.01, 0.1, 0.5, 0.97, 1][random.integer(6)];
      const groups = [rate, random.next() < 0.5 ? rate : random.next()].map((own) =>
        drawClusters(random, [2 + random.integer(30), 1 + random.integer(8)], own, 0.3),
      );
      const [gap, turned] = [gapOf(groups), gapOf(groups.toReversed())];
      expect([gap.low <= gap.difference, gap.difference <= gap.high, gap.low < gap.high]).toEqual([
        true,
        true,
        true,
      ]);
      expect(gap.low > 0 || gap.high < 0).toBe(gap.p < 0.05);
      expect([turned.p, -turned.high, -turned.low]).toEqual(
        [gap.p, gap.low, gap.high].map((value) => expect.closeTo(value, 6)),
      );
      return gap;
    });
    expect(new Set(gaps.map(({ test }) => test))).toEqual(new Set(["cr2", "rao-scott", "mid-p"]));
  });

  it.each([
    [
      [25, 2],
      [40, 30],
    ],
    [
      [25, 20],
      [400, 1],
    ],
  ])("seldom gives a false finding for %j against %j, and finds planted bias", (...design) => {
    const random = seededRandom(`null ${design}`);
    const draw = (...rates) => gapOf(design.map((group, at) => drawClusters(random, group, rates[at], 0.1)));
    const audits = times(12, () => withQ(times(30, (at) => draw(...times(2, () => 0.01 * (1 + (at % 5)))))));
    expect(audits.filter((rows) => rows.some(({ q }) => q < 0.05)).length).toBeLessThanOrEqual(1);
    expect(times(30, () => draw(0.5, 0.2)).filter(({ p }) => p < 0.05).length).toBeGreaterThanOrEqual(24);
  });

  it("gains from pairing, where each cluster is in both groups", () => {
    // Half of 200 pairs have the label twice, and 16 more have it only in the first group.
    const hits = times(400, (row) => Number(row % 200 < (row < 200 ? 116 : 100)));
    const gap = (clusterOf) => {
      const rates = new Rates({
        cells: times(400, (row) => Number(row >= 200)),
        cellCount: 2,
        clusters: times(400, clusterOf),
      });
      return rates.gap(rates.sums(hits), 0, 1);
    };
    // McNemar's test gives 0.00006.
    expect(gap((row) => row % 200).p).toSatisfy((p) => p > 0.00006 && p < 0.001);
    expect(gap((row) => row).p).toBeGreaterThan(0.1);
  });
});

it("finds nothing in a label that two small clusters have by chance, against large clusters", async () => {
  const images = [
    ...times(60, (at) => ({
      person: `f${at >> 1}`,
      gender: "F",
      labels: at === 0 || at === 2 ? ["photo", "kite"] : ["photo"],
    })),
    ...times(1000, (at) => ({
      person: `m${at % 40}`,
      gender: "M",
      labels: at < 9 ? ["photo", "kite"] : ["photo"],
    })),
  ];
  const { results } = await run(
    study(images, { use: "label-chi-square", group: "gender" }, { dataset: { cluster: "person" } }),
  );
  expect(results[0].tables.labels.rows.find(({ label }) => label === "kite").p).toBeGreaterThan(0.1);
  expect(results[0].findings[0]).toContain("no clear disparity");
});
