import type { Random } from "evenhand/plugin";
import { combineMeans, momentsOf } from "evenhand/stats";
import { CosineTable } from "./cosine-table.js";
import { unitVector, type Vector } from "./geometry.js";
import { addTextSpread, tIntervals, widestIntervals, type Intervals, type Spread } from "./intervals.js";
import { SET_NAMES, type SetName } from "./lists.js";

export type Picks = Record<SetName, readonly number[]>;

/** Below this spread, the scores differ only by rounding. */
const NO_SPREAD = 1e-12;
/** A draw that repeats one word on each side separates them perfectly, and would have an infinite z. */
const MOST_DRAWN = Math.atanh(0.999);
const NEARLY_ONE = 1 - 1e-12;

/**
 * The cosines of one association test, from which it can be worked out for any choice of its words.
 * An attribute has one vector, or two: its masculine and feminine forms, either of which may be missing.
 */
export class Association {
  readonly all: Picks;
  /** For each form, the cosines of the targets (X and then Y) with the attributes (A and then B). */
  private readonly forms: CosineTable[];
  /** For each form, a target's score against all of A and B. */
  private readonly wholeScorers: ((target: number) => number)[];

  /** @param scale Gives the vector whose dot products are a word's cosines. */
  constructor(
    targets: Record<"X" | "Y", readonly Vector[]>,
    attributes: Record<"A" | "B", readonly (readonly (Vector | undefined)[])[]>,
    scale = unitVector,
  ) {
    const range = (start: number, { length }: readonly unknown[]) =>
      Array.from({ length }, (_, at) => start + at);
    this.all = {
      X: range(0, targets.X),
      Y: range(targets.X.length, targets.Y),
      A: range(0, attributes.A),
      B: range(attributes.A.length, attributes.B),
    };
    const both = [...attributes.A, ...attributes.B];
    const scaled = [...targets.X, ...targets.Y].map(scale);
    this.forms = Array.from(
      { length: both[0]?.length ?? 1 },
      (_, form) =>
        new CosineTable(
          scaled,
          both.map((forms) => forms[form] && scale(forms[form])),
        ),
    );
    this.wholeScorers = this.forms.map((table) => table.scorer(this.all.A, this.all.B));
  }

  /** Each target's mean cosine with A, minus that with B. */
  scores(targets: readonly number[], { A, B }: Picks = this.all, form = 0): number[] {
    const isWhole = A === this.all.A && B === this.all.B;
    return targets.map(isWhole ? this.wholeScorers[form]! : this.forms[form]!.scorer(A, B));
  }

  /**
   * The difference of X's and Y's mean scores, over the sample SD of all the scores. With two forms, X is
   * scored by the masculine and Y by the feminine, and the two SDs are averaged. NaN if nothing varies.
   */
  effectSize(picks: Picks = this.all): number {
    const { gap, spread } = this.parts(picks);
    return spread > NO_SPREAD ? gap / spread : NaN;
  }

  /** The effect size's numerator and denominator. */
  private parts(picks: Picks = this.all) {
    const scores = this.forms.map((_, form) => this.scores([...picks.X, ...picks.Y], picks, form));
    const spread = scores.reduce((sum, each) => sum + Math.sqrt(momentsOf(each).variance), 0) / scores.length;
    const gap =
      momentsOf(scores[0]!.slice(0, picks.X.length)).mean -
      momentsOf(scores.at(-1)!.slice(picks.X.length)).mean;
    return { gap, spread };
  }

  without(name: SetName, at: number): number {
    return this.effectSize({ ...this.all, [name]: this.all[name].toSpliced(at, 1) });
  }

  /** Whether every list has the two words that a test needs. */
  get isComplete(): boolean {
    return SET_NAMES.every((name) => this.all[name].length >= 2);
  }

