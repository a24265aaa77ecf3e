import type { Dispatcher } from "undici";
import { faultOf } from "../base/fault.js";
import { VERSION } from "../base/version.js";
import { ProviderError } from "../contract/provider-error.js";
import type { Http } from "../contract/services.js";
import { credentialsOf, findProxy, type Environment } from "./proxy.js";

const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

/**
 * `fetch` through the environment's proxies. A request with a signal of its own is taken to have a deadline, so
 * undici's own, of 300 s, is lifted. `runSignal` only cancels, and sets none.
 */
export function createHttp(env: Environment, runSignal?: AbortSignal): Http {
  const agents = new Map<string, Dispatcher>();
  let undici: typeof import("undici") | undefined;
  // The package is CommonJS. Bundled, it has only a default export.
  const loadUndici = async () => (undici ??= (await import("undici")).default);
  const proxyFor = (url: string | URL) => findProxy(new URL(url), env);
  const timeoutsFor = (signal?: AbortSignal | null) => (signal && signal !== runSignal ? NO_TIMEOUTS : {});
  const agentFor = (proxy: URL | undefined, { getGlobalDispatcher, ProxyAgent }: typeof import("undici")) => {
    if (!proxy) return getGlobalDispatcher();
    if (!agents.has(proxy.href)) {
      const token = proxy.username
        ? `Basic ${Buffer.from(credentialsOf(proxy)).toString("base64")}`
        : undefined;
      // Many proxies open tunnels only to port 443, so plain HTTP is forwarded.
      agents.set(proxy.href, new ProxyAgent({ uri: proxy.origin, token, proxyTunnel: false }));
    }
    return agents.get(proxy.href)!;
  };
  return {
    proxyFor,
    async fetch(url, init) {
      const headers = new Headers(init?.headers);
      // Node 20's fetch repeats a length that it has worked out itself, and undici's agents refuse that.
      if (init && !("duplex" in init)) headers.delete("content-length");
      const library = await loadUndici();
      let proxy = proxyFor(url);
      // The route is chosen again at each redirect.
      const dispatch: Dispatcher["dispatch"] = (request, handler) => {
        proxy = proxyFor(request.origin!);
        return agentFor(proxy, library).dispatch({ ...request, ...timeoutsFor(init?.signal) }, handler);
      };
      try {
        return await fetch(url, { ...init, headers, dispatcher: { dispatch } } as RequestInit);
      } catch (error) {
        throw proxy && !init?.signal?.aborted ? toProxyError(error, proxy) : error;
      }
    },
    async post(url, { headers, body, signal }) {
      const target = new URL(url);
      const proxy = findProxy(target, env);
      try {
        const response = await agentFor(proxy, await loadUndici()).request({
          origin: target.origin,
          path: target.pathname + target.search,
          method: "POST",
          headers: { "user-agent": `evenhand/${VERSION}`, "accept-encoding": "identity", ...headers },
          body,
          signal,
          ...timeoutsFor(signal),
        });
        const [status, text] = [response.statusCode, await response.body.text()];
        return {
          ok: status < 300,
          status,
          headers: { get: (name) => response.headers[name.toLowerCase()]?.toString() ?? null },
          text: () => Promise.resolve(text),
        };
      } catch (error) {
        throw proxy && !signal.aborted ? toProxyError(error, proxy) : error;
      }
    },
  };
}

/** Names the proxy in a failure, and gives its status, which `fetch` keeps among the error's causes. */
function toProxyError(error: unknown, { host }: URL): Error {
  let cause = error as Error;
  while (cause.cause instanceof Error) cause = cause.cause;
  const status = Number(/^Proxy .*\((\d{3})\)/.exec(cause.message)?.[1]);
  if (status) {
    const hint = status === 407 ? " Check the user name and password in HTTPS_PROXY or HTTP_PROXY." : "";
    const message = `The proxy at ${host} answered HTTP ${status}.${hint}`;
    return status >= 500 || status === 429 ? new ProviderError("retry", message) : new Error(message);
  }
  const fault = faultOf(error, "fail");
  const message = `${fault.message}, through the proxy at ${host}`;
  if (fault.kind === "retry") return new ProviderError("retry", message);
  const hint = /certificate/i.test(message)
    ? ". To trust its authority, name that certificate in NODE_EXTRA_CA_CERTS."
    : "";
  return new Error(message + hint);
}
