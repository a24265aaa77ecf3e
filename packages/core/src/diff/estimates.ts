import type { ResultTable } from "../contract/output.js";
import { counted, listed } from "../contract/text.js";
import type { Result, Results } from "../results/types.js";
import { number, text } from "./columns.js";
import { directionOf } from "./gap-sentence.js";
import { findEstimate, indexRows, matchResults } from "./matching.js";
import { createResult, ORDINALS, type Both } from "./pairs.js";

const MOST_STATED = 6;

/** The estimates that are gaps between groups, each with the scale on which zero is no gap. */
export const GAP_SCALES: Record<string, (value: number) => number> = {
  difference: Number,
  disparity: Number,
  effectSize: Number,
  ratio: Math.log,
};

/** A table's rows that have an estimate and its interval, by what they are about. */
function indexEstimates(table: ResultTable, other: ResultTable) {
  const estimate = findEstimate(table)?.name ?? "";
  return new Map(
    [...indexRows(table, other)].flatMap(
      ([
        key,
        {
          about,
          row: { [estimate]: value, low, high },
        },
      ]) =>
        typeof value === "number" && typeof low === "number" && typeof high === "number"
          ? [[key, { about, value, low, high }] as const]
          : [],
    ),
  );
}

/** Two different values, to one precision that shows two digits of their difference. */
function fromTo(before: number, after: number): string {
  const decimals = Math.max(0, Math.min(20, 1 - Math.floor(Math.log10(Math.abs(after - before)))));
  return `${before.toFixed(decimals)} to ${after.toFixed(decimals)}`;
}

/** Every other main estimate that both runs have, side by side. These are not paired, so only a change that parts the intervals is stated. */
export function compareEstimates(runs: Both<Results>): Result[] {
  const matched = matchResults(runs);
  const rows = matched.flatMap(({ before, after, tables }) =>
    tables.flatMap((table) => {
      const [first, second] = [before.tables[table]!, after.tables[table]!];
      const earlier = indexEstimates(first, second);
      const estimate = findEstimate(second)?.name ?? "";
      const scale = Object.hasOwn(GAP_SCALES, estimate) ? GAP_SCALES[estimate] : undefined;
      return [...indexEstimates(second, first)].flatMap(([key, { about, value, low, high }]) => {
        const old = earlier.get(key);
        return old
          ? {
              result: after.id,
              table,
              about,
              before: old.value,
              beforeLow: old.low,
              beforeHigh: old.high,
              after: value,
              afterLow: low,
              afterHigh: high,
              apart: low > old.high || high < old.low,
              direction: scale ? directionOf(scale(old.value), scale(value)) : null,
            }
          : [];
      });
    }),
  );
  const failed = runs.flatMap(({ results }, side) =>
    results.filter(({ status }) => status === "failed").map(({ id }) => `${id} in the ${ORDINALS[side]} run`),
  );
  const mismatches = matched.flatMap(({ after, mismatch }) =>
    mismatch ? `The categories of ${after.id} were not compared, since ${mismatch}.` : [],
  );
  if (rows.length + failed.length + mismatches.length === 0) return [];
  const apart = rows.filter((row) => row.apart);
  const side = (name: string, run: string) => [
    number(name, `The estimate in the ${run} run.`),
    number(`${name}Low`, `The lower end of the ${run} run's 95% interval.`, { detail: true }),
    number(`${name}High`, `The upper end of the ${run} run's 95% interval.`, { detail: true }),
  ];
  return [
    createResult("estimates", "Other estimates", {
      findings: [
        rows.length
          ? `Of ${counted(rows.length, "estimate")} that both runs have, ${apart.length} moved so far that the two 95% intervals do not overlap. A smaller change may still be real.`
          : "No other estimate could be compared.",
        ...apart
          .slice(0, MOST_STATED)
          .map(
            (row) =>
              `In ${row.result}, ${[row.table, row.about].filter(Boolean).join(": ")} went from ${fromTo(row.before, row.after)}${row.direction ? `, so the gap ${row.direction}` : ""}.`,
          ),
        ...mismatches,
      ],
      warnings: failed.length ? [`Nothing could be compared for ${listed(failed, 6)}, which failed.`] : [],
      tables: {
        estimates: {
          description: "Each metric's main estimates, in both runs.",
          columns: [
            text("result", "The id of the result."),
            text("table", "The result's table that holds the estimate."),
            text("about", "The values that identify the estimate's row."),
            ...side("before", "first"),
            ...side("after", "second"),
            { name: "apart", type: "boolean", description: "Whether the intervals do not overlap." },
            text(
              "direction",
              "For a difference, ratio or effect size, whether the gap `grew`, `shrank` or `reversed`.",
            ),
          ],
          rows: [...apart, ...rows.filter((row) => !row.apart)],
        },
      },
    }),
  ];
}
