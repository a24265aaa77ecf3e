import { splitWords } from "../contract/words.js";
import { doubleCapacity } from "../tables/column.js";
import { ByteDictionary } from "../tables/spans.js";
import type { Spellings } from "../tables/spellings.js";
import { LabelColumns, type PackedLabels } from "./label-columns.js";

/** Texts are read in blocks of about this many characters, which bounds the memory that reading takes. */
const BLOCK_LENGTH = 12_000_000;
const [SPACE, SLASH, GREATER_THAN] = [0x20, 0x2f, 0x3e];
/** By byte, 1 for white space and for common punctuation that has no bearing on the words around it. */
const ENDS_TOKEN = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(byte <= SPACE || ',;!?"()'.includes(String.fromCharCode(byte))),
);

type Texts = readonly (string | null)[];

export interface WordLabels {
  labels: PackedLabels;
  /** Each text's number of words, repeats included. */
  wordCounts: Int32Array;
}

/** Each text's words as its labels, each once. A listed phrase is one label, in place of its words; the longest wins. */
export function wordLabels(texts: Texts, phrases: readonly string[] = []): WordLabels {
  const characters = texts.reduce((sum, text) => sum + (text?.length ?? 0), 0);
  const columns = new LabelColumns(texts.length, characters / 4 / (texts.length || 1));
  const byFirstWord = indexPhrases(phrases, columns.spellings);
  const wordCounts = new Int32Array(texts.length);
  // A UTF-16 code unit takes at most three bytes.
  const longest = texts.reduce((most, text) => Math.max(most, text?.length ?? 0), 0);
  const room = Buffer.allocUnsafe(3 * Math.min(characters, BLOCK_LENGTH + longest));
  for (let row = 0; row < texts.length;) {
    const reader = new WordReader(room, columns.spellings);
    for (let [end, length] = [0, 0]; row < texts.length && length < BLOCK_LENGTH; row++) {
      const text = texts[row] ?? "";
      length += text.length;
      const count = (wordCounts[row] = reader.read(end, (end += room.write(text, end))));
      columns.setUnscored(
        row,
        reader.words,
        byFirstWord.size ? joinPhrases(reader.words, count, byFirstWord) : count,
      );
    }
  }
  return { labels: columns.finish(), wordCounts };
}

/** A phrase's code, and those of its words. */
interface Phrase {
  code: number;
  words: number[];
}

/** The phrases of several words, by the code of their first, the longest first. */
function indexPhrases(phrases: readonly string[], spellings: Spellings): Map<number, Phrase[]> {
  const byFirstWord = new Map<number, Phrase[]>();
  const coded = phrases.map((phrase) => ({
    words: splitWords(phrase).map((word) => spellings.codeOf(word)),
    code: spellings.codeOf(phrase.toLowerCase()),
  }));
  for (const phrase of coded
    .filter(({ words }) => words.length > 1)
    .sort((a, b) => b.words.length - a.words.length))
    byFirstWord.set(phrase.words[0]!, [...(byFirstWord.get(phrase.words[0]!) ?? []), phrase]);
  return byFirstWord;
}

/** Puts each phrase's code in place of its words among the first `count`, and gives the number that is left. */
function joinPhrases(words: Int32Array, count: number, byFirstWord: Map<number, Phrase[]>): number {
  let kept = 0;
  for (let start = 0; start < count;) {
    const phrase = byFirstWord
      .get(words[start]!)
      ?.find((each) => each.words.every((word, at) => start + at < count && word === words[start + at]));
    words[kept++] = phrase?.code ?? words[start]!;
    start += phrase?.words.length ?? 1;
  }
  return kept;
}

/**
 * Finds the words in UTF-8 text. It cuts the text into tokens where no word can go on, and splits each distinct
 * token into words only once, so that no string is made of the others.
 */
class WordReader {
  /** Starts with the codes of the words that were read last. */
  words: Int32Array = new Int32Array(256);
  private readonly tokens: ByteDictionary;
  /** By token, the code of its only word, or else the complement of its place in `lists`. */
  private readonly meanings: number[] = [];
  private readonly lists: number[][] = [];

  constructor(
    private readonly bytes: Buffer,
    private readonly spellings: Spellings,
  ) {
    this.tokens = new ByteDictionary(bytes);
  }

  /** Reads the words between two positions, and gives their number. */
  read(from: number, to: number): number {
    const { bytes, tokens, meanings } = this;
    // A word takes at least one byte.
    while (this.words.length < to - from) this.words = doubleCapacity(this.words);
    const { words } = this;
    let count = 0;
    for (let start = from, end; start < to; start = end + 1) {
      end = endOfToken(bytes, start, to);
      if (end === start) continue;
      const token = tokens.codeOf(start, end);
      if (token === meanings.length) this.learn(bytes.toString("utf8", start, end));
      const meaning = meanings[token]!;
      if (meaning >= 0) words[count++] = meaning;
      else for (const word of this.lists[~meaning]!) words[count++] = word;
    }
    return count;
  }

  private learn(token: string): void {
    const codes = splitWords(token).map((word) => this.spellings.codeOf(word));
    this.meanings.push(codes.length === 1 ? codes[0]! : ~(this.lists.push(codes) - 1));
  }
}

/** The position of the next byte that ends a token. The space in a tag, as in `<br />`, does not. */
function endOfToken(bytes: Buffer, start: number, end: number): number {
  for (let at = start; at < end; at++) {
    if (ENDS_TOKEN[bytes[at]!] === 0) continue;
    const next = at + 1 < end ? bytes[at + 1] : SPACE;
    if (bytes[at] !== SPACE || (next !== SLASH && next !== GREATER_THAN)) return at;
  }
  return end;
}
