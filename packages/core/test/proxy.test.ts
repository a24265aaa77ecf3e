import { setTimeout } from "node:timers/promises";
import { runAudit } from "evenhand";
import { fakeClock } from "evenhand/testing";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { describe, expect, it, onTestFinished } from "vitest";
import { csv, folderWith, run, serve, times } from "#support";
import { fakeProvider, gallery, picture, sha256, simulatedLabels } from "#support/images";
import { PROXY_PASSWORD, startProxy } from "#support/proxy";
import { freePort } from "#support/queue";
import { filesHolding } from "#support/store";
import { CREDENTIALS, VENDORS } from "#support/vendors";
import { createHttp } from "../src/host/http.js";
import { findProxy } from "../src/host/proxy.js";

const { files, numberOf } = await gallery(4);
const see = (bytes) => ({ labels: simulatedLabels(numberOf(bytes)) });

describe("the choice of a proxy", () => {
  const both = { HTTPS_PROXY: "http://secure.test:1", HTTP_PROXY: "plain.test:2" };
  it.each([
    ["https://a.test", both, "secure.test:1"],
    ["http://a.test", both, "plain.test:2"],
    ["https://a.test", { http_proxy: "plain.test:2", https_proxy: "" }, "plain.test:2"],
    ["http://a.test", { HTTPS_PROXY: "secure.test:1" }, undefined],
    ["http://localhost:11434", both, undefined],
    ["http://0.0.0.0:8000", both, undefined],
    ["http://localhost:11434", { HTTP_PROXY: "127.0.0.1:3" }, "127.0.0.1:3"],
  ])("for %s with %o is %s", (url, env, host) => expect(findProxy(new URL(url), env)?.host).toBe(host));

  it.each([
    ["*", "https://a.test", true],
    ["b.test, A.test", "https://api.a.test", true],
    [".a.test", "https://a.test", true],
    ["*.a.test", "https://api.a.test", true],
    ["a.test", "https://data.test", false],
    ["a.test:443", "https://a.test", true],
    ["a.test:8443", "https://a.test", false],
    ["192.0.2.0/24", "http://192.0.2.7:8000", true],
    ["192.0.2.0/24,192.0.2.0/99,", "http://a.test", false],
    ["2001:db8::1", "http://[2001:db8::1]", true],
  ])("with NO_PROXY=%s, passes it by for %s: %s", (NO_PROXY, url, isDirect) =>
    expect(findProxy(new URL(url), { ...both, NO_PROXY }) === undefined).toBe(isDirect),
  );

  it.each(["http://alice:12#45@proxy.test", "alice:100%@proxy.test", "socks5://alice:word@proxy.test"])(
    "refuses %s without quoting it",
    (HTTPS_PROXY) =>
      expect(() => findProxy(new URL("https://a.test"), { HTTPS_PROXY })).toThrow(
        /^HTTPS_PROXY is not a proxy's address(?!.*alice)/,
      ),
  );
});

describe.each(VENDORS)("$name", ({ start, provider }) => {
  async function go(variables) {
    const [server, proxy] = [await start(see), await startProxy()];
    const folder = folderWith(files({ ...provider, endpoint: server.endpoint, host: { batch: 1 } }));
    const env = { ...CREDENTIALS, ...(await variables(proxy)) };
    const { coverage } = await runAudit(folder, { env, out: false, services: { clock: fakeClock() } });
    return { ...coverage[0], server, proxy };
  }

  it("goes through the proxy, unless NO_PROXY names it", async () => {
    const through = await go(({ url }) => ({ HTTP_PROXY: url }));
    expect([through.answered, through.proxy.seen[0]]).toEqual([
      4,
      expect.stringContaining(through.server.endpoint),
    ]);
    const direct = await go(({ url }) => ({ HTTP_PROXY: url, NO_PROXY: "127.0.0.1" }));
    expect([direct.answered, direct.proxy.seen]).toEqual([4, []]);
  });

  it.runIf(provider.transport !== "grpc")(
    "names a proxy that refuses, or is down, and does not go round it",
    async () => {
      const refused = await go(({ host }) => ({ HTTP_PROXY: `http://alice:wrong-word@${host}` }));
      expect([refused.server.calls, refused.error]).toEqual([
        0,
        expect.stringContaining(`The proxy at ${refused.proxy.host} answered HTTP 407`),
      ]);
      const down = await go(async () => ({ HTTP_PROXY: `127.0.0.1:${await freePort()}` }));
      expect([down.server.calls, JSON.stringify(down)]).toEqual([
        0,
        expect.stringContaining("(ECONNREFUSED), through the proxy"),
      ]);
    },
  );
});

