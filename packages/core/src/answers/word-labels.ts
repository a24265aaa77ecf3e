import { splitWords } from "../contract/words.js";
import { Dictionary } from "../tables/column.js";
import { ByteDictionary } from "../tables/spans.js";
import { LabelColumns, NO_SCORE, type PackedLabels } from "./label-columns.js";

/** Texts are read in blocks of about this many characters, which bounds the memory that reading takes. */
const BLOCK_LENGTH = 8_000_000;
const [SPACE, SLASH, GREATER_THAN] = [0x20, 0x2f, 0x3e];

type Texts = readonly (string | null)[];

export interface WordLabels {
  labels: PackedLabels;
  /** Each text's number of words, repeats included. */
  wordCounts: Int32Array;
}

/** Each text's words as its labels, each once. A listed phrase is one label, in place of its words; the longest wins. */
export function wordLabels(texts: Texts, phrases: readonly string[] = []): WordLabels {
  const vocabulary = new Dictionary();
  const byFirstWord = indexPhrases(phrases, vocabulary);
  const characters = texts.reduce((sum, text) => sum + (text?.length ?? 0), 0);
  const columns = new LabelColumns(texts.length, characters / 4 / (texts.length || 1));
  const spellingOfWord: number[] = [];
  const wordCounts = new Int32Array(texts.length);
  forEachText(texts, vocabulary, (row, words, count) => {
    while (spellingOfWord.length < vocabulary.values.length) spellingOfWord.push(-1);
    wordCounts[row] = count;
    columns.startRow(row);
    for (let at = 0; at < count; at++) {
      const word = words[at]!;
      const phrase = byFirstWord.size ? findPhrase(byFirstWord.get(word), words, at, count) : undefined;
      if (phrase) at += phrase.words.length - 1;
      else if (spellingOfWord[word]! < 0)
        spellingOfWord[word] = columns.spellings.codeOf(vocabulary.values[word]!);
      columns.add(phrase ? columns.spellings.codeOf(phrase.name) : spellingOfWord[word]!, NO_SCORE);
    }
  });
  return { labels: columns.finish(), wordCounts };
}

interface Phrase {
  words: number[];
  name: string;
}

/** The phrases of several words, by the code of their first, the longest first. */
function indexPhrases(phrases: readonly string[], vocabulary: Dictionary): Map<number, Phrase[]> {
  const byFirstWord = new Map<number, Phrase[]>();
  const coded = phrases.map((phrase) => ({
    words: splitWords(phrase).map((word) => vocabulary.codeOf(word)),
    name: phrase.toLowerCase(),
  }));
  for (const phrase of coded
    .filter(({ words }) => words.length > 1)
    .sort((a, b) => b.words.length - a.words.length))
    byFirstWord.set(phrase.words[0]!, [...(byFirstWord.get(phrase.words[0]!) ?? []), phrase]);
  return byFirstWord;
}

function findPhrase(phrases: Phrase[] | undefined, words: readonly number[], start: number, end: number) {
  return phrases?.find((phrase) =>
    phrase.words.every((word, at) => start + at < end && word === words[start + at]),
  );
}

/**
 * Passes on each text's words, as the first `count` codes of a list that is used again for the next text. No word
 * holds a space, so each distinct run of bytes between spaces is split once, and no string is made of the others.
 */
function forEachText(
  texts: Texts,
  vocabulary: Dictionary,
  take: (row: number, words: readonly number[], count: number) => void,
): void {
  const words: number[] = [];
  for (let row = 0; row < texts.length;) {
    const { bytes, ends } = encodeBlock(texts, row);
    const read = createWordReader(bytes, vocabulary);
    ends.forEach((end, at) => take(row++, words, read(at ? ends[at - 1]! : 0, end, words)));
  }
}

/** Makes a function that puts the words between two positions of `bytes` into a list, and gives their number. */
function createWordReader(bytes: Buffer, vocabulary: Dictionary) {
  const tokens = new ByteDictionary(bytes, 2 + (bytes.length >> 1));
  /** The words of token t are those of `known` from `firsts[t]` up to `firsts[t + 1]`. */
  const [known, firsts]: [number[], number[]] = [[], [0]];
  const learn = (start: number, end: number) => {
    for (const word of splitWords(bytes.toString("utf8", start, end))) known.push(vocabulary.codeOf(word));
    firsts.push(known.length);
  };
  return (from: number, to: number, words: number[]): number => {
    let count = 0;
    for (let start = from, end; start < to; start = end + 1) {
      end = endOfToken(bytes, start, to);
      const token = tokens.codeOf(start, end - start);
      if (token === firsts.length - 1) learn(start, end);
      for (let at = firsts[token]!; at < firsts[token + 1]!; at++) words[count++] = known[at]!;
    }
    return count;
  };
}

/** The position of the next space or line end. The space in a tag, as in `<br />`, does not count. */
function endOfToken(bytes: Buffer, start: number, end: number): number {
  let at = start;
  while (at < end && (bytes[at]! > SPACE || bytes[at + 1] === SLASH || bytes[at + 1] === GREATER_THAN)) at++;
  return at;
}

/** A block of texts from row `first` on, as UTF-8, and where each ends. */
function encodeBlock(texts: Texts, first: number): { bytes: Buffer; ends: number[] } {
  let [last, length] = [first, 0];
  while (last < texts.length && length < BLOCK_LENGTH) length += texts[last++]?.length ?? 0;
  // A UTF-16 code unit takes at most three bytes.
  const room = Buffer.allocUnsafe(3 * length);
  let end = 0;
  const ends = texts.slice(first, last).map((text) => (end += text ? room.write(text, end) : 0));
  return { bytes: room.subarray(0, end), ends };
}
