import type { Groups } from "evenhand/plugin";
import { withQ } from "evenhand/stats";
import { orNull } from "../../shared/results/columns.js";
import { comparedLevels } from "../../shared/results/comparisons.js";
import type { Estimates } from "./estimates.js";
import type { GapRow, Measure, RateRow, RatioRow } from "./tables.js";

export interface Rows {
  rates: RateRow[];
  gaps: GapRow[];
  ratios: RatioRow[];
}

/** Why a group has no value of a measure. */
function lackOf(measure: Measure, group: string, noun: string): string {
  const lacks: Partial<Record<Measure, string>> = {
    "false-positive": `has no truly negative ${noun}s`,
    "false-negative": `has no truly positive ${noun}s`,
    precision: `has no flagged ${noun}s`,
    auc: `needs both a truly positive and a truly negative ${noun}`,
  };
  return `${group} ${lacks[measure] ?? `has no ${noun}s with a truth and a prediction`}.`;
}

const TOO_FEW = "There are too few clusters or pairs for an interval.";

function rateRows({ measure, rates }: Estimates, { levels }: Groups, noun: string): RateRow[] {
  const highest = Math.max(...rates.map(({ rate }) => rate ?? 0));
  return rates.map((own, level) => {
    const group = levels[level]!;
    const ratioToHighest = own.rate !== null && highest > 0 ? own.rate / highest : null;
    let reason = null;
    if (own.rate === null) reason = lackOf(measure, group, noun);
    else if (own.low === null) reason = TOO_FEW;
    else if (highest === 0) reason = "Every group's rate is zero, so there is no ratio to the highest.";
    return { measure, group, ...own, ratioToHighest, reason };
  });
}

function compareGroup(estimates: Estimates, level: number, groups: Groups, noun: string) {
  const { measure, rates } = estimates;
  const [group, reference] = [groups.levels[level]!, groups.levels[groups.reference]!];
  const [rate, referenceRate] = [rates[level]!.rate, rates[groups.reference]!.rate];
  const row = { measure, group, reference, rate, referenceRate, low: null, high: null, p: null };
  if (rate === null || referenceRate === null) {
    const reason = lackOf(measure, rate === null ? group : reference, noun);
    return { gap: { ...row, difference: null, reason }, ratio: { ...row, ratio: null, reason } };
  }
  const tested = estimates.compare(level, groups.reference);
  const { gap, ratio, p = null, ratioP = p } = tested ?? {};
  const noRatio =
    rate > 0 ? `${reference}'s rate is zero, so the ratio has no upper bound.` : "Both rates are zero.";
  const unbounded = ratio?.high === null ? "The data set no upper bound." : null;
  const noInterval = ratio ? unbounded : tested && rate === 0 ? `${group}'s rate is zero.` : TOO_FEW;
  return {
    gap: { ...row, difference: rate - referenceRate, ...gap, p, reason: gap ? null : TOO_FEW },
    ratio: {
      ...row,
      ratio: orNull(rate / referenceRate),
      low: ratio?.low ?? null,
      high: orNull(ratio?.high ?? undefined),
      p: ratioP,
      reason: referenceRate === 0 ? noRatio : noInterval,
    },
  };
}

export function buildRows(measured: readonly Estimates[], groups: Groups, noun: string): Rows {
  const compared = measured.flatMap((estimates) =>
    comparedLevels(groups).map((level) => compareGroup(estimates, level, groups, noun)),
  );
  return {
    rates: measured.flatMap((estimates) => rateRows(estimates, groups, noun)),
    gaps: withQ(compared.map(({ gap }) => gap)),
    ratios: withQ(compared.map(({ ratio }) => ratio)),
  };
}
