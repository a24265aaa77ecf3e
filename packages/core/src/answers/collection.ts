import { messageOf } from "../base/problems.js";
import { isObject } from "../base/values.js";
import type { Answer, Face, Failure, Label, LabelBatch, Value } from "../contract/provider.js";
import type { Step } from "../images/policy.js";
import { LabelColumns, type PackedLabels } from "./label-columns.js";
import { wordLabels } from "./word-labels.js";

/** Flags of a row's status. They are saved in `images.json.gz`, so their values are fixed. */
export const FAILED = 1;
export const ABSENT = 2;
export const CAPPED = 4;
/** Always with `FAILED`, which stands for any row with no answer. */
export const REFUSED = 8;

/** One provider's answers about one dataset, row for row. */
export interface Collection {
  status: Uint8Array;
  labels: PackedLabels;
  /** The provider wrote text and gave no labels, so `labels` holds the texts' words. */
  labelsAreWords: boolean;
  /** With `labelsAreWords`, each text's number of words. */
  wordCounts?: Int32Array;
  objects: PackedLabels | null;
  faces: PackedLabels | null;
  texts: (string | null)[] | null;
  values: Map<string, Value[]>;
  /** Why each failed row failed, by row. */
  causes: Map<number, string>;
  models: string[];
  repeatedLabels: number;
  /** Why the provider stopped before the end. */
  error?: string;
  /** For stored answers: when and where they were collected, and what had been done to the images. */
  history?: {
    days: string[];
    destinations: string[];
    /** How requests departed from the provider's methods. */
    notes: string[];
    steps?: Record<Step, number>;
    /** Rows whose question is, byte for byte, that of an earlier row. */
    copies: number;
  };
}

export class CollectionBuilder {
  /** A row has failed until it is answered, so one that is never asked cannot pass for one with no labels. */
  private readonly status: Uint8Array;
  private readonly labels: LabelColumns;
  private objects?: LabelColumns;
  private faces?: LabelColumns;
  private hasLabels = false;
  private texts?: (string | null)[];
  private readonly values = new Map<string, Value[]>();
  private readonly causes = new Map<number, string>();
  private readonly models = new Set<string>();

  constructor(private readonly size: number) {
    this.status = new Uint8Array(size).fill(FAILED);
    this.labels = new LabelColumns(size);
  }

  set(row: number, answer: Answer): void {
    const absent = answer.absent ? ABSENT : 0;
    if (answer.model) this.models.add(String(answer.model));
    if (isFailure(answer)) {
      this.status[row] = FAILED | absent | (answer.refused ? REFUSED : 0);
      this.causes.set(row, messageOf(answer.error));
      return;
    }
    this.status[row] = absent | (answer.capped ? CAPPED : 0);
    if (answer.labels) this.labels.set(row, answer.labels);
    this.hasLabels ||= Boolean(answer.labels?.length);
    if (answer.objects) (this.objects ??= new LabelColumns(this.size)).set(row, answer.objects);
    if (answer.faces) (this.faces ??= new LabelColumns(this.size)).set(row, answer.faces.flatMap(faceLabels));
    if (typeof answer.text === "string") (this.texts ??= this.emptyColumn())[row] = answer.text;
    for (const [name, value] of answer.values ? validValues(answer.values) : []) {
      if (!this.values.has(name)) this.values.set(name, this.emptyColumn());
      this.values.get(name)![row] = value;
    }
  }

  /**
   * Answers the rows from `first` on with a batch's labels.
   * @param others The answers of the rows to which the batch gives no labels, in order.
   */
  setBatch(first: number, batch: LabelBatch, others: readonly Answer[]): void {
    const { offsets, capped } = batch;
    this.hasLabels ||= others.length < capped.length;
    for (let at = 0, other = 0; at < capped.length; at++) {
      if (offsets[at] === offsets[at + 1]) this.set(first + at, others[other++]!);
      else {
        this.status[first + at] = capped[at] ? CAPPED : 0;
        this.labels.setFromBatch(first + at, batch, at);
      }
    }
  }

  finish(error?: string): Collection {
    const texts = this.hasLabels ? undefined : this.texts;
    return {
      status: this.status,
      ...(texts ? wordLabels(texts) : { labels: this.labels.finish() }),
      labelsAreWords: texts !== undefined,
      objects: this.objects?.finish() ?? null,
      faces: this.faces?.finish() ?? null,
      texts: this.texts ?? null,
      values: this.values,
      causes: this.causes,
      models: [...this.models].sort(),
      repeatedLabels: this.labels.repeats,
      error,
    };
  }

  private emptyColumn(): null[] {
    return new Array<null>(this.size).fill(null);
  }
}

export function isFailure(answer: Answer): answer is Failure {
  return "error" in answer && answer.error !== undefined && answer.error !== null;
}

export function faceLabels({ score, attributes }: Face): Label[] {
  const claims = Object.entries(attributes ?? {}).filter(([, value]) => typeof value !== "number");
  return [{ name: "face", score }, ...claims.map(([name, value]) => ({ name: `${name}: ${value}`, score }))];
}

export function isValue(value: unknown): value is Value {
  return value === null || typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
}

/** A tagger's answer may have a `values` key of its own beside its labels, which need not fit the contract. */
export function validValues(values: unknown): [string, Value][] {
  return isObject(values)
    ? Object.entries(values).filter((entry): entry is [string, Value] => isValue(entry[1]))
    : [];
}
