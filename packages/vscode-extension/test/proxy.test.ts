import { expect, it } from "vitest";
import { proxyVariables } from "../src/engine/proxy.js";
import { createMask } from "../src/engine/secrets.js";

const PROXY = "http://127.0.0.1:3128";
const LOOPBACK = "localhost,127.0.0.1,[::1]";

it("passes on the editor's proxy under both spellings, so that an inherited one cannot win", () => {
  expect(proxyVariables({ proxy: ` ${PROXY} `, noProxy: [".lab.test"] }, { no_proxy: "old.test" })).toEqual({
    HTTPS_PROXY: PROXY,
    https_proxy: PROXY,
    HTTP_PROXY: PROXY,
    http_proxy: PROXY,
    NO_PROXY: `.lab.test,${LOOPBACK}`,
    no_proxy: `.lab.test,${LOOPBACK}`,
  });
});

it.each([
  [{ proxy: PROXY, noProxy: [] }, {}, LOOPBACK],
  [{ proxy: PROXY }, { NO_PROXY: "a.test, localhost" }, `a.test,${LOOPBACK}`],
  [{ proxy: PROXY, noProxy: ["*"] }, {}, "*"],
])("with %j and %j, goes directly to %s", (settings, env, expected) => {
  expect(proxyVariables(settings, env).NO_PROXY).toBe(expected);
});

it("leaves an inherited proxy alone unless the editor has one", () => {
  const env = { HTTPS_PROXY: PROXY };
  expect(proxyVariables({ proxy: "", noProxy: [] }, env)).toEqual({});
  expect(proxyVariables({ proxy: PROXY, proxySupport: "off" }, env)).toEqual({});
  expect(Object.keys(proxyVariables({ noProxy: ["a.test"] }, env))).toEqual(["NO_PROXY", "no_proxy"]);
});

it.each([
  ["http://ann:p%40ss%20word@127.0.0.1:3128", "p@ss word"],
  ["http://ann:p@ss/word@127.0.0.1:3128", "p@ss/word"],
  ["ann:100%sure@127.0.0.1:3128", "100%sure"],
])("hides the credentials of %s, however they are printed", (address, password) => {
  const mask = createMask(["dummy-key"], { https_proxy: address });
  expect(mask(address)).toMatch(/^(http:\/\/)?\[secret\]@127.0.0.1:3128$/);
  expect(mask(`${password}, Basic ${btoa(`ann:${password}`)}, dummy-key`)).toBe(
    "[secret], Basic [secret], [secret]",
  );
});

it("hides a short password in its address, and not in ordinary words", () => {
  expect(createMask([], { HTTP_PROXY: "http://ann:on@host" })("No connection to http://ann:on@host")).toBe(
    "No connection to http://[secret]@host",
  );
});
