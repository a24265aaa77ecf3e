import { floatsAt } from "./binary.js";
import { DOWNLOAD_AGAIN, type ByteReader } from "./bytes.js";
import { decodeToken, WordFilter } from "./wanted.js";

export const FASTTEXT_MAGIC = "ba164f2f";

const HEADER_BYTES = 92;
const SUPERVISED = 3;

/**
 * fastText's own format. A word's vector is the mean of its row and its character n-grams' rows.
 * @param compose Says whether to build a word that is not in the vocabulary from its n-grams alone.
 */
export async function readFastText(
  bytes: ByteReader,
  words: readonly string[],
  compose: (word: string) => boolean,
) {
  const { buffer } = bytes;
  const cutShort = (part: string) =>
    bytes.fault(`the file is cut short: it ends in fastText's ${part}.`, undefined, DOWNLOAD_AGAIN);
  if (!(await bytes.need(HEADER_BYTES))) throw cutShort("header");
  const int = (offset: number) => buffer.readInt32LE(bytes.start + offset);
  const [version, dimensions, model, buckets, shortest, longest, entries, vocabulary] = [
    int(4),
    int(8),
    int(36),
    int(40),
    int(44),
    int(48),
    int(64),
    int(68),
  ];
  const pruned = buffer.readBigInt64LE(bytes.start + 84) >= 0n;
  const quantized = () =>
    bytes.fault(
      "this fastText model is quantized (.ftz), which cannot be read.",
      undefined,
      "Use its .bin or .vec file.",
    );
  if (pruned) throw quantized();
  if (version < 11 || version > 12)
    throw bytes.fault(
      `this fastText file has version ${version}; 11 and 12 can be read.`,
      undefined,
      "Use its .vec file.",
    );
  bytes.start += HEADER_BYTES;

  const known = new WordFilter<{ row: number; spelling: Buffer }>(words, bytes.counter);
  for (let row = 0; row < entries;) {
    const end = buffer.indexOf(0, bytes.start);
    // After the word come its count and its kind.
    if (end < 0 || end + 10 > bytes.end) {
      if (await bytes.more()) continue;
      throw cutShort("vocabulary");
    }
    if (row < vocabulary && bytes.counter.next()) bytes.counter.keep(decodeToken(buffer, bytes.start, end));
    if (row < vocabulary && known.mayStart(buffer, bytes.start, end)) {
      known.offer(decodeToken(buffer, bytes.start, end), () => ({
        row,
        spelling: Buffer.from(buffer.subarray(bytes.start, end)),
      }));
    }
    bytes.start = end + 10;
    row++;
  }

  const most = buckets === 0 || (version === 11 && model === SUPERVISED) ? 0 : longest;
  const rowsOf = new Map<string, number[]>();
  for (const word of words) {
    const own = known.found.get(word);
    const grams =
      word === "</s>" || !(own ?? compose(word))
        ? []
        : ngramHashes(own?.spelling ?? Buffer.from(word), shortest, most);
    const rows = [...(own ? [own.row] : []), ...grams.map((hash) => vocabulary + (hash % buckets))];
    if (rows.length) rowsOf.set(word, rows);
  }

  const matrixSize = async (part: string) => {
    if (!(await bytes.need(17))) throw cutShort(part);
    if (buffer[bytes.start] !== 0) throw quantized();
    const size = Number(buffer.readBigInt64LE(bytes.start + 1) * buffer.readBigInt64LE(bytes.start + 9)) * 4;
    bytes.start += 17;
    return size;
  };
  const size = await matrixSize("vectors");
  if (size !== (vocabulary + buckets) * dimensions * 4)
    throw bytes.fault(
      "the file is damaged: its vectors are not of the size that its header gives.",
      undefined,
      DOWNLOAD_AGAIN,
    );
  const values = new Map<number, Float64Array>();
  let passed = 0;
  for (const row of [...new Set([...rowsOf.values()].flat())].sort((a, b) => a - b)) {
    if (!(await bytes.skip((row - passed) * dimensions * 4)) || !(await bytes.need(dimensions * 4)))
      throw cutShort("vectors");
    values.set(row, floatsAt(buffer, bytes.start, dimensions));
    passed = row;
  }
  if (!(await bytes.skip(size - passed * dimensions * 4))) throw cutShort("vectors");
  if (!(await bytes.skip(await matrixSize("output layer")))) throw cutShort("output layer");

  const mean = (rows: number[]) =>
    Float64Array.from(
      { length: dimensions },
      (_, at) => rows.reduce((sum, row) => sum + values.get(row)![at]!, 0) / rows.length,
    );
  return {
    found: new Map([...rowsOf].map(([word, rows]) => [word, mean(rows)])),
    composed: [...rowsOf.keys()].filter((word) => !known.found.has(word)),
  };
}

/** FNV-1a over each run of characters of "<word>", with bytes taken as signed, as fastText takes them. */
function ngramHashes(word: Buffer, shortest: number, longest: number): number[] {
  const bytes = Int8Array.from([0x3c, ...word, 0x3e]);
  const starts = [...bytes.keys()].filter((at) => (bytes[at]! & 0xc0) !== 0x80);
  return starts.flatMap((start, first) => {
    const hashes: number[] = [];
    let hash = 0x811c9dc5;
    for (let length = 1, at = start; length <= longest && first + length <= starts.length; length++) {
      for (; at < (starts[first + length] ?? bytes.length); at++)
        hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
      const isBracket = length === 1 && (first === 0 || first === starts.length - 1);
      if (length >= shortest && !isBracket) hashes.push(hash >>> 0);
    }
    return hashes;
  });
}
