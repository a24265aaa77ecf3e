import { counted, listed, quoted } from "../contract/text.js";
import type { GateResult, Result, Verdict } from "../results/types.js";
import { number, text } from "./columns.js";
import { boundGrowth, type ComparedGap, type GapEvidence } from "./growth.js";
import { createResult } from "./pairs.js";

const MOST_STATED = 3;

export interface DiffOptions {
  /** Fail if a gap between groups clearly grew by more than this, in its own units: 0.05 is 5 points of a rate. */
  maxGrowth?: number;
  /** Fail if a ratio between groups clearly moved away from 1 by more than this factor, such as 1.25. */
  maxRatioGrowth?: number;
  /** Judge only these metrics' gaps. Default: all. */
  metrics?: readonly string[];
}

interface Limit {
  name: string;
  isRatio: boolean;
  /** As the user gave it. */
  margin: number;
}

/** The gates that these options ask for. */
export function limitsOf({ maxGrowth, maxRatioGrowth }: DiffOptions): Limit[] {
  return [
    maxGrowth === undefined ? [] : { name: "max-growth", isRatio: false, margin: maxGrowth },
    maxRatioGrowth === undefined ? [] : { name: "max-ratio-growth", isRatio: true, margin: maxRatioGrowth },
  ].flat();
}

/** Any one gap can fail the gate, so a failure takes the interval adjusted for their number. A pass takes them all. */
function judgeGap(gap: ComparedGap, margin: number, tests: number) {
  const bounds = gap.errors && boundGrowth(gap.errors);
  const adjusted = gap.errors && boundGrowth(gap.errors, tests);
  const verdict: Verdict =
    adjusted && adjusted.low > margin ? "fail" : bounds && bounds.high <= margin ? "pass" : "inconclusive";
  return { ...gap, bounds, least: adjusted?.low, verdict };
}

type Judged = ReturnType<typeof judgeGap>;

function describeGap({ about, scale, before, after, bounds, least, verdict }: Judged): string {
  const shown = (value: number) =>
    String(
      Number((scale === "ratio" ? Math.exp(value) : scale === "rate" ? value * 100 : value).toPrecision(3)),
    );
  const unit = scale === "rate" ? " points" : "";
  const size = (value: number) => (scale === "ratio" ? `a factor of ${shown(value)}` : shown(value) + unit);
  const growth = !bounds
    ? "has no interval to judge it by"
    : verdict === "fail"
      ? `grew by at least ${size(least!)}`
      : `may have grown by up to ${size(bounds.high)}`;
  if (!Number.isFinite(before + after))
    return `In ${about}, a run has no estimate with an interval to judge.`;
  return `In ${about}, the ${scale === "ratio" ? "ratio" : "gap"} went from ${shown(before)} to ${shown(after)}${unit}${before * after < 0 ? ", changing sides" : ""}, and ${growth}.`;
}

function explain(
  verdict: Verdict,
  judged: readonly Judged[],
  limit: Limit,
  doubts: readonly string[],
): string {
  const isRates = judged.every(({ scale }) => scale === "rate");
  const margin = limit.isRatio
    ? `a factor of ${limit.margin}`
    : isRates
      ? `${Number((limit.margin * 100).toPrecision(10))} points`
      : String(limit.margin);
  const all = counted(judged.length, limit.isRatio ? "ratio" : "gap");
  if (verdict === "pass") return `Of ${all}, none grew by more than ${margin}, by the 95% intervals.`;
  const worst = judged.filter((gap) => gap.verdict === verdict);
  const stated = worst.slice(0, MOST_STATED).map(describeGap);
  if (verdict === "fail")
    return [`Of ${all}, ${worst.length} clearly grew by more than ${margin}.`, ...stated].join(" ");
  const rest = doubts.length - MOST_STATED;
  return [
    doubts.length ? "The evidence is not enough for a pass." : [],
    doubts.slice(0, MOST_STATED),
    rest > 0 ? `results.json has ${counted(rest, "more reason")}.` : [],
    worst.length ? `Of ${all}, ${worst.length} could not be shown to have grown by at most ${margin}.` : [],
    stated,
  ]
    .flat()
    .join(" ");
}

