import type { Answer } from "evenhand/plugin";
import { readAmazon } from "../../shared/responses/amazon.js";
import { readAzure } from "../../shared/responses/azure.js";
import { readGoogle } from "../../shared/responses/google.js";
import { errorIn, field, isRecord, textAt } from "../../shared/responses/json.js";
import { parseOutcome } from "./status.js";

export type Vendor = "Google" | "Amazon" | "Azure";

/** One image's response, as found in a file. */
export interface SavedResponse {
  /** The vendor that gave the response. Undefined for an error, which looks the same from all vendors. */
  vendor?: Vendor;
  answer: Answer;
  /** What the file itself calls the image, if anything. */
  name?: string;
}

/** Tells the start of a file of responses from that of a JSON table. */
export const RESPONSES_PATTERN = String.raw`"(responses|original_response|(label|face|localized_?[oO]bject)_?[aA]nnotations|FaceDetails|ResponseMetadata|LabelModelVersion|(tags|objects|people)_?[rR]esult)"\s*:|"(Labels|tags)"\s*:\s*\[\s*\{`;

const MARKS: [Vendor, string[]][] = [
  ["Google", ["labelAnnotations", "localizedObjectAnnotations", "faceAnnotations"]],
  ["Amazon", ["Labels", "FaceDetails"]],
  ["Azure", ["tagsResult", "objectsResult", "peopleResult", "tags", "objects", "faces"]],
];
const READERS = { Google: readGoogle, Amazon: readAmazon, Azure: readAzure };
const NAME_KEYS = ["id", "image", "image_id", "img_id", "file", "filename", "path", "url", "uri"];
const DEEPEST = 6;

/** Every response in a parsed file, however it was wrapped, in order. */
export function findResponses(value: unknown, name?: string, depth = 0): SavedResponse[] {
  if (depth > DEEPEST) return [];
  if (Array.isArray(value)) return value.flatMap((item) => findResponses(item, name, depth + 1));
  if (!isRecord(value)) return [];
  const own = NAME_KEYS.map((key) => value[key]).find(
    (each) => typeof each === "string" || typeof each === "number",
  );
  const named = textAt(field(value, "context"), "uri") ?? (own === undefined ? name : String(own));

  // An error comes first, whatever else is there: a script that saves one often saves an empty response with it.
  const error =
    errorIn(value) ??
    (["status", "status_code", "statusCode"].some((key) => Number(value[key]) >= 400)
      ? "The saved response is an HTTP error"
      : markedFailure(value));
  if (error) return [{ answer: { error }, name: named }];
  const batch = value.responses;
  if (Array.isArray(batch))
    return batch.map((each) => read("Google", each, textAt(field(each, "context"), "uri") ?? named));
  const wrapped = value.original_response ?? value.response ?? value.result;
  if (typeof wrapped === "object" && wrapped !== null) return findResponses(wrapped, named, depth + 1);
  const vendor = MARKS.find(([kind, keys]) =>
    keys.some((key) => holdsObjects(kind === "Amazon" ? value[key] : field(value, key))),
  )?.[0];
  if (vendor) return [read(vendor, value, named)];
  // Google's whole response for an image in which it found nothing.
  if (Object.keys(value).length === 0) return [read("Google", value, named)];
  const said = textAt(value, "Message") ?? textAt(value, "__type");
  if (said) return [{ answer: { error: said }, name: named }];

  // What is left may be responses under their images' names. An empty object alone could be anything.
  const entries = depth === 0 ? Object.entries(value) : [];
  const keyed = entries.flatMap(([key, item]) => findResponses(item, key, depth + 1));
  return keyed.some(({ answer }) => Object.values(answer).some((list) => Array.isArray(list) && list.length))
    ? keyed
    : [];
}

/** What a script's wrapper says of a call that failed, as in `"status": "timeout"` or `"ok": false`. */
function markedFailure(wrapper: Record<string, unknown>): string | undefined {
  const status = textAt(wrapper, "status") ?? textAt(wrapper, "Status");
  if (status && (parseOutcome(status) ?? "answered") !== "answered") return `Its saved status is ${status}`;
  return wrapper.ok === false || wrapper.success === false
    ? "It is marked as failed in the saved results"
    : undefined;
}

function holdsObjects(value: unknown): boolean {
  return Array.isArray(value) ? value.every(isRecord) : Array.isArray(field(value, "values"));
}

function read(vendor: Vendor, body: unknown, name: string | undefined): SavedResponse {
  try {
    if (!isRecord(body)) throw new Error("The saved response is not an object");
    return { vendor, answer: READERS[vendor](body), name };
  } catch (error) {
    return { vendor, answer: { error: (error as Error).message }, name };
  }
}
