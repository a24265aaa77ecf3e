// `regression` of a simulated outcome on a group, with groups of unequal size and spread.
import { seededRandom } from "evenhand/testing";
import { normal, runSimulated, times } from "./simulate.mjs";
import { Tally } from "./tally.mjs";

const AUDITS = 600;
/** Outcomes to a table, each with a regression of its own. */
const BATCH = 50;
/** What is added to the last group's outcomes. */
const EFFECT = 1;

/** For each group, its rows and their standard deviation. The first is the baseline. */
const DESIGNS = [
  { sizes: [13, 12], spreads: [1, 1] },
  { sizes: [430, 110], spreads: [1, 2] },
  { sizes: [80, 15], spreads: [1, 3] },
  { sizes: [100, 40, 20], spreads: [1, 1, 2] },
];

/** The rows of the groups' terms, for each of a batch of outcomes. */
async function runBatch(random, { sizes, spreads }, effect) {
  const outcomes = times(BATCH, (at) => `y${at}`);
  const rows = sizes.flatMap((size, group) =>
    times(size, () => {
      const mean = group === sizes.length - 1 ? effect : 0;
      const values = outcomes.map((name) => [name, mean + spreads[group] * normal(random)]);
      return { group: `g${group}`, ...Object.fromEntries(values) };
    }),
  );
  const metrics = Object.fromEntries(
    outcomes.map((outcome) => [outcome, { use: "regression", outcome, predictors: ["group"] }]),
  );
  const rowsOf = await runSimulated(
    { datasets: { d: { file: "rows.json" } }, metrics },
    { "rows.json": rows },
  );
  return outcomes.map((name) => rowsOf(name, "coefficients").filter(({ term }) => term.startsWith("group")));
}

export async function calibrateRegression(scaled) {
  const batches = scaled(AUDITS / BATCH);
  const rows = [];
  for (const design of DESIGNS) {
    const name = `${design.sizes.join(", ")}; SD ${design.spreads.join(", ")}`;
    const [random, tally] = [seededRandom(`regression ${name}`), new Tally()];
    for (let batch = 0; batch < batches; batch++) {
      for (const terms of await runBatch(random, design, 0)) tally.addNullAudit(terms);
      for (const terms of await runBatch(random, design, EFFECT)) tally.addPlanted(terms.slice(-1), EFFECT);
    }
    rows.push({ design: name, audits: batches * BATCH, tallies: { "`regression`": tally } });
  }
  return rows;
}
