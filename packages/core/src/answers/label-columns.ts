import type { LabelLists } from "../contract/metric.js";
import type { Label, LabelBatch } from "../contract/provider.js";
import { labelKey } from "../contract/text.js";
import { doubleCapacity, once } from "../tables/column.js";
import { Spellings } from "../tables/spellings.js";

/** Scores are kept to six decimals: gRPC turns 0.7 into 0.699999988, which must still pass a floor of 0.7. */
export const SCORE_UNIT = 1e6;
export const NO_SCORE = -1;

/** `LabelLists` as the host keeps them, with scores in half the memory. */
export interface PackedLabels extends Omit<LabelLists, "scores"> {
  /** Per entry, the score in millionths, or `NO_SCORE`. */
  readonly millionths: Int32Array;
}

export const toScore = (millionths: number): number => (millionths < 0 ? NaN : millionths / SCORE_UNIT);

const toMillionths = (score: number) => (Number.isNaN(score) ? NO_SCORE : Math.round(score * SCORE_UNIT));

/** Gathers rows' labels, in any order, into columns with interned ids. */
export class LabelColumns {
  /** Labels given again to the same row. The higher score is kept. */
  repeats = 0;
  readonly spellings = new Spellings(labelKey);
  private ids: Int32Array;
  private millionths: Int32Array;
  private size = 0;
  private row = -1;
  private isInOrder = true;
  private readonly starts: Int32Array;
  private readonly lengths: Int32Array;
  /** By label id, its latest entry plus 1. */
  private latest: Int32Array = new Int32Array(256);
  /** The names that batches use, and their codes in `spellings`; -1 until one is used. */
  private batchNames?: { names: readonly string[]; codes: Int32Array };

  /** @param perRow A generous guess at the labels of a row. Room that is never written to takes no memory. */
  constructor(rows: number, perRow = 16) {
    [this.starts, this.lengths] = [new Int32Array(rows), new Int32Array(rows)];
    const room = Math.max(1, Math.ceil(perRow * rows));
    [this.ids, this.millionths] = [new Int32Array(room), new Int32Array(room)];
  }

  set(row: number, labels: readonly Label[]): void {
    this.startRow(row, labels.length);
    for (const { name, score } of labels)
      this.add(this.spellings.codeOf(name), typeof score === "number" ? toMillionths(score) : NO_SCORE);
  }

  /** Gives a row the labels of the image at this place in a batch. */
  setFromBatch(row: number, { names, offsets, ids, scores }: LabelBatch, at: number): void {
    if (this.batchNames?.names !== names)
      this.batchNames = { names, codes: new Int32Array(names.length).fill(-1) };
    const { codes } = this.batchNames;
    this.startRow(row, offsets[at + 1]! - offsets[at]!);
    for (let entry = offsets[at]!; entry < offsets[at + 1]!; entry++) {
      const id = ids[entry]!;
      if (codes[id]! < 0) codes[id] = this.spellings.codeOf(names[id]!);
      this.add(codes[id]!, toMillionths(scores[entry]!));
    }
  }

  /** Gives a row labels with no scores: the first `count` of these codes in `spellings`. */
  setUnscored(row: number, codes: Int32Array, count: number): void {
    this.startRow(row, count);
    for (let at = 0; at < count; at++) this.add(codes[at]!, NO_SCORE);
  }

  private startRow(row: number, most: number): void {
    this.isInOrder &&= row > this.row;
    this.row = row;
    this.starts[row] = this.size;
    this.lengths[row] = 0;
    while (this.size + most > this.ids.length)
      [this.ids, this.millionths] = [doubleCapacity(this.ids), doubleCapacity(this.millionths)];
  }

  /** Gives the row that was started last a label, by its code in `spellings`. */
  private add(spelling: number, millionths: number): void {
    const id = this.spellings.use(spelling);
    while (id >= this.latest.length) this.latest = doubleCapacity(this.latest);
    const earlier = this.latest[id]! - 1;
    if (earlier >= this.starts[this.row]!) {
      this.repeats++;
      this.millionths[earlier] = Math.max(millionths, this.millionths[earlier]!);
      return;
    }
    this.ids[this.size] = id;
    this.millionths[this.size++] = millionths;
    this.latest[id] = this.size;
    this.lengths[this.row]!++;
  }

  /** Ends the gathering. Rows that came in order stay where they are. */
  finish(): PackedLabels {
    const { names, places } = this.spellings.finish();
    const { starts, lengths, ids: givenIds, millionths: givenScores } = this;
    const offsets = new Int32Array(starts.length + 1);
    const ids = this.isInOrder ? givenIds : new Int32Array(this.size);
    const millionths = this.isInOrder ? givenScores : new Int32Array(this.size);
    let to = 0;
    for (let row = 0; row < starts.length; offsets[++row] = to) {
      for (let from = starts[row]!, end = from + lengths[row]!; from < end; from++, to++) {
        ids[to] = places[givenIds[from]!]!;
        millionths[to] = givenScores[from]!;
      }
    }
    return { names, offsets, ids: ids.subarray(0, to), millionths: millionths.subarray(0, to) };
  }
}

/** A metric's own copy of the labels. Few metrics read the scores, so those are made when first asked for. */
export function unpackLabels({ names, offsets, ids, millionths }: PackedLabels): LabelLists {
  const scores = once(() => {
    const values = new Float64Array(millionths.length);
    for (let at = 0; at < values.length; at++) values[at] = toScore(millionths[at]!);
    return values;
  });
  return {
    names: [...names],
    offsets: offsets.slice(),
    ids: ids.slice(),
    get scores() {
      return scores();
    },
  };
}

/** These rows' labels. With a floor above 0, a label with no score is left out too. */
export function selectLabels(lists: PackedLabels, rows: Int32Array, minScore: number): PackedLabels {
  // The rows are in order, so as many as there are means all of them.
  if (minScore <= 0 && rows.length === lists.offsets.length - 1) return lists;
  const offsets = new Int32Array(rows.length + 1);
  const ids = new Int32Array(lists.ids.length);
  const millionths = new Int32Array(lists.ids.length);
  let to = 0;
  rows.forEach((row, at) => {
    for (let from = lists.offsets[row]!; from < lists.offsets[row + 1]!; from++) {
      if (minScore > 0 && !(toScore(lists.millionths[from]!) >= minScore)) continue;
      ids[to] = lists.ids[from]!;
      millionths[to++] = lists.millionths[from]!;
    }
    offsets[at + 1] = to;
  });
  return { names: lists.names, offsets, ids: ids.subarray(0, to), millionths: millionths.subarray(0, to) };
}
