import { pipeline, type Transform } from "node:stream";
import zlib from "node:zlib";

const MOST_ENCODINGS = 5;

// Like `fetch`, these accept a stream that lacks its last bytes.
const LENIENT = { finishFlush: zlib.constants.Z_SYNC_FLUSH };
const DECOMPRESSORS = new Map<string, (firstByte: number) => Transform>([
  ["gzip", () => zlib.createGunzip(LENIENT)],
  ["x-gzip", () => zlib.createGunzip(LENIENT)],
  // Some servers leave out zlib's header.
  ["deflate", (first) => ((first & 0x0f) === 8 ? zlib.createInflate : zlib.createInflateRaw)(LENIENT)],
  ["br", () => zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })],
]);

/** Undoes a response's `Content-Encoding`. As with `fetch`, a body in an unknown one is left as it came. */
export function decompress(
  body: AsyncIterable<Buffer>,
  contentEncoding: string | null,
): AsyncIterable<Buffer> {
  const encodings =
    contentEncoding
      ?.toLowerCase()
      .split(",")
      .map((each) => each.trim()) ?? [];
  if (encodings.length > MOST_ENCODINGS) throw new Error("too many content-encodings in response");
  return encodings.every((each) => DECOMPRESSORS.has(each)) ? encodings.reduceRight(undo, body) : body;
}

async function* undo(body: AsyncIterable<Buffer>, encoding: string): AsyncGenerator<Buffer> {
  const chunks = body[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) return;
  const decompressor = DECOMPRESSORS.get(encoding)!(first.value[0]!);
  decompressor.write(first.value);
  // An error in either stream is thrown where the last is read.
  yield* pipeline({ [Symbol.asyncIterator]: () => chunks }, decompressor, () => undefined);
}
