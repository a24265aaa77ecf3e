/**
 * `fetch` for the request that a provider makes once for each question: a POST of text or bytes that follows no
 * redirect. Node's own passes both bodies through web streams, which cost more than all the rest of a call.
 */
import { setMaxListeners } from "node:events";
import { Readable } from "node:stream";
import type { Dispatcher } from "undici";
// @ts-expect-error undici publishes no types for this file.
import { badPortsSet } from "undici/lib/web/fetch/constants.js";
import { toResponse } from "./post-response.js";

export interface PlainPost extends RequestInit {
  body: string | Uint8Array<ArrayBuffer>;
  headers: Headers;
}

const PLAIN_OPTIONS = ["method", "headers", "body", "redirect", "signal"];
/** Headers that change what `fetch` sends, or that may bring a compression that only it can read. */
const SPECIAL_HEADER = /^(accept-encoding|sec-fetch-mode|range|if-.*)$/;
const [PROXY_AUTHENTICATION_REQUIRED, MISDIRECTED] = [407, 421];

/** Whether `post` can make this request. It takes none that `fetch` would refuse. */
export function isPlainPost(
  url: URL,
  init: Omit<RequestInit, "headers"> & { headers: Headers },
): init is PlainPost {
  const { method, redirect, body, headers } = init;
  return (
    method === "POST" &&
    redirect === "manual" &&
    (typeof body === "string" || body instanceof Uint8Array) &&
    Object.keys(init).every((name) => PLAIN_OPTIONS.includes(name)) &&
    ![...headers.keys()].some((name) => SPECIAL_HEADER.test(name)) &&
    /^https?:$/.test(url.protocol) &&
    !(url.username || url.password || (badPortsSet as Set<string>).has(url.port))
  );
}

/** Sends what `fetch` would, and gives the same response or error. */
export async function post(url: URL, init: PlainPost, dispatch: Dispatcher["dispatch"]): Promise<Response> {
  // `Buffer.from` would call `valueOf`, which turns the bytes that Amazon's SDK gives into text.
  const body = typeof init.body === "string" ? Buffer.from(init.body) : Buffer.copyBytesFrom(init.body);
  const headers: Record<string, string> = {
    accept: "*/*",
    "accept-language": "*",
    "user-agent": "node",
    "accept-encoding": url.protocol === "https:" ? "br, gzip, deflate" : "gzip, deflate",
    "sec-fetch-mode": "cors",
  };
  if (typeof init.body === "string") headers["content-type"] = "text/plain;charset=UTF-8";
  for (const [name, value] of init.headers) if (name !== "host") headers[name] = value;
  const path = url.pathname + url.search;
  const request = { origin: url.origin, path, method: "POST", headers, body, maxRedirections: 0 };
  const response = await send(request, init.signal, dispatch);
  if (response.status !== MISDIRECTED) return response;
  await response.body?.cancel();
  return send(request, init.signal, dispatch);
}

function send(
  request: Dispatcher.DispatchOptions & { origin: string },
  signal: RequestInit["signal"],
  dispatch: Dispatcher["dispatch"],
): Promise<Response> {
  return new Promise<Response>((resolve, reject) => {
    let content: Readable | undefined;
    let disconnect: ((reason?: Error) => void) | undefined;
    const abort = () => {
      reject(signal!.reason as Error);
      content?.destroy(signal!.reason as Error);
      disconnect?.();
    };
    const fail = (cause: Error) => {
      signal?.removeEventListener("abort", abort);
      if (content) content.destroy(cause);
      else reject(new TypeError("fetch failed", { cause }));
    };
    signal?.throwIfAborted();
    // The requests of a batch share a signal, and Node would warn of a leak.
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener("abort", abort);
    const handler: Dispatcher.DispatchHandler = {
      onConnect(close) {
        disconnect = close;
        if (signal?.aborted) close();
      },
      onHeaders(status, rawHeaders, resume, statusText) {
        if (status < 200) return true;
        if (status === PROXY_AUTHENTICATION_REQUIRED) throw new Error("proxy authentication required");
        const received = new Readable({
          read: resume,
          destroy(error, done) {
            if (!this.readableEnded) disconnect!();
            done(error);
          },
        });
        // Whoever reads the body is told of its error. Nobody may have started to.
        received.on("error", () => undefined);
        const head = {
          url: request.origin + request.path,
          status,
          statusText,
          headers: toHeaders(rawHeaders),
        };
        resolve(toResponse(head, received, signal));
        content = received;
        return true;
      },
      onData: (chunk) => content!.push(chunk),
      onComplete() {
        signal?.removeEventListener("abort", abort);
        content!.push(null);
      },
      onError: fail,
    };
    try {
      dispatch(request, handler);
    } catch (error) {
      fail(error as Error);
    }
  });
}

/** @param raw Names and values in turn. */
function toHeaders(raw: Buffer[]): Headers {
  const headers = new Headers();
  for (let at = 0; at < raw.length; at += 2)
    headers.append(raw[at]!.toString("latin1"), raw[at + 1]!.toString("latin1"));
  return headers;
}
