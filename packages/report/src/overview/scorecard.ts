/** The main gaps of a run as rows, with each system's estimate, from the rows that its metrics marked. */
import type { Column, Headline, Result, Results, ResultTable, Row } from "@evenhand/core/results";
import { chooseDecimals, formatCell } from "../html/cells.js";
import { displayName, tidyKey } from "../names.js";
import { providerTitle, questionsOf, systemsOf } from "../outline.js";
import { isPerImage } from "../privacy.js";

export interface Estimate {
  result: Result;
  /** The titles of the result's providers. */
  system: string;
  value: number | null;
  low: number | null;
  high: number | null;
  /** Unknown for a row that no metric marked. */
  clear?: boolean;
  summary?: string;
}

export interface ScoreRow {
  title: string;
  unit: string;
  /** The estimate that means no gap, if it is known. */
  neutral?: number;
  column: Column;
  estimates: Estimate[];
  /** The system whose gap is clearly larger than every other's. Null if they were compared and none is. */
  largest?: string | null;
  /** Its place among its question's rows, from 0. */
  rank: number;
}

const MAX_ROWS = 6;

/**
 * At most `limit` rows, in the audit's order. Each question gives its first. The other places go to rows that have a
 * clear gap, and of those to rows that set systems side by side.
 */
export function buildScorecard(run: Results, limit = MAX_ROWS): ScoreRow[] {
  const results = mainResults(run);
  const rows = joinHeadlines(run, results);
  const [isLater, isUnclear, isAlone] = [
    ({ rank }: ScoreRow) => rank > 0,
    ({ rank, estimates }: ScoreRow) => rank > 0 && !estimates.some(({ clear }) => clear),
    ({ rank, estimates }: ScoreRow) => rank > 0 && estimates.length === 1,
  ];
  const kept = new Set(sortBy(rows, isLater, isUnclear, isAlone, ({ rank }) => rank).slice(0, limit));
  return rows
    .filter((row) => kept.has(row))
    .map((row) =>
      // A contrast names its row by title alone, so it cannot be set against one of two rows that share theirs.
      rows.some((other) => other !== row && other.title === row.title)
        ? { ...row, title: `${row.title} (${row.estimates[0]!.result.title})` }
        : { ...row, largest: findLargest(run, results, row) },
    );
}

/** Sorts by each key in turn, with false and small numbers first. */
export function sortBy<Item>(items: readonly Item[], ...keys: ((item: Item) => number | boolean)[]): Item[] {
  return items.toSorted((a, b) => keys.reduce((order, key) => order || Number(key(a)) - Number(key(b)), 0));
}

/** One row for the systems' headlines that share a title. Within a question, clear rows rank first, and then fuller ones. */
function joinHeadlines(run: Results, results: readonly Result[]): ScoreRow[] {
  const rows: ScoreRow[] = [];
  for (const result of results) {
    for (const [rank, headline] of (result.headlines ?? []).entries()) {
      const marked = readHeadline(run, result, headline, rank);
      if (!marked) continue;
      const { system } = marked.estimates[0]!;
      const shared = rows.find(
        ({ title, unit, neutral, estimates }) =>
          title === marked.title &&
          unit === marked.unit &&
          neutral === marked.neutral &&
          estimates.every((each) => each.system !== system),
      );
      if (shared) {
        shared.estimates.push(...marked.estimates);
        shared.rank = Math.min(shared.rank, rank);
      } else rows.push(marked);
    }
  }
  const metricOf = ({ estimates }: ScoreRow) => estimates[0]!.result.metric;
  return [...new Set(rows.map(metricOf))].flatMap((metric) =>
    sortBy(
      rows.filter((row) => metricOf(row) === metric),
      ({ estimates }) => !estimates.some(({ clear }) => clear),
      ({ estimates }) => -estimates.length,
      ({ rank }) => rank,
    ).map((row, rank) => ({ ...row, rank })),
  );
}

/** The results outside the appendix, or all of them if there is nothing else. */
export function mainResults(run: Results): Result[] {
  const questions = questionsOf(run);
  const main = questions.filter(({ appendix }) => !appendix);
  return (main.length ? main : questions).flatMap(({ results }) => results);
}

function readHeadline(run: Results, result: Result, headline: Headline, rank: number): ScoreRow | undefined {
  const table = result.tables[headline.table];
  const [column, row] = [table?.columns?.find(({ estimate }) => estimate), table?.rows?.[headline.row]];
  if (!column || !row) return undefined;
  const {
    title,
    unit = tidyKey(column.name),
    neutral = column.name === "ratio" ? 1 : 0,
    clear,
    summary,
    system = systemsOf(run, result),
  } = headline;
  return {
    title,
    unit,
    neutral,
    column,
    rank,
    estimates: [{ ...readEstimate(run, result, column, row), system, clear, summary }],
  };
}

