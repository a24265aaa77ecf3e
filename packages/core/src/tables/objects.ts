import { isRecord, type Json, type JsonRecord } from "./records.js";

/** Strings, words and numbers, and the gap that NumPy leaves in place of a comma. */
const TOKEN =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b(?:None|nan|NaN|True|False)\b|,\s*(?=[\])}])|[()]|\}\s+(?=\{)/g;
const AS_JSON: Record<string, string> = {
  None: "null",
  nan: "null",
  NaN: "null",
  True: "true",
  False: "false",
  "(": "[",
  ")": "]",
};

const ESCAPE = /\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))/g;

/** The text of a JSON or Python string, from what stands between its quotes. */
export function unescape(text: string): string {
  return text.replace(ESCAPE, (_, long: string | undefined, short: string | undefined, char: string) => {
    const hex = long ?? short;
    return hex ? String.fromCharCode(parseInt(hex, 16)) : /[ntr]/.test(char) ? " " : char;
  });
}

const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const WRAPPED = new RegExp(
  String.raw`\b(?:(?:np|numpy)\.\w+|tensor|array|Decimal)\(\s*(${STRING}|\[(?:${STRING}|[^[\]"'])*\]|[^,()[\]"']+)(?:,[^()]*)?\)|\bnp\.(nan|True|False)_?|${STRING}`,
  "g",
);

/** Python's text for a value, without the types that NumPy and PyTorch print: `np.float64(0.73)` is `0.73`. */
export function withoutTypeNames(cell: string): string {
  if (!/np\.|numpy\.|(tensor|array|Decimal)\(/.test(cell)) return cell;
  return cell.replace(WRAPPED, (whole, value?: string, word?: string) => value ?? word ?? whole);
}

/**
 * The objects that a cell of JSON or Python lists. A pair, or an entry in a map of numbers, has the fields
 * `key` and `value`, and an object of lists has an item for each place in them. Undefined for anything else.
 */
export function parseObjects(cell: string): JsonRecord[] | undefined {
  let value = parse(withoutTypeNames(cell));
  // A batch of one.
  if (Array.isArray(value) && value.length === 1 && Array.isArray(value[0]) && !isPair(value[0]))
    value = value[0];
  if (isRecord(value)) return spread(value);
  if (!Array.isArray(value)) return undefined;
  if (value.every(isPair)) return value.map(([key, number]) => ({ key, value: number }));
  return value.every(isRecord) ? value : undefined;
}

const isPair = (item: Json): item is [string, number] =>
  Array.isArray(item) && item.length === 2 && typeof item[0] === "string" && typeof item[1] === "number";

function spread(object: JsonRecord): JsonRecord[] | undefined {
  const entries = Object.entries(object);
  // An object with a score is one item, even if its label is a number.
  if (!("score" in object) && entries.every(([, value]) => value === null || typeof value === "number"))
    return entries.flatMap(([key, value]) => (value === null ? [] : { key, value }));
  const lists = entries.filter((entry): entry is [string, Json[]] => Array.isArray(entry[1]));
  const length = lists[0]?.[1].length ?? 0;
  if (lists.length === 0 || "score" in object) return [object];
  if (lists.some(([, list]) => list.length !== length)) return undefined;
  return Array.from({ length }, (_, at) => Object.fromEntries(lists.map(([key, list]) => [key, list[at]!])));
}

function parse(text: string): Json | undefined {
  const json = text.replace(TOKEN, (token) => {
    if (/^["']/.test(token)) return JSON.stringify(unescape(token.slice(1, -1)));
    return AS_JSON[token] ?? (token.startsWith("}") ? "}," : "");
  });
  try {
    return JSON.parse(json) as Json;
  } catch {
    return undefined;
  }
}
