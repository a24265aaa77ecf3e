import { pMapIterable } from "p-map";
import { packBatches } from "../calls/batches.js";
import { createCancellation } from "../calls/cancel.js";
import { dispatch } from "../calls/dispatch.js";
import type { Answer } from "../contract/provider.js";
import { Clock } from "../contract/services.js";
import { withPluginErrors } from "../host/plugin-errors.js";
import type { AnswerWriter } from "./answer-writer.js";
import { limitsOf } from "./limits.js";
import { splitByModel, toLoaded, type LoadedQuestion, type PlannedQuestion } from "./questions.js";
import { respond, toOutcome } from "./respond.js";
import { toStoredRow } from "./stored-row.js";
import type { CollectContext, Task } from "./task.js";
import { createSpending } from "./token-cost.js";

/**
 * With up to this many calls at once, each answer is committed before another call takes its place. With more, that
 * would take so many commits that they held up the calls. docs/store.md says what a kill can then lose.
 */
const FEW_CALLS = 16;

/** Asks these questions in this process. */
export async function askHere(
  { session, library, budget }: CollectContext,
  task: Task,
  pending: readonly PlannedQuestion[],
  writer: AnswerWriter,
): Promise<void> {
  const { container, signal, registry, secrets } = session;
  const { provider, opened, unit } = task;
  const { instance } = opened!;
  const limits = limitsOf(provider, instance, unit);
  const clock = container.resolve<Clock>(Clock);
  // An image takes several turns of the event loop to prepare, and many calls make those turns long.
  const concurrency = Math.ceil(Math.min(16, Math.max(4, limits.concurrency / 8)));
  const readImage = async (question: PlannedQuestion) => ({
    question,
    image: question.image && (await library.load(question.image)),
  });

  async function* load(questions: PlannedQuestion[]): AsyncGenerator<LoadedQuestion> {
    for await (const { question, image } of pMapIterable(questions, readImage, { concurrency })) {
      if (image && "fault" in image) writer.unreadable(question.item, image.fault);
      else yield toLoaded(question, image);
    }
  }
  async function* batches(): AsyncGenerator<LoadedQuestion[]> {
    for (const questions of splitByModel(pending))
      yield* packBatches(load(questions), limits, ({ size }) => size);
  }

  await withPluginErrors(registry, provider.definition, signal, () => instance.ready?.({ signal }));
  await dispatch<LoadedQuestion, Answer>(
    {
      batches: batches(),
      async call(items, callSignal) {
        const questions = items.map(({ question }) => question);
        return (await respond(registry, provider, instance, questions, callSignal)).map(toOutcome);
      },
      settle(settled, inBackground) {
        const collected = new Date(clock.now()).toISOString();
        const rows = settled.map((each) => ({ collected, ...toStoredRow(secrets, instance, each) }));
        return writer.record(rows, { canWait: inBackground });
      },
      shouldGiveUp: writer.shouldGiveUp,
    },
    {
      ...limits,
      backlog: limits.concurrency > FEW_CALLS ? limits.concurrency : 0,
      spending: createSpending(budget, task, {
        question: ({ question }) => question,
        usage: ({ usage }) => usage,
      }),
      clock,
      ...createCancellation(session, provider.name, unit),
    },
  );
}
