import { IdIndex, type Answer, type Failure, type Label, type LabelBatch } from "evenhand/plugin";
import type { Entries } from "./entries.js";

interface Found {
  /** By row. A score of 0 marks a label that was not given. */
  scores: Float64Array | undefined;
  /** By image, how many labels it was given. */
  lengths: Int32Array;
  failures: ReadonlyMap<number, Failure>;
  /** The labels are kinds of object too. */
  objects?: boolean;
}

/** A table's labels by image. Answers are made when asked for, since a million at once would take much memory. */
export class SavedLabels {
  private readonly index: IdIndex;
  private readonly rows: Pick<Entries, "spellings" | "labels" | "firsts" | "nextRow">;

  constructor(
    { ids, spellings, labels, firsts, nextRow }: Entries,
    private readonly found: Found,
  ) {
    this.index = new IdIndex(ids.levels);
    this.rows = { spellings, labels, firsts, nextRow };
  }

  keys(): readonly string[] {
    const { ids } = this.index;
    return ids.includes("") ? ids.filter((id) => id !== "") : ids;
  }

  get(id: string): Answer | undefined {
    const image = this.index.indexOf(id);
    if (image < 0) return undefined;
    const failure = this.found.failures.get(image);
    if (failure) return failure;
    const { levels, codes } = this.rows.spellings;
    const labels: Label[] = [];
    this.forEachLabel(image, (row, score) =>
      labels.push({ name: levels[codes[row]!]!, score: Number.isNaN(score) ? undefined : score }),
    );
    return this.found.objects ? { labels, objects: labels } : { labels };
  }

  /** These images' labels. One that failed, or is not in the table, has none. */
  batch(imageIds: readonly string[]): Omit<LabelBatch, "capped"> {
    const { lengths, failures } = this.found;
    const { levels: names, codes } = this.rows.spellings;
    const offsets = new Int32Array(imageIds.length + 1);
    const images = imageIds.map((id, at) => {
      const image = this.index.indexOf(id);
      const isAnswered = image >= 0 && !failures.has(image);
      offsets[at + 1] = offsets[at]! + (isAnswered ? lengths[image]! : 0);
      return isAnswered ? image : -1;
    });
    const [ids, scores] = [new Int32Array(offsets.at(-1)!), new Float64Array(offsets.at(-1)!)];
    let entry = 0;
    const take = (row: number, score: number) => {
      ids[entry] = codes[row]!;
      scores[entry++] = score;
    };
    for (const image of images) if (image >= 0) this.forEachLabel(image, take);
    return { names, offsets, ids, scores };
  }

  private forEachLabel(image: number, take: (row: number, score: number) => void): void {
    const { labels, firsts, nextRow } = this.rows;
    const { scores } = this.found;
    for (let row = firsts[image]!; row >= 0; row = nextRow(row)) {
      const score = scores ? scores[row]! : NaN;
      if (labels[row]! >= 0 && score !== 0) take(row, score);
    }
  }
}
