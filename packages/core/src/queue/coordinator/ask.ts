import { batchesOf } from "../../calls/ahead.js";
import type { Outcome } from "../../calls/attempt.js";
import { cancellationOf } from "../../calls/cancel.js";
import { dispatch } from "../../calls/dispatch.js";
import type { AnswerWriter } from "../../collect/answer-writer.js";
import { limitsOf, priceOf } from "../../collect/limits.js";
import type { PlannedQuestion } from "../../collect/questions.js";
import type { CollectContext, Task } from "../../collect/task.js";
import { Clock } from "../../contract/services.js";
import { counted, quoted } from "../../contract/text.js";
import { mailboxOf } from "../../store/resume-token.js";
import { aliasOf, identityOf } from "../identity.js";
import type { Link } from "../link.js";
import { MOST_IMAGES_IN_A_JOB, type Reply } from "../messages.js";
import { unlessAborted } from "../waiting.js";
import { Courier } from "./courier.js";
import { Crew } from "./crew.js";
import { leftoversOf } from "./leftovers.js";
import { Mailbox } from "./mailbox.js";
import { Round } from "./round.js";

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
  link: Link,
  live: CollectContext,
  task: Task,
  pending: readonly PlannedQuestion[],
  tally: AnswerWriter,
): Promise<void> {
  const { session, library } = live;
  const { container, signal, files } = session;
  const { provider, subject, unit } = task;
  const [instance, system] = [task.opened!.instance, task.system!];
  const { batch, perSecond, retries } = limitsOf(provider, instance, unit);
  const clock = container.resolve<Clock>(Clock);
  const say = (message: string) =>
    session.emit({ type: "log", level: "info", source: provider.name, message });
  const identity = identityOf(system, task.opened!, library.policy);
  const crew = new Crew(link, identity, clock, say);
  const mailbox = new Mailbox(link, mailboxOf(files.folder, system, subject));

  const onWait = () => say("Waiting for the calls that an earlier run left under way.");
  const left = await unlessAborted(
    signal,
    Round.sweep(link)
      .then(() => leftoversOf(mailbox, crew, { signal, now: () => clock.now(), onWait }))
      .catch((error: unknown) => Promise.reject(link.failure(error))),
  );
  const picked = pending.flatMap(({ item }) => left.rows.get(item) ?? []);
  if (picked.length) {
    say(`Picked up ${counted(picked.length, "answer")} that an earlier run left on the queue.`);
    await tally.record(picked);
  }
  mailbox.discardReplies(left.jobs);

  const courier = new Courier(link, mailbox, crew, {
    identity,
    perSecond: Number.isFinite(perSecond) ? perSecond : null,
  });
  const deaths = new Map<string, number>();

  async function call(images: PlannedQuestion[]): Promise<Outcome<Answered>[]> {
    const delivery = await courier.post({
      system: system.key,
      images: images.map(({ id, item }) => ({ alias: aliasOf(id), sha256: item })),
    });
    if (delivery === "abandoned") countDeath(images[0]!);
    if (typeof delivery === "string")
      return images.map(() => ({ untried: delivery === "withdrawn" ? "returned" : "lost" }));
    const { job, reply } = delivery;
    const outcomes = await Promise.all(images.map((image) => outcomeOf(image, job, reply)));
    if (reply.tried.every(({ row, whole }) => whole || row.outcome === "failed")) courier.release([job]);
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
  async function outcomeOf(image: PlannedQuestion, job: string, reply: Reply): Promise<Outcome<Answered>> {
    const tried = reply.tried.find(({ row }) => row.item === image.item);
    if (tried?.fault?.kind === "stop") return { untried: tried.fault.billed ? "lost" : "returned" };
    if (tried) return { value: { job, row: tried.row }, fault: tried.fault, whole: tried.whole };
    const lack = reply.lacking.find(({ item }) => item === image.item);
    if (!lack) return { untried: "returned" };
    const own = await library.load(image.image!);
    if ("fault" in own) {
      tally.unreadable(image.item, own.fault);
      return { untried: "dropped" };
    }
    crew.dismiss(reply.worker, `It has no good copy of the image ${quoted(image.id)}. ${lack.cause}`);
    courier.reconsider();
    return { untried: "returned" };
  }

  const unanswered = pending.filter(({ item }) => !left.rows.has(item));
  // Only a worker knows an image's size as sent. It hands back those that do not fit in its call.
  const packing = { batch: Math.min(batch, MOST_IMAGES_IN_A_JOB), batchBytes: Infinity };
  await dispatch<PlannedQuestion, Answered>(
    {
      batches: batchesOf(unanswered, packing, () => 0),
      call,
      async settle(settled) {
        const collected = new Date(clock.now()).toISOString();
        const answered = settled.flatMap(({ value }) => value ?? []);
        await tally.record(answered.map(({ row }) => ({ ...row, collected })));
        courier.release([answered[0]!.job]);
      },
      shouldGiveUp: tally.shouldGiveUp,
      withdraw: () => courier.withdraw(),
    },
    {
      perSecond: Infinity,
      timeout: Infinity,
      concurrency: () => crew.window,
      retries,
      spending: { budget: live.budget, perThousand: priceOf(provider, instance)?.perThousand ?? 0 },
      clock,
      ...cancellationOf(session, provider.name, "image", "queue"),
    },
  ).finally(() => courier.close());
}
