import type { Outcome } from "../../calls/attempt.js";
import { packBatches } from "../../calls/batches.js";
import { createCancellation } from "../../calls/cancel.js";
import { dispatch } from "../../calls/dispatch.js";
import type { AnswerWriter } from "../../collect/answer-writer.js";
import { limitsOf } from "../../collect/limits.js";
import { splitByModel, type PlannedQuestion } from "../../collect/questions.js";
import type { CollectContext, Task } from "../../collect/task.js";
import { createSpending } from "../../collect/token-cost.js";
import type { ImagePolicy } from "../../config/types.js";
import type { Answer } from "../../contract/provider.js";
import { Clock } from "../../contract/services.js";
import { counted, quoted } from "../../contract/text.js";
import { ensureReplyStoreId } from "../../store/resume-token.js";
import type { RedisConnection } from "../connection.js";
import { aliasOf, createIdentity, type Identity } from "../identity.js";
import { MAX_JOB_ITEMS, type JobQuestion, type Reply } from "../messages.js";
import { unlessAborted } from "../waiting.js";
import { JobClient } from "./job-client.js";
import { JobQueue } from "./job-queue.js";
import { ReplyStore } from "./reply-store.js";
import { fetchUnclaimedAnswers } from "./unclaimed-answers.js";
import { WorkerMonitor } from "./worker-monitor.js";

interface Answered {
  job: string;
  row: Reply["tried"][number]["row"];
}

/** A question that crashes a model would otherwise end every worker that is ever started. */
const MOST_DEATHS = 5;

export function identifyTask({ system, opened, dataset }: Task, policy: ImagePolicy): Identity {
  return createIdentity(system!, opened!, !dataset ? "words" : dataset.images ? "images" : "text", policy);
}

function toJobQuestion({ image, ...question }: PlannedQuestion): JobQuestion {
  if (!image) return question;
  const { id, item, text, repeat } = question;
  const named = { alias: aliasOf(id), sha256: image.sha256 };
  return item === image.sha256 ? named : { ...named, item, text, repeat };
}

/**
 * Asks these questions through the queue. A job is one try at one call, so retries, splitting and the
 * budget are those of a run in one process. The workers enforce the deadline and the rate limit.
 * @returns The words that were left when their last worker went. Other questions wait for another worker.
 */
export async function askWorkers(
  connection: RedisConnection,
  { session, library, budget }: CollectContext,
  task: Task,
  pending: readonly PlannedQuestion[],
  writer: AnswerWriter,
): Promise<PlannedQuestion[]> {
  const { container, signal, files } = session;
  const { provider, subject, unit } = task;
  const [{ instance }, system] = [task.opened!, task.system!];
  const { batch, batchBytes, perSecond, retries } = limitsOf(provider, instance, unit);
  const clock = container.resolve<Clock>(Clock);
  const log = (message: string) =>
    session.emit({ type: "log", level: "info", source: provider.name, message });
  const identity = identifyTask(task, library.policy);
  const monitor = new WorkerMonitor(connection, identity, clock, log);
  const replies = new ReplyStore(connection, ensureReplyStoreId(files.folder, system, subject));

  const onWait = () => log("Waiting for the calls that an earlier run left under way.");
  const unclaimed = await unlessAborted(
    signal,
    JobQueue.removeAbandoned(connection)
      .then(() => fetchUnclaimedAnswers(replies, monitor, { signal, now: () => clock.now(), onWait }))
      .catch((error: unknown) => Promise.reject(connection.wrapError(error))),
  );
  const picked = pending.flatMap(({ item }) => unclaimed.rows.get(item) ?? []);
  if (picked.length) {
    log(`Picked up ${counted(picked.length, "answer")} that an earlier run left on the queue.`);
    await writer.record(picked);
  }
  replies.discardReplies(unclaimed.jobs);

  const client = new JobClient(connection, replies, monitor, {
    identity,
    perSecond: Number.isFinite(perSecond) ? perSecond : null,
  });
  const deaths = new Map<string, number>();

  async function call(questions: PlannedQuestion[]): Promise<Outcome<Answered>[]> {
    const result = await client.submit({
      system: system.key,
      questions: questions.map(toJobQuestion),
    });
    if (result === "abandoned") countDeath(questions[0]!);
    if (typeof result === "string")
      return questions.map(() => ({ untried: result === "withdrawn" ? "returned" : "lost" }));
    const { job, reply } = result;
    const outcomes = await Promise.all(questions.map((question) => outcomeOf(question, job, reply)));
    if (reply.tried.every(({ row, whole }) => whole || row.outcome === "failed")) client.release([job]);
    return outcomes;
  }

  function countDeath({ id }: PlannedQuestion): void {
    deaths.set(id, (deaths.get(id) ?? 0) + 1);
    if (deaths.get(id)! < MOST_DEATHS) return;
    throw new Error(
      `${MOST_DEATHS} workers died while asking about ${quoted(id)}. Their output may say why.`,
    );
  }

  /** Only this machine's copy can show that an image is at fault. Anything else is the worker's trouble. */
  async function outcomeOf(question: PlannedQuestion, job: string, reply: Reply): Promise<Outcome<Answered>> {
    const tried = reply.tried.find(({ row }) => row.item === question.item);
    if (tried?.fault?.kind === "stop") return { untried: tried.fault.billed ? "lost" : "returned" };
    if (tried) return { value: { job, row: tried.row }, fault: tried.fault, whole: tried.whole };
    const lack = reply.lacking.find(({ item }) => item === question.item);
    if (!lack || !question.image) return { untried: "returned" };
    const own = await library.load(question.image);
    if ("fault" in own) {
      writer.unreadable(question.item, own.fault);
      return { untried: "dropped" };
    }
    monitor.dismiss(reply.worker, `It has no good copy of the image ${quoted(question.id)}. ${lack.cause}`);
    client.pollNow();
    return { untried: "returned" };
  }

  const unanswered = pending.filter(({ item }) => !unclaimed.rows.has(item));
  const recorded = new Set<PlannedQuestion>();
  // Only a worker knows an image's size as sent. It hands back those that do not fit in its call.
  const packing = { batch: Math.min(batch, MAX_JOB_ITEMS), batchBytes };
  async function* batches(): AsyncGenerator<PlannedQuestion[]> {
    for (const questions of splitByModel(unanswered))
      yield* packBatches(questions, packing, ({ text = "" }) => Buffer.byteLength(text));
  }
  const asking = dispatch<PlannedQuestion, Answered>(
    {
      batches: batches(),
      call,
      async settle(settled) {
        const collected = new Date(clock.now()).toISOString();
        const answered = settled.flatMap(({ value }) => value ?? []);
        await writer.record(answered.map(({ row }) => ({ ...row, collected })));
        if (unit === "word") for (const { item } of settled) recorded.add(item);
        client.release([answered[0]!.job]);
      },
      shouldGiveUp: writer.shouldGiveUp,
      withdraw: () => client.withdraw(),
    },
    {
      perSecond: Infinity,
      timeout: Infinity,
      concurrency: () => monitor.window,
      retries,
      spending: createSpending(budget, task, {
        question: (question) => question,
        usage: ({ row }) => (JSON.parse(row.answer) as Answer).usage,
      }),
      clock,
      ...createCancellation(session, provider.name, unit, "queue"),
    },
  ).finally(() => client.close());
  return asking.then(
    () => [],
    (error: unknown) => {
      if (unit !== "word" || !monitor.giveUpReason || signal.aborted) throw error;
      return unanswered.filter((question) => !recorded.has(question));
    },
  );
}
