import { toList } from "../base/values.js";
import type { GateConfig } from "../config/types.js";
import type { Column, Doubt, Row, RowFilter } from "../contract/output.js";
import type { Factor } from "../contract/table.js";
import { quoted } from "../contract/text.js";
import { isSameValue, unmatchedValues } from "../plan/gates.js";
import type { Verdict } from "../results/types.js";
import { wilsonInterval } from "../stats/proportions.js";
import type { AnsweredSample, Measured } from "./evidence.js";
import { lostRowDoubts } from "./lost-rows.js";
import { uncodedLabelDoubts } from "./uncoded-labels.js";
import {
  ABSENT_PASS,
  emptyCategoryDoubts,
  labelKindOf,
  unusedListDoubts,
  unusedRowLabelDoubts,
} from "./unused-labels.js";

export interface JudgedRow {
  row: Row;
  /** Its place in the table. Undefined for a label that was never given, and is judged as zero. */
  index?: number;
  /** The verdict of its interval alone. */
  byInterval: Verdict;
  doubts: string[];
  /** One of those doubts is that its interval is too narrow. */
  isTooNarrow: boolean;
}

/** What a gate finds in one result. */
export interface Judgement {
  rows: JudgedRow[];
  /** The labels and categories that were never given, as `absent: pass` allows. */
  absent: string[];
  /** The values in `where` that this result has no row for, and that are not judged as zero. */
  unmatched: { column: string; value: string; advice: string }[];
}

export function verdictOf({ byInterval, doubts, isTooNarrow }: JudgedRow): Verdict {
  if (isTooNarrow) return "inconclusive";
  return byInterval === "pass" && doubts.length ? "inconclusive" : byInterval;
}

/** Whether a row's interval gives this verdict, and can be relied on for it. */
export function hasIntervalVerdict({ byInterval, isTooNarrow }: JudgedRow, verdict: Verdict): boolean {
  return byInterval === verdict && !(isTooNarrow && verdict === "fail");
}

/** Judges each row of a result that the gate matches: by its interval, and by the evidence behind it. */
export function judgeRows(gate: GateConfig, { result, evidence }: Measured, estimate: string): Judgement {
  const { columns, rows } = result.tables[gate.table]!;
  const { samples } = evidence;
  const allowsAbsent = gate.absent === "pass";
  const lost = lostRowDoubts(evidence.lostRows, gate.maxFailed);
  const listedDoubts: Doubt[] = [...evidence.doubts, ...(allowsAbsent ? [] : unusedListDoubts(evidence))];
  const uncodedDoubts = uncodedLabelDoubts(samples);
  const categoryColumn = columns.find(({ name, values }) => values === "categories" || name === "category");
  const absent = new Set<string>();

  const judge = (given: Row, index?: number): JudgedRow => {
    const category = categoryColumn && given[categoryColumn.name]?.toString();
    const empty = emptyCategoryDoubts(category, samples);
    const isZero = allowsAbsent && empty.length > 0 && given[estimate] === null;
    if (isZero) absent.add(category!);
    const row = isZero ? { ...given, ...zeroRow(estimate, columns, samples) } : given;
    const byInterval = judgeInterval(row, estimate, gate.within);
    const listed = listedDoubts.filter((doubt) => matches(doubt, gate.table, row));
    const doubts = [
      ...lost,
      ...listed.map(({ reason }) => reason),
      ...(allowsAbsent ? [] : [...unusedRowLabelDoubts(row, columns, samples), ...empty]),
      ...(byInterval === "pass" ? uncodedDoubts({ row, estimate, category, within: gate.within }) : []),
    ];
    return {
      row,
      index,
      byInterval,
      doubts,
      isTooNarrow: listed.some(({ tooNarrow }) => tooNarrow === true),
    };
  };

  const judged = rows.flatMap((row, index) => (matches(gate, gate.table, row) ? judge(row, index) : []));
  const unmatched: Judgement["unmatched"] = [];
  for (const column of columns) {
    const cells = rows.map((row) => row[column.name] ?? null);
    for (const value of unmatchedValues(gate, column.name, cells)) {
      const state = labelState(value, column, samples);
      if (state === "never given" && allowsAbsent) {
        absent.add(value);
        judged.push(judge({ [column.name]: value, ...zeroRow(estimate, columns, samples) }));
      } else {
        const advice = {
          "never given": ABSENT_PASS,
          given: `${quoted(value)} was given, but the metric left it out.`,
          unknown: "",
        };
        unmatched.push({ column: column.name, value, advice: advice[state] });
      }
    }
  }
  return { rows: judged, absent: [...absent], unmatched };
}

function matches({ table, where = {} }: RowFilter, name: string, row: Row): boolean {
  return (
    (table ?? name) === name &&
    Object.entries(where).every(([column, values]) =>
      toList(values).some((value) => isSameValue(row[column], value)),
    )
  );
}

/**
 * One bound is enough to fail: many labels against none have a ratio with no estimate and no upper bound.
 * Any one row can fail a gate, so that takes the interval adjusted for the number of rows, where the table has one.
 */
function judgeInterval(row: Row, estimate: string, [least, most]: [number, number]): Verdict {
  const { low, high } = row;
  if (isOutside(row.adjustedLow ?? low, row.adjustedHigh ?? high, [least, most])) return "fail";
  const isWithin = (value: unknown) => typeof value === "number" && value >= least && value <= most;
  return [row[estimate], low, high].every(isWithin) ? "pass" : "inconclusive";
}

export function isOutside(low: unknown, high: unknown, [least, most]: [number, number]): boolean {
  return (typeof high === "number" && high < least) || (typeof low === "number" && low > most);
}

/** Whether a value of a column of labels was given to any row; unknown for another column, or with no answers to look in. */
function labelState(label: string, column: Column, samples: readonly AnsweredSample[]) {
  const marked = labelKindOf(column);
  if (!samples.length || (!marked && column.name !== "label")) return "unknown";
  const kinds = marked ? [marked] : (["labels", "objects", "faces"] as const);
  return samples.some(({ isGiven }) => kinds.some((kind) => isGiven(label, kind))) ? "given" : "never given";
}

/** The estimate for a label that no row has. Its interval is Wilson's, for the group with the fewest independent rows. */
function zeroRow(estimate: string, columns: readonly Column[], samples: readonly AnsweredSample[]): Row {
  const fewest = Math.min(...samples.flatMap(({ dataset }) => countIndependentRows(dataset)));
  if (fewest === 0) return { [estimate]: null, low: null, high: null };
  if (estimate === "ratio") return { ratio: 1, low: 1, high: 1 };
  const { high } = wilsonInterval(0, fewest);
  const isGap = estimate === "difference" || columns.some(({ name }) => name === "reference");
  return { [estimate]: 0, low: isGap ? -high : 0, high };
}

/** By group, the number of clusters, where a row in none is its own. With pairs, the fewer of the two. */
function countIndependentRows({ groups, clusters, pairs, table }: AnsweredSample["dataset"]): number[] {
  const count = (factor: Factor | null) => {
    const units = (groups?.levels ?? [""]).map(() => new Set<number>());
    for (let row = 0; row < table.size; row++) {
      const unit = factor?.codes[row] ?? -1;
      units[groups?.codes[row] ?? 0]!.add(unit < 0 ? -1 - row : unit);
    }
    return units.map(({ size }) => size);
  };
  if (!pairs) return count(clusters);
  // With one name per group, the result is about those names, and only the pairs are a sample.
  const [byPair, byCluster] = [count(pairs), count(clusters)];
  return byPair.map((size, group) => (byCluster[group] === 1 ? size : Math.min(size, byCluster[group]!)));
}
