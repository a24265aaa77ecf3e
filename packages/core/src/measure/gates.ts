import type { Problems } from "../base/problems.js";
import { toList } from "../base/values.js";
import type { GateConfig } from "../config/types.js";
import { counted, listed, quoted } from "../contract/text.js";
import { findEstimateColumn, reportUnmatchedValues } from "../plan/gates.js";
import type { GateResult, Verdict } from "../results/types.js";
import type { Measured } from "./evidence.js";
import { hasIntervalVerdict, isOutside, judgeRows, verdictOf, type JudgedRow } from "./gate-rows.js";
import { whatWouldDecide } from "./gate-size.js";
import { describeWorstRow, type JudgedResult } from "./gate-worst-row.js";

/** A reason quotes this many doubts. The rest are in the gate's `doubts`. */
const MOST_DOUBTS_QUOTED = 3;

/** Judges every row that a gate matches, in each of its metric's results. The worst verdict stands. */
export function judgeGate(
  name: string,
  gate: GateConfig,
  all: readonly Measured[],
  problems: Problems,
): GateResult {
  const named = toList(gate.provider);
  const isNamed = (providers: readonly unknown[]) =>
    !named.length || named.some((each) => providers.includes(each));
  const own = all.filter(({ result }) => result.metric === gate.metric);
  // A table that tests providers against each other stands in one result, for all of them.
  const holder = own.find(({ acrossProviders }) => acrossProviders?.tables.includes(gate.table));
  const measured = holder
    ? [
        { ...holder, evidence: holder.acrossProviders!.evidence },
        ...own.filter(({ result }) => result.status === "failed"),
      ]
    : own.filter(({ result }) => isNamed(result.providers));
  const judged = measured.flatMap((each): JudgedResult[] => {
    const tables = Object.entries(each.result.tables).map(([key, { columns }]) => [key, columns] as const);
    const estimate =
      each.result.status === "ok" && findEstimateColumn(name, gate, Object.fromEntries(tables), problems);
    if (!estimate) return [];
    const judgement = judgeRows(gate, each, estimate);
    const rows = judgement.rows.filter(({ row }) => !holder || isNamed([row.provider, row.other]));
    return [{ ...each, estimate, ...judgement, rows }];
  });
  if (judged.length === measured.length) reportUnmatched(name, gate, judged, problems);

  const rows = judged.flatMap((each) => each.rows);
  const failing = rows.filter((row) => verdictOf(row) === "fail");
  const doubts = [
    ...new Set([
      ...(failing.length ? failing : rows).flatMap((row) => row.doubts),
      ...(failing.length ? [] : unjudgedDoubts(measured, judged)),
    ]),
  ];
  const isOpen = doubts.length > 0 || rows.some((row) => row.byInterval === "inconclusive");
  const verdict: Verdict = failing.length ? "fail" : isOpen ? "inconclusive" : "pass";
  const { sentences, moreImages } = explain(verdict, judged, gate, doubts);
  return {
    name,
    verdict,
    reason: sentences.filter(Boolean).join(" "),
    doubts: doubts.length ? doubts : undefined,
    metric: gate.metric,
    table: gate.table,
    within: gate.within,
    moreImages,
    rows: judged.flatMap(({ result, rows }) =>
      rows.flatMap((row) =>
        row.index === undefined ? [] : { result: result.id, row: row.index, verdict: verdictOf(row) },
      ),
    ),
  };
}

/** A value in `where` that no result has a row for is a fault in the audit file. */
function reportUnmatched(
  name: string,
  gate: GateConfig,
  judged: readonly JudgedResult[],
  problems: Problems,
): void {
  const everywhere = (judged[0]?.unmatched ?? []).filter(({ column, value }) =>
    judged.every(({ unmatched }) =>
      unmatched.some((other) => other.column === column && other.value === value),
    ),
  );
  for (const { column, value, advice } of everywhere) {
    const cells = judged.flatMap(({ result }) =>
      result.tables[gate.table]!.rows.map((row) => row[column] ?? null),
    );
    reportUnmatchedValues(name, column, [value], cells, problems, advice);
  }
  if (everywhere.length === 0 && judged.every(({ rows }) => rows.length === 0))
    problems.error(["gates", name, "where"], `it matches no row of the table ${quoted(gate.table)}.`);
}

