import {
  httpError,
  type ErrorKind,
  type Http,
  type Provider,
  type ProviderError,
  type Secrets,
} from "evenhand/plugin";
import { endpointUrl, headerSafe, isLoopback } from "../../shared/providers/endpoint.js";
import { field, readJsonBody, textAt } from "../../shared/responses/json.js";

export interface ClientOptions {
  endpoint?: string;
  apiKey?: string;
}

export interface Client {
  isOpenAi: boolean;
  /** The settings that depend only on the server. */
  traits: Pick<Provider, "limits" | "destination" | "price" | "fingerprint" | "check">;
  post(route: string, body: object, signal: AbortSignal): Promise<{ raw: unknown; error?: ProviderError }>;
}

export function createClient(
  options: ClientOptions,
  { http, secrets }: { http: Http; secrets: Secrets },
): Client {
  const diverted = options.endpoint ? undefined : secrets.setting("OPENAI_BASE_URL");
  const base = endpointUrl(options.endpoint ?? diverted ?? "api.openai.com");
  const path = base.pathname.replace(/(\/chat\/completions|\/embeddings)?\/*$/, "") || "/v1";
  const key = options.apiKey ?? secrets.get("OPENAI_API_KEY");
  const isOpenAi = base.hostname === "api.openai.com";
  return {
    isOpenAi,
    traits: {
      // A local server works through its requests one at a time, and the others would time out in its queue.
      limits: isLoopback(base) ? { concurrency: 2, timeout: 300 } : { concurrency: 8, timeout: 120 },
      destination: base.origin,
      price: isLoopback(base) ? { perThousand: 0 } : undefined,
      // Two servers may give one name to different models.
      fingerprint: diverted ? () => base.origin + path : undefined,
      check() {
        if (key) headerSafe(key, "OPENAI_API_KEY");
        else if (isOpenAi) throw new Error("There is no key for OpenAI. Set OPENAI_API_KEY.");
      },
    },
    async post(route, body, signal) {
      const response = await http.fetch(`${base.origin}${path}/${route}${base.search}`, {
        method: "POST",
        headers: {
          "content-type": "application/json",
          ...(key && { authorization: `Bearer ${key.trim()}` }),
        },
        body: JSON.stringify(body),
        redirect: "manual",
        signal,
      });
      const { body: raw, text } = await readJsonBody(response);
      return { raw, error: response.ok ? undefined : toProviderError(response, raw, text) };
    },
  };
}

function toProviderError(response: Response, body: unknown, text: string): ProviderError {
  const { status } = response;
  const error = field(body, "error");
  const code = `${textAt(error, "code")} ${textAt(error, "type")}`;
  const message = textAt(error, "message") ?? textAt(body, "error") ?? text;
  // OpenAI quotes the first and last characters of a wrong key, which masking would miss.
  if (status === 401)
    return httpError(response, "The key is missing or wrong. Check OPENAI_API_KEY, or `apiKey`.");
  let kind: ErrorKind | undefined;
  if (code.includes("insufficient_quota")) kind = "stop";
  else if (status === 409) kind = "retry";
  else if (
    status === 400 &&
    /invalid.image|image.parse|unsupported.image|image.too.large/i.test(`${code} ${message}`)
  )
    kind = "skip";
  return httpError(response, message, kind);
}
