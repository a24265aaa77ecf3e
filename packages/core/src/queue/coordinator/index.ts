import type { Workers } from "../../collect/task.js";
import type { Session } from "../../host/session.js";
import { RedisConnection } from "../connection.js";
import { askWorkers } from "./ask.js";

/**
 * A run's way to its workers. It connects at once, so that a wrong address shows before millions of images
 * are read; offline, only when there is something to ask.
 */
export async function connectWorkers(session: Session, url: string): Promise<Workers> {
  let connection = session.options.offline ? undefined : await RedisConnection.open(session, url);
  return {
    ask: async (...asked) => askWorkers((connection ??= await RedisConnection.open(session, url)), ...asked),
    close: () => connection?.close(),
  };
}
