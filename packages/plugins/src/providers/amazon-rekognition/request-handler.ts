import type { Http } from "evenhand/plugin";

interface SdkRequest {
  method: string;
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  query?: Record<string, string>;
  headers: Record<string, string>;
  body?: RequestInit["body"];
}

/** Sends the SDK's requests through the host's `Http`, so that they take the same proxy as all others. */
export function createRequestHandler(http: Http) {
  return {
    async handle(
      { method, protocol, hostname, port, path, query, headers, body }: SdkRequest,
      { abortSignal }: { abortSignal?: AbortSignal } = {},
    ) {
      const url = new URL(`${protocol}//${hostname}${port ? `:${port}` : ""}${path}`);
      url.search = new URLSearchParams(query).toString().replaceAll("+", "%20");
      const response = await http.fetch(url, {
        method,
        headers,
        body,
        redirect: "manual",
        signal: abortSignal,
      });
      return {
        response: {
          statusCode: response.status,
          headers: Object.fromEntries(response.headers),
          body: new Uint8Array(await response.arrayBuffer()),
        },
      };
    },
  };
}
