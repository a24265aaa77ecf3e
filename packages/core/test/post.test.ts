import { getEventListeners, once } from "node:events";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { serve, times } from "#support";
import { createHttp } from "../src/host/http.js";
import { isPlainPost } from "../src/host/post.js";

const POST = { method: "POST", body: "{}", redirect: "manual" };
const TEXT = JSON.stringify({ text: "é".repeat(100_000) });

const describeError = (error) => ({ name: error.name, code: error.cause?.code });
const describeResponse = async (response) => ({
  ...Object.fromEntries(
    ["url", "status", "statusText", "ok", "redirected", "type"].map((key) => [key, response[key]]),
  ),
  isResponse: response instanceof Response,
  headers: [...response.headers].filter(([name]) => name !== "date"),
  cookies: response.headers.getSetCookie(),
  text: await response.text().catch(describeError),
});

/** Checks that `use` gives the same with the host's `fetch` as with Node's, which the host's must not call. */
async function compare(use) {
  const expected = await use(fetch).catch(describeError);
  const spy = vi.spyOn(globalThis, "fetch");
  onTestFinished(() => spy.mockRestore());
  expect(await use(createHttp({}).fetch).catch(describeError)).toEqual(expected);
  expect(spy).not.toHaveBeenCalled();
  return expected;
}

const answering = (status, headers, body) => (_, response) => response.writeHead(status, headers).end(body);
const encoded = (encoding, body) => answering(200, { "content-encoding": encoding }, body);

