import { errorIn } from "../../shared/responses/json.js";
import { parseBoolean, splitName } from "./columns.js";

/** `unfinished` is a failure only where there are no labels: beside labels, "pending" may speak of a review. */
export type Outcome = "answered" | "failed" | "refused" | "unfinished";

const OUTCOMES: [Outcome, RegExp][] = [
  [
    "answered",
    /^(ok|okay|success(ful)?|succeeded|answered|done|complete(d)?|finished|processed|pass(ed)?|good|valid|cached|empty|no (errors?|labels?|tags?|faces?|objects?|results?|detections?)( found| detected)?)$/,
  ],
  ["refused", /\b(refus|block|declin|content (filter|policy)|safety)/],
  [
    "failed",
    /\b(fail|err(or|ors|ored)?\b|exception|time(d)? ?out|throttl|rate ?limit|quota|denied|forbidden|unauthori|unavailable|unsuccessful|exhausted|exceeded|crash|abort|corrupt|invalid|bad (request|gateway)|too many|not (ok|found)|nok\b|ko\b)/,
  ],
  ["unfinished", /^(pending|queued|running|in progress|skipped|cancell?ed|missing|rejected|incomplete)$/],
];

/** What a status says of a call: a word, an HTTP code, or true or false. Undefined if it is not known. */
export function parseOutcome(status: string): Outcome | undefined {
  const code = /^(?:http\W?)?([245])\d\d(?!\d)/i.exec(status.replace("_", " "))?.[1];
  if (code) return code === "2" ? "answered" : "failed";
  const flag = /^(true|false|yes|no)$/i.test(status) ? parseBoolean(status) : undefined;
  if (flag !== undefined) return flag ? "answered" : "failed";
  const words = splitName(status).join(" ");
  return OUTCOMES.find(([, pattern]) => pattern.test(words))?.[0];
}

/** Whether a cell of a column such as `success` says no. */
export function saysNo(cell: string): boolean {
  return parseBoolean(cell) === false || /^0(\.0+)?$/.test(cell);
}

/** The cause that a cell of an error column gives. Scripts write "None", 0, false or {} where there was none. */
export function parseErrorCause(cell: string): string | undefined {
  if (/^(none|null|nil|undefined|nan|n\/?a|[-.\u2013\u2014]|\[\s*\])?$/i.test(cell) || saysNo(cell))
    return undefined;
  if (parseBoolean(cell) || /^1(\.0+)?$/.test(cell)) return "It is marked as failed in the saved results";
  if (!cell.startsWith("{")) return parseOutcome(cell) === "answered" ? undefined : cell;
  try {
    return errorIn({ error: JSON.parse(cell) as unknown });
  } catch {
    return cell;
  }
}
