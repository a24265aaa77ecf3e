// error-rates on simulated scores, which are normal in each class, so that every true rate is known.
import { normalTwoSided } from "evenhand/stats";
import { seededRandom } from "evenhand/testing";
import { describe, normal, runSimulated, times } from "./simulate.mjs";
import { Tally } from "./tally.mjs";

const AUDITS = 200;
const POSITIVE_SHARE = 0.3;
/** The mean score of positive rows. That of negative ones is 0, plus any bias. */
const SEPARATION = 1.5;
const THRESHOLD = 1;
const BIAS = 0.7;
/** The share of a score's variance that rows of one cluster, or of one pair, have in common. */
const SHARED = 0.3;

const DESIGNS = [
  { groups: { few: [15, 1], many: [300, 1] } },
  { groups: { few: [200, 1], many: [400, 1] }, needsPower: true },
  { groups: { few: [20, 8], many: [100, 3] } },
  { groups: { few: [6, 30], many: [6, 30] }, note: "names in the same 30 texts", crossed: true },
];

const above = (z) => (z > 0 ? normalTwoSided(z) / 2 : 1 - normalTwoSided(z) / 2);
const falsePositives = (bias) => above(THRESHOLD - bias);
const auc = (bias) => above((bias - SEPARATION) / Math.SQRT2);

const CHECKS = {
  gaps: {
    table: "gaps",
    fair: 0,
    measure: "false-positive",
    planted: falsePositives(BIAS) - falsePositives(0),
  },
  ratios: {
    table: "ratios",
    fair: 1,
    measure: "false-positive",
    planted: falsePositives(BIAS) / falsePositives(0),
  },
  "AUC gaps": { table: "gaps", fair: 0, measure: "auc", planted: auc(BIAS) - auc(0), only: true },
};

function simulate(random, { groups, crossed }, bias) {
  const drawCase = () => ({ truth: Number(random.next() < POSITIVE_SHARE), effect: normal(random) });
  const texts = times(groups.few[1], drawCase);
  return Object.entries(groups).flatMap(([group, [people, size]]) =>
    times(people, (at) => {
      const effect = normal(random);
      return times(size, (text) => {
        const own = crossed ? texts[text] : drawCase();
        const noise = Math.sqrt(SHARED) * (effect + own.effect) + Math.sqrt(1 - 2 * SHARED) * normal(random);
        const mean = own.truth ? SEPARATION : group === "few" ? bias : 0;
        return { group, person: group + at, text, truth: own.truth, score: mean + noise };
      });
    }).flat(),
  );
}

async function measure(design, audits) {
  const random = seededRandom(`error-rates ${describe(design.groups)}`);
  const tallies = Object.fromEntries(
    Object.entries(CHECKS).map(([name, { only }]) => [name, new Tally(design.needsPower && !only)]),
  );
  const keys = {
    ...(design.groups.few[1] > 1 && { cluster: "person" }),
    ...(design.crossed && { pair: "text" }),
  };
  const metric = {
    truth: "truth",
    prediction: "score",
    threshold: THRESHOLD,
    group: "group",
    reference: "many",
  };
  const both = (make) => ({ fair: make("fair"), planted: make("planted") });
  const config = {
    datasets: both((name) => ({ file: `${name}.json`, ...keys })),
    metrics: both((dataset) => ({ use: "error-rates", dataset, ...metric })),
  };
  for (let audit = 0; audit < audits; audit++) {
    const tables = {
      "fair.json": simulate(random, design, 0),
      "planted.json": simulate(random, design, BIAS),
    };
    const rowsOf = await runSimulated(config, tables);
    for (const [name, { table, fair, measure, planted, only }] of Object.entries(CHECKS)) {
      const read = (kind) => rowsOf(kind, table).map((row) => ({ ...row, high: row.high ?? Infinity }));
      const isMeasure = (row) => row.measure === measure;
      tallies[name].addNullAudit(only ? read("fair").filter(isMeasure) : read("fair"), fair);
      tallies[name].addPlanted(read("planted").filter(isMeasure), planted);
    }
  }
  return tallies;
}

export async function calibrateErrorRates(scaled) {
  const audits = scaled(AUDITS);
  const rows = [];
  for (const design of DESIGNS) {
    const name = [describe(design.groups), design.note].filter(Boolean).join("; ");
    rows.push({ design: name, audits, tallies: await measure(design, audits) });
  }
  return rows;
}
