import type { Dispatcher } from "undici";
import { faultOf } from "../base/fault.js";
import { ProviderError } from "../contract/provider-error.js";
import type { Http } from "../contract/services.js";
import { isPlainPost, post } from "./post.js";
import { credentialsOf, findProxy, type Environment } from "./proxy.js";

const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

/**
 * `fetch` through the environment's proxies. A request with a signal of its own is taken to have a deadline, so
 * undici's own, of 300 s, is lifted. `runSignal` only cancels, and sets none.
 */
export function createHttp(env: Environment, runSignal?: AbortSignal): Http {
  const agents = new Map<string, Dispatcher>();
  let undici: typeof import("undici") | undefined;
  const proxyFor = (url: string | URL) => findProxy(new URL(url), env);
  return {
    proxyFor,
    async fetch(url, init) {
      // This also loads Node's own fetch, before undici could make its agent that of the whole process.
      const headers = new Headers(init?.headers);
      // Node 20's fetch repeats a length that it has worked out itself, and undici's agents refuse that.
      if (init && !("duplex" in init)) headers.delete("content-length");
      // The package is CommonJS. Bundled, it has only a default export.
      const { getGlobalDispatcher, ProxyAgent } = (undici ??= (await import("undici")).default);
      const agentFor = (proxy: URL) => {
        if (!agents.has(proxy.href)) {
          const token = proxy.username
            ? `Basic ${Buffer.from(credentialsOf(proxy)).toString("base64")}`
            : undefined;
          // Many proxies open tunnels only to port 443, so plain HTTP is forwarded.
          agents.set(proxy.href, new ProxyAgent({ uri: proxy.origin, token, proxyTunnel: false }));
        }
        return agents.get(proxy.href)!;
      };
      const timeouts = init?.signal && init.signal !== runSignal ? NO_TIMEOUTS : {};
      const target = new URL(url);
      const firstProxy = findProxy(target, env);
      let proxy = firstProxy;
      // The route is chosen again at each redirect.
      const dispatch: Dispatcher["dispatch"] = (request, handler) => {
        proxy = request.origin === target.origin ? firstProxy : proxyFor(request.origin!);
        return (proxy ? agentFor(proxy) : getGlobalDispatcher()).dispatch(
          Object.assign({}, request, timeouts),
          handler,
        );
      };
      try {
        const request = { ...init, headers };
        return await (isPlainPost(target, request)
          ? post(target, request, dispatch)
          : fetch(url, { ...request, dispatcher: { dispatch } } as RequestInit));
      } catch (error) {
        throw proxy && !init?.signal?.aborted ? toProxyError(error, proxy) : error;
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
