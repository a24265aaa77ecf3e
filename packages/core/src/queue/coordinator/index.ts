import type { Workers } from "../../collect/task.js";
import type { Session } from "../../host/session.js";
import { Link } from "../link.js";
import { askWorkers } from "./ask.js";

/**
 * A run's way to its workers. It connects at once, so that a wrong address shows before millions of images
 * are read; offline, only when there is something to ask.
 */
export async function connectWorkers(session: Session, url: string, hasRows: boolean): Promise<Workers> {
  let link = session.options.offline || !hasRows ? undefined : await Link.open(session, url);
  return {
    declineReason(_context, { provider, dataset, system, unit, subject }) {
      if (!system) return Promise.resolve(`${subject} names no images`);
      if (unit !== "image") return Promise.resolve("workers are asked only about images");
      return Promise.resolve(
        provider.datasets.some(({ name }) => name === dataset!.name)
          ? undefined
          : `${subject} rests on a metric's results`,
      );
    },
    ask: async (...asked) => askWorkers((link ??= await Link.open(session, url)), ...asked),
    close: () => link?.close(),
  };
}
