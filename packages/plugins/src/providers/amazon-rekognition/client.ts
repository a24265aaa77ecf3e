import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type {
  DetectFacesCommandInput,
  DetectLabelsCommandInput,
  RekognitionClientConfig,
} from "@aws-sdk/client-rekognition";
import { httpError, ProviderError, retryAfterSeconds, type Http, type Secrets } from "evenhand/plugin";
import { headerSafe } from "../../shared/providers/endpoint.js";
import { importOptionalPackage } from "../../shared/providers/optional-package.js";
import { malformedResponse } from "../../shared/responses/json.js";
import { createRequestHandler } from "./request-handler.js";

export interface ConnectionOptions {
  region?: string;
  endpoint?: string;
  machineCredentials?: boolean;
}

export interface Connection {
  labels(input: DetectLabelsCommandInput, signal: AbortSignal): Promise<object>;
  faces(input: DetectFacesCommandInput, signal: AbortSignal): Promise<object>;
  close(): void;
}

/** Environment variables that show that the SDK's own chain will find credentials. */
const CHAIN_VARIABLES = [
  "AWS_PROFILE",
  "AWS_WEB_IDENTITY_TOKEN_FILE",
  "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
  "AWS_CONTAINER_CREDENTIALS_FULL_URI",
];
const SET_CREDENTIALS = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.";

export const loadSdk = () =>
  importOptionalPackage("@aws-sdk/client-rekognition", () => import("@aws-sdk/client-rekognition"));

/** The profile's name and files, under the SDK's names for them. */
function profileOf(secrets: Secrets) {
  const folder = join(secrets.setting("HOME") ?? homedir(), ".aws");
  return {
    profile: secrets.setting("AWS_PROFILE"),
    filepath: secrets.setting("AWS_SHARED_CREDENTIALS_FILE") ?? join(folder, "credentials"),
    configFilepath: secrets.setting("AWS_CONFIG_FILE") ?? join(folder, "config"),
  };
}

/** The region of the environment, or else of the profile. The SDK's own search goes on to ask a metadata server. */
export async function findRegion(secrets: Secrets): Promise<string | undefined> {
  const region = secrets.setting("AWS_REGION") ?? secrets.setting("AWS_DEFAULT_REGION");
  if (region) return region;
  // Without the SDK, stored answers can still be read, and `check` says what is missing.
  const config = await import("@smithy/core/config").catch(() => undefined);
  const { profile = "default", ...files } = profileOf(secrets);
  return (await config?.parseKnownFiles(files))?.[profile]?.region;
}

/** The AWS credentials, or undefined to let the SDK's chain find them. */
export function loadCredentials(
  options: ConnectionOptions,
  secrets: Secrets,
): RekognitionClientConfig["credentials"] {
  const [id, key, token] = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"].map((name) =>
    secrets.get(name),
  );
  if (id && key && !secrets.setting("AWS_PROFILE")) {
    return {
      accessKeyId: headerSafe(id, "AWS_ACCESS_KEY_ID"),
      secretAccessKey: key.trim(),
      sessionToken: token?.trim(),
    };
  }
  const { filepath, configFilepath } = profileOf(secrets);
  const chained =
    CHAIN_VARIABLES.some((name) => secrets.setting(name)) ||
    [filepath, configFilepath].some((file) => existsSync(file));
  if (chained || options.machineCredentials) return undefined;
  throw new Error(`There are no AWS credentials. ${SET_CREDENTIALS}`);
}

export async function connect(
  options: ConnectionOptions,
  { http, secrets }: { http: Http; secrets: Secrets },
): Promise<Connection> {
  const { RekognitionClient, DetectLabelsCommand, DetectFacesCommand } = await loadSdk();
  const { defaultProvider } = await import("@aws-sdk/credential-provider-node");
  // The SDK would warn on every run of later releases, which package.json rules out.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const requestHandler = createRequestHandler(http);
  const client = new RekognitionClient({
    region: options.region,
    endpoint: options.endpoint,
    // Otherwise a profile could send the images somewhere that the plan did not show.
    ignoreConfiguredEndpointUrls: true,
    requestHandler,
    // Single sign-on makes requests of its own, which must take the proxy too.
    credentials:
      loadCredentials(options, secrets) ??
      defaultProvider({ ...profileOf(secrets), clientConfig: { requestHandler } }),
    defaultsMode: "standard",
    maxAttempts: 1,
  });
  const explained = (sending: Promise<object>) =>
    sending.catch((error: unknown) => Promise.reject(toProviderError(error)));
  return {
    labels: (input, abortSignal) => explained(client.send(new DetectLabelsCommand(input), { abortSignal })),
    faces: (input, abortSignal) => explained(client.send(new DetectFacesCommand(input), { abortSignal })),
    close: () => client.destroy(),
  };
}

interface SdkError extends Error {
  $metadata?: { httpStatusCode?: number; clockSkewCorrected?: boolean };
  $response?: { headers?: Record<string, string> };
}

/** Amazon's throttling is a 400 or a 500, so errors are told apart by name. */
function toProviderError(thrown: unknown): Error {
  const { name, message, $metadata, $response } = thrown as SdkError;
  const status = $metadata?.httpStatusCode;
  const said = `${name}: ${message}`;
  if (/Throttling|ThroughputExceeded/.test(name)) {
    return new ProviderError("retry", said, {
      throttled: true,
      retryAfter: retryAfterSeconds($response?.headers?.["retry-after"]),
    });
  }
  if (/^(InvalidImageFormat|ImageTooLarge|InvalidParameter|Validation)Exception$/.test(name))
    return new ProviderError("skip", said);
  // The SDK has set its clock by the response, so the next signature will be in date.
  if (
    $metadata?.clockSkewCorrected &&
    /Signature (expired|not yet current)|TimeTooSkewed|RequestExpired/.test(said)
  )
    return new ProviderError("retry", said);
  if (/Credentials|UnrecognizedClient|ExpiredToken|InvalidSignature/.test(name))
    return new ProviderError("stop", `${said} ${SET_CREDENTIALS}`);
  if (status === undefined) return thrown as Error;
  if (status < 300) return malformedResponse("it is not JSON");
  return httpError(
    { status, headers: new Headers($response?.headers) },
    name === "SyntaxError" ? "a web page came back" : said,
  );
}
