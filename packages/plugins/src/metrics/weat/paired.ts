import type { Random, Vectors } from "evenhand/plugin";
import { combineMeans, momentsOf } from "evenhand/stats";
import {
  addTextSpread,
  tIntervals,
  widestIntervals,
  type Intervals,
  type Spread,
} from "../../shared/words/intervals.js";
import { buildAssociation } from "./items.js";
import type { Test } from "./tests.js";

/** Below this standard error, two models differ only by rounding. */
const NO_SPREAD = 1e-12;

/** What a paired test needs of one model. Models with the same words and `random` get the same draws. */
export function sampleEffect(test: Test, { words, replicates }: Vectors, resamples: number, random: Random) {
  const { association } = buildAssociation(test, words);
  const effectSize = association.isComplete ? association.effectSize() : NaN;
  if (Number.isNaN(effectSize)) return undefined;
  return {
    effectSize,
    greatest: association.greatest!,
    contributions: association.contributions(),
    draws: Array.from({ length: resamples }, () => association.effectSize(association.redraw(random))),
    runs: replicates
      .map((each) => buildAssociation(test, each).association)
      .map((run) => (run.isComplete ? run.effectSize() : NaN)),
  };
}

export type EffectSample = NonNullable<ReturnType<typeof sampleEffect>>;

/**
 * The intervals of one model's effect size plus `sign` times another's, paired over words. As for one model, they
 * span the bootstrap's interval and Welch's, and allow for each model's text. Undefined if too few runs had the words.
 */
export function combineEffects(a: EffectSample, b: EffectSample, sign: 1 | -1): Intervals | undefined {
  const combine = (x: readonly number[], y: readonly number[]) => x.map((value, at) => value + sign * y[at]!);
  const estimate = a.effectSize + sign * b.effectSize;
  const lists = a.contributions.map((list, at) => combine(list, b.contributions[at]!));
  const { variance } = momentsOf(combine(a.draws, b.draws).filter(Number.isFinite));
  const df = lists[0]!.length + lists[1]!.length - 2;
  const overWords: Spread[] = [
    { se: Math.sqrt(variance), df },
    combineMeans(lists.map(momentsOf), [1, -1, 1, -1]) ?? { se: 0, df },
  ];
  const texts = [a.runs, b.runs].filter(({ length }) => length > 0);
  if (texts.length === 0 && Math.abs(estimate) < NO_SPREAD && overWords.every(({ se }) => se < NO_SPREAD))
    return { estimate: 0, p: 1, at: () => ({ low: 0, high: 0 }) };
  const spreads = overWords.map(({ se, df }) =>
    texts.reduce<Spread | undefined>((spread, runs) => spread && addTextSpread(spread, runs), {
      se: Math.max(se, NO_SPREAD),
      df,
    }),
  );
  const most = a.greatest + b.greatest;
  return spreads.every((spread) => spread !== undefined) && Number.isFinite(variance)
    ? widestIntervals(
        estimate,
        spreads.map((spread) =>
          tIntervals(estimate, spread, (value) => Math.max(-most, Math.min(most, value))),
        ),
      )
    : undefined;
}
