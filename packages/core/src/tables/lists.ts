import { MISSING } from "./numbers.js";
import { unescape, withoutTypeNames } from "./objects.js";

/** A list as JSON, Python (`['a', 'b']`), NumPy (`['a' 'b']`), R (`c("a", "b")`) or SQL (`{a,b}`) writes it. */
const BRACKETED = /^(?:\[(.*)\]|\{(.*)\}|c?\((.*)\)|character\(0\))$/s;
const ITEM =
  /\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([-+.\d][-+.\deE]*)|None|null|nan|NaN|NA)(?:\s*,|\s+|$)/y;
const BARE_ITEM = /\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^,]*))\s*(?:,|$)/y;

export function mayBeList(cell: string): boolean {
  return "[{(cat".includes(cell[0] ?? " ") && BRACKETED.test(withoutTypeNames(cell));
}

/** Whether a cell starts like an object, or like a list of objects or of lists. */
export function listsObjects(cell: string): boolean {
  return /^([[(]\s*[[{(]|\{\s*(["'])[^"']*\2\s*:)/.test(cell) && mayBeList(cell);
}

/** Splits the cells of a column into their items. Undefined for a list of lists or of objects. */
export function listSplitter(
  column: readonly string[],
  separator: string | undefined,
): (cell: string) => string[] | undefined {
  const pattern = separator === undefined ? undefined : separatorPattern(separator);
  // "[unknown]" is a list only among lists.
  const sample = column.slice(0, 1000).filter((cell) => !MISSING.has(cell));
  const allLists = sample.filter(mayBeList).length > sample.length / 2;
  return (cell) => {
    if (MISSING.has(cell)) return [];
    let text = cell;
    if (mayBeList(cell)) {
      const inner = (BRACKETED.exec(withoutTypeNames(cell))!.slice(1).find(Boolean) ?? "").trim();
      if (/^([[{(]|(["']).*?\2\s*:)/.test(inner)) return undefined;
      const items =
        parseItems(inner, ITEM) ??
        (allLists && (separator ?? ",").trim() === "," ? parseItems(inner, BARE_ITEM) : undefined);
      if (items) return items;
      if (allLists) text = inner;
    }
    if (!pattern) return [text];
    const items = text.split(pattern).map((item) => item.trim());
    if (items.at(-1) === "") items.pop();
    return items;
  };
}

/** Matches a separator. The space of ", " is optional, except between digits, where the comma may be a decimal mark. */
function separatorPattern(separator: string): RegExp {
  const escape = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const core = escape(separator.trim());
  if (core === "") return separator === " " ? /\s+/ : new RegExp(escape(separator));
  return new RegExp(separator === separator.trim() ? core : `(?<!\\d)${core}|${core}(?!\\d)`);
}

function parseItems(inner: string, item: RegExp): string[] | undefined {
  const items: string[] = [];
  for (item.lastIndex = 0; item.lastIndex < inner.length;) {
    const match = item.exec(inner);
    if (!match) return undefined;
    items.push(
      unescape(match[1] ?? match[2] ?? match[3] ?? "")
        .normalize("NFC")
        .trim(),
    );
  }
  return items;
}
