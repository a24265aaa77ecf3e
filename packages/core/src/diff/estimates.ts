import type { ResultTable, Row } from "../contract/output.js";
import { counted, labelKey, listed } from "../contract/text.js";
import type { Result, Results } from "../results/types.js";
import { coderMismatch, readCoding } from "./coders.js";
import { number, text } from "./columns.js";
import { directionOf } from "./gap-sentence.js";
import { both, createResult, ORDINALS, pairByName, type Both } from "./pairs.js";

const MOST_STATED = 6;
/** The numeric columns that identify a row, and are not estimates. */
const SETTINGS = ["floor", "cap", "threshold"];

/** The estimates that are gaps between groups, each with the scale on which zero is no gap. */
const GAP_SCALES: Record<string, (value: number) => number> = {
  difference: Number,
  effectSize: Number,
  ratio: Math.log,
};

const hasCategories = ({ tables }: Result, table: string) =>
  tables.coding !== undefined || tables[table]!.columns.some(({ values }) => values === "categories");

/** A table's rows with an interval, by what they are about. Tables of labels are compared image by image instead. */
function indexEstimates(
  { columns, rows }: ResultTable,
  other: ResultTable,
): Map<string, { about: string; value: number; low: number; high: number }> {
  const place = columns.findIndex(({ estimate }) => estimate);
  if (place < 0 || columns.some(({ values }) => values === "labels")) return new Map();
  const keys = columns
    .slice(0, place)
    .filter(({ name, type }) => (type === "string" && name !== "description") || SETTINGS.includes(name))
    // A column that only one run has, being of a later release, would match no row.
    .filter(({ name }) => other.columns.some((column) => column.name === name));
  const aboutOf = (row: Row) =>
    keys
      .flatMap(({ name, type }) =>
        row[name] === null ? [] : type === "string" ? String(row[name]) : `${name} ${row[name]}`,
      )
      .join(", ");
  const found = rows.map((row) => ({
    about: aboutOf(row),
    value: row[columns[place]!.name],
    low: row.low,
    high: row.high,
  }));
  return new Map(
    found
      .filter(({ value, low }) => typeof value === "number" && typeof low === "number")
      .map((row) => [labelKey(row.about), row as never]),
  );
}

/** Two different values, to one precision that shows two digits of their difference. */
function fromTo(before: number, after: number): string {
  const decimals = Math.max(0, Math.min(20, 1 - Math.floor(Math.log10(Math.abs(after - before)))));
  return `${before.toFixed(decimals)} to ${after.toFixed(decimals)}`;
}

/** Every other main estimate that both runs have, side by side. These are not paired, so only a change that parts the intervals is stated. */
export function compareEstimates(runs: Both<Results>): Result[] {
  const pairs = pairByName(
    both(runs, ({ results }) => results),
    ({ id }) => id,
  );
  const providers = pairByName(
    both(runs, ({ provenance }) => provenance.providers.map(({ name }) => name)),
    String,
  );
  const renamed = providers
    .filter(([before, after]) => before !== after)
    .flatMap((names) =>
      pairByName(
        both(runs, ({ results }, side) =>
          results.filter(({ id, metric }) => id === `${metric}/${names[side]}`),
        ),
        ({ metric }) => metric,
      ),
    );
  const matched = [...new Map([...pairs, ...renamed].map((pair) => [pair[1], pair])).values()]
    .filter(([before, after]) => before.use === after.use)
    .map((pair) => {
      const [before, after] = pair;
      const tables = Object.keys(after.tables).filter(
        (table) =>
          table !== "coefficients" && !after.tables[table]!.perImage && Object.hasOwn(before.tables, table),
      );
      const coded = tables.filter((table) => hasCategories(after, table));
      const mismatch = coded.length
        ? coderMismatch(both(pair, (result, side) => readCoding(runs[side]!, result)))
        : undefined;
      return {
        before,
        after,
        mismatch,
        tables: tables.filter((table) => !mismatch || !coded.includes(table)),
      };
    });
  const rows = matched.flatMap(({ before, after, tables }) =>
    tables.flatMap((table) => {
      const [first, second] = [before.tables[table]!, after.tables[table]!];
      const earlier = indexEstimates(first, second);
      const estimate = second.columns.find((column) => column.estimate)?.name ?? "";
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
