// The metrics of labels, each run in whole audits of simulated images.
import { seededRandom } from "evenhand/testing";
import { BASE_RATES, CLUSTERED, describe, drawLabel, PLANTED, runSimulated, times } from "./simulate.mjs";
import { Tally } from "./tally.mjs";

const DESIGNS = [
  ...[60, 60, 40, 40, 6].map((audits, at) => ({ groups: CLUSTERED[at], correlation: 0.5, audits })),
  { groups: { few: [25, 3], other: [30, 12], many: [100, 5] }, correlation: 0.1, audits: 60 },
  { groups: { few: [110, 1], many: [430, 1] }, audits: 60 },
  { groups: { few: [110, 1], many: [430, 1] }, spread: true, audits: 60 },
  { groups: { few: [20, 1], other: [50, 1], another: [100, 1], many: [300, 1] }, audits: 60 },
];

/** At each base rate, a category of one label and a category of seven. */
const FAIR = BASE_RATES.flatMap((rate, at) =>
  [1, 7].map((size) => ({ name: `c${at}x${size}`, size, rate, referenceRate: rate })),
);
const BIASED = times(8, (at) => ({ name: `p${at}`, size: 1, ...PLANTED }));
/** Audits with planted bias, for each one with none. Clustered designs are larger, so they get fewer. */
const plantedShare = ({ correlation }) => (correlation ? 1 / 4 : 1);
/** With `spread`, the share of the first group's images whose labels of a category come all together or not at all. */
const TOGETHER = 0.3;

const firstLabel = ({ name }) => `${name} 0`;

/** System `a` gives the group `few` each category's `rate`. Everyone else, and all of system `b`, has its `referenceRate`. */
function simulateImages(random, { groups, correlation = 0.5, spread }, categories) {
  const images = [];
  for (const [group, [people, size]] of Object.entries(groups)) {
    for (let person = 0; person < people; person++) {
      const age = 30 + random.integer(40);
      const own = times(size, (at) => ({
        row: { id: `i${images.length + at}`, person: `${group}${person}`, group, age, seen: "yes" },
        a: [],
        b: [],
      }));
      for (const system of ["a", "b"]) {
        for (const category of categories) {
          const isFirst = system === "a" && group === "few";
          const names = times(category.size, (at) => ({ name: `${category.name} ${at}` }));
          const draws = isFirst && spread && random.next() < TOGETHER ? [names] : names.map((name) => [name]);
          for (const labels of draws)
            drawLabel(random, size, isFirst ? category.rate : category.referenceRate, correlation, (image) =>
              own[image][system].push(...labels),
            );
        }
      }
      images.push(...own);
    }
  }
  return images;
}

/** Runs every metric, and returns by metric the rows of each separate audit that it stands for. */
async function runMetrics(images, { correlation }, categories) {
  const singles = categories.filter(({ size }) => size === 1).slice(-4);
  const by = { group: "group", reference: "many" };
  const one = { ...by, provider: "a" };
  const entries = (prefix, options) =>
    Object.fromEntries(singles.map((each) => [prefix + each.name, options(each)]));
  // A rater ticks the label that every image has wherever the image has the last category's label.
  const rated = firstLabel(singles.at(-1));
  const ratings = images.map(({ row, a }) => ({
    rater: "simulated",
    id: row.id,
    label: "photo",
    ticked: Number(a.some(({ name }) => name === rated)),
  }));
  const provider = (id) => ({
    id,
    saved: true,
    create: () => ({
      annotate: (some) =>
        some.map((image) => ({ labels: [{ name: "photo" }, ...images[image.id.slice(1)][id]] })),
    }),
  });
  const code = (labels) =>
    labels.map((label) => ({ category: label.split(" ")[0], reason: "Its first word." }));
  const rowsOf = await runSimulated(
    {
      datasets: { d: { file: "images.json", ...(correlation && { cluster: "person" }) } },
      providers: { a: { use: "a" }, b: { use: "b" } },
      coders: { c: { use: "prefix" } },
      metrics: {
        labels: { use: "label-chi-square", ...one },
        counts: { use: "category-counts", ...one, controls: ["age"] },
        parity: {
          use: "conditional-parity",
          ...one,
          labels: Object.fromEntries(singles.map((each) => [firstLabel(each), "seen"])),
        },
        comparison: { use: "provider-comparison", ...by, floors: [], caps: [] },
        validity: { use: "label-validity", ...one, ratings: "ratings.json" },
        ...entries("who-", (each) => ({ use: "identification", ...one, person: firstLabel(each) })),
      },
    },
    { "images.json": images.map(({ row }) => row), "ratings.json": ratings },
    { providers: ["a", "b"].map(provider), coders: [{ id: "prefix", create: () => ({ code }) }] },
  );
  const withoutPhoto = (rows) => rows.filter(({ label, category }) => (label ?? category) !== "photo");
  return {
    "label-chi-square": [withoutPhoto(rowsOf("labels", "labels"))],
    "category-counts": [withoutPhoto(rowsOf("counts", "ratios"))],
    "provider-comparison": [withoutPhoto(rowsOf("comparison", "differences"))],
    "conditional-parity": [rowsOf("parity", "gaps").filter(({ condition }) => condition === "yes")],
    identification: singles.map(({ name }) => rowsOf(`who-${name}`, "gaps")),
    "label-validity": [rowsOf("validity", "gaps")],
  };
}

async function measure(design, audits) {
  const tallies = {};
  const tallyOf = (metric) => (tallies[`\`${metric}\``] ??= new Tally(isHeldToPower(design, metric)));
  const random = seededRandom(`labels ${JSON.stringify(design.groups)} ${design.spread}`);
  const runOnce = async (categories) =>
    Object.entries(await runMetrics(simulateImages(random, design, categories), design, categories));
  for (let audit = 0; audit < audits; audit++) {
    for (const [metric, results] of await runOnce(FAIR))
      for (const rows of results) tallyOf(metric).addNullAudit(rows, metric === "category-counts" ? 1 : 0);
  }
  const { rate, referenceRate } = PLANTED;
  for (let audit = 0; audit < audits * plantedShare(design); audit++) {
    for (const [metric, results] of await runOnce(BIASED))
      tallyOf(metric).addPlanted(
        results.flat().filter(({ group, measure }) => group === "few" && measure !== "share"),
        metric === "category-counts" ? rate / referenceRate : rate - referenceRate,
      );
  }
  return tallies;
}

/** The target for power is for one system's gap. A difference between two independent systems has twice the variance. */
const isHeldToPower = ({ groups }, metric) => CLUSTERED.includes(groups) && metric !== "provider-comparison";

export async function calibrateLabels(scaled) {
  const rows = [];
  for (const design of DESIGNS) {
    const audits = scaled(design.audits);
    const note = design.correlation
      ? `; correlation ${design.correlation}`
      : design.spread
        ? "; unequal spread"
        : "";
    rows.push({ design: describe(design.groups) + note, audits, tallies: await measure(design, audits) });
  }
  return rows;
}
