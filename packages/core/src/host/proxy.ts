import { BlockList, isIP } from "node:net";
import { isLoopback } from "../contract/loopback.js";
import type { SecretMasker } from "./secrets.js";

export type Environment = Readonly<Record<string, string | undefined>>;

const HTTP_VARIABLES = ["http_proxy", "HTTP_PROXY"];
const HTTPS_VARIABLES = ["https_proxy", "HTTPS_PROXY", ...HTTP_VARIABLES];

/** The proxy that the environment names for an address. Undefined if the address is to be reached directly. */
export function findProxy(target: URL, env: Environment): URL | undefined {
  const variable = (target.protocol === "https:" ? HTTPS_VARIABLES : HTTP_VARIABLES).find((name) =>
    env[name]?.trim(),
  );
  if (!variable) return undefined;
  const exempt = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if (exempt.some((entry) => isExempt(target, entry))) return undefined;
  const proxy = parseProxy(env[variable]!);
  // A proxy on another machine would take a local model's address for its own.
  if (isLoopback(target) && !(proxy && isLoopback(proxy))) return undefined;
  if (proxy) return proxy;
  throw new Error(
    `${variable} is not a proxy's address. Give it as http://[user:password@]host:port, and percent-encode any / ? # or % in the password.`,
  );
}

/** Keeps the proxies' credentials out of all output, since a provider's program or an error page may quote them. */
export function hideProxyCredentials(env: Environment, secrets: SecretMasker): void {
  for (const name of HTTPS_VARIABLES) {
    // The password alone could be any word, such as a label.
    const written = /^(?:\w+:\/\/)?(.+)@/.exec(env[name]?.trim() ?? "")?.[1];
    if (!written) continue;
    const proxy = parseProxy(env[name]!);
    const sent = proxy ? [credentialsOf(proxy), Buffer.from(credentialsOf(proxy)).toString("base64")] : [];
    for (const form of [written, ...sent]) secrets.hide(form, "[secret]");
  }
}

/** A proxy's user name and password, as Basic authentication joins them. */
export function credentialsOf({ username, password }: URL): string {
  return decodeURIComponent(`${username}:${password}`);
}

function parseProxy(text: string): URL | undefined {
  try {
    const proxy = new URL(text.includes("://") ? text.trim() : `http://${text.trim()}`);
    credentialsOf(proxy);
    return /^https?:$/.test(proxy.protocol) && proxy.pathname + proxy.search + proxy.hash === "/"
      ? proxy
      : undefined;
  } catch {
    return undefined;
  }
}

/** Whether an entry of NO_PROXY covers an address. It is `*`, a range of addresses, or a domain and perhaps a port. */
function isExempt(target: URL, entry: string): boolean {
  const host = unbracketed(target.hostname);
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (bits !== undefined) {
    const [family, width] = isIP(network) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
    if (!isIP(network) || Number(bits) > width) return false;
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const [, name = entry, port] = (!isIP(entry) && /^(.+):(\d+)$/.exec(entry)) || [];
  if (port && port !== (target.port || (target.protocol === "https:" ? "443" : "80"))) return false;
  const domain = unbracketed(name).replace(/^\*?\./, "");
  return domain === "*" || (domain !== "" && `.${host}`.endsWith(`.${domain}`));
}

const unbracketed = (host: string) => host.replace(/^\[|\]$/g, "");
