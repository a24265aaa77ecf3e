import { text } from "node:stream/consumers";
import { httpError } from "evenhand/plugin";
import { expect, it } from "vitest";
import { serve } from "#support";
import { freePort } from "#support/queue";
import { faultOf } from "../src/base/fault.js";
import { createHttp } from "../src/host/http.js";

const post = (url, more = {}) =>
  createHttp({}).post(url, { headers: {}, body: "{}", signal: new AbortController().signal, ...more });

it("sends and reads long text, and asks for no compression", async () => {
  const body = "é😀".repeat(100_000);
  const url = await serve(async (request, response) => {
    const { authorization, "accept-encoding": encoding } = request.headers;
    response.end([request.method, request.url, authorization, encoding, await text(request)].join(" "));
  });
  const response = await post(`${url}/v1?version=2`, { body, headers: { authorization: "key" } });
  expect([response.ok, await response.text()]).toEqual([true, `POST /v1?version=2 key identity ${body}`]);
});

it("follows no redirect, so that a key goes to no other address", async () => {
  const asked = [];
  const url = await serve((request, response) => {
    asked.push(request.url);
    response.writeHead(307, { location: "/elsewhere" }).end();
  });
  expect(await post(url)).toMatchObject({ ok: false, status: 307 });
  expect(asked).toEqual(["/"]);
});

it("gives the headers that an error is read from", async () => {
  const url = await serve((_, response) => response.writeHead(429, { "Retry-After": "7" }).end());
  const response = await post(url);
  expect(httpError(response)).toMatchObject({ kind: "retry", retryAfter: 7, throttled: true });
  expect([response.headers.get("Retry-After"), response.headers.get("other")]).toEqual(["7", null]);
});

it("has a refused connection and a cut body tried again", async () => {
  const cut = await serve((_, response) =>
    response.writeHead(200, { "content-length": 100 }).write("{", () => response.destroy()),
  );
  for (const url of [`http://127.0.0.1:${await freePort()}`, cut])
    expect(await post(url).catch((error) => faultOf(error, "fail").kind)).toBe("retry");
});

it.each(["before the headers", "in the body"])(
  "ends with the signal's reason when cancelled %s",
  async (when) => {
    const [controller, reason] = [new AbortController(), new Error("enough")];
    const url = await serve((_, response) => {
      if (when === "in the body") response.write("{", () => setTimeout(() => controller.abort(reason), 20));
      else controller.abort(reason);
    });
    await expect(post(url, { signal: controller.signal })).rejects.toBe(reason);
  },
);
