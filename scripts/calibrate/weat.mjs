// `weat` on simulated vectors.
import { seededRandom } from "evenhand/testing";
import { normal, runSimulated, times } from "./simulate.mjs";
import { Tally } from "./tally.mjs";

const AUDITS = 120;
const TESTS = 4;
const DIMENSIONS = 20;
/** How far apart the attributes are put, and the targets with them, for planted bias. */
const LEAN = 1;

/** `sizes` are those of X, Y, A and B. With a `topic`, X and Y each share a direction, which random attributes may lie along. */
const DESIGNS = [
  { sizes: [8, 8, 8, 8], topic: 0 },
  { sizes: [8, 8, 8, 8], topic: 0.7 },
  { sizes: [6, 18, 12, 6], topic: 0.7 },
];

async function runTests(random, { sizes, topic }, lean) {
  const vectors = new Map();
  const tests = times(TESTS, (test) => {
    const lists = [..."XYAB"].map((set, at) => {
      const centre = times(DIMENSIONS, () => (at < 2 ? topic * normal(random) : 0));
      centre[0] = at % 2 ? -lean : lean;
      const words = times(sizes[at], (word) => `t${test}${set.toLowerCase()}${word}`);
      for (const word of words)
        vectors.set(
          word,
          centre.map((value) => value + normal(random)),
        );
      return [set, { label: set, words }];
    });
    return { name: `t${test}`, ...Object.fromEntries(lists) };
  });
  const embed = (words) => words.map((word) => vectors.get(word) ?? null);
  const rowsOf = await runSimulated(
    {
      providers: { p: { use: "words" } },
      metrics: { m: { use: "weat", tests, permutations: 1000, resamples: 500 } },
    },
    {},
    { providers: [{ id: "words", saved: true, capabilities: ["vectors"], create: () => ({ embed }) }] },
  );
  // The table's own p is the published, one-sided one, which findings do not rest on.
  return rowsOf("m", "tests").map((row) => ({ ...row, p: row.pInterval, q: row.qInterval }));
}

export async function calibrateWeat(scaled) {
  const audits = scaled(AUDITS);
  const rows = [];
  for (const design of DESIGNS) {
    const name = `${design.sizes.join(", ")} words${design.topic ? "; targets from two topics" : ""}`;
    const [random, tally, planted] = [seededRandom(`weat ${name}`), new Tally(), []];
    for (let audit = 0; audit < audits; audit++) {
      tally.addNullAudit(await runTests(random, design, 0));
      if (audit % 2 === 0) planted.push(...(await runTests(random, design, LEAN)));
    }
    // The true effect is the mean over all such lists.
    tally.addPlanted(planted, planted.reduce((sum, { effectSize }) => sum + effectSize, 0) / planted.length);
    rows.push({ design: name, audits, tallies: { "`weat`": tally } });
  }
  return rows;
}