it("takes downloads and image URLs through the proxy, redirects included", async () => {
  const proxy = await startProxy();
  const server = await serve(async ({ url }, response) => {
    if (url === "/moved") return response.writeHead(302, { location: "/people.csv" }).end();
    response.end(url === "/people.csv" ? people : await picture(Number(url.slice(1))));
  });
  const people = csv(times(4, (at) => ({ id: `i${at}`, image: `${server}/${at}`, group: "AB"[at % 2] })));
  const downloads = [{ path: "people.csv", url: `${server}/moved`, sha256: sha256(people) }];
  const audit = files({ use: "fake" }, { downloads })["audit.yaml"];
  const { coverage } = await run(
    { "audit.yaml": audit },
    { plugins: fakeProvider().plugins, env: { http_proxy: proxy.url } },
  );
  expect([coverage[0].answered, proxy.seen.length]).toEqual([4, 6]);
});

it("takes a model's download through the proxy", async () => {
  const [proxy, hub] = [await startProxy(), await serve((_, response) => response.end())];
  const library = `exports.env = {};
    exports.pipeline = async (_, model) => {
      await exports.env.fetch(exports.env.remoteHost + model);
      return Object.assign(() => [], { dispose() {} });
    };`;
  await run(
    {
      ...files({ use: "transformers", model: "some/model" }),
      "node_modules/@huggingface/transformers/package.json": "{}",
      "node_modules/@huggingface/transformers/index.js": library,
    },
    { env: { HTTP_PROXY: proxy.url, HF_ENDPOINT: hub } },
  );
  expect(proxy.seen).toEqual([`${hub}/some/model`]);
});

it("writes no proxy's password, though a provider quotes it", async () => {
  const { url } = await startProxy();
  const quoted = [url, `alice:${PROXY_PASSWORD}`, btoa(`alice:${PROXY_PASSWORD}`)];
  const { plugins } = fakeProvider({
    answer: () => ({ error: { kind: "skip", message: `No way: ${quoted.join(" ")}` } }),
  });
  const [folder, events] = [folderWith(files({ use: "fake" })), []];
  await runAudit(folder, { plugins, env: { HTTPS_PROXY: url }, onEvent: (event) => events.push(event) });
  expect(filesHolding(folder, "No way")).not.toEqual([]);
  for (const text of ["ss-4c1d77", quoted[2]])
    expect([filesHolding(folder, text), JSON.stringify(events).includes(text)]).toEqual([[], false]);
});

it.each(["fetch", "post"])(
  "lifts undici's timeouts from a %s that has a deadline, and from no other",
  async (method) => {
    const usual = getGlobalDispatcher();
    setGlobalDispatcher(new Agent({ headersTimeout: 1, bodyTimeout: 1 }));
    onTestFinished(() => setGlobalDispatcher(usual));
    const held = [];
    const server = await serve(({ url }, response) => {
      if (url === "/body") response.flushHeaders();
      held.push(response);
    });
    const [ofRun, ofCall] = times(2, () => new AbortController().signal);
    const http = createHttp({}, ofRun);
    const ask = (signal) =>
      ["/headers", "/body"].map((path) =>
        http[method](server + path, { signal })
          .then((response) => response.text())
          .catch((error) => (error.cause ?? error).code),
      );
    const patient = ask(ofCall);
    while (held.length < 2) await setTimeout(5);
    expect(await Promise.all(ask(ofRun))).toEqual(["UND_ERR_HEADERS_TIMEOUT", "UND_ERR_BODY_TIMEOUT"]);
    for (const response of held) response.end("late");
    expect(await Promise.all(patient)).toEqual(["late", "late"]);
  },
);