/** A system whose result failed, or that lacks a row which the gate names, has not been shown to pass. */
function unjudgedDoubts(measured: readonly Measured[], judged: readonly JudgedResult[]): string[] {
  if (measured.length === 0) return ["There is no result to judge."];
  return measured.flatMap(({ result }) => {
    if (result.status === "failed") return `${result.id} failed, so it could not be judged.`;
    const own = judged.find((each) => each.result === result);
    if (own?.unmatched.length)
      return own.unmatched.map(({ value, advice }) =>
        `There is no row for ${quoted(value)} in ${result.id}. ${advice}`.trim(),
      );
    return own?.rows.length ? [] : `There is no matching row to judge in ${result.id}.`;
  });
}

function explain(
  verdict: Verdict,
  judged: readonly JudgedResult[],
  gate: GateConfig,
  doubts: readonly string[],
): { sentences: string[]; moreImages?: number } {
  const { within } = gate;
  const margin = `${within[0]} to ${within[1]}`;
  // Advice that several doubts share is given once, after the last of them.
  const quotedDoubts = doubts
    .slice(0, MOST_DOUBTS_QUOTED)
    .flatMap((doubt) => doubt.split(/(?<=\.) (?=[A-Z])/))
    .filter((sentence, at, all) => all.lastIndexOf(sentence) === at);
  if (doubts.length > MOST_DOUBTS_QUOTED)
    quotedDoubts.push(`results.json has ${counted(doubts.length - MOST_DOUBTS_QUOTED, "more reason")}.`);
  if (verdict === "fail")
    return {
      sentences: [
        `The 95% interval lies wholly outside ${margin}${scopeOf(judged, "fail")}.`,
        describeWorstRow(judged, verdict, gate),
        ...quotedDoubts,
      ],
    };
  if (verdict === "pass") {
    const absent = [...new Set(judged.flatMap((each) => each.absent))].map(quoted);
    const note = absent.length
      ? [`Where ${listed(absent, 5)} never appeared, it was judged as zero in every group.`]
      : [];
    return { sentences: [`The 95% interval lies within ${margin}${scopeOf(judged, "pass")}.`, ...note] };
  }

  const undecided = judged.flatMap(({ result, rows, estimate }) => {
    const images = result.providers.length ? result.samples.at(-1)?.analysed : undefined;
    return rows.flatMap(({ row, byInterval }) => {
      if (byInterval !== "inconclusive") return [];
      // A row whose 95% interval is wholly outside is undecided only by its adjusted one.
      const isAdjusted = isOutside(row.low, row.high, within);
      const bounds = isAdjusted && { low: row.adjustedLow!, high: row.adjustedHigh! };
      return { row: { ...row, ...bounds }, estimate, images, isAdjusted };
    });
  });
  if (undecided.length === 0) {
    const cause = judged.some(({ rows }) => rows.some(({ byInterval }) => byInterval === "fail"))
      ? `A 95% interval lies wholly outside ${margin}, but is too narrow to fail the gate.`
      : "The evidence is not enough for a pass.";
    return { sentences: [cause, ...quotedDoubts] };
  }
  const unknown = undecided.filter(({ row }) => typeof row.low !== "number").length;
  const cause =
    unknown === undecided.length
      ? "could not be estimated"
      : `crosses an edge of ${margin}${unknown ? ", or could not be estimated" : ""}`;
  const adjusted = undecided.some(({ isAdjusted }) => isAdjusted)
    ? ", adjusted for the number of tests,"
    : "";
  const interval = `The 95% interval${adjusted} ${cause}${scopeOf(judged, "inconclusive")}.`;
  const worst = describeWorstRow(judged, verdict, gate);
  // More rows would not settle a doubt.
  if (doubts.length) return { sentences: [interval, worst, ...quotedDoubts] };
  const { noun = "row", pairs, clusters } = judged[0]!.evidence.samples.at(-1)?.dataset ?? {};
  const { sentence, moreImages } = whatWouldDecide(undecided, within, {
    noun,
    isCrossed: Boolean(pairs && clusters),
  });
  return { sentences: [interval, worst, sentence.trim()], moreImages };
}

/** " in 2 of 6 rows, for Google": which rows and systems have an interval with this verdict. */
function scopeOf(judged: readonly JudgedResult[], verdict: Verdict): string {
  const has = (row: JudgedRow) => hasIntervalVerdict(row, verdict);
  const rows = judged.flatMap((each) => each.rows);
  const providers = judged.flatMap(({ result, rows }) => (rows.some(has) ? result.providers : []));
  return (
    (rows.length === 1 ? "" : ` in ${rows.filter(has).length} of ${counted(rows.length, "row")}`) +
    (judged.length > 1 ? `, for ${listed(providers, 5)}` : "")
  );
}
