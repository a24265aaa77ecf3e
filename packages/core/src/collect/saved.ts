import { CollectionBuilder, faultInAnswers, withoutPixels } from "../answers/collection.js";
import { messageOf } from "../base/problems.js";
import type { Answer } from "../contract/provider.js";
import { quoted } from "../contract/text.js";
import { withPluginErrors } from "../host/plugin-errors.js";
import type { Session } from "../host/session.js";
import type { Job } from "../plan/plan.js";
import { createProvider } from "../plan/providers.js";

/** Passes on what saved results say of each row. They are free to read, so they bypass the store and the limits. */
export async function savedAnswers(
  session: Session,
  { provider, dataset }: Job,
  take: (row: number, answer: Answer) => void,
): Promise<void> {
  const { signal, registry } = session;
  const instance = await createProvider(session, provider);
  const batch = instance.limits?.batch ?? 1;
  for (let start = 0; start < dataset.ids.length; start += batch) {
    signal.throwIfAborted();
    const asked = dataset.ids.slice(start, start + batch);
    const answers = await withPluginErrors(registry, provider.definition, signal, () =>
      instance.annotate?.(asked.map(withoutPixels), { signal }),
    );
    const fault = faultInAnswers(answers, asked);
    if (fault) throw new Error(`The plugin ${quoted(registry.pluginOf(provider.definition))} ${fault}`);
    answers!.forEach((answer, at) => take(start + at, answer));
  }
}

export async function collectSaved(session: Session, job: Job): Promise<void> {
  const builder = new CollectionBuilder(job.dataset.ids.length);
  let error: string | undefined;
  try {
    await savedAnswers(session, job, (row, answer) => builder.set(row, answer));
  } catch (thrown) {
    session.signal.throwIfAborted();
    error = messageOf(thrown);
  }
  job.provider.collections.set(job.dataset.name, builder.finish(error));
}
