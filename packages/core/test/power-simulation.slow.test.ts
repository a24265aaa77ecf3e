// On simulated data that meet the plan's assumptions, the metrics' own tests find the stated gap about 80% of the time.
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import { compareGroups } from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { expect, it } from "vitest";
import { times } from "#support";
import {
  chanceWithin,
  detectableNumberGap,
  detectableRateGap,
  solveForPower,
} from "../src/plan/power/chance.js";
import { AS_PLANNED, designComparisons } from "../src/plan/power/design.js";

/** Set POWER_AUDITS for more audits, and to print each share. */
const AUDITS = Number(process.env.POWER_AUDITS ?? 150);

const grid = (names, templates) =>
  times(2 * names * templates, (at) => ({
    group: at % 2,
    cluster: at % (2 * names),
    pair: Math.floor(at / (2 * names)),
  }));
const CROSSED = { pair: 0.5, cluster: 0.05, gapByPair: 0.05 };
const DESIGNS = {
  "100 against 400 rows": [times(500, (at) => ({ group: Number(at >= 100) })), {}],
  "30 against 90 clusters of 4": [
    times(480, (at) => ({ group: Number(at >= 120), cluster: at >> 2 })),
    { cluster: 0.5 },
  ],
  "150 pairs": [times(300, (at) => ({ group: at % 2, pair: at >> 1 })), { pair: 0.5 }],
  "8 names a group in 20 templates": [grid(8, 20), CROSSED],
  "20 names a group in 8 templates": [grid(20, 8), CROSSED],
};

it.each(Object.keys(DESIGNS).flatMap((design) => ["number", "rate"].map((kind) => [kind, design])))(
  "holds for a %s in %s",
  (kind, design) => {
    const [rows, shares] = DESIGNS[design];
    const column = (name) => (name in rows[0] ? Int32Array.from(rows, (row) => row[name]) : null);
    const [groups, clusters, pairs] = ["group", "cluster", "pair"].map(column);
    const dataset = {
      groups: { levels: ["a", "b"], codes: groups, reference: 1 },
      clusters: clusters && { codes: clusters },
      pairs: pairs && { codes: pairs },
    };
    const [{ precision, rows: size }] = designComparisons(dataset, [...rows.keys()], 1);
    const planned = precision(AS_PLANNED);
    const isRate = kind === "rate";
    const gap = isRate
      ? detectableRateGap((at) => precision(AS_PLANNED, at), size / rows.length)
      : detectableNumberGap(planned);
    const margin =
      solveForPower((most) => chanceWithin(planned, [-most, most]), 0.01, 10) * (isRate ? 0.5 : 1);

    const random = seededRandom(`power ${kind} ${design}`);
    const normal = () => Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
    // A rate is a normal value cut at zero, which keeps less of its correlation.
    const latent = (share = 0) => (isRate ? Math.sin((Math.PI * share) / 2) : share);
    const parts = [
      latent(shares.pair),
      latent(shares.cluster),
      latent((shares.pair ?? 0) + (shares.gapByPair ?? 0)) - latent(shares.pair),
    ];
    const rest = 1 - parts[0] - parts[1] - parts[2];
    const audit = (shift) => {
      const effects = parts.map((share) =>
        times(rows.length, () => (share ? Math.sqrt(share) * normal() : 0)),
      );
      const values = rows.map(({ group, pair = 0, cluster = 0 }) => {
        const value =
          (group ? 0 : shift) +
          effects[0][pair] +
          effects[1][cluster] +
          effects[2][2 * pair + group] +
          Math.sqrt(rest) * normal();
        return isRate ? Number(value > 0) : value;
      });
      return compareGroups(
        values,
        { groups, groupCount: 2, reference: 1, clusters, pairs },
        isRate ? "rate" : "mean",
      ).comparisons[0].gap;
    };
    const shareOf = (holds) => times(AUDITS, holds).filter(Boolean).length / AUDITS;
    const shift = isRate ? tQuantile(0.5 + gap, 1e6) : gap;
    const found = shareOf(() => audit(shift).p < 0.05);
    const passed = shareOf(() => {
      const { low, high } = audit(0);
      return low >= -margin && high <= margin;
    });
    if (process.env.POWER_AUDITS) console.log(`${kind}, ${design}: found ${found}, passed ${passed}`);
    for (const share of [found, passed])
      expect(Math.abs(share - 0.8)).toBeLessThan(0.05 + 2 * Math.sqrt(0.16 / AUDITS));
  },
);
