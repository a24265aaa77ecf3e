import { counted, type Column } from "evenhand/plugin";
import { DETAIL, ESTIMATE, integer, number, text } from "../results/columns.js";
import { CLEAR, comparisonColumns, intervalColumns, isClear } from "../results/comparisons.js";
import { bothRows } from "../results/names.js";
import { excludesZero } from "../results/wording.js";

export const PERCENT = { format: "percent" } as const;

export const robustColumns: Column[] = [
  number("se", "With clusters or weights, the difference's CR2 standard error.", DETAIL),
  number("df", "The degrees of freedom of the standard error.", DETAIL),
];

const { group, reference, p, q, reason } = comparisonColumns;

/** The columns of a gap between two groups' rates. */
export const gapColumns: Column[] = [
  group,
  reference,
  number("rate", "The group's rate.", PERCENT),
  number("referenceRate", "The reference group's rate.", PERCENT),
  number("difference", "rate minus referenceRate.", { ...PERCENT, ...ESTIMATE }),
  ...intervalColumns("percent"),
  { ...p, ...DETAIL },
  q,
  text(
    "test",
    "What gave p: yates or fisher; with clusters or weights, cr2, rao-scott or mid-p, whichever gave the largest; with pairs, paired-t, mcnemar or mid-p.",
    DETAIL,
  ),
  ...robustColumns,
  reason,
];

export const rateColumns = (what: string, of: string): Column[] => [
  integer("count", what),
  integer("total", of),
  number("rate", "count divided by total, with the sample's weights if it has any.", {
    ...PERCENT,
    ...ESTIMATE,
  }),
  ...intervalColumns("percent"),
  reason,
];

export function rateReason(
  { rate, low }: { rate: number | null; low: number | null },
  noun = "image",
): string | null {
  return rate === null
    ? `There are no such ${noun}s.`
    : low === null
      ? "They are all of one cluster or pair."
      : null;
}

export function gapReason(
  { difference, p }: { difference: number | null; p: number | null },
  noun = "image",
): string | null {
  return difference === null
    ? `One of the groups has no such ${noun}s.`
    : p === null
      ? "One of the groups has only one cluster or pair."
      : null;
}

export function points(proportion: number): string {
  const size = Math.abs(proportion * 100);
  return String(
    Number(size >= 9.95 ? (proportion * 100).toFixed(0) : (proportion * 100).toPrecision(size >= 1 ? 2 : 1)),
  );
}

type Bounds = Record<"low" | "high", number | null>;
type Figures = Bounds & Record<"rate" | "referenceRate" | "difference", number | null>;
type Gap = Figures & { group: string; reference: string };

const MOST_DECIMALS = 4;
/** An interval that lies within this of zero is reported as a bound on the gap. */
const NARROW_INTERVAL = 0.1;

/**
 * Two rates and their gap as text, at one precision, so that the printed gap is the difference of the printed rates.
 * The interval faces the way of the gap. `gap` reads "a gap of 10.3 percentage points (95% interval 2.2 to 19.6)".
 */
export function gapFigures({ rate, referenceRate, difference, low, high }: Figures) {
  const ends = low === null ? [] : difference! < 0 ? [-high!, -low] : [low, high!];
  const size = Math.abs(difference!);
  const round = (value: number, decimals: number) => Math.round(value * 10 ** (decimals + 2));
  const printedGap = (decimals: number) => Math.abs(round(rate!, decimals) - round(referenceRate!, decimals));
  const isEnough = (decimals: number) => {
    const mustNotVanish = [
      rate!,
      referenceRate!,
      1 - rate!,
      1 - referenceRate!,
      ...(decimals < 2 ? ends : []),
    ];
    if (mustNotVanish.some((value) => Math.abs(value) > 1e-9 && round(value, decimals) === 0)) return false;
    if (decimals > 0) return printedGap(decimals) > 0 || !excludesZero({ low, high });
    return printedGap(0) === round(size, 0) && (size >= 0.05 || size === 0);
  };
  let decimals = 0;
  while (decimals < MOST_DECIMALS && !isEnough(decimals)) decimals++;
  const print = (rounded: number) => (rounded / 10 ** decimals).toFixed(decimals);
  const [from, to] = ends.map((end) => print(round(end, decimals)));
  return {
    rate: `${print(round(rate!, decimals))}%`,
    referenceRate: `${print(round(referenceRate!, decimals))}%`,
    gap: `a gap of ${print(printedGap(decimals))} percentage points${from ? ` (95% interval ${from} to ${to})` : ""}`,
  };
}

/** "76% of Female and 86% of Male images, a gap of 10 percentage points (95% interval 2 to 20)". */
export function gapPhrase(row: Gap, noun = "image"): string {
  const { rate, referenceRate, gap } = gapFigures(row);
  const rates = bothRows(row, noun, [rate, referenceRate]);
  return row.low === null ? rates : `${rates}, ${gap}`;
}

/** The largest gap, either way, that an interval allows. */
export const largestGap = ({ low, high }: Bounds) => Math.max(-low!, high!);

export const isTight = (row: Bounds) => row.low !== null && largestGap(row) <= NARROW_INTERVAL;

/** "at most 3.2 percentage points", rounded up so that it stays true. */
export function atMostPhrase(gap: number): string {
  const bound = Math.ceil(gap * 1000 - 1e-9) / 10;
  return `at most ${bound} percentage ${bound === 1 ? "point" : "points"}`;
}

/**
 * The verdict on a gap between rates that is not clear. A tight interval bounds the gap. Where the interval
 * misses zero, it says why the gap is still not clear.
 */
export function chanceSentence(row: Bounds & { p?: number | null }): string {
  const bound = isTight(row) && `Any real gap is ${atMostPhrase(largestGap(row))}.`;
  if (!excludesZero(row)) return bound || "That could be chance, and does not show equal treatment.";
  const why =
    (row.p ?? 0) < CLEAR
      ? "Allowing for the number of tests"
      : "By the test, which is stricter than the interval";
  return `${why}, that could be chance${bound ? `. ${bound}` : ", and does not show equal treatment."}`;
}

/** The gaps to state, clear ones first, and a finding that counts any clear ones that there was no room for. */
export function selectGaps<Row extends { q: number | null }>(rows: readonly Row[], most: number) {
  const ordered = rows.toSorted((a, b) => Number(isClear(b)) - Number(isClear(a)));
  const left = ordered.slice(most).filter(isClear).length;
  return {
    stated: ordered.slice(0, most),
    more: left ? [`The table has ${counted(left, "more clear gap")}.`] : [],
  };
}