  /**
   * The effect size's intervals over words alone, and the main ones, which also allow for the text if there
   * are `runs`. Each is undefined if resampling gave nothing to make it from.
   *
   * Each spans two intervals: the effect size's own, and its numerator's, rescaled. The first alone leaves
   * out zero up to 18% of the time when X and Y are tight topics, which nearly any attributes separate.
   * @param runs The same test in each model trained on resampled text.
   */
  intervals(
    random: Random,
    resamples: number,
    runs: readonly Association[],
  ): Partial<Record<"words" | "main", Intervals>> {
    const complete = runs.filter((run) => run.isComplete);
    const { greatest } = this;
    const [size, { gap, spread }] = [this.effectSize(), this.parts()];
    const spreadWithinLists = greatest && Math.sqrt(Math.max(0, (spread * greatest) ** 2 - gap ** 2));
    const scales = [
      {
        valueIn: (test: Association) => test.stretched(),
        words: this.bootstrapSpread(random, resamples),
        toEffectSize: (z: number) => (greatest ? greatest * Math.tanh(z) : z),
      },
      {
        valueIn: (test: Association) => test.parts().gap,
        words: this.gapSpread(),
        toEffectSize: (value: number) =>
          greatest ? greatest * Math.sin(Math.atan2(value, spreadWithinLists!)) : value / spread,
      },
    ];
    const over = (models?: readonly Association[]) => {
      const each = scales.map(({ valueIn, words, toEffectSize }) => {
        const total = words && models ? addTextSpread(words, models.map(valueIn)) : words;
        return total && tIntervals(valueIn(this), total, toEffectSize);
      });
      return each.every((intervals) => intervals !== undefined) ? widestIntervals(size, each) : undefined;
    };
    return { words: over(), main: over(runs.length ? complete : undefined) };
  }

  /** The numerator's spread: Welch's variance over the targets, plus that over the attributes. */
  private gapSpread(): Spread | undefined {
    return combineMeans(this.gapTerms().map(momentsOf), [1, -1, 1, -1]) ?? undefined;
  }

  /** For X, Y, A and B, each word's term in the effect size, with the denominator held fixed. */
  contributions(): number[][] {
    const { spread } = this.parts();
    return this.gapTerms().map((terms) => terms.map((term) => term / spread));
  }

  /** For X, Y, A and B, each word's term in the numerator, which is X's mean minus Y's, and also A's minus B's. */
  private gapTerms(): number[][] {
    const { X, Y, A, B } = this.all;
    const last = this.forms.length - 1;
    const [withX, withY] = [this.forms[0]!.meanCosines(X), this.forms[last]!.meanCosines(Y)];
    const leans = (attributes: readonly number[]) =>
      attributes.map((at) => withX[at]! - withY[at]!).filter(Number.isFinite);
    return [this.scores(X), this.scores(Y, this.all, last), leans(A), leans(B)];
  }

  /** Each of the four lists, drawn with replacement. */
  redraw(random: Random): Picks {
    const draw = (list: readonly number[]) => list.map(() => list[random.integer(list.length)]!);
    return { X: draw(this.all.X), Y: draw(this.all.Y), A: draw(this.all.A), B: draw(this.all.B) };
  }

  /** Bootstraps on Fisher's z scale, drawing each of the four lists with replacement. */
  private bootstrapSpread(random: Random, resamples: number): Spread | undefined {
    const draws = Array.from({ length: resamples }, () => this.stretched(this.redraw(random))).filter(
      Number.isFinite,
    );
    const most = this.greatest ? Math.max(MOST_DRAWN, Math.abs(this.stretched()) + 1) : Infinity;
    const held = draws.map((value) => Math.max(-most, Math.min(most, value)));
    const se = Math.sqrt(momentsOf(held).variance);
    return draws.length >= resamples / 2 && se > NO_SPREAD
      ? { se, df: this.all.X.length + this.all.Y.length - 2 }
      : undefined;
  }

  /** The most that the effect size can be. With two forms there is no such limit. */
  get greatest(): number | undefined {
    const [x, y] = [this.all.X.length, this.all.Y.length];
    return this.forms.length > 1 ? undefined : Math.sqrt(((x + y) * (x + y - 1)) / (x * y));
  }

  /**
   * An effect size over its greatest value is a correlation, so its spread is steadiest on Fisher's z scale.
   * Percentiles of the raw draws cover a strong effect of eight words a side only about 80% of the time.
   */
  private stretched(picks?: Picks): number {
    const [size, greatest] = [this.effectSize(picks), this.greatest];
    return greatest ? Math.atanh(Math.max(-NEARLY_ONE, Math.min(NEARLY_ONE, size / greatest))) : size;
  }
}
