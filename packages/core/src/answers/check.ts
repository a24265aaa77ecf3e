import { inspect } from "node:util";
import { isObject } from "../base/values.js";
import type { LabelBatch, Question } from "../contract/provider.js";
import { counted, quoted } from "../contract/text.js";
import { isFailure, isValue } from "./collection.js";

/** How the answers that a provider gave to these questions break the contract, if they do. */
export function faultInAnswers(
  answers: unknown,
  questions: readonly Pick<Question, "id" | "text" | "language">[],
): string | undefined {
  const [first] = questions;
  const noun = first?.language !== undefined ? "word" : first?.text !== undefined ? "question" : "image";
  if (!Array.isArray(answers))
    return `did not return a list of answers. It must return one per ${noun}, in order.`;
  if (answers.length !== questions.length)
    return `gave ${answers.length} answers for ${counted(questions.length, noun)}. It must return one per ${noun}, in order.`;
  for (let at = 0; at < questions.length; at++) {
    const { id, language } = questions[at]!;
    const fault = faultInAnswer(answers[at], language !== undefined);
    if (fault) return `gave an answer for ${quoted(id)} ${fault}`;
  }
  return undefined;
}

/** How a batch of labels for this many images breaks the contract, if it does. */
export function faultInBatch(
  { names, offsets, ids, scores, capped }: LabelBatch,
  images: number,
): string | undefined {
  const hasShape =
    offsets.length === images + 1 &&
    capped.length === images &&
    offsets[0] === 0 &&
    offsets.every((offset, at) => at === 0 || offset >= offsets[at - 1]!) &&
    offsets[images]! <= Math.min(ids.length, scores.length);
  if (!hasShape) return `gave a batch of labels whose lists do not fit ${counted(images, "image")}.`;
  const isNamed = new Uint8Array(names.length);
  for (let entry = 0; entry < offsets[images]!; entry++) {
    const id = ids[entry]!;
    const score = scores[entry]!;
    if (isNamed[id] !== 1 && !isName(names[id])) return "gave a batch of labels with one that has no name.";
    isNamed[id] = 1;
    if (!isScore(score) && !Number.isNaN(score)) return `gave a batch of labels ${describeBadScore(score)}`;
  }
  return undefined;
}

function faultInAnswer(answer: unknown, wantsVector: boolean): string | undefined {
  if (!isObject(answer))
    return "that is not an object. Return { labels }, { text }, { values } or { error }.";
  if (isFailure(answer)) return undefined;
  const { labels, objects, faces, text, values, vector } = answer;
  if (wantsVector)
    return vector === null || isVector(vector)
      ? undefined
      : "whose vector is not a list of finite numbers, or null.";
  if (labels || objects || faces)
    return faultInList(labels, "labels") ?? faultInList(objects, "objects") ?? faultInList(faces, "faces");
  if (text === undefined && values === undefined)
    return "with no labels, objects, faces or error, and no text or values. For an image with no labels, return { labels: [] }.";
  if (text !== undefined && typeof text !== "string") return "whose text is not a string.";
  return values === undefined || (isObject(values) && Object.values(values).every(isValue))
    ? undefined
    : "whose values are not an object of strings, finite numbers, booleans or nulls.";
}

function isVector(vector: unknown): boolean {
  const { length } = Object(vector) as { length?: unknown };
  return (
    typeof vector === "object" && Number(length) > 0 && Array.prototype.every.call(vector, Number.isFinite)
  );
}

function faultInList(items: unknown, key: string): string | undefined {
  if (items === undefined || items === null) return undefined;
  if (!Array.isArray(items)) return `whose ${key} are not a list.`;
  for (const item of items as unknown[]) {
    if (!isObject(item) || (key !== "faces" && !isName(item.name))) {
      return `with one of its ${key} not of the form { name, score }.`;
    }
    const score = item.score ?? 0;
    if (!isScore(score)) return describeBadScore(score);
  }
  return undefined;
}

const isName = (name: unknown) => typeof name === "string" && name.trim() !== "";
const isScore = (score: unknown) => typeof score === "number" && score >= 0 && score <= 1 + 1e-7;

function describeBadScore(score: unknown): string {
  const isPercentage = typeof score === "number" && score > 1 && score <= 100;
  return `with the score ${inspect(score)}. Scores must be numbers from 0 to 1.${isPercentage ? " Divide a percentage by 100." : ""}`;
}
