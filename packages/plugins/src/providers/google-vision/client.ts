import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { protos } from "@google-cloud/vision";
import { httpError, ProviderError, type Http, type Secrets } from "evenhand/plugin";
import { headerSafe } from "../../shared/providers/endpoint.js";
import { importOptionalPackage } from "../../shared/providers/optional-package.js";
import { withRetryDelay } from "../../shared/providers/retry-delay.js";
import { googleError } from "../../shared/responses/google.js";
import { field, malformedResponse, numberAt, textAt } from "../../shared/responses/json.js";

export interface ConnectionOptions {
  endpoint?: string;
  transport: "rest" | "grpc";
  apiKey?: string;
  machineCredentials?: boolean;
}

type Request = protos.google.cloud.vision.v1.IAnnotateImageRequest;

/** What `batchAnnotateImages` wraps. The wrapper drops `cancel`. */
type CancellableCall = (
  request: { requests: Request[] },
  options: object,
) => Promise<[{ responses?: unknown[] }]> & { cancel(): void };

export interface Connection {
  annotate(requests: Request[], signal: AbortSignal): Promise<unknown[]>;
  close(): Promise<void>;
}

/** The host's deadline comes first; this only keeps the SDK's own, of ten minutes, out of its way. */
const SDK_TIMEOUT_MS = 86_400_000;

// Google's packages are CommonJS. Bundled, as in the editor's engine, they have only a default export.
export const loadSdk = () =>
  importOptionalPackage("@google-cloud/vision@5", async () => (await import("@google-cloud/vision")).default);

/** Finds Google's credentials. The SDK's own search waits on a metadata server, and its error names no variable. */
export function loadCredentials(
  options: ConnectionOptions,
  secrets: Secrets,
): { apiKey?: string; keyFilename?: string } {
  if (options.apiKey) return { apiKey: headerSafe(options.apiKey, "`apiKey`") };
  if (options.machineCredentials) return {};
  const apiKey = secrets.get("GOOGLE_API_KEY");
  const named = secrets.setting("GOOGLE_APPLICATION_CREDENTIALS");
  if (apiKey && !named) return { apiKey: headerSafe(apiKey, "GOOGLE_API_KEY") };
  const gcloud =
    secrets.setting("CLOUDSDK_CONFIG") ??
    join(secrets.setting("APPDATA") ?? join(secrets.setting("HOME") ?? homedir(), ".config"), "gcloud");
  const keyFilename = named ?? join(gcloud, "application_default_credentials.json");
  if (!named && !existsSync(keyFilename)) {
    throw new Error(
      "There are no Google credentials. Set GOOGLE_API_KEY, or set GOOGLE_APPLICATION_CREDENTIALS to a service account's key file.",
    );
  }
  try {
    JSON.parse(readFileSync(keyFilename, "utf8"));
    return { keyFilename };
  } catch {
    // The parser's message would quote the key.
    throw new Error(
      "Google's credentials file is missing, or is not JSON. Check GOOGLE_APPLICATION_CREDENTIALS.",
    );
  }
}

export async function connect(
  url: URL,
  options: ConnectionOptions,
  { http, secrets }: { http: Http; secrets: Secrets },
): Promise<Connection> {
  const { v1 } = await loadSdk();
  const secure = url.protocol === "https:";
  const rest = options.transport === "rest";
  const insecure =
    !rest && !secure ? (await import("google-gax")).default.grpc.credentials.createInsecure() : undefined;
  const client = new v1.ImageAnnotatorClient({
    ...loadCredentials(options, secrets),
    ...(rest ? addressOf(url) : grpcAddressOf(url, http.proxyFor?.(url))),
    // Annotating needs no project, and without one the SDK goes looking for it.
    projectId: secrets.setting("GOOGLE_CLOUD_PROJECT") ?? "none",
    fallback: rest,
    ...(rest && { protocol: url.protocol.slice(0, -1) }),
    ...(insecure && { sslCreds: insecure }),
  });
  await client.initialize();

  const auth = await client.auth.getClient();
  // The SDK reads this variable only for credentials that it has found itself.
  auth.quotaProjectId = secrets.setting("GOOGLE_CLOUD_QUOTA_PROJECT") ?? auth.quotaProjectId;
  // REST calls and requests for tokens go through `Http`. The SDK heeds no timeout or cancel, so they get the signal here.
  const signals = new AsyncLocalStorage<AbortSignal>();
  const fetchImplementation = (address: unknown, { method, headers, body, signal }: RequestInit = {}) =>
    http.fetch(String(address), { method, headers, body, signal: signals.getStore() ?? signal });
  auth.transporter.interceptors.request.add({
    resolved: (request) => Promise.resolve({ ...request, fetchImplementation }),
  });
  const batchAnnotate = client.innerApiCalls.batchAnnotateImages as CancellableCall;
  return {
    async annotate(requests, signal) {
      const call = signals.run(signal, () =>
        batchAnnotate({ requests }, { retry: null, timeout: SDK_TIMEOUT_MS }),
      );
      signal.addEventListener("abort", () => call.cancel());
      const [{ responses = [] }] = await call.catch((error: unknown) =>
        Promise.reject(toProviderError(error)),
      );
      return responses;
    },
    close: () => client.close(),
  };
}

function addressOf({ hostname, port, protocol }: URL) {
  return { apiEndpoint: hostname, port: Number(port) || (protocol === "https:" ? 443 : 80) };
}

/** The options that open a gRPC channel, through the host's proxy. gRPC's own search reads only lower-case variables. */
function grpcAddressOf(url: URL, proxy: URL | undefined) {
  if (proxy?.protocol === "https:")
    throw new Error("gRPC cannot use a proxy whose own address is https. Set `transport: rest`.");
  const authority = `${url.hostname}:${addressOf(url).port}`;
  return {
    ...addressOf(proxy ?? url),
    "grpc.enable_http_proxy": 0,
    ...(proxy && { "grpc.http_connect_target": `dns:${authority}`, "grpc.default_authority": authority }),
    ...(proxy?.username && {
      "grpc.http_connect_creds": decodeURIComponent(`${proxy.username}:${proxy.password}`),
    }),
  };
}

/** Over gRPC an error's code is a gRPC status; over REST it is an HTTP status, or a network error's name. */
function toProviderError(error: unknown): Error {
  // The SDK wraps what `Http` threw, and that alone says whether to try again.
  const { cause } = error as Error;
  if (cause instanceof Error) return cause;
  const { code, message, details, response } = error as Error & {
    code?: unknown;
    details?: unknown;
    response?: Response & { data?: unknown };
  };
  const body = parsed(message);
  const said =
    textAt(field(body, "error"), "message") ??
    textAt(body, "message") ??
    (typeof details === "string" ? details : message);
  const status = response?.status ?? numberAt(field(body, "error"), "code") ?? code;
  if (typeof status !== "number") {
    return /JSON|Unexpected token/.test(message) ? malformedResponse("it is not JSON") : (error as Error);
  }
  // A wrong key comes as a bad argument, like a bad image.
  if (/API key|invalid_grant/i.test(said))
    return new ProviderError("stop", `${said} Check GOOGLE_API_KEY or GOOGLE_APPLICATION_CREDENTIALS.`);
  if (status < 100) return googleError(status, said);
  // A proxy's 400 says nothing about the image.
  const rejected = status === 400 && (field(body, "error") ?? field(body, "code")) !== undefined;
  return httpError(
    { status, headers: response?.headers ?? new Headers() },
    withRetryDelay(said, typeof response?.data === "string" ? response.data : message),
    rejected ? "skip" : undefined,
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
