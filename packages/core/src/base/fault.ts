import type { ErrorKind, ProviderErrorDetails } from "../contract/provider-error.js";
import { messageOf } from "./problems.js";

/** Why an item has no answer. `fail` is a failure of no stated kind: not tried again now, and not kept. */
export interface Fault extends Omit<ProviderErrorDetails, "kind"> {
  kind: ErrorKind | "fail";
  message: string;
}

const KINDS: readonly unknown[] = ["retry", "skip", "stop"];
const NETWORK =
  /^(ECONN(RESET|REFUSED|ABORTED)|ETIMEDOUT|EPIPE|ENOTFOUND|EAI_AGAIN|E(HOST|NET)(UNREACH|DOWN)|UND_ERR_|HPE_|ERR_STREAM_PREMATURE)/;
const DURATION = /(\d+(?:\.\d+)?) ?(ms|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?|hours?|[hms])(?![a-z])/gi;

/** Reads whatever a plugin threw or returned as its error. */
export function faultOf(error: unknown, otherwise: "stop" | "fail"): Fault {
  const { kind, retryAfter, throttled, billed, name, code, cause } = Object(error) as Record<string, unknown>;
  const message = messageOf(error);
  if (KINDS.includes(kind)) {
    const wait = typeof retryAfter === "number" && retryAfter >= 0 ? retryAfter : undefined;
    return {
      kind: kind as ErrorKind,
      message,
      retryAfter: wait ?? (kind === "retry" ? delayIn(message) : undefined),
      throttled: throttled === true,
      billed: billed === true,
    };
  }
  const network = [code, (Object(cause) as { code?: unknown }).code].find((each) =>
    NETWORK.test(String(each)),
  );
  if (typeof network === "string") return { kind: "retry", message: `The connection failed (${network})` };
  if (name === "TimeoutError") return { kind: "retry", message, billed: true };
  // `fetch` says only "fetch failed", and keeps the reason, such as a bad certificate, in `cause`.
  return {
    kind: otherwise,
    message: name === "TypeError" && cause ? `${message}: ${messageOf(cause)}` : message,
  };
}

/** The seconds that a message asks for, as in "try again in 1m3.5s" or "retry after 26 seconds". */
function delayIn(message: string): number | undefined {
  const delay = new RegExp(`(?:retry|try again) (?:in|after) ((?:${DURATION.source} ?)+)`, "i").exec(
    message,
  )?.[1];
  return delay
    ? [...delay.matchAll(DURATION)].reduce(
        (sum, [, count, unit]) => sum + Number(count) * secondsIn(unit!),
        0,
      )
    : undefined;
}

function secondsIn(unit: string): number {
  return /^(ms|milli)/i.test(unit) ? 0.001 : /^h/i.test(unit) ? 3600 : /^m/i.test(unit) ? 60 : 1;
}

/** Ends a message with a full stop, so that another sentence can follow it. */
export function sentence(message: string): string {
  return /[.!?]$/.test(message.trim()) ? message.trim() : `${message.trim()}.`;
}
