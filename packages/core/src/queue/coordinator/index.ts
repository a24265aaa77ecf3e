import { messageOf } from "../../base/problems.js";
import { askHere } from "../../collect/ask.js";
import type { Task, Workers } from "../../collect/task.js";
import type { ImagePolicy } from "../../config/types.js";
import { counted } from "../../contract/text.js";
import type { Session } from "../../host/session.js";
import { RedisConnection } from "../connection.js";
import { describeMismatch, type Identity } from "../identity.js";
import type { Heartbeat } from "../messages.js";
import { waitAtMost } from "../waiting.js";
import { askWorkers, identifyTask } from "./ask.js";
import { fetchHeartbeats } from "./worker-monitor.js";

const HEARTBEATS_MS = 2000;

/**
 * Connects a run to its workers. With `hasRows` it connects at once, so that a wrong address shows before millions
 * of images are read. Offline, or for words alone, it connects only when there is something to ask.
 */
export async function connectWorkers(
  session: Pick<Session, "source" | "secrets" | "signal" | "emit" | "options">,
  url: string,
  hasRows: boolean,
): Promise<Workers> {
  let opening: Promise<RedisConnection> | undefined;
  let opened: RedisConnection | undefined;
  const connect = async () => (opened = await (opening ??= RedisConnection.open(session, url)));
  if (hasRows && !session.options.offline) await connect();

  /** Words never wait for a worker, or for Redis: an audit may have workers for its images alone. */
  async function declineWords(identity: Identity): Promise<string | undefined> {
    let heartbeats: Heartbeat[] = [];
    try {
      const fetched = fetchHeartbeats(await connect()).then((all) => (heartbeats = all));
      await waitAtMost(HEARTBEATS_MS, fetched);
    } catch (error) {
      session.signal.throwIfAborted();
      return `the queue is not available (${messageOf(error)})`;
    }
    const offers = heartbeats
      .flatMap(({ offers }) => offers)
      .filter((offer) => offer.unavailableReason === undefined);
    return offers.some((offer) => !describeMismatch(identity, offer.identity))
      ? undefined
      : "no worker offers these word vectors";
  }

  async function decline(task: Task, policy: ImagePolicy): Promise<string | undefined> {
    const { provider, dataset, system, subject, questions } = task;
    if (!system) return `${subject} names no images, and no text that it reads`;
    if (
      questions.some(
        (each) => "text" in each && each.text && session.secrets.maskCredentials(each.text) !== each.text,
      )
    )
      return `a text of ${subject} holds a credential`;
    if (!dataset) return declineWords(identifyTask(task, policy));
    // A worker finds images in its own datasets, and cannot make a dataset that needs a metric's results.
    if (dataset.images && !provider.datasets.some(({ name }) => name === dataset.name))
      return `${subject} rests on a metric's results`;
    return undefined;
  }

  // A task is decided once, since the estimate that the user confirmed rests on who asks it.
  const reasons = new WeakMap<Task, Promise<string | undefined>>();
  return {
    declineReason({ library }, task) {
      if (!reasons.has(task)) reasons.set(task, decline(task, library.policy));
      return reasons.get(task)!;
    },
    async ask(context, task, pending, writer) {
      const rest = await askWorkers(await connect(), context, task, pending, writer);
      if (rest.length === 0) return;
      const message = `No worker is left, so this process asks about the last ${counted(rest.length, task.unit)}.`;
      session.emit({ type: "log", level: "info", source: task.provider.name, message });
      await task.opened!.instance.check?.();
      await askHere(context, task, rest, writer);
    },
    close: () => opened?.close(),
  };
}