function readEstimate(run: Results, result: Result, column: Column, row: Row): Estimate {
  const numberIn = (name: string) => (typeof row[name] === "number" ? row[name] : null);
  return {
    result,
    system: systemsOf(run, result),
    value: numberIn(column.name),
    low: numberIn("low"),
    high: numberIn("high"),
  };
}

function findLargest(run: Results, results: readonly Result[], row: ScoreRow): string | null | undefined {
  const contrasts = results
    .flatMap((result) => result.contrasts ?? [])
    .filter(({ title }) => title === row.title);
  if (contrasts.length === 0) return undefined;
  const providers = [
    ...new Set([
      ...contrasts.flatMap((each) => each.providers),
      ...row.estimates.flatMap(({ result }) => result.providers),
    ]),
  ];
  const exceeds = (own: string, other: string) => {
    const tests = contrasts.filter((each) => each.providers.includes(own) && each.providers.includes(other));
    return tests.length > 0 && tests.every(({ larger }) => larger === own);
  };
  const largest = providers.find((own) => providers.every((other) => other === own || exceeds(own, other)));
  return largest === undefined ? null : providerTitle(run, largest);
}

/** For a result with no marks and no chart: the first rows of its first table that has estimates. */
export function scorecardFromTable(run: Results, result: Result): ScoreRow[] {
  const estimateOf = ({ columns }: ResultTable) => columns.find(({ estimate }) => estimate);
  const table = Object.values(result.tables).find(
    (each) => estimateOf(each) && each.rows.length && !isPerImage(run, result, each),
  );
  if (!table) return [];
  const column = estimateOf(table)!;
  const keys = table.columns.filter(
    ({ type, name, detail }) => type === "string" && name !== "reason" && !detail,
  );
  return table.rows.slice(0, MAX_ROWS).map((row, rank) => ({
    rank,
    title:
      keys.flatMap(({ name }) => (row[name] ? displayName(run, String(row[name])) : [])).join(", ") ||
      result.title,
    unit: tidyKey(column.name),
    neutral: column.name === "ratio" ? 1 : undefined,
    column,
    estimates: [readEstimate(run, result, column, row)],
  }));
}

/** Whether a row's proportions are shown as percentage points, which take no percent sign. */
export const isInPoints = ({ column, unit }: ScoreRow): boolean =>
  column.format === "percent" && unit.includes("percentage points");

/** An estimate and its interval as text, such as "2.88" and "2.51 to 3.30". */
export function formatEstimate(row: ScoreRow, { value, low, high }: Estimate): [string, string] {
  if (value === null) return ["no estimate", ""];
  const decimals = chooseDecimals(row.estimates.flatMap((each) => [each.value, each.low, each.high]));
  const format = (number: number) => {
    const text = formatCell(number, { ...row.column, decimals });
    return isInPoints(row) ? `${number > 0 ? "+" : ""}${text.replace("%", "")}` : text;
  };
  return [format(value), low === null || high === null ? "no interval" : `${format(low)} to ${format(high)}`];
}

/** Whether an estimate is not clear although its interval leaves out "no gap", as happens when many are tested. */
const isOneOfMany = ({ neutral = 0 }: ScoreRow, { clear, low, high }: Estimate): boolean =>
  clear === false && low !== null && high !== null && (low > neutral || high < neutral);

/** An estimate with its interval and verdict, where there is no picture. */
export function describeEstimate(row: ScoreRow, estimate: Estimate): string {
  const [value, interval] = formatEstimate(row, estimate);
  if (!interval) return value;
  const chance = `, could be chance${isOneOfMany(row, estimate) ? " among so many tests" : ""}`;
  const verdict = estimate.clear === undefined ? "" : estimate.clear ? ", clear" : chance;
  return `${value} (${interval})${verdict}${row.largest === estimate.system ? ", the largest gap" : ""}`;
}

/** The systems in a scorecard, in the order in which they first appear. */
export const systemsIn = (rows: readonly ScoreRow[]): string[] => [
  ...new Set(rows.flatMap(({ estimates }) => estimates.map(({ system }) => system))),
];

/** How to read the scorecard's dots and line. */
export function explainMarks(rows: readonly ScoreRow[]): string {
  const many = rows.some((row) => row.estimates.some((each) => isOneOfMany(row, each)));
  return `A filled dot is clear, and a hollow one could be chance. The upright line is no gap.${many ? " Among many tests, an interval can miss that line by chance." : ""}`;
}
