import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type {
  DetectFacesCommandInput,
  DetectLabelsCommandInput,
  RekognitionClientConfig,
} from "@aws-sdk/client-rekognition";
import { httpError, ProviderError, retryAfterSeconds, type Secrets } from "evenhand/plugin";
import { headerSafe } from "../../shared/providers/endpoint.js";
import { importOptionalPackage } from "../../shared/providers/optional-package.js";
import { malformedResponse } from "../../shared/responses/json.js";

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
  "AWS_SHARED_CREDENTIALS_FILE",
  "AWS_WEB_IDENTITY_TOKEN_FILE",
  "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
  "AWS_CONTAINER_CREDENTIALS_FULL_URI",
];
const SET_CREDENTIALS = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE.";

export const loadSdk = () =>
  importOptionalPackage("@aws-sdk/client-rekognition", () => import("@aws-sdk/client-rekognition"));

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
  const home = join(secrets.setting("HOME") ?? homedir(), ".aws");
  const chained =
    CHAIN_VARIABLES.some((name) => secrets.setting(name)) ||
    ["credentials", "config"].some((name) => existsSync(join(home, name)));
  if (chained || options.machineCredentials) return undefined;
  throw new Error(`There are no AWS credentials. ${SET_CREDENTIALS}`);
}

export async function connect(options: ConnectionOptions, secrets: Secrets): Promise<Connection> {
  const { RekognitionClient, DetectLabelsCommand, DetectFacesCommand } = await loadSdk();
  const client = new RekognitionClient({
    region: options.region,
    endpoint: options.endpoint,
    // Otherwise a profile could send the images somewhere that the plan did not show.
    ignoreConfiguredEndpointUrls: true,
    credentials: loadCredentials(options, secrets),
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
  $metadata?: { httpStatusCode?: number };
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
  if (/Credentials|UnrecognizedClient|ExpiredToken|InvalidSignature/.test(name))
    return new ProviderError("stop", `${said} ${SET_CREDENTIALS}`);
  if (status === undefined) return thrown as Error;
  if (status < 300) return malformedResponse("it is not JSON");
  return httpError(
    { status, headers: new Headers($response?.headers) },
    name === "SyntaxError" ? "a web page came back" : said,
  );
}
