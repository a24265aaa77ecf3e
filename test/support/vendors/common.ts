import { buffer } from "node:stream/consumers";
import sharp from "sharp";
import { serve } from "../index.js";

export const KEY = "dummy-key-7f3a9c";

/**
 * What every simulated vendor shares. A test sets `see(bytes)`, which gives `{ labels, objects, faces }` or "bad",
 * and `fault(call)`, which may give "throttle", "hang", "reset", "html", "html200", "empty200", "internal" or "denied".
 * Over HTTP, a call is answered only when the promise that `hold(call)` gives has settled.
 */
export function vendorState(see) {
  return { see, fault: () => undefined, hold: () => undefined, calls: 0, seen: [], requests: [], open: 0 };
}

/** Serves a vendor over HTTP. `answer` and `errors` give `[status, body, headers]`. */
export async function serveVendor(state, answer, errors) {
  const endpoint = await serve(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const call = ++state.calls;
    const fault = state.fault(call, request);
    const held = state.hold(call);
    state.open++;
    response.on("close", () => state.open--);
    if (fault === "hang") return;
    if (fault === "reset") return request.socket.resetAndDestroy();
    if (fault === "html" || fault === "html200") {
      return response
        .writeHead(fault === "html" ? 502 : 200, { "content-type": "text/html" })
        .end("<html><h1>Bad gateway</h1></html>");
    }
    const [status, json, headers] =
      fault === "empty200" ? [200, {}] : fault ? errors[fault] : await answer(request, body);
    await held;
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(json));
  });
  return Object.assign(state, { endpoint });
}

/** What the vendor makes of an image, with its size; undefined if the vendor would reject it. */
export async function look(state, bytes, { formats, minSide = 1, maxBytes }) {
  state.seen.push(bytes);
  const metadata = await sharp(bytes)
    .metadata()
    .catch(() => undefined);
  if (
    !formats.includes(metadata?.format) ||
    Math.min(metadata.width, metadata.height) < minSide ||
    bytes.length > maxBytes
  )
    return undefined;
  const seen = state.see(bytes);
  return seen === "bad"
    ? undefined
    : { labels: [], objects: [], faces: [], ...seen, width: metadata.width, height: metadata.height };
}
