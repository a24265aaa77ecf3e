import type { LabelLists } from "../contract/metric.js";
import type { Label } from "../contract/provider.js";
import { labelKey } from "../contract/text.js";
import { doubleCapacity } from "../tables/column.js";
import { Spellings } from "../tables/spellings.js";

/** Scores are kept to six decimals: gRPC turns 0.7 into 0.699999988, which must still pass a floor of 0.7. */
export const SCORE_UNIT = 1e6;

/** Gathers images' labels, in any order, into columns with interned ids. */
export class LabelColumns {
  /** Labels given again to the same image. The higher score is kept. */
  repeats = 0;
  private readonly spellings = new Spellings(labelKey);
  private ids: Int32Array;
  /** In millionths; -1 where there is none. */
  private scores: Int32Array;
  private size = 0;
  private readonly starts: Int32Array;
  private readonly lengths: Int32Array;
  /** By label id, its latest entry. */
  private readonly latest: number[] = [];

  constructor(images: number) {
    [this.starts, this.lengths] = [new Int32Array(images), new Int32Array(images)];
    [this.ids, this.scores] = [new Int32Array(8 * images), new Int32Array(8 * images)];
  }

  set(row: number, labels: readonly Label[]): void {
    const start = (this.starts[row] = this.size);
    while (start + labels.length > this.ids.length)
      [this.ids, this.scores] = [doubleCapacity(this.ids), doubleCapacity(this.scores)];
    const { ids, scores, latest } = this;
    for (let at = 0; at < labels.length; at++) {
      const label = labels[at]!;
      const id = this.spellings.intern(label.name);
      const score = typeof label.score === "number" ? Math.round(label.score * SCORE_UNIT) : -1;
      const earlier = id < latest.length ? latest[id]! : -1;
      if (earlier >= start) {
        this.repeats++;
        scores[earlier] = Math.max(score, scores[earlier]!);
      } else {
        latest[id] = this.size;
        ids[this.size] = id;
        scores[this.size++] = score;
      }
    }
    this.lengths[row] = this.size - start;
  }

  finish(): LabelLists {
    const { names, places } = this.spellings.finish();
    const { starts, lengths, ids: given, scores: millionths } = this;
    const offsets = new Int32Array(starts.length + 1);
    const ids = new Int32Array(this.size);
    const scores = new Float64Array(this.size);
    let to = 0;
    for (let row = 0; row < starts.length; offsets[++row] = to) {
      for (let from = starts[row]!, end = from + lengths[row]!; from < end; from++, to++) {
        ids[to] = places[given[from]!]!;
        scores[to] = millionths[from]! < 0 ? NaN : millionths[from]! / SCORE_UNIT;
      }
    }
    return { names, offsets, ids: ids.subarray(0, to), scores: scores.subarray(0, to) };
  }
}

/** A copy of these rows' labels. With a floor above 0, a label with no score is left out too. */
export function selectLabels(lists: LabelLists, rows: readonly number[], minScore: number): LabelLists {
  // The rows are in order, so as many as there are means all of them.
  if (minScore <= 0 && rows.length === lists.offsets.length - 1) return structuredClone(lists);
  const offsets = new Int32Array(rows.length + 1);
  const ids = new Int32Array(lists.ids.length);
  const scores = new Float64Array(lists.ids.length);
  let to = 0;
  rows.forEach((row, at) => {
    for (let from = lists.offsets[row]!; from < lists.offsets[row + 1]!; from++) {
      if (minScore > 0 && !(lists.scores[from]! >= minScore)) continue;
      ids[to] = lists.ids[from]!;
      scores[to++] = lists.scores[from]!;
    }
    offsets[at + 1] = to;
  });
  return { names: [...lists.names], offsets, ids: ids.subarray(0, to), scores: scores.subarray(0, to) };
}
