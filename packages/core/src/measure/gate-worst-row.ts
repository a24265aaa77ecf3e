import type { Column, Row } from "../contract/output.js";
import { quoted } from "../contract/text.js";
import type { Measured } from "./evidence.js";
import { hasIntervalVerdict, isOutside, type Judgement } from "./gate-rows.js";

export type JudgedResult = Measured & Judgement & { estimate: string };

type Margin = [number, number];

/** Names the row with this verdict that lies furthest out, with its estimate and interval. Empty if no such row has a number. */
export function describeWorstRow(
  judged: readonly JudgedResult[],
  verdict: "fail" | "inconclusive",
  { table, within }: { table: string; within: Margin },
): string {
  const candidates = judged.flatMap(({ result, rows, estimate }) =>
    rows
      .filter((row) => hasIntervalVerdict(row, verdict))
      .map(({ row }) => ({ result, row, estimate, excess: excessOf(row, estimate, verdict, within) })),
  );
  const worst = candidates.reduce((a, b) => (b.excess > a.excess ? b : a));
  if (worst.excess === -Infinity) return "";
  const { result, row, estimate } = worst;
  const { columns, perImage } = result.tables[table]!;
  const place = [
    !perImage && nameRow(row, columns, estimate),
    judged.length > 1 && result.providers.length > 0 && `from ${result.providers.join(" and ")}`,
  ]
    .filter(Boolean)
    .join(", ");
  const figures = describeEstimate(row, estimate, verdict, within);
  if (!place) return candidates.length > 1 ? `In the worst row, the ${figures}.` : `The ${figures}.`;
  return candidates.length > 1 ? `The worst is ${place}: the ${figures}.` : `For ${place}, the ${figures}.`;
}

/** How far out a row lies: by its interval's near end if it fails, and by its far end if it is undecided. */
function excessOf(
  row: Row,
  estimate: string,
  verdict: "fail" | "inconclusive",
  [least, most]: Margin,
): number {
  // Half is as far from 1 as double is.
  const scale =
    estimate === "ratio" && least > 0 ? (value: number) => Math.log(Math.max(value, 1e-300)) : Number;
  const excesses = [row.low, row.high]
    .filter((bound) => typeof bound === "number")
    .map((bound) => Math.max(scale(least) - scale(bound), scale(bound) - scale(most)));
  if (excesses.length === 0) return -Infinity;
  return verdict === "fail" ? Math.min(...excesses) : Math.max(...excesses);
}

/** `label "smile", group "F" against "M"`: the text columns that come before the estimate. */
function nameRow(row: Row, columns: readonly Column[], estimate: string): string {
  const texts = (some: readonly Column[]) =>
    some.filter(
      ({ name, detail }) => !detail && name !== "reason" && typeof row[name] === "string" && row[name],
    );
  const leading = texts(
    columns.slice(
      0,
      columns.findIndex(({ name }) => name === estimate),
    ),
  );
  return (leading.length ? leading : texts(columns).slice(0, 1))
    .map(({ name }, at) => {
      const cell = quoted(String(row[name]));
      return at === 0
        ? `${toWords(name)} ${cell}`
        : name === "reference"
          ? ` against ${cell}`
          : `, ${toWords(name)} ${cell}`;
    })
    .join("");
}

function describeEstimate(row: Row, estimate: string, verdict: string, within: Margin): string {
  const isAdjusted = verdict === "inconclusive" && isOutside(row.low, row.high, within);
  const [value, low, high] = (
    isAdjusted ? [row[estimate], row.adjustedLow, row.adjustedHigh] : [row[estimate], row.low, row.high]
  ).map((cell) => (typeof cell === "number" ? formatBeside(cell, within) : undefined));
  const range = low && high ? `${low} to ${high}` : low ? `${low} or more` : `${high} or less`;
  const interval = low || high ? ` (${isAdjusted ? "adjusted " : ""}95% interval ${range})` : "";
  return `${toWords(estimate)} ${value ? `is ${value}` : "has no estimate"}${interval}`;
}

/** Three significant digits, or more if rounding would move the number onto or across an edge of the margin. */
function formatBeside(value: number, within: Margin): string {
  const round = (digits: number) => Number(value.toPrecision(digits));
  const keepsItsSide = (digits: number) =>
    within.every((edge) => Math.sign(round(digits) - edge) === Math.sign(value - edge));
  return String(round([3, 4, 5, 6].find(keepsItsSide) ?? 6));
}

const toWords = (name: string) => name.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
