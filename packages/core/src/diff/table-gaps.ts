import { isDeepStrictEqual } from "node:util";
import type { ResultTable, Row } from "../contract/output.js";
import { listed } from "../contract/text.js";
import type { Result } from "../results/types.js";
import { GAP_SCALES } from "./estimates.js";
import { combineIntervals, NO_CHANGE, type Bounded, type ComparedGap, type GapEvidence } from "./growth.js";
import { findEstimate, indexRows, isPlainLabelTable, matchResults } from "./matching.js";
import { both, ORDINALS, type Both, type SavedRun } from "./pairs.js";

/** Whether a table's estimate is a gap between groups, and not one between providers. */
function holdsGaps(table: ResultTable): boolean {
  const isBetweenProviders = table.columns.some(({ name }) => name === "other");
  return Object.hasOwn(GAP_SCALES, findEstimate(table)?.name ?? "") && !isBetweenProviders && !table.perImage;
}

const isRatioTable = (table: ResultTable) => findEstimate(table)?.name === "ratio";

/** A row's gap, on the scale where zero is none. What it lacks is NaN. */
function readGap(row: Row, estimate: string, result: Result): Bounded {
  const scale = (cell: unknown) => (typeof cell === "number" ? GAP_SCALES[estimate]!(cell) : NaN);
  // A ratio's row may leave its degrees of freedom to the same group's difference.
  const withFreedom =
    "df" in row
      ? row
      : Object.values(result.tables)
          .find((table) => holdsGaps(table) && table.columns.some(({ name }) => name === "df"))
          ?.rows.find(({ group }) => group === row.group);
  const df = typeof withFreedom?.df === "number" ? withFreedom.df : undefined;
  return { value: scale(row[estimate]), low: scale(row.low), high: scale(row.high), df };
}

/** Whether two results rest on the same rows and answers, so that nothing can have changed between them. */
function restOnSameAnswers(runs: Both<SavedRun>, pair: Both<Result>): boolean {
  const [before, after] = both(runs, ({ results, images }, side) => {
    const { datasets, providers, tables } = pair[side]!;
    const own = images?.datasets.filter(({ name }) => datasets.includes(name)) ?? [];
    const answers = own.flatMap((dataset) =>
      dataset.answers.filter(({ provider }) => providers.includes(provider)),
    );
    return answers.length
      ? { tables, rows: own.map(({ ids, groups, views }) => ({ ids, groups, views })), answers }
      : { tables, inputs: results.provenance.inputs.map(({ sha256 }) => sha256).sort() };
  });
  return isDeepStrictEqual(before, after);
}

function compareTable(pair: Both<Result>, name: string, isSame: boolean): GapEvidence {
  const tables = both(pair, (result) => result.tables[name]!);
  const column = findEstimate(tables[1])!;
  const isRatio = isRatioTable(tables[1]);
  const indexes = both(tables, (table, side) => indexRows(table, tables[1 - side]!));
  const [{ id }, metrics] = [pair[1], pair.map(({ metric }) => metric)];
  const gaps = [...indexes[1]].flatMap(([key, { about }]): ComparedGap[] => {
    if (!indexes[0].has(key)) return [];
    const [before, after] = both(pair, (result, side) =>
      readGap(indexes[side]!.get(key)!.row, column.name, result),
    );
    const errors = combineIntervals(before, after);
    return [
      {
        metrics,
        about: `${id} (${about || name})`,
        scale: isRatio ? "ratio" : column.format === "percent" ? "rate" : "number",
        before: before.value,
        after: after.value,
        errors: errors && isSame ? { ...errors, change: NO_CHANGE } : errors,
      },
    ];
  });
  const omissions = indexes.flatMap((index, side) => {
    const lone = [...index]
      .filter(([key]) => !indexes[1 - side]!.has(key))
      .map(([, { about }]) => `(${about})`);
    const reason = `In ${id}, only the ${ORDINALS[side]} run has a row for ${listed(lone, 3)}.`;
    return lone.length ? { metrics, isRatio, reason } : [];
  });
  return { gaps, omissions };
}

/**
 * The gaps in the metrics' own tables, and those that have no match in the other run.
 * @param labelGaps The gaps that were compared image by image.
 */
export function findTableGaps(runs: Both<SavedRun>, labelGaps: readonly ComparedGap[]): GapEvidence {
  const matched = matchResults(both(runs, ({ results }) => results));
  const compared = matched.flatMap(({ before, after, tables }) => {
    const own = tables.filter((name) => holdsGaps(after.tables[name]!));
    const isSame = own.length > 0 && restOnSameAnswers(runs, [before, after]);
    return own.map((name) => compareTable([before, after], name, isSame));
  });
  const withLabels = new Set(labelGaps.flatMap(({ metrics }) => metrics));
  const unmatched = runs.flatMap(({ results }, side) =>
    results.results.flatMap((result) => {
      const match = matched.find((each) => (side ? each.after : each.before) === result);
      const isCompared = (name: string, table: ResultTable) =>
        match?.tables.includes(name) && (!isPlainLabelTable(table) || withLabels.has(match.after.metric));
      return Object.entries(result.tables)
        .filter(([name, table]) => holdsGaps(table) && table.rows.length > 0 && !isCompared(name, table))
        .map(([name, table]) => ({
          metrics: [result.metric],
          isRatio: isRatioTable(table),
          reason: match
            ? `The ${name} of ${result.id} could not be compared${match.mismatch ? `, since ${match.mismatch}` : ""}.`
            : `Only the ${ORDINALS[side]} run has ${result.id}. To judge the other metrics alone, name them with \`--metric\`.`,
        }));
    }),
  );
  return {
    gaps: compared.flatMap(({ gaps }) => gaps),
    omissions: [...unmatched, ...compared.flatMap(({ omissions }) => omissions)],
  };
}
