import type { Value } from "evenhand/plugin";
import { isRecord } from "../../shared/responses/json.js";

/** A field of the JSON in a text, which may stand among prose or in a code fence. Null if two objects disagree on it. */
export function readField(text: string, path: string): Value {
  const values = new Set(findObjects(text).flatMap((object) => valueAt(object, path) ?? []));
  const [value] = values;
  if (values.size !== 1) return null;
  return typeof value === "string" ? value.trim() || null : value!;
}

/** `path` is a key, or keys and list positions joined by dots. */
function valueAt(object: Record<string, unknown>, path: string): Value {
  let value: unknown = object;
  for (const key of Object.hasOwn(object, path) ? [path] : path.split(".")) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return null;
    value = (value as Record<string, unknown>)[key];
  }
  return typeof value === "object" ? null : (value as Value);
}

/** The outermost stretches between matching braces that are valid JSON. */
function findObjects(text: string): Record<string, unknown>[] {
  const objects: Record<string, unknown>[] = [];
  let [depth, start, inString] = [0, 0, false];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString) {
      if (character === "\\") at++;
      inString = character !== '"';
    } else if (character === '"') {
      inString = depth > 0;
    } else if (character === "{") {
      if (depth++ === 0) start = at;
    } else if (character === "}" && depth > 0 && --depth === 0) {
      const parsed = parseJson(text.slice(start, at + 1));
      if (isRecord(parsed)) objects.push(parsed);
    }
  }
  return objects;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
