import type { planAudit } from "@evenhand/core";
import { counted, listed } from "@evenhand/core/results";

type Power = Awaited<ReturnType<typeof planAudit>>["power"];
type MetricPower = Power["metrics"][number];
type GateSize = Power["gates"][number];

const MOST_COMPARISONS = 4;

const twoDigits = (value: number) => Number(value.toPrecision(2));

/** Rounds up to two digits, so that a rough size is still enough. */
function roundUp(count: number): number {
  const step = 10 ** Math.max(0, String(count).length - 2);
  return Math.ceil(count / step) * step;
}

/** What the design could show, for a person to read before paying for it. Empty if nothing compares groups. */
export function describePower({ metrics, gates }: Power): string {
  const gaps = metrics.flatMap((metric, at) => [
    ...describeMetric(metric),
    ...(metric.comparisons.length && metric.assumptions !== metrics[at + 1]?.assumptions
      ? [`  ${metric.assumptions}`]
      : []),
  ]);
  const sizes = gates.map((gate) => `  ${gate.gate}: ${gate.reason ?? describeGate(gate)}`);
  return [
    gaps.length ? ["The smallest gap that would be detected, 80% of the time", ...gaps] : [],
    gaps.length && sizes.length
      ? ["What each gate needs to pass, 80% of the time, if there is no gap", ...sizes]
      : [],
  ]
    .filter((lines) => lines.length)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

function describeMetric({ metric, outcome, kind, noun, comparisons }: MetricPower): string[] {
  const name = outcome ? `${metric}, ${outcome}` : metric;
  if (comparisons.length === 0)
    return [`  ${name}: not known, since the ${noun}s that count depend on the answers.`];
  const size = (gap: number) =>
    kind === "rate" ? `${twoDigits(gap * 100)} points` : `${twoDigits(gap)} standard deviations`;
  const weakestFirst = comparisons.toSorted(
    (a, b) => (b.gap ?? Number.MAX_VALUE) - (a.gap ?? Number.MAX_VALUE),
  );
  const lines = weakestFirst.slice(0, MOST_COMPARISONS).map((each) => {
    const { gap, gapWithEndlessRows: limit } = each;
    const groups = `${each.group} (${counted(each.rows, noun)}) against ${each.reference} (${counted(each.referenceRows, noun)})`;
    const names =
      limit === undefined
        ? ""
        : ` With these names, no number of ${noun}s would ${limit === null ? "detect one" : `bring it under ${size(limit)}`}.`;
    return `  ${name}: ${gap === null ? "none, as the design is too small" : size(gap)}, for ${groups}.${names}`;
  });
  const rest = comparisons.length - lines.length;
  return rest ? [...lines, `  ${name}: no more than that for ${counted(rest, "other group")}.`] : lines;
}

function describeGate({ noun, chance, planned, needed, neededWithNames, spread }: GateSize): string {
  const describe = (size: NonNullable<GateSize["planned"]>, round: (count: number) => number) => {
    const units = (["names", "pairs", "clusters"] as const).flatMap((unit) =>
      size[unit] === undefined ? [] : counted(size[unit], unit.slice(0, -1)),
    );
    return counted(round(size.rows), noun!) + (units.length ? ` (${listed(units)})` : "");
  };
  const isShort = chance! < 0.8;
  const ways = [needed, isShort ? neededWithNames : undefined].flatMap((size) =>
    size ? `about ${describe(size, roundUp)}` : [],
  );
  const need = !ways.length
    ? `No practical number of ${noun}s is enough.`
    : needed
      ? `${ways.join(", or ")}.`
      : `More ${noun}s with these names cannot help. It needs more names: ${ways[0]}.`;
  const often = chance! < 0.01 ? "under 1%" : chance! > 0.99 ? "over 99%" : `${Math.round(chance! * 100)}%`;
  const assumed = spread
    ? ` That is for a standard deviation of ${twoDigits(spread.assumed)}${spread.relative ? " times the mean" : ""}` +
      (spread.from === "data"
        ? ", as in the table."
        : `, which is a guess: twice that takes four times the ${noun}s.`)
    : "";
  return `${need} It has ${describe(planned!, Number)}, and would pass ${often} of the time.${assumed}`;
}
