import { isLoopback, type Http, type Provider, type Secrets, type Usage } from "evenhand/plugin";
import { endpointUrl, headerSafe } from "../../shared/providers/endpoint.js";
import { field, numberAt, readJsonBody } from "../../shared/responses/json.js";
import { readRejection, type Rejection } from "./errors.js";

export interface ClientOptions {
  endpoint?: string;
  apiKey?: string;
}

export interface Client {
  isOpenAi: boolean;
  /** The settings that depend only on the server. */
  traits: Pick<Provider, "limits" | "destination" | "price" | "fingerprint" | "check">;
  post(route: string, body: object, signal: AbortSignal): Promise<{ raw: unknown; rejection?: Rejection }>;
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
      const url = `${base.origin}${path}/${route}${base.search}`;
      const headers = {
        "content-type": "application/json",
        ...(key && { authorization: `Bearer ${key.trim()}` }),
      };
      const request = { headers, body: JSON.stringify(body), signal };
      const response = await (http.post?.(url, request) ??
        http.fetch(url, { ...request, method: "POST", redirect: "manual" }));
      const { body: raw, text } = await readJsonBody(response);
      return { raw, rejection: response.ok ? undefined : readRejection(response, raw, text) };
    },
  };
}

/** The tokens that a response says were used. Gemini counts reasoning, which is billed, only in the total. */
export function usageIn(raw: unknown): Usage | undefined {
  const [input, output, total] = ["prompt_tokens", "completion_tokens", "total_tokens"].map((name) =>
    numberAt(field(raw, "usage"), name),
  );
  // Some servers fill in zeros where they have not counted.
  if (!input) return undefined;
  return { input, output: Math.max(output ?? 0, (total ?? 0) - input) };
}
