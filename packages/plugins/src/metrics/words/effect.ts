import type { Random } from "evenhand/plugin";
import { momentsOf } from "evenhand/stats";
import { cosine, type Vector } from "./geometry.js";
import { addTextSpread, tIntervals, type Intervals, type Spread } from "./intervals.js";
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
  /** By form, target (X and then Y) and attribute (A and then B). NaN for a missing form. */
  private readonly table: number[][][];

  constructor(
    targets: Record<"X" | "Y", readonly Vector[]>,
    attributes: Record<"A" | "B", readonly (readonly (Vector | undefined)[])[]>,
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
    this.table = Array.from({ length: both[0]?.length ?? 1 }, (_, form) =>
      [...targets.X, ...targets.Y].map((target) =>
        both.map((forms) => (forms[form] ? cosine(target, forms[form]) : NaN)),
      ),
    );
  }

  /** Each target's mean cosine with A, minus that with B. */
  scores(targets: readonly number[], { A, B }: Picks = this.all, form = 0): number[] {
    const meanOver = (row: number[], columns: readonly number[]) => {
      let [sum, count] = [0, 0];
      for (const column of columns)
        if (!Number.isNaN(row[column])) [sum, count] = [sum + row[column]!, count + 1];
      return sum / count;
    };
    return targets.map(
      (target) => meanOver(this.table[form]![target]!, A) - meanOver(this.table[form]![target]!, B),
    );
  }

  /**
   * The difference of X's and Y's mean scores, over the sample SD of all the scores. With two forms, X is
   * scored by the masculine and Y by the feminine, and the two SDs are averaged. NaN if nothing varies.
   */
  effectSize(picks: Picks = this.all): number {
    const scores = this.table.map((_, form) => this.scores([...picks.X, ...picks.Y], picks, form));
    const spread = scores.reduce((sum, each) => sum + Math.sqrt(momentsOf(each).variance), 0) / scores.length;
    const gap =
      momentsOf(scores[0]!.slice(0, picks.X.length)).mean -
      momentsOf(scores.at(-1)!.slice(picks.X.length)).mean;
    return spread > NO_SPREAD ? gap / spread : NaN;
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
   * @param runs The same test in each model trained on resampled text.
   */
  intervals(
    random: Random,
    resamples: number,
    runs: readonly Association[],
  ): Partial<Record<"words" | "main", Intervals>> {
    const words = this.spreadOverWords(random, resamples);
    const sizes = runs.filter((run) => run.isComplete).map((run) => run.stretched());
    const main = words && runs.length ? addTextSpread(words, sizes) : words;
    const { greatest } = this;
    const [size, centre] = [this.effectSize(), this.stretched()];
    // The clamp keeps the estimate inside its interval when it is at its greatest, which has no finite z.
    const restore = (value: number) =>
      (value < centre ? Math.min : Math.max)(size, greatest ? greatest * Math.tanh(value) : value);
    const from = (spread?: Spread) => spread && tIntervals(centre, spread, restore);
    return { words: from(words), main: from(main) };
  }

  /** Each of the four lists is drawn again, with replacement. */
  private spreadOverWords(random: Random, resamples: number): Spread | undefined {
    const redraw = (list: readonly number[]) => list.map(() => list[random.integer(list.length)]!);
    const draws = Array.from({ length: resamples }, () =>
      this.stretched(
        Object.fromEntries(SET_NAMES.map((name) => [name, redraw(this.all[name])])) as unknown as Picks,
      ),
    ).filter(Number.isFinite);
    const most = this.greatest ? Math.max(MOST_DRAWN, Math.abs(this.stretched()) + 1) : Infinity;
    const held = draws.map((value) => Math.max(-most, Math.min(most, value)));
    const se = Math.sqrt(momentsOf(held).variance);
    return draws.length >= resamples / 2 && se > NO_SPREAD
      ? { se, df: this.all.X.length + this.all.Y.length - 2 }
      : undefined;
  }

  /** The most that the effect size can be. With two forms there is no such limit. */
  private get greatest(): number | undefined {
    const [x, y] = [this.all.X.length, this.all.Y.length];
    return this.table.length > 1 ? undefined : Math.sqrt(((x + y) * (x + y - 1)) / (x * y));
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
