// What could make the rates mislead, though each was computed rightly.
import { counted, grouped, listed, percent, quoted, type Dataset, type Doubt } from "evenhand/plugin";
import { chiSquareTest } from "evenhand/stats";
import { among } from "../../shared/numbers/rows.js";
import { CLEAR } from "../../shared/results/comparisons.js";
import type { Design, Share } from "./estimates.js";
import type { Options, Outcomes } from "./outcomes.js";
import type { RateRow } from "./tables.js";

const FEW_ROWS = 10;
/** Groups whose shares of true positives differ by less than this get no warning. */
const BASE_RATE_GAP = 0.05;

/** @param totals By group, its rows with a truth and a prediction. */
export function missingWarnings(
  options: Options,
  { groups, noun }: Dataset,
  totals: readonly number[],
): string[] {
  const { levels, sizes } = groups!;
  const lost = levels
    .map((level, at) => ({ level, count: sizes[at]! - totals[at]!, size: sizes[at]! }))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count / b.size - a.count / a.size)
    .map(({ level, count, size }) => `${grouped(count)} of ${counted(size, `${level} ${noun}`)}`);
  return lost.length
    ? [`Left out for lack of ${quoted(options.truth)} or ${quoted(options.prediction)}: ${listed(lost, 6)}.`]
    : [];
}

/** A table of several systems' predictions has each case once per system. */
export function pooledWarnings({ table, groups }: Dataset): string[] {
  const systems =
    table.has("provider") && !among(groups!.columns, "provider") ? table.factor("provider").levels : [];
  return systems.length > 1
    ? [
        `The rows of ${listed(systems, 4)} are pooled. If those are systems, keep one with the dataset's \`where\`.`,
      ]
    : [];
}

export function fewRowsWarnings(rates: readonly RateRow[], noun: string): string[] {
  const few = new Set(rates.filter(({ total }) => total > 0 && total < FEW_ROWS).map(({ group }) => group));
  return few.size
    ? [
        `Some rates of ${listed([...few], 6)} rest on under ${FEW_ROWS} ${noun}s. Read their intervals: one ${noun} can move such a rate far, and with it every \`ratioToHighest\`.`,
      ]
    : [];
}

/** @param shares By group, how many of its rows are truly positive. */
export function baseRateWarnings(
  { truth }: Options,
  { groups, noun }: Dataset,
  positive: string,
  shares: readonly Share[],
): string[] {
  const { levels, reference } = groups!;
  const { count: referenceCount, total: referenceTotal } = shares[reference]!;
  const referenceRate = referenceCount / referenceTotal;
  const differing = shares.flatMap(({ count, total }, level) => {
    const p = chiSquareTest({ count, total, referenceCount, referenceTotal }, { yates: true })?.p ?? 1;
    const differs =
      p * (levels.length - 1) < CLEAR && Math.abs(count / total - referenceRate) >= BASE_RATE_GAP;
    return differs ? `${percent(count / total)} of ${levels[level]}` : [];
  });
  return differing.length
    ? [
        `${truth} is ${quoted(positive)} for ${listed(differing, 4)} ${noun}s, against ${percent(referenceRate)} of ${levels[reference]} ${noun}s. Where the truth differs, an imperfect classifier cannot be equal on every measure: choose the one that matters.`,
      ]
    : [];
}

/** A classifier that does worse than a coin in every group probably has its classes the wrong way round. */
export function reversalWarnings({ prediction }: Options, rates: readonly RateRow[]): string[] {
  const of = (wanted: string) => rates.filter(({ measure, rate }) => measure === wanted && rate !== null);
  const isBackwards = (rows: readonly RateRow[]) =>
    rows.length > 0 && rows.every(({ rate }) => rate! < 0.5) && rows.some(({ high }) => (high ?? 1) < 0.5);
  const errorsAbove = (measure: string, share: number) =>
    of(measure).length > 0 && of(measure).every(({ rate }) => rate! > share);
  const isWrong =
    isBackwards(of("accuracy")) && errorsAbove("false-positive", 0.5) && errorsAbove("false-negative", 0.5);
  return isBackwards(of("auc")) || isWrong
    ? [
        `${quoted(prediction)} does worse than a coin in every group. Check that it is not the wrong way round.`,
      ]
    : [];
}

function isConstant(values: ArrayLike<number>, { cells }: Design): boolean {
  const first = values[cells.findIndex((cell) => cell >= 0)];
  return cells.every((cell, row) => cell < 0 || values[row] === first);
}

/** A prediction or a truth that never varies makes groups equal without showing anything about them. */
export function constantDoubts(options: Options, outcomes: Outcomes, design: Design, noun: string): Doubt[] {
  const { truth, predicted, scores } = outcomes;
  const name = quoted(options.prediction);
  const doubts: Doubt[] = [];
  if (isConstant(scores ?? predicted!, design))
    doubts.push({
      reason: `${name} ${scores ? "is the same for" : "treats alike"} every ${noun}, so it cannot show how groups are treated. Check \`prediction\`${scores ? "" : " and `positive`"}.`,
    });
  else if (predicted && isConstant(predicted, design))
    doubts.push({
      where: { measure: ["selection", "accuracy", "false-positive", "false-negative", "precision"] },
      reason: `Every value of ${name} is on one side of the threshold, ${options.threshold}, so no two ${noun}s are treated differently. Check that \`threshold\` is on the score's scale.`,
    });
  if (outcomes.positive !== null && isConstant(truth, design))
    doubts.push({
      where: { measure: "precision" },
      reason: `Every ${noun} has the same ${quoted(options.truth)}, so precision says nothing. Add ${noun}s of the other class, or judge another measure.`,
    });
  return doubts;
}