describe("a plain POST is as Node's fetch makes it", () => {
  it.each([
    ["text", { body: "é\ud800" }],
    ["no text", { body: "" }],
    ["part of a buffer", { body: new Uint8Array([1, 2, 3, 4]).subarray(1, 3) }],
    ["bytes that pass for text", { body: Object.assign(new Uint8Array([255]), { valueOf: () => "x" }) }],
    ["its own headers", { headers: { "Content-Type": "a/b", "User-Agent": " me ", Host: "other.test" } }],
  ])("in what it sends, with %s", async (_, init) => {
    const server = await serve(async (request, response) => {
      const { method, url, headers } = request;
      response.end(JSON.stringify({ method, url, headers, body: await buffer(request) }));
    });
    const sent = await compare(async (send) =>
      (await send(`${server}/a b?c#d`, { ...POST, ...init })).json(),
    );
    expect(sent.url).toBe("/a%20b?c");
  });

  it.each([
    ["repeated headers", answering(200, { a: ["1", "é"], "set-cookie": ["b=1", "c=2"] }, TEXT), TEXT],
    ["a byte order mark", answering(200, {}, "\ufeffx"), "x"],
    ["no content", answering(204, { "content-encoding": "gzip" }), ""],
    ["a redirect", answering(307, { location: "/elsewhere" }, "moved"), "moved"],
    ["an error", answering(429, { "retry-after": "3" }, "slow"), "slow"],
    ["a status past 599", answering(999, {}, "odd"), "odd"],
    ["early hints", (_, response) => (response.writeEarlyHints({ link: "</a>" }), response.end("x")), "x"],
    ["gzip", encoded("GZIP", gzipSync(TEXT)), TEXT],
    ["gzip without its end", encoded("x-gzip", gzipSync(TEXT).subarray(0, -8)), TEXT],
    ["empty gzip", encoded("gzip", ""), ""],
    ["broken gzip", encoded("gzip", "not so"), { name: "TypeError", code: "Z_DATA_ERROR" }],
    ["deflate", encoded("deflate", deflateSync(TEXT)), TEXT],
    ["bare deflate", encoded("deflate", deflateRawSync(TEXT)), TEXT],
    ["two encodings", encoded("gzip, br", brotliCompressSync(gzipSync(TEXT))), TEXT],
    ["an unknown encoding", encoded("gzip, other", "x"), "x"],
    [
      "a body that is cut off",
      (_, response) => response.write("x", () => response.socket.end()),
      { name: "TypeError", code: "UND_ERR_SOCKET" },
    ],
    ["a reset", ({ socket }) => socket.resetAndDestroy(), undefined],
    ["a demand for a proxy's password", answering(407), undefined],
  ])("for %s", async (_, handler, text) => {
    const server = await serve(handler);
    expect((await compare((send) => send(`${server}/#x`, POST).then(describeResponse))).text).toEqual(text);
  });

  it.each([{}, { "content-length": Buffer.byteLength(TEXT) }])(
    "when a long body with %o is read after the server has closed the connection",
    async (length) => {
      const server = await serve(answering(200, { connection: "close", ...length }, TEXT));
      const readLate = (response) => setTimeout(30).then(() => response.text());
      expect(await compare((send) => send(server, POST).then(readLate))).toBe(TEXT);
    },
  );

  it("in asking once more after a 421", async () => {
    let calls = 0;
    const server = await serve((_, response) => response.writeHead(421).end(String(++calls)));
    expect(await compare(async (send) => ((calls = 0), (await send(server, POST)).text()))).toBe("2");
  });

  it.each(
    Object.entries({
      json: (response) => response.json(),
      arrayBuffer: async (response) => Buffer.from(await response.arrayBuffer()).toString(),
      blob: (response) => response.blob().then(async (blob) => [blob.type, await blob.text()]),
      body: async (response) => (await buffer(response.body)).toString(),
      "a reader's own buffer": async ({ body }) =>
        (await body.getReader({ mode: "byob" }).read(new Uint8Array(2))).value,
      clone: (response) => describeResponse(response.clone()),
    }),
  )("when read through %s, and then again", async (_, read) => {
    const server = await serve(answering(200, { "content-type": "application/json" }, TEXT));
    const [wasUsed] = await compare(async (send) => {
      const response = await send(server, POST);
      return [response.bodyUsed, await read(response), response.bodyUsed, await describeResponse(response)];
    });
    expect(wasUsed).toBe(false);
  });

  it.each(["before the call", "before the headers", "in the body", "by the reader"])(
    "when it is ended %s",
    async (when) => {
      let arrive;
      const server = await serve((_, response) => {
        if (when !== "before the headers") response.write("x");
        arrive({ closed: once(response, "close") });
      });
      const ended = await compare(async (send) => {
        const arrived = new Promise((resolve) => (arrive = resolve));
        const controller = new AbortController();
        const abort = () => controller.abort(new DOMException("Too slow", "TimeoutError"));
        if (when === "before the call") abort();
        const sending = send(server, { ...POST, signal: controller.signal });
        if (when === "before the call") return sending;
        const { closed } = await arrived;
        const reader = when !== "before the headers" && (await sending).body.getReader();
        if (reader) await reader.read();
        const waiting = reader ? reader.read() : sending;
        if (when === "by the reader") await reader.cancel();
        else abort();
        return (await Promise.all([waiting.catch(describeError), closed]))[0];
      });
      expect(ended).toEqual(when === "by the reader" ? { done: true } : { name: "TimeoutError" });
    },
  );
});

it("leaves no listener on a signal that many calls share", async () => {
  const [server, { signal }] = [await serve(answering(200, {}, "x")), new AbortController()];
  const http = createHttp({});
  await Promise.all(times(20, async () => (await http.fetch(server, { ...POST, signal })).text()));
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

it.each([
  ["http://a.test", {}, true],
  ["http://a.test", { redirect: undefined }, false],
  ["http://a.test", { method: "GET" }, false],
  ["http://a.test", { body: new FormData() }, false],
  ["http://a.test", { integrity: "sha256-x" }, false],
  ["http://a.test", { headers: new Headers({ "Accept-Encoding": "zstd" }) }, false],
  ["http://alice:word@a.test", {}, false],
  ["http://a.test:25", {}, false],
  ["data:,x", {}, false],
])("takes %s with %o for a plain POST: %s", (url, init, isPlain) =>
  expect(isPlainPost(new URL(url), { ...POST, headers: new Headers(), ...init })).toBe(isPlain),
);
