/** A run's JSON files, in pieces: they can be longer than a string may be, and a whole copy would double the memory. */
import type { ImageData, Results } from "@evenhand/core/results";
import { gzipPieces } from "./gzip.js";

const ITEMS_PER_PIECE = 256;
const INTEGERS_PER_PIECE = 16_384;
/** A table's rows start and end on lines with this indent. */
const ROWS_INDENT = " ".repeat(10);

/** The results as indented JSON, with each table row on one line, which keeps the file small and its diffs readable. */
export function* resultsJson(results: Results): Generator<string> {
  const tables = new Set<unknown>(
    results.results.flatMap(({ tables }) => Object.values(tables).map((table) => table.rows)),
  );
  let text = "";
  function* write(value: unknown, indent: string): Generator<string> {
    if (typeof value !== "object" || value === null || isEmpty(value))
      return void (text += JSON.stringify(value));
    const inner = `${indent}  `;
    const isList = Array.isArray(value);
    text += `${isList ? "[" : "{"}\n${inner}`;
    if (isList && tables.has(value)) {
      for (let at = 0; at < value.length; at += ITEMS_PER_PIECE) {
        const lines = value.slice(at, at + ITEMS_PER_PIECE).map((row) => JSON.stringify(row));
        yield `${at ? `,\n${inner}` : text}${lines.join(`,\n${inner}`)}`;
      }
      text = "";
    } else {
      for (const [at, [key, item]] of definedEntries(value).entries()) {
        text += `${at ? `,\n${inner}` : ""}${isList ? "" : `${JSON.stringify(key)}: `}`;
        yield* write(item, inner);
      }
    }
    text += `\n${indent}${isList ? "]" : "}"}`;
  }
  yield* write(results, "");
  yield `${text}\n`;
}

/** The text of a file that `resultsJson` wrote, with its tables emptied, so that the rest is quick to parse. */
export function withoutRows(json: Buffer): string {
  const [opening, closing] = [`\n${ROWS_INDENT}"rows": [\n`, `\n${ROWS_INDENT}]`];
  let [text, from] = ["", 0];
  for (let start; (start = json.indexOf(opening, from)) >= 0;) {
    const end = json.indexOf(closing, start);
    if (end < 0) break;
    text += json.toString("utf8", from, start + opening.length);
    from = end;
  }
  return text + json.toString("utf8", from);
}

const isEmpty = (value: object) => (Array.isArray(value) ? value : Object.keys(value)).length === 0;

const definedEntries = (value: object) =>
  Object.entries(value as Record<string, unknown>).filter(([, item]) => item !== undefined);

/** The images as compressed JSON. */
export function imagesGzip(images: ImageData<Int32Array>): AsyncGenerator<Uint8Array> {
  return gzipPieces(encodePieces(jsonPieces(images)));
}

/** A value's JSON. Integers are left for `encodeIntegers`. */
function* jsonPieces(value: unknown): Generator<string | Int32Array, void, void> {
  if (typeof value !== "object" || value === null) return yield JSON.stringify(value);
  const isIntegers = value instanceof Int32Array;
  if (isIntegers || (Array.isArray(value) && !value.some((item) => item && typeof item === "object"))) {
    const step = isIntegers ? INTEGERS_PER_PIECE : ITEMS_PER_PIECE;
    yield "[";
    for (let at = 0; at < value.length; at += step) {
      if (at) yield ",";
      yield isIntegers
        ? value.subarray(at, at + step)
        : JSON.stringify(value.slice(at, at + step)).slice(1, -1);
    }
    return yield "]";
  }
  const isList = Array.isArray(value);
  yield isList ? "[" : "{";
  for (const [at, [key, item]] of definedEntries(value).entries()) {
    yield `${at ? "," : ""}${isList ? "" : `${JSON.stringify(key)}:`}`;
    yield* jsonPieces(item);
  }
  yield isList ? "]" : "}";
}

/** Each piece as UTF-8, in memory that the next piece overwrites. */
function* encodePieces(pieces: Iterable<string | Int32Array>): Generator<Buffer> {
  const digits = tabulateDigits();
  let bytes = Buffer.alloc(0);
  for (const piece of pieces) {
    const isText = typeof piece === "string";
    const most = isText ? 3 * piece.length : 12 * piece.length + 4;
    if (most > bytes.length) bytes = Buffer.allocUnsafe(2 * most);
    yield bytes.subarray(0, isText ? bytes.write(piece) : encodeIntegers(piece, bytes, digits));
  }
}

/** For each number under 10,000, its four digits as the bytes of one integer, the first digit highest. */
function tabulateDigits(): Int32Array {
  const digit = (number: number, place: number) => 0x30 + (Math.floor(number / place) % 10);
  return new Int32Array(10_000).map(
    (_, at) => (digit(at, 1000) << 24) | (digit(at, 100) << 16) | (digit(at, 10) << 8) | digit(at, 1),
  );
}

/** Writes the integers with commas between them, four digits at a time, and returns their length. */
function encodeIntegers(integers: Int32Array, bytes: Buffer, digits: Int32Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let to = 0;
  for (let at = 0; at < integers.length; at++) {
    if (integers[at]! < 0) bytes[to++] = 0x2d;
    const size = Math.abs(integers[at]!);
    const first = size < 1e4 ? size : size < 1e8 ? (size / 1e4) | 0 : (size / 1e8) | 0;
    const zeros = Number(first < 10) + Number(first < 100) + Number(first < 1000);
    view.setInt32(to, digits[first]! << (8 * zeros));
    to += 4 - zeros;
    if (size >= 1e8) view.setInt32((to += 4) - 4, digits[((size / 1e4) | 0) % 1e4]!);
    if (size >= 1e4) view.setInt32((to += 4) - 4, digits[size % 1e4]!);
    bytes[to++] = 0x2c;
  }
  return to - 1;
}
