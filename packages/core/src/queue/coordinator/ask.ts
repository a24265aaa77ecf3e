import type { Outcome } from "../../calls/attempt.js";
import { batchesOf } from "../../calls/batches.js";
import { cancellationOf } from "../../calls/cancel.js";
import { dispatch } from "../../calls/dispatch.js";
import { limitsOf, priceOf } from "../../collect/limits.js";
import type { Tally } from "../../collect/tally.js";
import type { Live, Pending, Task } from "../../collect/task.js";
import { Clock } from "../../contract/services.js";
import { counted, quoted } from "../../contract/text.js";
import { ensureReplyStoreId } from "../../store/resume-token.js";
import type { RedisConnection } from "../connection.js";
import { aliasOf, identityOf } from "../identity.js";
import { MAX_JOB_ITEMS, type Reply } from "../messages.js";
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

/** An image that crashes a model would otherwise end every worker that is ever started. */
const MOST_DEATHS = 5;

/**
 * Asks about these images through the queue. A job is one try at one call, so retries, splitting and the
 * budget are those of a run in one process. The workers keep the deadline and the pace.
 */
export async function askWorkers(
  connection: RedisConnection,
  live: Live,
  task: Task,
  pending: readonly Pending[],
  tally: Tally,
): Promise<void> {
  const { session, library } = live;
  const { container, signal, files } = session;
  const { provider, dataset } = task;
  const [instance, system] = [task.instance!, task.system!];
  const { batch, perSecond, retries } = limitsOf(provider, instance);
  const clock = container.resolve<Clock>(Clock);
  const log = (message: string) =>
    session.emit({ type: "log", level: "info", source: provider.name, message });
  const identity = identityOf(system, provider, library.policy);
  const monitor = new WorkerMonitor(connection, identity, clock, log);
  const replies = new ReplyStore(connection, ensureReplyStoreId(files.folder, system, dataset.name));

  const onWait = () => log("Waiting for the calls that an earlier run left under way.");
  const unclaimed = await unlessAborted(
    signal,
    JobQueue.removeAbandoned(connection)
      .then(() => fetchUnclaimedAnswers(replies, monitor, { signal, now: () => clock.now(), onWait }))
      .catch((error: unknown) => Promise.reject(connection.wrapError(error))),
  );
  const picked = pending.flatMap(({ sha256 }) => unclaimed.rows.get(sha256) ?? []);
  if (picked.length) {
    log(`Picked up ${counted(picked.length, "answer")} that an earlier run left on the queue.`);
    await tally.record(picked);
  }
  replies.discardReplies(unclaimed.jobs);

  const client = new JobClient(connection, replies, monitor, {
    identity,
    perSecond: Number.isFinite(perSecond) ? perSecond : null,
  });
  const deaths = new Map<string, number>();

  async function call(images: Pending[]): Promise<Outcome<Answered>[]> {
    const result = await client.submit({
      system: system.key,
      images: images.map(({ id, sha256 }) => ({ alias: aliasOf(id), sha256 })),
    });
    if (result === "abandoned") countDeath(images[0]!);
    if (typeof result === "string")
      return images.map(() => ({ untried: result === "withdrawn" ? "returned" : "lost" }));
    const { job, reply } = result;
    const outcomes = await Promise.all(images.map((image) => outcomeOf(image, job, reply)));
    if (reply.tried.every(({ row, whole }) => whole || row.outcome === "failed")) client.release([job]);
    return outcomes;
  }

  function countDeath({ id }: Pending): void {
    deaths.set(id, (deaths.get(id) ?? 0) + 1);
    if (deaths.get(id)! < MOST_DEATHS) return;
    throw new Error(
      `${MOST_DEATHS} workers died while asking about ${quoted(id)}. Their output may say why.`,
    );
  }

  /** Only this machine's copy can show that an image is at fault. Anything else is the worker's trouble. */
  async function outcomeOf(image: Pending, job: string, reply: Reply): Promise<Outcome<Answered>> {
    const tried = reply.tried.find(({ row }) => row.item === image.sha256);
    if (tried?.fault?.kind === "stop") return { untried: tried.fault.billed ? "lost" : "returned" };
    if (tried) return { value: { job, row: tried.row }, fault: tried.fault, whole: tried.whole };
    const lack = reply.lacking.find(({ item }) => item === image.sha256);
    if (!lack) return { untried: "returned" };
    const own = await library.load(image);
    if ("fault" in own) {
      tally.unreadable(image.sha256, own.fault);
      return { untried: "dropped" };
    }
    monitor.dismiss(reply.worker, `It has no good copy of the image ${quoted(image.id)}. ${lack.cause}`);
    client.pollNow();
    return { untried: "returned" };
  }

  const unanswered = pending.filter(({ sha256 }) => !unclaimed.rows.has(sha256));
  // Only a worker knows an image's size as sent. It hands back those that do not fit in its call.
  const packing = { batch: Math.min(batch, MAX_JOB_ITEMS), batchBytes: Infinity };
  await dispatch<Pending, Answered>(
    {
      batches: batchesOf(unanswered, packing, () => 0),
      call,
      async settle(settled) {
        const collected = new Date(clock.now()).toISOString();
        const answered = settled.flatMap(({ value }) => value ?? []);
        await tally.record(answered.map(({ row }) => ({ ...row, collected })));
        client.release([answered[0]!.job]);
      },
      shouldGiveUp: tally.shouldGiveUp,
      withdraw: () => client.withdraw(),
    },
    {
      perSecond: Infinity,
      timeout: Infinity,
      concurrency: () => monitor.window,
      retries,
      spending: { budget: live.budget, perThousand: priceOf(provider, instance)?.perThousand ?? 0 },
      clock,
      ...cancellationOf(session, provider.name, "image", "queue"),
    },
  ).finally(() => client.close());
}
