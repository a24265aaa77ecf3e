import { quoted } from "evenhand/plugin";
import { readBinary } from "./binary.js";
import { openByteReader, type ByteReader } from "./bytes.js";
import { readDelimited } from "./delimited.js";
import { FASTTEXT_MAGIC, readFastText } from "./fasttext.js";
import { readJsonLines } from "./json-lines.js";
import { detectLayout } from "./layout.js";
import { isNumber } from "./lines.js";
import { readNpy } from "./npy.js";
import { splitFields, readText } from "./text.js";
import { NPY_MAGIC, type WordList } from "./word-list.js";
import type { RankCounter } from "./vocabulary.js";

export interface ReadOptions {
  entry?: string;
  encoding?: string;
  columns?: { word?: string | string[]; vector?: string };
  subwords: boolean;
}

interface Reading extends ReadOptions {
  /** The word of each row of a matrix that holds none itself. */
  readWordList: () => Promise<WordList>;
}

export interface Read {
  found: Map<string, Float64Array>;
  /** Words that are not in the vocabulary, and were built from their parts. */
  composed?: string[];
}

const HEAD_BYTES = 512 * 1024;

/** An object on the first or second line, so that a stray line above it is reported as a fault in JSON Lines. */
const JSON_START = /^(.{0,200}\r?\n)?[\s[]{0,200}\{\s*"[^"\n]*"\s*:/;

const OTHER_FORMATS: [RegExp, string][] = [
  [/^\s*<(!doctype|html)/i, "a web page"],
  [/^version https:\/\/git-lfs/, "a Git LFS pointer"],
  [/^\x80\p{Cc}/u, "a Python pickle, such as gensim's own format; write it out with save_word2vec_format"],
  [/^PAR1\p{Cc}/u, "a Parquet file; write it out as JSON Lines, with pandas' to_json"],
  [/^.{257}ustar/s, "a tar archive; unpack it"],
  [
    /^(BZh\d|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd)/,
    "compressed with something other than gzip or zip; unpack it",
  ],
];

/** Picks these words out of a file in one pass. The format is told from the content. */
export async function readVectors(
  file: string,
  name: string,
  words: readonly string[],
  options: Reading,
  signal: AbortSignal,
  counter?: RankCounter,
): Promise<Read> {
  const bytes = await openByteReader(file, name, options, signal);
  if (counter) bytes.counter = counter;
  try {
    const read = await readFormat(bytes, words, options);
    for (const [word, vector] of read.found) {
      if (!vector.every(Number.isFinite))
        throw bytes.fault(`the vector of ${quoted(word)} holds something that is not a number.`);
    }
    return read;
  } finally {
    await bytes.close();
  }
}

async function readFormat(
  bytes: ByteReader,
  words: readonly string[],
  { columns, subwords, encoding, readWordList }: Reading,
): Promise<Read> {
  const partial = await bytes.need(HEAD_BYTES, HEAD_BYTES);
  const start = bytes.unread.subarray(0, HEAD_BYTES);
  if (start.toString("hex", 0, 4) === FASTTEXT_MAGIC) {
    // A phrase would always be "found", as nonsense, and hide the words that it is made of.
    return readFastText(bytes, words, (word) => subwords && !/[\s_|]/.test(word));
  }
  const raw = start.toString("latin1");
  if (raw.startsWith(NPY_MAGIC)) return { found: await readNpy(bytes, words, readWordList) };
  if (JSON_START.test(raw)) return { found: await readJsonLines(bytes, words, columns) };
  const other = OTHER_FORMATS.find(([signature]) => signature.test(raw));
  if (other) throw bytes.fault(`the file is ${other[1]}.`);
  const lines = start
    .toString("utf8")
    .split(/\r\n?|\n/)
    .slice(0, partial ? -1 : undefined);
  const filled = lines.filter((line) => line.trim() !== "");
  if (raw.trim() === "") throw bytes.fault("the file is empty.");

  const header = /^\s*(\d+)[ \t]+(\d+)[ \t]*(\r\n?|\n|$)/.exec(raw);
  if (header) {
    const [declared, dimensions] = [Number(header[1]), Number(header[2])];
    const rows = raw.slice(header[0].length, header[0].length + 64 + 8 * dimensions);
    const isText =
      rows.trim() === "" ||
      (!/[^\P{Cc}\t\r\n\x7f-\x9f]/u.test(rows) && /[ \t][-+\d.e]+[ \t][-+\d.]/.test(rows));
    if (isText) return { found: await readText(bytes, words, dimensions, declared) };
    if (encoding)
      throw bytes.fault("the file is binary, and `encoding` is for text.", undefined, "Remove `encoding`.");
    bytes.start += header[0].length;
    return { found: await readBinary(bytes, words, dimensions, declared) };
  }

  const named = [columns?.word ?? []].flat();
  const widths = filled.slice(0, 9).map((line) => {
    const fields = splitFields(line.trimEnd());
    return (
      fields.length -
      1 -
      Math.max(
        0,
        fields.findLastIndex((field) => !isNumber(field)),
      )
    );
  });
  const usual = widths.toSorted((a, b) => a - b)[Math.floor(widths.length / 2)] ?? 0;
  const spaced = filled.slice(0, 9).some((line) => / [-+\d.e]+ *$/i.test(line));
  // R's write.table puts every word in quotes.
  const isQuoted = filled.slice(0, 9).every((line) => /^".*"( |$)/.test(line));
  if (usual >= 2 && spaced && !isQuoted && named.length === 0)
    return { found: await readText(bytes, words, usual) };

  const layout = detectLayout(bytes, lines.join("\n"), named);
  if (layout) return { found: await readDelimited(bytes, words, layout) };
  throw bytes.fault(
    "this is not a file of word vectors.",
    undefined,
    "It can be word2vec, GloVe or fastText, JSON Lines, a NumPy matrix, or a CSV with a column of words.",
  );
}
