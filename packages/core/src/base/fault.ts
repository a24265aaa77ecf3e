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

/** Reads whatever a plugin threw or returned as its error. */
export function faultOf(error: unknown, otherwise: "stop" | "fail"): Fault {
  const { kind, retryAfter, throttled, billed, name, code, cause } = Object(error) as Record<string, unknown>;
  const message = messageOf(error);
  if (KINDS.includes(kind)) {
    const wait = typeof retryAfter === "number" && retryAfter >= 0 ? retryAfter : undefined;
    return {
      kind: kind as ErrorKind,
      message,
      retryAfter: wait,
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

/** Ends a message with a full stop, so that another sentence can follow it. */
export function sentence(message: string): string {
  return /[.!?]$/.test(message.trim()) ? message.trim() : `${message.trim()}.`;
}
