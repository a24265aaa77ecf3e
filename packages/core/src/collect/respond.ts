import { faultInAnswers, faultInBatch } from "../answers/check.js";
import { isFailure } from "../answers/collection.js";
import { faultOf } from "../base/fault.js";
import type { Outcome } from "../calls/attempt.js";
import type { Answer, Image, LabelBatch, Provider, Question } from "../contract/provider.js";
import { quoted } from "../contract/text.js";
import { withPluginErrors } from "../host/plugin-errors.js";
import type { Registry } from "../host/registry.js";
import type { PlannedProvider } from "../plan/providers.js";

const noPixels = () =>
  Promise.reject(
    new Error("It needs the images themselves. Name the dataset's column of paths or URLs with `image`."),
  );

/**
 * Makes one call, through whichever of `respond`, `annotate` and `embed` the provider has for these
 * questions. They are all of one kind, and if they want vectors, of one language and replicate.
 */
export async function callProvider(
  instance: Provider,
  questions: readonly Question[],
  signal: AbortSignal,
): Promise<readonly Answer[] | undefined> {
  const { language, replicate = 0 } = questions[0]!;
  if (language !== undefined && instance.embed) {
    let model: string | undefined;
    const answeredBy = (version: string) => void (model = String(version));
    const vectors = await instance.embed(
      questions.map(({ text }) => text!),
      { signal, language, replicate, answeredBy },
    );
    return vectors && Array.from(vectors, (vector) => ({ vector, model }));
  }
  if (instance.respond) return instance.respond(questions, { signal });
  const images = questions.map(
    ({ id, image }): Image => image ?? { id, format: "jpeg", width: 0, height: 0, bytes: noPixels },
  );
  return instance.annotate?.(images, { signal });
}

/** Makes one call, and checks its answers against the contract. Any error names the plugin. */
export async function respond(
  registry: Registry,
  { definition }: PlannedProvider,
  instance: Provider,
  questions: readonly Question[],
  signal: AbortSignal,
): Promise<readonly Answer[]> {
  const answers = await withPluginErrors(registry, definition, signal, () =>
    callProvider(instance, [...questions], signal),
  );
  const fault = faultInAnswers(answers, questions);
  if (fault) throw new Error(`The plugin ${quoted(registry.pluginOf(definition))} ${fault}`);
  return answers!;
}

/** Asks a provider that has `labelBatch` for these images' labels, and checks them against the contract. */
export async function readLabelBatch(
  registry: Registry,
  { definition }: PlannedProvider,
  instance: Provider,
  ids: readonly string[],
  signal: AbortSignal,
): Promise<LabelBatch> {
  const { batch, fault } = await withPluginErrors(registry, definition, signal, () => {
    const batch = instance.labelBatch!(ids);
    return { batch, fault: faultInBatch(batch, ids.length) };
  });
  if (fault) throw new Error(`The plugin ${quoted(registry.pluginOf(definition))} ${fault}`);
  return batch;
}

/** An answer as `dispatch` takes it. A refusal is an answer, and any other failure is a fault. */
export function toOutcome(value: Answer): Outcome<Answer> {
  return { value, fault: isFailure(value) && !value.refused ? faultOf(value.error, "fail") : undefined };
}
