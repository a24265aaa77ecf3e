import { counted, grouped } from "evenhand/plugin";
import { DOWNLOAD_AGAIN, type ByteReader } from "./bytes.js";
import { decodeToken, WordFilter } from "./wanted.js";

export function floatsAt(buffer: Buffer, start: number, count: number): Float64Array {
  return Float64Array.from({ length: count }, (_, at) => buffer.readFloatLE(start + 4 * at));
}

/** word2vec's binary rows, after its header: a token, a space, and 32-bit numbers, with or without a line end. */
export async function readBinary(
  bytes: ByteReader,
  words: readonly string[],
  dimensions: number,
  declared: number,
): Promise<Map<string, Float64Array>> {
  const { buffer } = bytes;
  const wanted = new WordFilter<Float64Array>(words, bytes.counter);
  for (let row = 0; row < declared;) {
    let start = bytes.start;
    while (start < bytes.end && buffer[start] === 0x0a) start++;
    const gap = buffer.indexOf(0x20, start);
    if (gap < 0 || gap + 1 + 4 * dimensions > bytes.end) {
      if (await bytes.more()) continue;
      throw bytes.fault(
        `the file is cut short: it ends in row ${grouped(row + 1)} of the ${counted(declared, "word")} that it declares.`,
        row + 2,
        DOWNLOAD_AGAIN,
      );
    }
    if (bytes.counter.next()) bytes.counter.keep(decodeToken(buffer, start, gap));
    if (wanted.mayStart(buffer, start, gap))
      wanted.offer(decodeToken(buffer, start, gap), () => floatsAt(buffer, gap + 1, dimensions));
    bytes.start = gap + 1 + 4 * dimensions;
    row++;
  }
  // Rows are found by counting bytes, so any left over mean that they were counted wrongly.
  if (await bytes.need(3))
    throw bytes.fault(
      "the file is longer than its first line declares, so it is not word2vec's binary format, or is damaged.",
      1,
      DOWNLOAD_AGAIN,
    );
  return wanted.found;
}
