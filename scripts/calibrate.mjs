// Runs the tests on simulated data, and prints the tables of docs/validation.md#calibration.
// Usage: node scripts/calibrate.mjs [--quick] [PART...]. It exits with 1 if a design misses a target.
import { parseArgs } from "node:util";
import { calibrateErrorRates } from "./calibrate/error-rates.mjs";
import { calibrateGaps } from "./calibrate/gaps.mjs";
import { calibrateLabels } from "./calibrate/labels.mjs";
import { calibrateRegression } from "./calibrate/regression.mjs";
import { calibrateSwaps, calibrateSwappedWords } from "./calibrate/swaps.mjs";
import { printTable } from "./calibrate/tally.mjs";
import { calibrateWeat } from "./calibrate/weat.mjs";

const PARTS = {
  gaps: calibrateGaps,
  labels: calibrateLabels,
  regression: calibrateRegression,
  swaps: calibrateSwaps,
  "swapped-words": calibrateSwappedWords,
  weat: calibrateWeat,
  "error-rates": calibrateErrorRates,
};
const QUICK_SHARE = 1 / 6;

const { values, positionals } = parseArgs({
  options: { quick: { type: "boolean" } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}
/** How many of a design's audits to run. */
const scaled = (audits) => Math.ceil(audits * (values.quick ? QUICK_SHARE : 1));

for (const name of positionals.length ? positionals : Object.keys(PARTS)) {
  const misses = printTable(name, await PARTS[name](scaled));
  for (const miss of misses) console.error(`Missed: ${miss}`);
  if (misses.length) process.exitCode = 1;
}
