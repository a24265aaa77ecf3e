import { isFailure, validValues } from "../answers/collection.js";
import { faultOf } from "../base/fault.js";
import { mapStrings } from "../base/values.js";
import type { Outcome } from "../calls/attempt.js";
import type { Annotation, Answer, Failure, Provider } from "../contract/provider.js";
import type { SecretMasker } from "../host/secrets.js";
import type { NewRow } from "../store/rows.js";
import type { LoadedQuestion } from "./questions.js";
import { validUsage } from "./token-cost.js";

export const LONGEST_ERROR = 400;

/** An outcome as the store keeps it, but for its time. */
export function toStoredRow(
  { mask, maskCredentials }: SecretMasker,
  { destination }: Provider,
  { item: { item, question, sent }, value, fault }: { item: LoadedQuestion } & Outcome<Answer>,
): Omit<NewRow, "collected"> {
  const given = (value ?? {}) as Annotation & Partial<Failure>;
  const { refused, error, model, usage, note, raw } = given;
  const failed = fault !== undefined || (value !== undefined && isFailure(value));
  const isWord = question.language !== undefined;
  const answer = failed
    ? { error: mask((fault ?? faultOf(error, "fail")).message).slice(0, LONGEST_ERROR), refused }
    : isWord
      ? { vector: given.vector && Array.from(given.vector), capped: given.capped }
      : mapStrings(rowAnswer(given), (text, [key]) =>
          key === "text" || key === "values" ? maskCredentials(text) : text,
        );
  // A word's key already says what was asked.
  const asked = isWord
    ? {}
    : {
        ...sent,
        text: question.text && maskCredentials(question.text),
        repeat: question.repeat || undefined,
      };
  return {
    item,
    outcome: fault ? (fault.kind === "skip" ? "skipped" : "failed") : failed ? "refused" : "answered",
    destination: destination === undefined ? null : mask(destination),
    sent: Object.values(asked).some(Boolean) ? JSON.stringify(asked) : null,
    answer: JSON.stringify(
      Object.assign(answer, {
        model: model ? mask(String(model)) : undefined,
        usage: validUsage(usage),
        note: note ? mask(String(note)) : undefined,
      }),
    ),
    raw: rawJson(raw, mask),
  };
}

/** The parts of an answer that the contract names, and nothing else that the provider put there. */
function rowAnswer({ labels, objects, faces, text, values, capped }: Annotation): Annotation {
  return {
    labels: labels?.map(({ name, score }) => ({ name, score })),
    objects: objects?.map(({ name, score, box }) => ({ name, score, box })),
    faces: faces?.map(({ score, box, attributes }) => ({ score, box, attributes })),
    text: typeof text === "string" ? text : undefined,
    values: values && Object.fromEntries(validValues(values)),
    capped,
  };
}

/** A response as JSON, with no secret in it. One that JSON cannot hold must not cost its answer. */
function rawJson(raw: unknown, mask: (text: string) => string): string | null {
  if (raw === undefined) return null;
  try {
    return mask(
      JSON.stringify(raw, (_, value: unknown) => (typeof value === "bigint" ? String(value) : value)),
    );
  } catch {
    return null;
  }
}
