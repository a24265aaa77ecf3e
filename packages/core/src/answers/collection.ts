import { inspect } from "node:util";
import { messageOf } from "../base/problems.js";
import { isObject } from "../base/values.js";
import type { LabelLists } from "../contract/metric.js";
import type { Answer, Face, Failure, Image, Label } from "../contract/provider.js";
import { quoted } from "../contract/text.js";
import type { Step } from "../images/policy.js";
import { LabelColumns } from "./label-columns.js";

/** Flags of an image's status. They are saved in `images.json.gz`, so their values are fixed. */
export const FAILED = 1;
export const ABSENT = 2;
export const CAPPED = 4;
/** Always with `FAILED`, which stands for any image with no answer. */
export const REFUSED = 8;

/** One provider's answers about one dataset, row for row. */
export interface Collection {
  status: Uint8Array;
  labels: LabelLists;
  objects: LabelLists | null;
  faces: LabelLists | null;
  /** Why each failed image failed, by row. */
  causes: Map<number, string>;
  models: string[];
  repeatedLabels: number;
  /** Why the provider stopped before the end. */
  error?: string;
  /** For stored answers: when and where they were collected, and what had been done to the images. */
  history?: {
    days: string[];
    destinations: string[];
    steps: Record<Step, number>;
    /** Rows whose image is, byte for byte, that of an earlier row. */
    copies: number;
  };
}

export class CollectionBuilder {
  /** An image has failed until it is answered, so one that is never asked cannot pass for one with no labels. */
  private readonly status: Uint8Array;
  private readonly labels: LabelColumns;
  private objects?: LabelColumns;
  private faces?: LabelColumns;
  private readonly causes = new Map<number, string>();
  private readonly models = new Set<string>();

  constructor(private readonly images: number) {
    this.status = new Uint8Array(images).fill(FAILED);
    this.labels = new LabelColumns(images);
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
    if (answer.objects) (this.objects ??= new LabelColumns(this.images)).set(row, answer.objects);
    if (answer.faces)
      (this.faces ??= new LabelColumns(this.images)).set(row, answer.faces.flatMap(faceLabels));
  }

  finish(error?: string): Collection {
    return {
      status: this.status,
      labels: this.labels.finish(),
      objects: this.objects?.finish() ?? null,
      faces: this.faces?.finish() ?? null,
      causes: this.causes,
      models: [...this.models].sort(),
      repeatedLabels: this.labels.repeats,
      error,
    };
  }
}

export function isFailure(answer: Answer): answer is Failure {
  return "error" in answer && answer.error !== undefined && answer.error !== null;
}

const noPixels = () =>
  Promise.reject(
    new Error("It needs the images themselves. Name the dataset's column of paths or URLs with `image`."),
  );

export function withoutPixels(id: string): Image {
  return { id, format: "jpeg", width: 0, height: 0, bytes: noPixels };
}

export function faceLabels({ score, attributes }: Face): Label[] {
  const claims = Object.entries(attributes ?? {}).filter(([, value]) => typeof value !== "number");
  return [{ name: "face", score }, ...claims.map(([name, value]) => ({ name: `${name}: ${value}`, score }))];
}

/** What is wrong with the answers that a provider gave for these images, if anything. */
export function faultInAnswers(answers: unknown, ids: readonly string[]): string | undefined {
  if (!Array.isArray(answers))
    return "did not return a list of answers. It must return one per image, in order.";
  if (answers.length !== ids.length) {
    return `gave ${answers.length} answers for ${ids.length} images. It must return one per image, in order.`;
  }
  for (let at = 0; at < ids.length; at++) {
    const fault = faultInAnswer(answers[at]);
    if (fault) return `gave an answer for ${quoted(ids[at]!)} ${fault}`;
  }
  return undefined;
}

function faultInAnswer(answer: unknown): string | undefined {
  if (!isObject(answer)) return "that is not an object. Return { labels } or { error }.";
  if (isFailure(answer)) return undefined;
  if (!answer.labels && !answer.objects && !answer.faces) {
    return "with no labels, objects, faces or error. For an image with no labels, return { labels: [] }.";
  }
  return (
    faultInList(answer.labels, "labels") ??
    faultInList(answer.objects, "objects") ??
    faultInList(answer.faces, "faces")
  );
}

function faultInList(items: unknown, key: string): string | undefined {
  if (items === undefined || items === null) return undefined;
  if (!Array.isArray(items)) return `whose ${key} are not a list.`;
  for (const item of items as unknown[]) {
    if (!isObject(item) || (key !== "faces" && (typeof item.name !== "string" || item.name.trim() === ""))) {
      return `with one of its ${key} not of the form { name, score }.`;
    }
    const score = item.score ?? 0;
    if (typeof score !== "number" || !(score >= 0 && score <= 1 + 1e-7)) {
      return `with the score ${inspect(score)}. Scores must be numbers from 0 to 1.${typeof score === "number" && score > 1 && score <= 100 ? " Divide a percentage by 100." : ""}`;
    }
  }
  return undefined;
}
