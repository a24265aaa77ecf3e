import { InputError, quoted } from "evenhand/plugin";

/** An endpoint as a URL. A bare host name means https. */
export function endpointUrl(endpoint: string): URL {
  const text = /^[a-z][\w+.-]*:\/\//i.test(endpoint.trim()) ? endpoint.trim() : `https://${endpoint.trim()}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new InputError(`${quoted(endpoint)} is not an http or https address.`, { option: "endpoint" });
  if (url.username || url.password) {
    throw new InputError("the endpoint holds a user name or password.", {
      option: "endpoint",
      fix: "Give the credential in its own option or variable.",
    });
  }
  return url;
}

export function checkEndpoint({ endpoint }: { endpoint?: string }): void {
  if (endpoint !== undefined) endpointUrl(endpoint);
}

/** A key that can go into a header. One pasted with a line break or a space inside it cannot. */
export function headerSafe(key: string, variable: string): string {
  if (/^[!-~]+$/.test(key.trim())) return key.trim();
  throw new Error(`The key holds a space or a character that no key has. Check ${variable}.`);
}
