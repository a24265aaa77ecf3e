/** Passes the editor's proxy settings on to the engine, which reads them from its environment. */

/** The editor's settings under `http`. */
export interface ProxySettings {
  proxy?: string;
  noProxy?: readonly string[];
  proxySupport?: string;
}

/** The editor never sends these through its proxy, which could not reach a model that is served on this machine. */
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

/** The variables to add to `env`. As in the editor, a setting wins over the variable of the same meaning. */
export function proxyVariables(
  { proxy, noProxy, proxySupport }: ProxySettings,
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  const address = proxy?.trim();
  if (proxySupport === "off" || (!address && !noProxy?.length)) return {};
  const direct = noProxy?.length ? noProxy : (env.no_proxy ?? env.NO_PROXY ?? "").split(",");
  const hosts = [...direct, ...LOOPBACK].map((host) => host.trim()).filter(Boolean);
  const variables = {
    ...(address && { HTTPS_PROXY: address, HTTP_PROXY: address }),
    // Programs take `*` to mean every host only when it stands alone.
    NO_PROXY: hosts.includes("*") ? "*" : [...new Set(hosts)].join(","),
  };
  // Most programs prefer the lower-case name, so an inherited one must be replaced too.
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => [
      [name, value],
      [name.toLowerCase(), value],
    ]),
  );
}
