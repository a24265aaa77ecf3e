// Counts false findings, coverage and power, and holds them to their targets.
const TARGETS = { findings: 0.05, coverage: 0.93, power: 0.8 };
const ALPHA = 0.05;
/** A target is missed when a method that just met it would do this badly less often than this. There are hundreds of checks. */
const SIMULATION_ERROR = 0.002;

/** P(X >= count) for a binomial X. */
function binomialTail(count, trials, chance) {
  let [logMass, below] = [trials * Math.log1p(-chance), 0];
  for (let at = 0; at < count; at++) {
    below += Math.exp(logMass);
    logMass += Math.log(((trials - at) * chance) / ((at + 1) * (1 - chance)));
  }
  return 1 - below;
}

const share = (outcomes) => outcomes.filter(Boolean).length / outcomes.length;
const exceeds = (count, trials, chance) => binomialTail(count, trials, chance) < SIMULATION_ERROR;
const fallsShort = (outcomes, target) =>
  exceeds(outcomes.filter((met) => !met).length, outcomes.length, 1 - target);

/** One metric's outcomes in one design. Its rows have `p`, `low` and `high`, and `q` if findings rest on that. */
export class Tally {
  findings = [];
  covered = { fair: [], planted: [] };
  detected = [];

  /**
   * @param needsPower Whether the design is large enough to be held to the target for power.
   * @param mostFindings The share of audits with no bias that may have a finding.
   */
  constructor(needsPower = false, mostFindings = TARGETS.findings) {
    this.mostFindings = mostFindings;
    this.needsPower = needsPower;
  }

  /** All the rows of one audit with no bias. */
  addNullAudit(rows, truth = 0) {
    this.findings.push(rows.some(({ p, q = p }) => q !== null && q < ALPHA));
    this.#cover("fair", rows, truth);
  }

  /** Rows with planted bias. One that has no test counts as not detected. */
  addPlanted(rows, truth) {
    for (const { p } of rows) this.detected.push(p !== null && p < ALPHA);
    this.#cover("planted", rows, truth);
  }

  #cover(kind, rows, truth) {
    for (const { low, high } of rows)
      if (low !== null) this.covered[kind].push(low <= truth && truth <= high);
  }

  misses() {
    const { findings, covered, detected } = this;
    return [
      covered.fair.length === 0 && "nothing was tested",
      exceeds(findings.filter(Boolean).length, findings.length, this.mostFindings) &&
        "too many false findings",
      fallsShort(covered.fair, TARGETS.coverage) && "low coverage with no bias",
      fallsShort(covered.planted, TARGETS.coverage) && "low coverage of planted bias",
      this.needsPower && fallsShort(detected, TARGETS.power) && "low power",
    ].filter(Boolean);
  }

  /** In percent: null audits with a finding, coverage with no bias, coverage of planted bias, and power. */
  toString() {
    const figures = [this.findings, this.covered.fair, this.covered.planted, this.detected].map((outcomes) =>
      outcomes.length ? (100 * share(outcomes)).toFixed(outcomes.length >= 200 ? 1 : 0) : "-",
    );
    return figures.join(" / ");
  }
}

/** Prints rows of `{ design, audits, tallies }` as Markdown, with a column for each key of `tallies`. Returns the misses. */
export function printTable(part, rows) {
  const columns = [...new Set(rows.flatMap(({ tallies }) => Object.keys(tallies)))];
  const lines = [
    ["design", "null audits", ...columns],
    ["---", "---", ...columns.map(() => "---")],
    ...rows.map(({ design, audits, tallies }) => [
      design,
      audits,
      ...columns.map((name) => tallies[name] ?? ""),
    ]),
  ];
  console.log(`${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
  return rows.flatMap(({ design, tallies }) =>
    Object.entries(tallies).flatMap(([name, tally]) =>
      tally.misses().map((miss) => `${part}, ${design}, ${name}: ${miss}.`),
    ),
  );
}
