import { points } from "../../shared/images/gaps.js";
import { describeBound } from "../../shared/numbers/precision.js";
import { isClear } from "../../shared/results/comparisons.js";
import type { Comparison } from "./compare.js";
import type { Tested } from "./sets.js";

export const VERDICTS = ["suspect", "real", "untested", "clear"] as const;

/** A label rarer than the margin cannot leave it. That shows nothing, if it is this many times commoner in the found set. */
export const MUCH_RARER = 5;
/** A control ratio whose interval spans more than this factor rests on a handful of labels. */
export const VAGUE_RATIO = 10;
/** Two ratios within this factor are much the same. */
export const SAME_RATIO = 1.5;

export interface Judgement {
  verdict: (typeof VERDICTS)[number];
  /** Whether the found gap is more than the control set's bias can account for. */
  beyond: boolean;
  advice: string;
}

/** The largest bias that a control gap's interval allows, in percentage points, rounded up. */
export const biasBound = (control: Pick<Tested, "low" | "high">) =>
  Number((100 * describeBound(control)).toPrecision(2));

export function judge(
  found: Tested,
  control: Tested | undefined,
  comparison: Comparison | undefined,
  margin: number,
): Judgement {
  const untested = (advice: string): Judgement => ({ verdict: "untested", beyond: false, advice });
  if (!control || control.low === null)
    return untested("The control set has too little of this label to test it. Have people rate it.");

  const bound = Math.max(-control.low, control.high!);
  const { asDifference, asRatio } = exceeds(found, comparison);
  const isFarBeyond = asDifference && bound <= Math.abs(found.difference!) / 2;
  if (isClear(control))
    return judgeBiased(found, control, isFarBeyond && (asRatio || lacksRatio(comparison!)), isFarBeyond);

  const commonest = ({ rate, referenceRate }: Tested) => Math.max(rate ?? 0, referenceRate ?? 0);
  if (commonest(control) < Math.min(margin, commonest(found) / MUCH_RARER))
    return untested("The control set has far less of this label than the found set. Have people rate it.");
  const atMost = `at most ${biasBound(control)} points`;
  if (bound > margin) {
    return isFarBeyond && asRatio
      ? {
          verdict: "untested",
          beyond: true,
          advice: `The gap is real, but its size is open: ${atMost} of it may be bias.`,
        }
      : untested(
          `The control set cannot rule out a bias of ${biasBound(control)} points. Add to the control set, or have people rate it.`,
        );
  }
  if (!isClear(found))
    return { verdict: "clear", beyond: false, advice: `Any bias in the control set is ${atMost}.` };
  if (asDifference && asRatio)
    return {
      verdict: "clear",
      beyond: true,
      advice: `The gap is real: any bias in the control set is ${atMost}.`,
    };
  return untested(
    `Any bias in the control set is ${atMost}, but as a ${asDifference ? "ratio" : "difference"} it could still be all of this gap. Add to the control set, or have people rate it.`,
  );
}

/** Whether the found gap is clear and goes further its own way than the control gap does. */
function exceeds(found: Tested, comparison: Comparison | undefined) {
  if (!comparison || !isClear(found)) return { asDifference: false, asRatio: false };
  const { excess, relativeRatio } = comparison;
  return found.difference! > 0
    ? { asDifference: excess.low > 0, asRatio: relativeRatio.low > 1 }
    : { asDifference: excess.high < 0, asRatio: relativeRatio.high < 1 };
}

/** Where one control group has next to none of a label, its ratio counts only if the found set repeats it. */
function lacksRatio({ controlRatio, relativeRatio }: Comparison): boolean {
  const differs = Math.abs(Math.log(relativeRatio.estimate)) > Math.log(SAME_RATIO);
  const bothUnbounded = Number.isNaN(relativeRatio.estimate);
  return controlRatio.high / controlRatio.low > VAGUE_RATIO && (differs || bothUnbounded);
}

/** The verdict on a label that has a clear gap in the control set. */
function judgeBiased(found: Tested, control: Tested, isReal: boolean, isFarBeyond: boolean): Judgement {
  const product = control.difference! * found.difference!;
  const size = `${points(Math.abs(control.difference!))} points (at most ${biasBound(control)})`;
  if (isReal) {
    const part = product > 0 ? `accounts for ${size} of it` : `runs the other way, by ${size}`;
    return { verdict: "real", beyond: true, advice: `The gap is real: the system's bias ${part}.` };
  }
  const harm = !isClear(found)
    ? "could be hiding a difference"
    : product <= 0
      ? "runs the other way, and could hide part of this difference"
      : isFarBeyond
        ? "is small in points, but as a ratio it could have made this difference"
        : "could have made much or all of this difference";
  return { verdict: "suspect", beyond: false, advice: `Do not build on it: the system's bias ${harm}.` };
}
