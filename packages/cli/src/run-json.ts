import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { ImageData, Results } from "@evenhand/core/results";

const CHUNK_LENGTH = 65_536;

/** The results as indented JSON, with each table row on one line, which keeps the file small and its diffs readable. */
export function resultsJson(results: Results): string {
  const rows = new Set<unknown>(
    results.results.flatMap(({ tables }) => Object.values(tables).map((table) => table.rows)),
  );
  const write = (value: unknown, indent: string): string => {
    if (typeof value !== "object" || value === null || Object.keys(value).length === 0)
      return JSON.stringify(value);
    const inner = `${indent}  `;
    const lines = Array.isArray(value)
      ? value.map((item) => (rows.has(value) ? JSON.stringify(item) : write(item, inner)))
      : Object.entries(value).flatMap(([key, item]) =>
          item === undefined ? [] : `${JSON.stringify(key)}: ${write(item, inner)}`,
        );
    const [open, close] = Array.isArray(value) ? "[]" : "{}";
    return `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}`;
  };
  return `${write(results, "")}\n`;
}

/** The images as compressed JSON. It is put together from pieces, since it can be longer than a string may be. */
export function imagesGzip(images: ImageData<Int32Array>): Promise<Buffer> {
  const json = Buffer.concat(
    Array.from(jsonChunks(images), (piece) => (typeof piece === "string" ? Buffer.from(piece) : piece)),
  );
  // With room for all of its output, zlib never has to wait for this thread.
  return promisify(gzip)(json, { level: 1, chunkSize: Math.min(2 ** 30, 1024 + json.length) });
}

function* jsonChunks(value: unknown): Generator<string | Buffer, void, void> {
  if (typeof value !== "object" || value === null) return yield JSON.stringify(value);
  if (
    value instanceof Int32Array ||
    (Array.isArray(value) && !value.some((item) => item && typeof item === "object"))
  ) {
    yield "[";
    for (let at = 0; at < value.length; at += CHUNK_LENGTH) {
      if (at) yield ",";
      yield value instanceof Int32Array
        ? encodeIntegers(value.subarray(at, at + CHUNK_LENGTH))
        : JSON.stringify(value.slice(at, at + CHUNK_LENGTH)).slice(1, -1);
    }
    return yield "]";
  }
  const isList = Array.isArray(value);
  yield isList ? "[" : "{";
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  for (const [at, [key, item]] of entries.entries()) {
    yield `${at ? "," : ""}${isList ? "" : `${JSON.stringify(key)}:`}`;
    yield* jsonChunks(item);
  }
  yield isList ? "]" : "}";
}

/** The numbers with commas between them, written from the last digit back. */
function encodeIntegers(integers: Int32Array): Buffer {
  const bytes = Buffer.allocUnsafe(12 * integers.length);
  let to = bytes.length;
  for (let at = integers.length - 1; at >= 0; at--) {
    let rest = Math.abs(integers[at]!);
    do {
      const tenth = (rest / 10) | 0;
      bytes[--to] = 0x30 + rest - 10 * tenth;
      rest = tenth;
    } while (rest > 0);
    if (integers[at]! < 0) bytes[--to] = 0x2d;
    bytes[--to] = 0x2c;
  }
  return bytes.subarray(to + 1);
}
