/** The messages sent through Redis. Each is validated on arrival, and a malformed one is ignored or refused. */
import { Ajv, type ValidateFunction } from "ajv";
import { faultInAnswers } from "../answers/check.js";
import { isFailure } from "../answers/collection.js";
import type { Fault } from "../base/fault.js";
import type { PlannedQuestion } from "../collect/questions.js";
import type { Answer } from "../contract/provider.js";
import type { NewRow } from "../store/rows.js";
import type { Identity } from "./identity.js";

/** What a worker publishes about itself every second. */
export interface Heartbeat {
  id: string;
  /** The worker's host name and process id, for log messages. */
  name: string;
  /** How many heartbeats the worker has sent. */
  beat: number;
  /** The worker's providers. `slots` is how many jobs one holds at once, unless it has an `unavailableReason`. */
  offers: { identity: Identity; slots: number; unavailableReason?: string }[];
}

/** A run's request for workers to join one of its job queues. */
export interface Announcement {
  round: string;
  run: string;
  mailbox: string;
  identity: Identity;
  /** The run's rate limit, or null if it has none. */
  perSecond: number | null;
  /** Workers that may not join. */
  dismissed: string[];
}

/** A job: one attempt at one call to a provider. */
export interface JobData {
  system: string;
  questions: JobQuestion[];
}

/**
 * A question as it travels. One with an image names it by checksums, and has an `item` only where that is not
 * the image's checksum. A text or a word travels whole.
 */
export type JobQuestion =
  | Omit<PlannedQuestion, "image">
  | { alias: string; sha256: string; item?: string; text?: string; repeat?: number };

export const itemOf = (question: JobQuestion) =>
  "alias" in question ? (question.item ?? question.sha256) : question.item;

/** A question of the job that is in neither list was not sent, and is handed back. */
export interface Reply {
  worker: string;
  tried: { row: Omit<NewRow, "collected">; fault?: Fault; whole?: boolean }[];
  /** The questions whose images the worker does not hold, or cannot read. */
  lacking: { item: string; cause: string }[];
}

export const MAX_JOB_ITEMS = 1024;

const record = (properties: Record<string, object>, ...optional: string[]) => ({
  type: "object",
  properties,
  required: Object.keys(properties).filter((name) => !optional.includes(name)),
  additionalProperties: false,
});
const list = (items: object, minItems = 0) => ({
  type: "array",
  items,
  minItems,
  maxItems: MAX_JOB_ITEMS,
});
const hex = (length: number) => ({ type: "string", pattern: `^[0-9a-f]{${length}}$` });
const [ID, CHECKSUM, TEXT, FLAG] = [hex(24), hex(64), { type: "string" }, { type: "boolean" }];
const orNull = (schema: object) => ({ ...schema, nullable: true });

const IDENTITY = record(
  {
    key: CHECKSUM,
    use: TEXT,
    kind: { enum: ["text", "words"] },
    version: TEXT,
    plugin: orNull(CHECKSUM),
    fingerprint: CHECKSUM,
    policy: CHECKSUM,
  },
  "kind",
);
const OFFER = record(
  { identity: IDENTITY, slots: { type: "integer", minimum: 1 }, unavailableReason: TEXT },
  "unavailableReason",
);
const ROW = record({
  item: TEXT,
  outcome: { enum: ["answered", "refused", "skipped", "failed"] },
  destination: orNull(TEXT),
  sent: orNull(TEXT),
  answer: TEXT,
  raw: orNull(TEXT),
});
const FAULT = record(
  {
    kind: { enum: ["retry", "skip", "stop", "fail"] },
    message: TEXT,
    retryAfter: { type: "number", minimum: 0 },
    throttled: FLAG,
    billed: FLAG,
  },
  ...["retryAfter", "throttled", "billed"],
);
const [COUNT, SIDE] = [0, 1].map((minimum) => ({ type: "integer", minimum })) as [object, object];
const ASKED = { text: TEXT, repeat: COUNT };
const SENT_IMAGE = {
  format: { enum: ["jpeg", "png"] },
  width: SIDE,
  height: SIDE,
  steps: list({ enum: ["turned", "shrunk", "converted"] }),
};
const QUESTION = {
  anyOf: [
    record({ alias: ID, sha256: CHECKSUM, item: CHECKSUM, ...ASKED }, "item", "text", "repeat"),
    record({ id: TEXT, item: CHECKSUM, ...ASKED }),
    record({ id: TEXT, item: TEXT, ...ASKED, language: TEXT, replicate: COUNT }),
  ],
};

const ajv = new Ajv();

const isHeartbeat = ajv.compile<Heartbeat>(
  record({ id: ID, name: TEXT, beat: { type: "integer" }, offers: list(OFFER, 1) }),
);
const isAnnouncement = ajv.compile<Announcement>(
  record({
    round: ID,
    run: ID,
    mailbox: ID,
    identity: IDENTITY,
    perSecond: orNull({ type: "number", exclusiveMinimum: 0 }),
    dismissed: { type: "array", items: ID },
  }),
);
const isReply = ajv.compile<Reply>(
  record({
    worker: ID,
    tried: list(record({ row: ROW, fault: FAULT, whole: FLAG }, "fault", "whole")),
    lacking: list(record({ item: CHECKSUM, cause: TEXT })),
  }),
);
const isChecksum = ajv.compile(CHECKSUM);
const isSent = ajv.compile({
  anyOf: [record({ ...SENT_IMAGE, ...ASKED }, "text", "repeat"), record(ASKED, "repeat")],
});
export const isJobData = ajv.compile<JobData>(record({ system: CHECKSUM, questions: list(QUESTION, 1) }));

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function read<Message>(text: string, fits: ValidateFunction<Message>): Message | undefined {
  const value = parseJson(text);
  return fits(value) ? value : undefined;
}

export const parseHeartbeat = (text: string) => read(text, isHeartbeat);
export const parseAnnouncement = (text: string) => read(text, isAnnouncement);

export function readReply(text: string): Reply | undefined {
  const reply = read(text, isReply);
  return reply?.tried.every(isValidRow) ? reply : undefined;
}

/** Whether a row is one that a run in this process could have stored. */
function isValidRow({ row, fault }: Reply["tried"][number]): boolean {
  const answer = parseJson(row.answer) as Answer;
  // A word's key says what was asked, so its row has no `sent`.
  const isWord = row.sent === null;
  const isKeyed = isWord
    ? Array.isArray(parseJson(row.item))
    : isChecksum(row.item) && isSent(parseJson(row.sent!));
  if (
    !isKeyed ||
    faultInAnswers([answer], [{ id: row.item, language: isWord ? "" : undefined }]) ||
    answer.absent
  )
    return false;
  if (!isFailure(answer)) return row.outcome === "answered" && !fault;
  if (!fault) return row.outcome === "refused" && Boolean(answer.refused);
  return row.outcome === (fault.kind === "skip" ? "skipped" : "failed");
}
