import { faultInAnswers, isFailure } from "../answers/collection.js";
import { faultOf } from "../base/fault.js";
import type { Outcome } from "../calls/attempt.js";
import type { Annotation, Answer, Failure, Image } from "../contract/provider.js";
import { quoted } from "../contract/text.js";
import { withPluginErrors } from "../host/plugin-errors.js";
import type { Session } from "../host/session.js";
import type { Sent } from "../images/policy.js";
import type { PlannedProvider } from "../plan/providers.js";
import type { NewRow } from "../store/rows.js";
import { rawJson } from "./answer-writer.js";

/** An image that is ready to be sent. */
export interface Loaded {
  item: string;
  image: Image;
  size: number;
  sent?: Sent;
}

export const LONGEST_ERROR = 400;

export function loadedOf(id: string, item: string, { bytes, sent }: { bytes: Buffer; sent: Sent }): Loaded {
  const { format, width, height } = sent;
  return {
    item,
    image: { id, format, width, height, bytes: () => Promise.resolve(bytes) },
    size: bytes.length,
    sent,
  };
}

/** One call to a provider, with its answers checked against the contract. */
export async function annotate(
  { registry }: Session,
  { definition, instance }: PlannedProvider,
  items: readonly Loaded[],
  signal: AbortSignal,
): Promise<Outcome<Answer>[]> {
  const images = items.map(({ image }) => image);
  const ids = images.map(({ id }) => id);
  const answers = await withPluginErrors(registry, definition, signal, () =>
    instance!.annotate?.(images, { signal }),
  );
  const fault = faultInAnswers(answers, ids);
  if (fault) throw new Error(`The plugin ${quoted(registry.pluginOf(definition))} ${fault}`);
  return answers!.map((value) => ({
    value,
    fault: isFailure(value) && !value.refused ? faultOf(value.error, "fail") : undefined,
  }));
}

/** An outcome as the store keeps it, but for its time. */
export function rowOf(
  session: Session,
  { instance }: PlannedProvider,
  { item, value, fault }: { item: Loaded } & Outcome<Answer>,
): Omit<NewRow, "collected"> {
  const { mask } = session.secrets;
  const { labels, objects, faces, capped, refused, error, model, raw } = (value ?? {}) as Annotation &
    Partial<Failure>;
  const failed = fault !== undefined || (value !== undefined && isFailure(value));
  const answer = failed
    ? { error: mask((fault ?? faultOf(error, "fail")).message).slice(0, LONGEST_ERROR), refused }
    : {
        labels: labels?.map(({ name, score }) => ({ name, score })),
        objects: objects?.map(({ name, score, box }) => ({ name, score, box })),
        faces: faces?.map(({ score, box, attributes }) => ({ score, box, attributes })),
        capped,
      };
  return {
    item: item.item,
    outcome: fault ? (fault.kind === "skip" ? "skipped" : "failed") : failed ? "refused" : "answered",
    destination: instance!.destination === undefined ? null : mask(instance!.destination),
    sent: item.sent ? JSON.stringify(item.sent) : null,
    answer: JSON.stringify({ ...answer, model: model ? mask(String(model)) : undefined }),
    raw: rawJson(raw, session),
  };
}
