import { httpError, type ErrorKind, type PostResponse, type ProviderError } from "evenhand/plugin";
import { withRetryDelay } from "../../shared/providers/retry-delay.js";
import { field, textAt } from "../../shared/responses/json.js";

/** A response whose status is not a success. */
export interface Rejection {
  error: ProviderError;
  /** The server would not take the request as it was written. */
  isBadRequest: boolean;
  /** A content policy blocked the question. */
  refused: boolean;
  /** The error's code, type, parameter and message. */
  said: string;
}

export const TOO_LONG = /context.(length|size|window)|too (long|large)|too many tokens|reduce the length/i;
export const UNKNOWN_PARAMETER =
  /unsupported|not support|unrecogni[sz]ed|unknown|not (allowed|permitted)|extra.forbidden|deprecated/i;
const BAD_IMAGE = /invalid.image|image.parse|unsupported.image|image.too.large/i;
/** Some servers give a 400 for faults that no other question would escape. */
const BAD_SETTING =
  /api.key|billing|credit balance|model.not.found|(invalid|unknown) model|not a valid model|(unsupported|unknown|unrecogni[sz]ed).(parameter|value|request argument)|location is not supported/i;
const LACKS_FEATURE = /not support|unsupported|not implemented/i;
const BLOCKED = /content_(filter|policy)|invalid_prompt/;

export function readRejection(response: PostResponse, body: unknown, text: string): Rejection {
  const { status } = response;
  // Gemini wraps its error in a list, and vLLM may give the error's fields alone.
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  const details = field(outer, "error") ?? outer;
  const code = ["code", "type", "param"].map((name) => textAt(details, name) ?? "").join(" ");
  const message = textAt(details, "message") ?? textAt(outer, "error") ?? text;
  const said = `${code} ${message}`;
  const isBadRequest = status === 400 || status === 422;
  let kind: ErrorKind | undefined;
  if (code.includes("insufficient_quota")) kind = "stop";
  else if (status === 409) kind = "retry";
  else if (status === 501 || (status === 500 && LACKS_FEATURE.test(message))) kind = "stop";
  else if (isBadRequest)
    kind = BAD_SETTING.test(said) && !BAD_IMAGE.test(said) && !TOO_LONG.test(said) ? "stop" : "skip";
  // OpenAI quotes the first and last characters of a wrong key, which masking would miss.
  const shown = status === 401 ? "The key is missing or wrong. Check OPENAI_API_KEY, or `apiKey`." : message;
  return {
    error: httpError(response, withRetryDelay(shown, text), kind),
    isBadRequest,
    refused: BLOCKED.test(code),
    said,
  };
}