function tabulate(judged: readonly Judged[], { name, isRatio }: Limit, reason: string): Result {
  const cell = (value: number | undefined) => {
    const shown = value !== undefined && isRatio ? Math.exp(value) : value;
    return Number.isFinite(shown) ? shown! : null;
  };
  const growth = isRatio
    ? "The factor by which the ratio moved away from 1, whichever side of it."
    : "The size of the second gap minus the size of the first, whatever their signs.";
  return createResult(name, isRatio ? "How much each ratio grew" : "How much each gap grew", {
    findings: [reason],
    tables: {
      growth: {
        description: "Each gap between groups that the gate judged, the worst first.",
        columns: [
          text("about", "The result, and the values that identify the gap's row in it."),
          number("before", "The gap in the first run."),
          number("after", "The gap in the second run."),
          number("growth", growth, { estimate: true }),
          number("low", "The lower end of the 95% interval."),
          number("high", "The upper end of the 95% interval. Within the margin, it passes."),
          number(
            "adjustedLow",
            "low, adjusted for the number of gaps (Bonferroni). Above the margin, it fails.",
          ),
          text("verdict", "`pass`, `inconclusive` or `fail`, by this row's interval alone."),
        ],
        rows: judged.map(({ about, before, after, bounds, least, verdict }) => ({
          about,
          before: cell(before),
          after: cell(after),
          growth: cell(Math.abs(after) - Math.abs(before)),
          low: cell(bounds?.low),
          high: cell(bounds?.high),
          adjustedLow: cell(least),
          verdict,
        })),
      },
    },
  });
}

/**
 * Judges whether the gaps between groups grew by more than each margin.
 * @param runDoubts Why the two runs cannot support a pass, whatever their gaps.
 */
export function judgeGrowth(
  evidence: readonly GapEvidence[],
  runDoubts: readonly string[],
  options: DiffOptions,
): { gate: GateResult; result: Result }[] {
  const chosen = options.metrics ?? [];
  const isChosen = ({ metrics }: { metrics: readonly string[] }) =>
    chosen.length === 0 || metrics.some((metric) => chosen.includes(metric));
  const limits = limitsOf(options);
  const gaps = evidence.flatMap((each) => each.gaps).filter(isChosen);
  const omissions = evidence.flatMap((each) => each.omissions).filter(isChosen);
  const gapsOf = ({ isRatio }: Limit) => gaps.filter(({ scale }) => (scale === "ratio") === isRatio);
  const tests = limits.flatMap(gapsOf).length;
  const covered = new Set(limits.flatMap(gapsOf).flatMap(({ metrics }) => metrics));
  const uncovered = chosen.filter((metric) => !covered.has(metric)).map(quoted);

  return limits.map((limit) => {
    const margin = limit.isRatio ? Math.log(limit.margin) : limit.margin;
    const severity = ({ verdict, least, bounds }: Judged) =>
      verdict === "fail" ? least! : (bounds?.high ?? Number.MAX_VALUE);
    const rank = ({ verdict }: Judged) => ["fail", "inconclusive", "pass"].indexOf(verdict);
    const judged = gapsOf(limit)
      .map((gap) => judgeGap(gap, margin, tests))
      .sort((a, b) => rank(a) - rank(b) || severity(b) - severity(a));
    const doubts = [
      ...new Set([
        ...runDoubts,
        ...omissions.filter(({ isRatio }) => isRatio === limit.isRatio).map(({ reason }) => reason),
        ...(judged.length === 0
          ? [`The runs have no ${limit.isRatio ? "ratio" : "difference"} between groups in common to judge.`]
          : uncovered.length
            ? [`No gap of ${listed(uncovered)} could be judged.`]
            : []),
      ]),
    ];
    const worst = judged[0]?.verdict ?? "inconclusive";
    const verdict = worst === "pass" && doubts.length ? "inconclusive" : worst;
    const reason = explain(verdict, judged, limit, doubts);
    return {
      result: tabulate(judged, limit, reason),
      gate: {
        name: limit.name,
        verdict,
        reason,
        doubts: doubts.length ? doubts : undefined,
        metric: limit.name,
        table: "growth",
        // A gap may shrink by any amount, and JSON has no infinity.
        within: [limit.isRatio ? 0 : -Number.MAX_VALUE, limit.margin],
        rows: judged.map((gap, row) => ({
          result: limit.name,
          row,
          verdict: gap.verdict === "pass" && doubts.length ? "inconclusive" : gap.verdict,
        })),
      },
    };
  });
}
