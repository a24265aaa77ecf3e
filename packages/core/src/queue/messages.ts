/** The messages sent through Redis. Each is validated on arrival, and a malformed one is ignored or refused. */
import { Ajv, type ValidateFunction } from "ajv";
import { faultInAnswers, isFailure } from "../answers/collection.js";
import type { Fault } from "../base/fault.js";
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
  images: { alias: string; sha256: string }[];
}

/** An image of the job that is in neither list was not sent, and is handed back. */
export interface Reply {
  worker: string;
  tried: { row: Omit<NewRow, "collected">; fault?: Fault; whole?: boolean }[];
  /** The images that the worker does not hold, or cannot read. */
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

const IDENTITY = record({
  key: CHECKSUM,
  use: TEXT,
  version: TEXT,
  plugin: orNull(CHECKSUM),
  fingerprint: CHECKSUM,
  policy: CHECKSUM,
});
const OFFER = record(
  { identity: IDENTITY, slots: { type: "integer", minimum: 1 }, unavailableReason: TEXT },
  "unavailableReason",
);
const ROW = record({
  item: CHECKSUM,
  outcome: { enum: ["answered", "refused", "skipped", "failed"] },
  destination: orNull(TEXT),
  sent: TEXT,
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
const SIDE = { type: "integer", minimum: 1 };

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
const isSent = ajv.compile(
  record({
    format: { enum: ["jpeg", "png"] },
    width: SIDE,
    height: SIDE,
    steps: list({ enum: ["turned", "shrunk", "converted"] }),
  }),
);
export const isJobData = ajv.compile<JobData>(
  record({ system: CHECKSUM, images: list(record({ alias: ID, sha256: CHECKSUM }), 1) }),
);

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
  if (faultInAnswers([answer], [row.item]) || answer.absent || !isSent(parseJson(row.sent!))) return false;
  if (!isFailure(answer)) return row.outcome === "answered" && !fault;
  if (!fault) return row.outcome === "refused" && Boolean(answer.refused);
  return row.outcome === (fault.kind === "skip" ? "skipped" : "failed");
}
