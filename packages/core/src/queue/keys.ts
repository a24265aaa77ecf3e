import { randomBytes } from "node:crypto";

/** The prefix of every Redis key and channel, including those of BullMQ. */
export const PREFIX = "evenhand";

/**
 * The Redis keys, all of which are hashes. A `round` is the id of a JobQueue, and a `mailbox` is that of a
 * ReplyStore.
 */
export const KEYS = {
  /** Worker id -> the deadline for its next heartbeat, and its last `Heartbeat`. */
  workers: `${PREFIX}:workers`,
  /** Queue id -> its `Announcement`. */
  rounds: `${PREFIX}:rounds`,
  /** A queue's `open` flag, and the id of each worker that has joined it. */
  round: (round: string) => `${PREFIX}:round:${round}`,
  /** Worker -> why it stopped while serving this run. */
  stopped: (run: string) => `${PREFIX}:stopped:${run}`,
  /** Job id -> the `startMarker` of the worker whose call for it is under way. */
  started: (mailbox: string) => `${PREFIX}:started:${mailbox}`,
  /** Job id -> the time of its `Reply`, and the reply. */
  replies: (mailbox: string) => `${PREFIX}:replies:${mailbox}`,
  /** The state of a system's shared rate limit. */
  pace: (system: string) => `${PREFIX}:pace:${system}`,
};

/**
 * A process is alive while it is subscribed to its channel. Unlike a lock that must be renewed, that
 * ends the moment it is killed, and outlasts a model that blocks the event loop.
 */
export const CHANNELS = {
  worker: (worker: string) => `${PREFIX}:worker:${worker}`,
  /** Carries the id of each job that has a reply, or an empty message when a worker closes the queue. */
  round: (round: string) => `${PREFIX}:round:${round}`,
  /** Tells the workers that a queue has been added or removed. */
  news: `${PREFIX}:news`,
};

export const newId = () => randomBytes(12).toString("hex");

/**
 * Marks a job as started. It is renewed at each heartbeat, so a marker restored from a backup of Redis shows as
 * stale.
 */
export const startMarker = (worker: string, beat: number) => `${worker} ${beat}`;
