/** All that travels through Redis. Whoever reads a message checks it, and ignores or refuses one that is malformed. */
import { Ajv, type ValidateFunction } from "ajv";
import { faultInAnswers } from "../answers/check.js";
import { isFailure } from "../answers/collection.js";
import type { Fault } from "../base/fault.js";
import type { Answer } from "../contract/provider.js";
import type { NewRow } from "../store/store.js";
import type { Identity } from "./identity.js";

/** A worker, as it announces itself. */
export interface Card {
  id: string;
  /** Its host's name and its process id, for people. */
  name: string;
  /** How often it has announced itself. */
  beat: number;
  /** `slots` is how many jobs it holds at once; `obstacle`, why it takes none. */
  offers: { identity: Identity; slots: number; obstacle?: string }[];
}

/** A coordinator's call for workers. */
export interface Notice {
  round: string;
  run: string;
  mailbox: string;
  identity: Identity;
  /** Null for no limit. */
  perSecond: number | null;
  /** Workers that may not join. */
  dismissed: string[];
}

/** One try at one call. */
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

export const MOST_IMAGES_IN_A_JOB = 1024;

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
  maxItems: MOST_IMAGES_IN_A_JOB,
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
  { identity: IDENTITY, slots: { type: "integer", minimum: 1 }, obstacle: TEXT },
  "obstacle",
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

const isCard = ajv.compile<Card>(
  record({ id: ID, name: TEXT, beat: { type: "integer" }, offers: list(OFFER, 1) }),
);
const isNotice = ajv.compile<Notice>(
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

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function read<Message>(text: string, fits: ValidateFunction<Message>): Message | undefined {
  const value = parsed(text);
  return fits(value) ? value : undefined;
}

export const readCard = (text: string) => read(text, isCard);
export const readNotice = (text: string) => read(text, isNotice);

export function readReply(text: string): Reply | undefined {
  const reply = read(text, isReply);
  return reply?.tried.every(isSound) ? reply : undefined;
}

/** Whether a row is one that a run in this process could have stored. */
function isSound({ row, fault }: Reply["tried"][number]): boolean {
  const answer = parsed(row.answer) as Answer;
  if (faultInAnswers([answer], [{ id: row.item }]) || answer.absent || !isSent(parsed(row.sent!)))
    return false;
  if (!isFailure(answer)) return row.outcome === "answered" && !fault;
  if (!fault) return row.outcome === "refused" && Boolean(answer.refused);
  return row.outcome === (fault.kind === "skip" ? "skipped" : "failed");
}
