import { ProviderError, type Box, type PostResponse } from "evenhand/plugin";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A field in camelCase, or in the snake_case that Python's SDKs write. Null counts as missing. */
export function field(value: unknown, name: string): unknown {
  if (!isRecord(value)) return undefined;
  return value[name] ?? value[snakeCase(name)] ?? undefined;
}

const SNAKE_CASE = new Map<string, string>();

function snakeCase(name: string): string {
  if (!SNAKE_CASE.has(name)) SNAKE_CASE.set(name, name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase());
  return SNAKE_CASE.get(name)!;
}

/** The list in a response's field. A missing list is undefined, which is not the same as an empty one. */
export function listAt(value: unknown, name: string): unknown[] | undefined {
  const list = field(value, name);
  if (list === undefined || Array.isArray(list)) return list;
  throw malformedResponse(`its ${name} is not a list`);
}

export function numberAt(value: unknown, name: string): number | undefined {
  const found = field(value, name);
  return typeof found === "number" ? found : undefined;
}

export function textAt(value: unknown, name: string): string | undefined {
  const found = field(value, name);
  return typeof found === "string" && found.trim() !== "" ? found : undefined;
}

/** What a response's `error` says. SDKs fill in an empty one where there was none. */
export function errorIn(response: unknown): string | undefined {
  const error = field(response, "error") ?? field(response, "Error");
  if (!isRecord(error))
    return typeof error === "string"
      ? error || undefined
      : error && !Array.isArray(error)
        ? "An error"
        : undefined;
  const filled = Object.values(error).some((value) => (Array.isArray(value) ? value.length : value));
  return filled ? (textAt(error, "message") ?? textAt(error, "Message") ?? JSON.stringify(error)) : undefined;
}

export function nameAt(value: unknown, name: string): string {
  const text = textAt(value, name);
  if (text === undefined) throw malformedResponse(`an entry has no ${name}`);
  return text;
}

/** A response's score from 0 to 1, given the top of the vendor's scale. */
export function scoreAt(value: unknown, name: string, scale = 1): number | undefined {
  const found = field(value, name);
  if (found === undefined) return undefined;
  if (typeof found === "number" && found >= 0 && found <= scale * (1 + 1e-6))
    return Math.min(1, found / scale);
  throw malformedResponse(`its ${name} ${JSON.stringify(found)} is not between 0 and ${scale}`);
}

export interface Size {
  width: number;
  height: number;
}

export const FRACTIONS: Size = { width: 1, height: 1 };

/** A box as fractions of the image, cut off at its edges. Without the image's size there is none. */
export function boxOf(
  [x, y, width, height]: (number | undefined)[],
  size: Size | undefined,
): Box | undefined {
  if (!size || width === undefined || height === undefined) return undefined;
  const part = (length: number, whole: number) => Math.min(1, Math.max(0, length / whole));
  const [left, top] = [part(x ?? 0, size.width), part(y ?? 0, size.height)];
  return {
    x: left,
    y: top,
    width: part((x ?? 0) + width, size.width) - left,
    height: part((y ?? 0) + height, size.height) - top,
  };
}

/** A gateway can answer 200 with anything, so this is worth another try. It must never pass for "no labels". */
export function malformedResponse(cause: string): ProviderError {
  return new ProviderError("retry", `The response is malformed: ${cause}`, { billed: true });
}

export async function readJsonBody(response: PostResponse): Promise<{ body: unknown; text: string }> {
  const text = await response.text();
  try {
    return { body: JSON.parse(text), text };
  } catch {
    if (response.ok) throw malformedResponse("it is not JSON");
    return { body: undefined, text };
  }
}
