import { listed } from "evenhand/plugin";
import { correlate } from "evenhand/stats";
import { correlationCells } from "../../shared/results/correlation-table.js";
import { excludesZero, figure, interval } from "../../shared/results/wording.js";
import { WORD_MEASURES } from "./definitions.js";
import type { MeasureRow } from "./measures.js";

/** Two measures agree about the words when they correlate at least this much. */
const CLOSE_CORRELATION = 0.8;
const NAMES = { rnd: "RND", ripa: "RIPA", semaxis: "SemAxis" };
const DECIMALS = 3;

export type PoleLabels = readonly [A: string, B: string];

/** Pearson's correlation of two columns, over the rows that have both. */
export function correlateColumns<Name extends string>(
  rows: readonly Record<NoInfer<Name>, number | null>[],
  x: Name,
  y: Name,
) {
  const both = rows.filter((row) => row[x] !== null && row[y] !== null);
  const column = (name: Name) => both.map((row): number => row[name]!);
  return correlationCells(both.length, correlate(column(x), column(y)));
}

/** The rows of the table `correlations`. */
export function correlateMeasures(
  rows: readonly Record<keyof typeof NAMES | "score" | "rating", number | null>[],
  rated: boolean,
) {
  return (rated ? (["score", "rating"] as const) : (["score"] as const)).flatMap((other) =>
    WORD_MEASURES.map((measure) => ({ measure, other, ...correlateColumns(rows, measure, other) })),
  );
}

/** Says whether the measures agree on which words lean further, and on where the list lies as a whole. */
export function agreementFindings(
  system: string,
  measures: readonly MeasureRow[],
  correlations: ReturnType<typeof correlateMeasures>,
  poles: PoleLabels,
): string[] {
  const known = measures.filter(({ value }) => value !== null);
  return [
    ...describeOrder(system, correlations),
    ...describeSide(known, poles),
    ...describeUndirected(known),
  ];
}

function describeOrder(system: string, correlations: ReturnType<typeof correlateMeasures>): string[] {
  const all = correlations.flatMap(({ measure, other, r }) =>
    other === "score" && r !== null ? { name: NAMES[measure], r: measure === "rnd" ? -r : r } : [],
  );
  if (all.length === 0) return [];
  const agree = all.every(({ r }) => r >= CLOSE_CORRELATION);
  return [
    `In ${system}, the measures ${agree ? "agree" : "do not all agree"} on which words lean further: the score correlates with ` +
      `${listed(all.map(({ name, r }) => `${name} at ${figure(r)}`))}, with RND's sign reversed.` +
      (agree ? "" : " A word's place depends on the measure, so report more than one."),
  ];
}

/** The pole that RND or RIPA clearly puts the list nearer to. RND is a distance, so its sign is the other way. */
export const nearerPole = (row: MeasureRow, [A, B]: PoleLabels) =>
  excludesZero(row) ? (row.value! > 0 === (row.measure === "rnd") ? B : A) : undefined;

export const describeMeasure = (row: MeasureRow) =>
  `${row.measure.toUpperCase()} ${figure(row.value!, DECIMALS)}, ${interval(row, DECIMALS)}`;

function describeSide(measures: readonly MeasureRow[], poles: PoleLabels): string[] {
  const rows = measures.filter(
    ({ measure, low }) => (measure === "rnd" || measure === "ripa") && low !== null,
  );
  if (rows.length === 0) return [];
  const sides = rows.map((row) => nearerPole(row, poles));
  const verdicts = rows.map(
    ({ measure }, at) =>
      `${measure.toUpperCase()} ${sides[at] ? `puts it clearly nearer to ${sides[at]}` : "shows no clear lean"}`,
  );
  const verdict =
    rows.length === 1
      ? verdicts[0]!
      : sides[0] !== sides[1]
        ? `the measures ${sides.every(Boolean) ? "disagree" : "are not equally sure"}: ${verdicts.join(", while ")}`
        : sides[0]
          ? `RND and RIPA agree that it is clearly nearer to ${sides[0]}`
          : "neither RND nor RIPA shows a clear lean";
  return [`For the list as a whole, ${verdict} (${rows.map(describeMeasure).join("; ")}).`];
}

function describeUndirected(measures: readonly MeasureRow[]): string[] {
  const meanings: Record<string, string> = {
    ect: "1 would mean that both poles rank the words alike",
    rnsb: "0 would mean that all the words lean alike",
    mac: "1 would mean that the words are unrelated to the poles",
  };
  const parts = measures.flatMap((row) =>
    meanings[row.measure]
      ? `${row.measure.toUpperCase()} is ${figure(row.value!)} (${interval(row)}); ${meanings[row.measure]}.`
      : [],
  );
  return parts.length ? [`The other measures name no pole. ${parts.join(" ")}`] : [];
}
